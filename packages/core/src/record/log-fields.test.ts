import { expect, test } from "vitest";
import { ConfigMap, Pod } from "../kinds/core.ts";
import { Redactor } from "../redaction/redactor.ts";
import { logFieldsOf } from "./log-fields.ts";
import type { TracedWrite } from "./trace.ts";

const subject = { apiVersion: "example.com/v1", kind: "Website", namespace: "shop", name: "home" };
const map = (data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "page", uid: "1", resourceVersion: "1" },
  data,
});
const write = (more: Partial<TracedWrite>): TracedWrite =>
  ({
    ...{ call: "apply", verb: "apply", outcome: "written", effect: "updated", started: 0 },
    place: { kind: ConfigMap, namespace: "shop", name: "page" },
    ...more,
  }) as TracedWrite;
const changed = (writes: TracedWrite[], omitted = 0, redactor = new Redactor()) =>
  logFieldsOf({ subject, causes: [{ type: "takeover" }], writes, omitted }, redactor).changed;

test("a run that changed nothing has only its cause", () => {
  const writes = [write({ before: map({ a: "1" }), result: map({ a: "1" }) })];
  expect(
    logFieldsOf({ subject, causes: [{ type: "takeover" }], writes, omitted: 0 }, new Redactor()),
  ).toEqual({
    cause: "This replica took over the lead",
  });
});

test("a write that cannot be compared is named by what it was", () => {
  expect(
    changed([
      write({}),
      write({
        effect: "created",
        place: { kind: Pod, namespace: "far" },
        result: { metadata: { name: "job-x2" } },
      }),
      write({
        effect: "created",
        place: { kind: Pod, namespace: "shop", name: "db", subresource: "eviction" },
      }),
    ]),
  ).toEqual(["ConfigMap page: updated", "Pod far/job-x2: created", "Pod db: eviction"]);
});

test("fields and writes are bounded, and a key that was made from a secret is hidden", () => {
  const redactor = new Redactor();
  redactor.learnText("made-up-long-password");
  const data = Object.fromEntries(["made-up-long-password", ..."abcdefghi"].map((key) => [key, "value"]));
  expect(changed([write({ before: map({}), result: map(data) })], 3, redactor)).toEqual([
    "ConfigMap page: data.[redacted], data.a, data.b, data.c, data.d, data.e, data.f, data.g and 2 more",
    "and 3 more writes",
  ]);
});
