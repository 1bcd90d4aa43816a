import { defineConversion, defineResource, k8s, z } from "@trimtab/core";
import { expect, test, vi } from "vitest";
import { checkRoundTrips } from "./round-trips.ts";

// The first check loads the generator and the CEL evaluator.
vi.setConfig({ testTimeout: 60_000 });

const same = ({ spec }) => ({ spec });
const count = z.object({ count: z.int().min(0).max(100) });

function conversionOf(spec, old = spec, functions = {}, more = {}) {
  const names = { group: "example.com", version: "v1", kind: "Gizmo" };
  const Gizmo = defineResource({ ...names, spec, otherVersions: { v1beta1: { spec: old } }, ...more });
  return defineConversion(Gizmo, { v1beta1: { toHub: same, fromHub: same, ...functions } });
}

test("every generated object fits its schema, and between them they use all of it", async () => {
  const spec = z
    .object({
      min: z.int().min(1),
      max: z.int32(),
      share: z.number().gt(0).lt(1),
      step: z.int().multipleOf(5).default(10),
      name: z.string().regex(/^[a-z]{2,4}-\d+$/),
      at: z.iso.datetime().optional(),
      id: z.uuid().optional(),
      url: z.url().optional(),
      mail: z.email().optional(),
      mode: z.enum(["a", "b"]).nullable(),
      port: z.union([z.int(), z.string()]).optional(),
      env: z.record(z.string(), z.string().max(3)).optional(),
      free: z.json().optional(),
      loose: z.looseObject({ a: z.boolean() }).optional(),
      items: z
        .array(z.object({ name: z.enum(["x", "y"]) }))
        .min(1)
        .check(k8s.keyedBy("name")),
      source: z.discriminatedUnion("type", [
        z.object({ type: z.literal("git"), url: z.string() }),
        z.object({ type: z.literal("none") }),
      ]),
    })
    .check(k8s.rule("self.min <= self.max"));
  const seen = [];
  const toHub = (object) => (seen.push(object.spec), same(object));
  expect(await checkRoundTrips(conversionOf(spec, spec, { toHub }), { runs: 30 })).toEqual({
    v1: [],
    v1beta1: [],
  });
  expect(seen.filter((it) => !spec.safeParse(it).success || it.min > it.max)).toEqual([]);
  expect(new Set(seen.flatMap(Object.keys))).toEqual(new Set(Object.keys(spec.shape)));
});

test("a function that throws is shown the smallest object, with the seed", async () => {
  const toHub = (object) => {
    if (object.spec.count >= 13) throw new Error("Too many");
    return same(object);
  };
  await expect(checkRoundTrips(conversionOf(count, count, { toHub }), { seed: 7 })).rejects.toThrow(
    /v1 → v1beta1 → v1: a function threw Error: Too many\nObject: .*"spec":\{"count":13\}.*\nSeed: 7/,
  );
});

test("a result that breaks the other version's schema or rule is named by its path", async () => {
  await expect(checkRoundTrips(conversionOf(count, z.object({ count: z.int().max(10) })))).rejects.toThrow(
    "it does not fit v1beta1: spec.count: Must be at most 10, not 11.",
  );
  const ruled = count.check(k8s.rule("self.count != 0", { message: "is zero" }));
  await expect(checkRoundTrips(conversionOf(count, ruled))).rejects.toThrow(
    "does not fit v1beta1: spec: is zero",
  );
});

test("a function that is not pure does not bring the object back", async () => {
  let calls = 0;
  const toHub = () => ({ spec: { count: calls++ % 100 } });
  await expect(checkRoundTrips(conversionOf(count, count, { toHub }))).rejects.toThrow(
    "spec.count does not come back as it was",
  );
});

test("a field that only the annotation keeps fails until it is listed", async () => {
  const port = z.object({ port: z.int() });
  const conversion = conversionOf(
    z.object({ ports: z.array(port.extend({ tls: z.boolean().optional() })) }),
    z.object({ ports: z.array(port), legacy: z.string().optional() }),
  );
  await expect(checkRoundTrips(conversion)).rejects.toThrow(
    "spec.ports[*].tls survives only in the annotation",
  );
  await expect(checkRoundTrips(conversion, { annotated: { v1: ["spec.ports"] } })).rejects.toThrow(
    "spec.legacy",
  );
  const annotated = { v1: ["spec.ports[*].tls"], v1beta1: ["spec.legacy"] };
  expect(await checkRoundTrips(conversion, { annotated })).toEqual(annotated);
});

test("a field that chance cannot fill asks for values, and uses them", async () => {
  const spec = z.object({ word: z.string().max(20).check(k8s.rule('self == "open sesame"')) });
  await expect(checkRoundTrips(conversionOf(spec))).rejects.toThrow(/No valid spec\.word.*\n.*values/);
  const words = { "spec.word": ["open sesame"] };
  const values = { v1: words, v1beta1: words };
  expect(await checkRoundTrips(conversionOf(spec), { values, runs: 5 })).toEqual({ v1: [], v1beta1: [] });
});

test.each([
  [{ runs: 0 }, "runs must be"],
  [{ run: 1 }, "run"],
  [{ annotated: { v2: [] } }, "v2 is none"],
  [{ annotated: { v1: "spec.a" } }, "Write annotated as"],
  [{ values: { v1: { "spec.typo": [1] } } }, "no field of v1"],
])("%j is refused", async (options, words) => {
  await expect(checkRoundTrips(conversionOf(count), options)).rejects.toThrow(words);
});
