// What the corpus lacks: nullable, allOf, embedded resources, every format, scale, and odd metadata.
import type { OpenApiSchema } from "@trimtab/crd/input";
import { beforeAll, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Mutator, type Json } from "./mutations.ts";
import { compare, compareAll, crdWith, kindOf, manifestOf, schemaFor, SEED, TIMES } from "./server.ts";
import { TEXTS } from "./texts.ts";

const string = { type: "string", maxLength: 20 };
const integer = { type: "integer" };
const object = (properties: Record<string, OpenApiSchema>, more = {}) => ({
  type: "object",
  properties,
  ...more,
});
const list = (items: OpenApiSchema, more = {}) => ({ type: "array", items, maxItems: 5, ...more });
const rules = (...texts: string[]) => ({
  "x-kubernetes-validations": texts.map((rule) => ({ rule, message: `Not ${rule}` })),
});
const preserve = { "x-kubernetes-preserve-unknown-fields": true };
const embedded = { "x-kubernetes-embedded-resource": true };
const keyed = (...keys: string[]) => ({
  "x-kubernetes-list-type": "map",
  "x-kubernetes-list-map-keys": keys,
});
const set = { "x-kubernetes-list-type": "set" };

const FIELDS: Record<string, OpenApiSchema> = {
  replicas: integer,
  nullable: { ...string, nullable: true, default: "a", ...rules("self != 'b'") },
  nullableEnum: { type: "string", nullable: true, enum: ["a", null] },
  nullField: object({ a: { ...integer, nullable: true } }, { required: ["a"], ...rules("has(self.a)") }),
  nullItems: list({ ...integer, nullable: true }, rules("self.all(x, x != 1)")),
  nullEntries: {
    type: "object",
    additionalProperties: { ...integer, nullable: true },
    ...rules("self.size() != 1"),
  },
  defaultItems: list({ ...integer, default: 1 }, set),
  defaults: object(
    { a: object({ b: { ...integer, default: 2 } }, { default: {} }), c: integer },
    rules("self.a.b > self.c"),
  ),
  counted: { type: "object", additionalProperties: string, minProperties: 1, maxProperties: 2 },
  anyMap: { type: "object", additionalProperties: true },
  anything: preserve,
  open: object({ closed: object({ a: integer }) }, preserve),
  openItems: list(object({ a: integer }), preserve),
  all: { ...integer, allOf: [{ minimum: 1 }, { not: { enum: [2] } }] },
  one: object({ a: integer, b: integer }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
  any: { ...string, nullable: true, anyOf: [{ pattern: "^a" }, { format: "ipv4" }] },
  port: {
    "x-kubernetes-int-or-string": true,
    pattern: "^\\d+%$",
    maximum: 80,
    ...rules("type(self) == string || self > 0"),
  },
  open_ended: { type: "number", minimum: 0.5, maximum: 2.5, exclusiveMinimum: true, exclusiveMaximum: true },
  halves: { type: "number", multipleOf: 0.5 },
  evens: { type: "number", multipleOf: 2, ...rules("self / 4.0 != 0.5") },
  never: { type: "number", multipleOf: -0.5 },
  uneven: { ...integer, multipleOf: -2 },
  dated: { ...preserve, anyOf: [{ format: "date" }] },
  undated: { ...preserve, nullable: true, not: { format: "date" } },
  typeless: { ...preserve, format: "date" },
  small: { ...integer, format: "int32" },
  float: { type: "number", format: "float" },
  runes: { type: "string", minLength: 2, maxLength: 3, pattern: "(?i)^\\pL*[[:alpha:]😀]+$" },
  day: { type: "string", format: "date" },
  shapes: { ...list(integer), enum: [[0], [1, 2]] },
  ports: list(
    object({ port: integer, protocol: { ...string, default: "a" } }, { required: ["port"] }),
    keyed("port", "protocol"),
  ),
  pairs: list(object({ a: integer }, { "x-kubernetes-map-type": "atomic" }), set),
  template: { type: "object", ...embedded, ...preserve, ...rules("self.kind != 'Job'") },
  typed: object({ spec: object({ a: integer }) }, embedded),
};
const spec = object(FIELDS);
const status = object({ replicas: integer, selector: string }, { required: ["replicas"] });
const scale = {
  specReplicasPath: ".spec.replicas",
  statusReplicasPath: ".status.replicas",
  labelSelectorPath: ".status.selector",
};
const root = { properties: { spec, status }, ...rules("self.metadata.name != 'taken'") };
const Widget = crdWith("Widget", spec, { root, version: { subresources: { status: {}, scale } } });
const Gadget = crdWith("Gadget", spec, { root, version: { subresources: { scale } }, scope: "Cluster" });

const FORMATS =
  "bsonobjectid uri email hostname ipv4 ipv6 cidr mac uuid uuid3 uuid4 uuid5 isbn isbn10 isbn13 creditcard ssn hexcolor rgbcolor byte password date duration datetime date-time unheard-of".split(
    " ",
  );
const Format = crdWith(
  "Format",
  object(Object.fromEntries(FORMATS.map((format) => [format, { type: "string", format }]))),
);

const growing = { ...integer, ...rules("self >= oldSelf") };
const Change = crdWith(
  "Change",
  object({
    size: growing,
    first: {
      ...integer,
      "x-kubernetes-validations": [{ rule: "self == oldSelf.orValue(1)", optionalOldSelf: true }],
    },
    tags: list(string, { ...set, ...rules("self == oldSelf") }),
    disks: list(object({ name: string, size: growing }, { required: ["name"] }), keyed("name")),
  }),
);

beforeAll(() => plane.install(Widget, Gadget, Format, Change));

test("each field agrees on values of every type", async () => {
  const values = [
    null,
    true,
    0,
    1,
    2,
    0.5,
    2.5,
    2 ** 31,
    1e39,
    "",
    "a",
    [],
    [null],
    [1, null],
    {},
    { a: null },
    { a: { b: 1 } },
    [{ b: 1 }],
  ];
  const cases = Object.keys(FIELDS).flatMap((name) =>
    values.map((value) => [Widget, manifestOf(Widget, { spec: { [name]: value } })] as const),
  );
  expect((await compareAll(cases)).differences).toEqual([]);
});

test("mutations get the server's verdict", { timeout: 90_000 * TIMES }, async () => {
  const cases = [Widget, Gadget].flatMap((crd, index) => {
    const manifest = manifestOf(crd, { spec: {} });
    const mutator = new Mutator(schemaFor(crd, manifest), SEED * 100 + index);
    return Array.from({ length: 250 * TIMES }, () => [crd, mutator.mutate(manifest)] as const);
  });
  const { differences, valid, codes } = await compareAll(cases);
  expect(differences).toEqual([]);
  expect(valid).toBeGreaterThan(cases.length / 5);
  expect(codes).toEqual(
    expect.arrayContaining(["any-of", "one-of", "not", "multiple-of", "duplicate", "rule"]),
  );
});

test("each format takes and refuses the same texts", async () => {
  const found = await Promise.all(
    TEXTS.map(async (text) => {
      const { errors, causes } = await compare(
        Format,
        manifestOf(Format, { spec: Object.fromEntries(FORMATS.map((name) => [name, text])) }),
      );
      const ours = (name: string) => errors.some(({ path }) => path[1] === name);
      const theirs = (name: string) => causes.some((cause) => cause.includes(`spec.${name} in body`));
      return FORMATS.filter((name) => ours(name) !== theirs(name)).map(
        (name) => `${name}: ${JSON.stringify(text)} ${ours(name)}`,
      );
    }),
  );
  expect(found.flat()).toEqual([]);
});

test("metadata agrees, at the top and in an embedded resource", async () => {
  const owner = { apiVersion: "v1", kind: "Pod", name: "a", uid: "1" };
  const boss = { ...owner, controller: true };
  const edges: Record<string, unknown[]> = {
    name: ["A", "a.b", "a_b", "a..b", "a".repeat(253), "a".repeat(254), "taken", "a%", 1],
    generateName: ["a-", "a.", "A", "-", "a/", "", 1],
    labels: [
      null,
      [],
      { a: 1 },
      { a: null },
      { a: "b c" },
      { "a/b": "" },
      { "A/b": "" },
      { "a/b/c": "" },
      { a: "a".repeat(64) },
    ],
    annotations: [
      { "A/b": "b c" },
      { "a b": "" },
      { a: true },
      { a: "a".repeat(262_143) },
      { a: "é".repeat(131_072) },
    ],
    finalizers: ["a", ["a"], ["a b"], [null], ["orphan", "foregroundDeletion"]],
    ownerReferences: [
      [owner],
      [{ ...owner, uid: "" }],
      [{ ...owner, kind: "Event" }],
      [{ ...owner, apiVersion: "a/" }],
      [{ ...owner, x: 1 }],
      [boss, boss],
      [boss, { ...boss, uid: "2" }],
    ],
    creationTimestamp: [null, "2030-01-31T12:00:00Z", "today"],
    generation: [-1, "1"],
    resourceVersion: ["5", 5],
    managedFields: [
      [{ manager: "a", operation: "Update", fieldsType: "FieldsV1", fieldsV1: {} }],
      [{ x: 1 }],
    ],
    lables: [{}],
  };
  const inside = (fields: Json) => ({ spec: { template: { apiVersion: "v1", kind: "Pod", ...fields } } });
  const bodies: Json[] = [
    ...Object.entries(edges).flatMap(([field, values]) =>
      values.flatMap((value) => [
        { metadata: { name: "a", [field]: value } },
        inside({ metadata: { [field]: value } }),
      ]),
    ),
    ...[{}, { generateName: "a-" }, { generateName: "a".repeat(253) }].map((metadata) => ({ metadata })),
    ...[null, 1, { namespace: "A" }].map((metadata) => inside({ metadata })),
    ...["", "a/b", "a/b/c", 1, null].map((apiVersion) => inside({ apiVersion })),
    ...["", "Job", "A b", "1", 1].map((kind) => inside({ kind })),
    ...[
      { status: {} },
      { status: { replicas: -1 } },
      { status: { x: 1 } },
      { status: { selector: { x: 1 } } },
      { spec: { replicas: -1 } },
      { sepc: {} },
    ],
  ];
  const { differences, codes } = await compareAll(
    [Widget, Gadget].flatMap((crd) => bodies.map((body) => [crd, manifestOf(crd, body)] as const)),
  );
  expect(differences).toEqual([]);
  expect(codes).toEqual(expect.arrayContaining(["metadata", "scale", "unknown-field", "required", "rule"]));
});

test("rules with oldSelf agree on create and on update", async () => {
  const stored = { size: 5, first: 1, tags: ["a", "b"], disks: [{ name: "a", size: 5 }] };
  const manifest = manifestOf(Change, { metadata: { name: "old" }, spec: stored });
  const old = (await plane.client.create(kindOf(Change, manifest), manifest as never)) as unknown as Json;
  const changes = [
    ...[
      { size: 6 },
      { tags: ["b", "a"] },
      {
        disks: [
          { name: "b", size: 1 },
          { name: "a", size: 5 },
        ],
      },
    ],
    ...[
      { size: 4 },
      { tags: ["a"] },
      {
        disks: [
          { name: "b", size: 9 },
          { name: "a", size: 4 },
        ],
      },
      { first: 2 },
    ],
  ];
  const updates = await Promise.all(
    changes.map((change) => compare(Change, { ...old, spec: { ...stored, ...change } }, old)),
  );
  const creates = await Promise.all(changes.map((spec) => compare(Change, manifestOf(Change, { spec }))));
  expect([...updates, ...creates].flatMap(({ differences }) => differences)).toEqual([]);
  expect(updates.map(({ errors }) => errors.length)).toEqual([0, 0, 0, 1, 1, 1, 1]);
  expect(creates.map(({ errors }) => errors.length)).toEqual([0, 0, 0, 0, 0, 0, 1]);
});
