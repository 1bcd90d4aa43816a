// The CRD and the Zod schema are two statements of one thing. These tests hold them to each other.
import { ApiError, defineResource, k8s, z, type Resource } from "@trimtab/core";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { plane } from "../support/plane.ts";

const text = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 5 });
const numbers = [
  -2,
  -1.5,
  -1,
  -0.5,
  0,
  0.25,
  0.5,
  1,
  1.5,
  2,
  3,
  6,
  10,
  11,
  2 ** 31,
  2 ** 53 - 1,
  2 ** 53 + 2,
];
const port = z.object({ name: z.string(), protocol: z.enum(["TCP", "UDP"]).default("TCP") });

// Each field with values near its limits.
const FIELDS: Record<string, [z.ZodType, unknown[]]> = {
  length: [z.string().min(2).max(3), ["", "a", "ab", "abc", "abcd", "😀", "😀😀😀", 1]],
  affixes: [z.string().startsWith("a.").endsWith("$").includes("|"), ["a.|$", "ab|$", "a.$", "a.|"]],
  dot: [z.string().regex(/^a.b$/), ["a-b", "a\nb", "a\rb", "a\u2028b", "ab"]],
  space: [z.string().regex(/^\S+\s[^\S\n]?$/), ["a ", "a\u00a0", "\u00a0 ", "a\v\ufeff", "a \n", "aa"]],
  letters: [z.string().regex(/^\p{Lu}\p{Script=Greek}\u{1F600}$/u), ["Aα😀", "aα😀", "Aa😀"]],
  template: [z.templateLiteral([z.int(), z.enum(["px", "em"])]), ["1px", "1.5px", "px", "-2em"]],
  email: [z.email(), ["a@example.com", "a@b", "A <a@example.com>", "a..b@example.com", ""]],
  uuid: [z.uuid(), ["123e4567-e89b-42d3-a456-426614174000", "123e4567e89b42d3a456426614174000"]],
  url: [
    z.url(),
    [
      ...["https://example.com", "https://u:p@example.com:8443/a?b#c", "s3://bucket/key", "file:///etc"],
      ...["mailto:a@example.com", "http://[2001:db8::1]:80/", "/path", "http://", "example.com", ""],
      ...["http://example.com:65535", "http://example.com:65536", "http://exa mple.com"],
    ],
  ],
  hostname: [z.hostname(), ["example.com", "a", "a.", "-a", "a_b", "", "a.".repeat(130)]],
  ipv4: [z.ipv4(), ["192.0.2.1", "192.0.2.01", "192.0.2.256", "::1"]],
  ipv6: [z.ipv6(), ["2001:db8::1", "::", "192.0.2.1", "2001:db8:::1", "::ffff:192.0.2.1", "02001:db8::1"]],
  cidrv4: [z.cidrv4(), ["192.0.2.0/24", "192.0.2.0/33", "2001:db8::/32"]],
  cidrv6: [z.cidrv6(), ["2001:db8::/32", "2001:db8::/129", "192.0.2.0/24", "2001:db8::/032"]],
  base64: [z.base64(), ["", "YQ==", "YQ", "YWJj", "!!!!"]],
  hex: [z.hex(), ["", "0aF", "g"]],
  time: [z.iso.datetime(), ["2024-02-29T10:00:00.5Z", "2023-02-29T10:00:00Z", "2024-01-01T10:00:00+01:00"]],
  zoned: [z.iso.datetime({ offset: true }), ["2024-01-01T10:00:00+01:00", "2024-01-01T10:00Z"]],
  day: [z.iso.date(), ["2024-02-29", "2023-02-29", "2024-1-1"]],
  integer: [z.int(), [...numbers, "1"]],
  int32: [z.int32().positive(), numbers],
  between: [z.number().gt(-1.5).lt(10).int().multipleOf(2).multipleOf(3), numbers],
  fraction: [z.number().min(0.5).lt(1.5), numbers],
  negative: [z.number().gt(-1.5).max(-0.5), numbers],
  unit: [z.number().gt(0).max(1), numbers],
  float32: [z.float32(), [...numbers, 1e39]],
  flag: [z.boolean().default(true), [true, false, "true"]],
  choice: [z.enum(["a", "b"]), ["a", "c", ""]],
  level: [z.union([z.literal(1), z.literal(2)]), [1, 2, 3, 1.5, "1"]],
  maybeChoice: [z.enum(["a", "b"]).nullable(), ["a", "c", null]],
  maybeText: [z.string().min(1).nullable().default("a"), ["b", "", null]],
  target: [k8s.intOrString(), [1, "http", 1.5, true, {}]],
  quantity: [k8s.quantity(), [2, "500m", "1Gi", "1e3", "1GB", ""]],
  workers: [z.union([z.int().min(1), z.literal("auto")]), [0, 1, "auto", "1"]],
  json: [z.json(), [null, 1, "a", [1, { a: null }], { a: { b: [] } }]],
  values: [z.record(z.string(), z.unknown()), [{}, { a: [1], b: null }, [], "a"]],
  loose: [z.looseObject({ a: z.int() }), [{ a: 1, b: { c: 2 } }, { b: 1 }]],
  needsAny: [z.object({ a: z.unknown() }), [{ a: 1 }, { a: null }, {}]],
  map: [z.record(z.string(), z.int()).check(k8s.maxEntries(1)), [{}, { a: 1 }, { a: "1" }, { a: 1, b: 2 }]],
  total: [z.record(z.enum(["a", "b"]), z.int()), [{ a: 1, b: 2 }, { a: 1 }]],
  partial: [z.partialRecord(z.enum(["a", "b"]), z.int()), [{}, { a: 1 }, { a: "1" }]],
  nested: [z.object({ size: z.int().default(3) }).prefault({}), [{}, { size: 1 }, []]],
  list: [z.array(z.int()).min(1).max(2), [[], [1], [1, 1], [1, 2, 3], ["a"], [null]]],
  set: [z.array(z.string()).check(k8s.unique()), [[], ["a", "b"], ["a", "a"]]],
  ports: [
    z.array(port).check(k8s.keyedBy("name", "protocol")),
    [[{ name: "a" }, { name: "a", protocol: "UDP" }], [{ name: "a" }, { name: "a", protocol: "TCP" }], [{}]],
  ],
  source: [
    z.discriminatedUnion("type", [
      z.strictObject({ type: z.literal("git").default("git"), url: z.string(), depth: z.int().default(1) }),
      z.strictObject({ type: z.enum(["s3", "gcs"]), bucket: z.string().min(1), url: z.string().optional() }),
    ]),
    [
      ...[{ type: "git", url: "u" }, { url: "u" }, { type: "git" }, { type: "git", url: "u", bucket: "b" }],
      ...[
        { type: "s3", bucket: "b" },
        { type: "gcs", bucket: "" },
        { type: "s3", url: "u" },
        { type: "x" },
        {},
      ],
    ],
  ],
};

const Sample = defineResource({
  group: "agreement.example.com",
  version: "v1",
  kind: "Sample",
  spec: z.object(
    Object.fromEntries(Object.entries(FIELDS).map(([name, [schema]]) => [name, schema.optional()])),
  ),
});

let namespace: string;
beforeAll(async () => {
  [namespace] = await Promise.all([plane.namespace(), plane.install(Sample)]);
});

/** What the reconcile would see of a spec, by way of the server and by Zod alone. */
async function outcomes(spec: object) {
  const resource: Resource = Sample;
  const body = { apiVersion: Sample.apiVersion, kind: Sample.kind, metadata: { name: "a", namespace }, spec };
  const parse = (object: object) => {
    const result = resource.parse(object as never);
    return result.valid ? (result.object as { spec?: unknown }).spec : undefined;
  };
  try {
    const stored = await plane.client.create(resource, body, { dryRun: true });
    return { server: parse(stored) ?? "stored, but does not parse", zod: parse(body) ?? "refused" };
  } catch (error) {
    if (!(error instanceof ApiError) || error.code !== 422) throw error;
    return { server: "refused", zod: parse(body) ?? "refused" };
  }
}

test.each(Object.keys(FIELDS))("the server and Zod agree on the edge cases of the field %s", async (name) => {
  const refusals = [];
  for (const value of FIELDS[name]![1]) {
    const { server, zod } = await outcomes({ [name]: value });
    expect.soft(server, JSON.stringify(value)).toEqual(zod);
    refusals.push(zod === "refused");
  }
  expect(refusals).toContain(false);
  if (name !== "json") expect(refusals).toContain(true);
});

test("the server and Zod agree on generated specs", async () => {
  const anyValue = fc.oneof(
    text("a", "b", "1", ".", "-", " ", "\n", "\r", "\u00a0", "=", "G", "i", "é"),
    fc.integer({ min: -40, max: 40 }).map((quarters) => quarters / 4),
    fc.boolean(),
    fc.array(fc.constantFrom<unknown>("a", "b", 1, 2), { maxLength: 3 }),
  );
  const field = fc.constantFrom(...Object.keys(FIELDS)).chain((name) => {
    const edge = { arbitrary: fc.constantFrom(...FIELDS[name]![1]), weight: 1 };
    return fc.tuple(fc.constant(name), fc.oneof(edge, { arbitrary: anyValue, weight: 1 }));
  });
  let accepted = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(field, { minLength: 1, maxLength: 2 }), async (fields) => {
      const { server, zod } = await outcomes(Object.fromEntries(fields));
      expect(server).toEqual(zod);
      if (zod !== "refused") accepted++;
    }),
    { seed: 1, numRuns: 600 },
  );
  expect(accepted).toBeGreaterThan(50);
});
