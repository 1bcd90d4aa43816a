import { expect, test } from "vitest";
import { resourcesIn } from "./index.ts";

const [site] = resourcesIn(`import { defineResource as define, z } from "trimtab";
const Port = z.object({ name: z.string() });
export const Shop = define({
  kind: "Cart",
  spec: z.object({
    ports: z.array(Port).default([{ name: "a" }]),
    byName: z.record(z.string(), Port),
    tls: z.object({
      on: z.boolean(),
    }).default({ on: true }),
  }),
  root: z.object({ data: z.string() }),
  otherVersions: { v2: { spec: z.object({ ports: z.int() }) } },
});`);

test("a resource is found under another name", () => {
  expect(site).toMatchObject({ kind: "Cart", identifier: "Shop", span: { line: 3, column: 21 } });
});

test.each([
  [["spec", "ports", 0, "name"], "v1", 2],
  [["spec", "byName", "web", "name"], "v1", 2],
  [["spec", "tls", "on"], "v1", 9],
  [["spec", "absent", "tls"], "v1", 5],
  [["data"], "v1", 12],
  [["spec", "ports"], "v2", 13],
  [["metadata"], "v1", 3],
])("%j of %s is on line %i", (path, version, line) => {
  expect(site.locate(path, version).line).toBe(line);
});
