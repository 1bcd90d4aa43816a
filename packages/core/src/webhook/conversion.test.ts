import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { EventStream } from "../events/stream.ts";
import { defineResource } from "../resource/resource.ts";
import { answerConversion } from "./conversion-review.ts";
import { convert, defineConversion } from "./conversion.ts";
import { protectIntegers } from "./exact-integers.ts";

const text = z.string().optional();
const Thing = defineResource({
  group: "example.com",
  version: "v3",
  kind: "Thing",
  spec: z.object({ name: text, tier: z.string().default("free"), tags: z.array(z.string()).optional() }),
  otherVersions: {
    v1: { spec: z.object({ title: text, ancient: text }) },
    v2: { spec: z.object({ name: text, tag: text }) },
  },
});
const versions = {
  v1: {
    toHub: ({ spec }) => ({ spec: { ...spec, name: spec.title } }),
    fromHub: ({ spec }) => ({ spec: { ...spec, title: spec.name } }),
  },
  v2: {
    toHub: ({ spec }) => ({
      spec: { name: spec.name, tags: spec.tag === undefined ? undefined : [spec.tag] },
    }),
    fromHub: ({ spec }) => ({ spec: { name: spec.name, tag: spec.tags?.[0] } }),
  },
};
const conversion = defineConversion(Thing, versions);
const thing = (version, spec, metadata = {}) => ({
  apiVersion: `example.com/${version}`,
  kind: "Thing",
  metadata: { name: "a", ...metadata },
  spec,
  status: { observedGeneration: 1 },
});
const to = (object, version) => convert(conversion, object, `example.com/${version}`);

test("any tour of the versions brings an object home whole", () => {
  const word = fc.string();
  const partial = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
  const things = fc.oneof(
    partial({ title: word, ancient: word }).map((spec) => ["v1", spec]),
    partial({ name: word, tag: word }).map((spec) => ["v2", spec]),
    partial({ name: word, tier: word, tags: fc.array(word) }, ["tier"]).map((spec) => ["v3", spec]),
  );
  fc.assert(
    fc.property(things, fc.array(fc.constantFrom("v1", "v2", "v3")), ([home, spec], tour) => {
      expect([...tour, home].reduce(to, thing(home, spec))).toEqual(thing(home, spec));
    }),
    { seed: 8 },
  );
});

test("an edit wins over what was kept", () => {
  const old = to(thing("v3", { tier: "gold", tags: ["a", "b"] }), "v2");
  old.spec.tag = "c";
  expect(to(old, "v3")).toEqual(thing("v3", { tier: "gold", tags: ["c"] }));
});

test("the annotation's stored format is written and read as released", () => {
  const annotations = {
    "trimtab.dev/conversion": '{"v3":[{"path":["spec","tier"],"value":"gold","over":"PgfyL4HAKh3"}]}',
  };
  expect(to(thing("v3", { tier: "gold" }), "v1")).toEqual(thing("v1", {}, { annotations }));
  expect(to(thing("v1", {}, { annotations }), "v3")).toEqual(thing("v3", { tier: "gold" }));
});

test.each([
  "{",
  '{"v3":7}',
  '{"v3":[{"path":["metadata","labels"],"value":{"a":"b"}}]}',
  '{"v3":[{"path":["__proto__","polluted"],"value":1}]}',
  '{"v3":[{"path":["spec","tags"],"value":7}]}',
])("the annotation %s harms nothing", (annotation) => {
  const converted = to(thing("v1", {}, { annotations: { "trimtab.dev/conversion": annotation } }), "v3");
  expect(converted).toEqual(thing("v3", { tier: "free" }));
  expect({}.polluted).toBeUndefined();
});

test("what is too large to keep is refused, and not dropped", () => {
  expect(() => to(thing("v3", { tier: "x".repeat(200_000) }), "v1")).toThrow("Use the object in v3");
});

test("a conversion must cover every version, and be synchronous", () => {
  expect(() => defineConversion(Thing, { v1: versions.v1 })).toThrow("needs two functions for v2");
  expect(() => defineConversion(Thing, { ...versions, v9: versions.v1 })).toThrow("names v9");
  const slow = defineConversion(Thing, { ...versions, v1: { ...versions.v1, toHub: async () => ({}) } });
  expect(() => convert(slow, thing("v1", {}), "example.com/v3")).toThrow("cannot be async");
});

test("64-bit integers come through with every digit, wherever they are moved", () => {
  const near = fc.bigInt({ min: 2n ** 62n, max: 2n ** 62n + 5000n });
  fc.assert(
    fc.property(
      fc.array(fc.oneof(near, fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }))),
      (integers) => {
        const { protect, restore } = protectIntegers();
        const [text, ...numbers] = JSON.parse(
          protect(`["\\"9007199254740993"${integers.map((it) => `,${it}`).join("")}]`),
        );
        expect(text).toBe('"9007199254740993');
        expect(restore(JSON.stringify(numbers.reverse()))).toBe(`[${integers.toReversed().join()}]`);
      },
    ),
    { seed: 8 },
  );
});

test.each([{}, { metadata: { name: "a" }, spec: null }])(
  "what server-side apply left of an object is converted: %j",
  (left) => {
    const objects = [{ apiVersion: "example.com/v1", kind: "Thing", ...left }];
    const request = { uid: "1", desiredAPIVersion: "example.com/v3", objects };
    const review = JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", request });
    expect(
      JSON.parse(answerConversion(conversion, review, new EventStream(() => {}))).response,
    ).toMatchObject({
      result: { status: "Success" },
      convertedObjects: [{ apiVersion: "example.com/v3", metadata: {} }],
    });
  },
);
