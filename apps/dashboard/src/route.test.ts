import fc from "fast-check";
import { expect, test } from "vitest";
import { objectHref, parseRoute, runsHref } from "./route.ts";

const text = fc.string({ minLength: 1, unit: "grapheme" });

test("any name and any filter come back from their link as they were", () => {
  fc.assert(
    fc.property(text, text, (name, q) => {
      expect(parseRoute(runsHref(name, { q }))).toEqual({ view: "runs", id: name, query: { q } });
      expect(parseRoute(objectHref({ controller: q, object: { name } }))).toEqual({
        view: "object",
        controller: q,
        name,
      });
    }),
    { seed: 1 },
  );
});

test.each(["#/nothing", "#/runs/%", "#/objects/a/b"])("%s is no view", (hash) => {
  expect(parseRoute(hash)).toEqual({ view: "unknown" });
});
