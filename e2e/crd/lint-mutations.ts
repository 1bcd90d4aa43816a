// Small changes to a CRD, of which about half make it invalid.
import fc from "fast-check";

type Node = Record<string, unknown>;
type Path = string[];

/** Sets the field at `path`, or removes it. */
export interface Mutation {
  readonly path: Path;
  readonly value: unknown;
}

const STRING = { type: "string" };
const VALUES = [
  null,
  "",
  "a",
  "A b",
  "red",
  0,
  3,
  -1,
  1.5,
  70_000,
  true,
  false,
  [],
  ["a"],
  ["a", "a"],
  [1],
  {},
  { a: 1 },
];
const BRANCHES = [
  ...[
    {},
    STRING,
    { required: ["a"] },
    { minLength: 1 },
    { description: "a" },
    { nullable: true },
    { default: 1 },
  ],
  ...[
    { pattern: "(" },
    { uniqueItems: true },
    { items: {} },
    { not: STRING },
    { example: 1 },
    { format: "date" },
  ],
  ...["name", "spec", "metadata", "nowhere"].map((name) => ({
    properties: { [name]: { minProperties: 1 } },
  })),
  ...[true, false, {}].map((additionalProperties) => ({ additionalProperties })),
  { "x-kubernetes-validations": [{ rule: "true" }] },
  { "x-kubernetes-list-type": "atomic" },
  { "x-kubernetes-int-or-string": true },
  { anyOf: [{ type: "integer" }, STRING] },
];
const RULES = [
  ...[
    "true",
    "false",
    "",
    " ",
    "1 +",
    "(true",
    "a b",
    "true &&\ntrue",
    "self == oldSelf",
    "'oldSelf' != ''",
  ].map((rule) => ({ rule })),
  ...["Fine", " ", "two\nlines"].map((message) => ({ rule: "true ||\nfalse", message })),
  ...["'a'", "'a", " "].flatMap((messageExpression) =>
    ["true", "true ||\nfalse"].map((rule) => ({ rule, messageExpression })),
  ),
  ...["FieldValueForbidden", "Wrong", ""].map((reason) => ({ rule: "true", reason })),
  ...[".name", ".size", "size", "['name']", ".limits.a", ".tags[0]", ".", " "].map((fieldPath) => ({
    rule: "true",
    fieldPath,
  })),
  ...[true, false].map((optionalOldSelf) => ({ rule: "true", optionalOldSelf })),
  { rule: "oldSelf.hasValue() || true", optionalOldSelf: true },
  { rule: "true", mesage: "a" },
];
const BOTH = [true, false];

const KEYWORDS: Record<string, unknown[]> = {
  type: ["object", "array", "string", "integer", "number", "boolean", "null", "int", ["string"]],
  default: [
    ...VALUES,
    { name: "a" },
    [{ name: "a" }],
    { apiVersion: "v1", kind: "Pod" },
    { labels: { "a b": "c" } },
    "a/b",
  ],
  pattern: [
    "^a+$",
    "(",
    "(?=a)",
    "(a)\\1",
    "a{1001}",
    "\\p{L}",
    "(?i)a",
    "(?P<n>a)",
    "[[:alpha:]]",
    "\\Z",
    "a++",
    "\\u0041",
  ],
  format: ["date-time", "int32", "byte", "nonsense"],
  enum: [["a"], [1, 2], [null]],
  required: [["name"], ["nowhere"]],
  items: [
    STRING,
    {},
    [STRING],
    [],
    true,
    { type: "object" },
    { type: "array", items: STRING },
    { ...STRING, nullable: true },
  ],
  properties: [
    { a: STRING },
    { a: {} },
    { a: null },
    { metadata: STRING },
    { kind: { type: "integer" } },
    {},
  ],
  additionalProperties: [...BOTH, STRING, {}, "a", { ...STRING, default: 1 }, { ...STRING, typo: 1 }],
  ...Object.fromEntries(
    ["allOf", "anyOf", "oneOf"].map((it) => [
      it,
      [[{ type: "integer" }, STRING], ...BRANCHES.map((branch) => [branch])],
    ]),
  ),
  not: BRANCHES,
  ...Object.fromEntries(
    ["minimum", "maximum", "multipleOf", "minLength", "maxItems", "minProperties"].map((it) => [
      it,
      [0, 1, 5, -1, 0.5],
    ]),
  ),
  ...Object.fromEntries(
    ["title", "description", "example", "id", "$ref", "$schema", "const"].map((it) => [it, ["a", ""]]),
  ),
  ...Object.fromEntries(
    ["definitions", "patternProperties", "dependencies"].map((it) => [it, [{ a: STRING }, {}]]),
  ),
  ...Object.fromEntries(
    ["nullable", "uniqueItems", "additionalItems", "exclusiveMinimum"].map((it) => [it, BOTH]),
  ),
  "x-kubernetes-int-or-string": BOTH,
  "x-kubernetes-embedded-resource": BOTH,
  "x-kubernetes-preserve-unknown-fields": BOTH,
  "x-kubernetes-list-type": ["atomic", "set", "map", "bag", ""],
  "x-kubernetes-list-map-keys": [["name"], ["type"], ["name", "name"], ["nowhere"], []],
  "x-kubernetes-map-type": ["atomic", "granular", "set"],
  "x-kubernetes-validations": RULES.map((rule) => [rule]),
};
// These have the most ways to go wrong.
const OFTEN = ["default", "x-kubernetes-validations"].flatMap((keyword) => Array<string>(4).fill(keyword));

const webhook = (clientConfig: object, conversionReviewVersions = ["v1"]) => ({
  strategy: "Webhook",
  webhook: { clientConfig, conversionReviewVersions },
});
const URLS = [
  "https://a.test/b",
  "http://a.test",
  "https://",
  "https://u@a.test",
  "https://a.test?q",
  "https://a.test#f",
  "a.test",
];
const PATHS = [
  ".spec.size",
  ".spec",
  ".status.size",
  ".metadata.name",
  "spec.size",
  ".spec.tags[0]",
  ".spec.limits.a",
  ".spec.no",
];

const FIELDS: Record<string, unknown[]> = {
  "metadata.namespace": ["a", "A b"],
  "metadata.labels": [{ "a b": "c" }, { a: "b c" }, { "a.b/c": "" }, { a: 1 }],
  "metadata.finalizers": [["a"], ["a.b/c"], ["a b"]],
  "metadata.creationTimestamp": [null, "2024-01-01T00:00:00Z", "today"],
  "metadata.ownerReferences": [
    [{ name: "a" }],
    [{ apiVersion: "v1", kind: "Namespace", name: "a", uid: "1" }],
  ],
  status: [{ acceptedNames: { kind: "", plural: "" }, conditions: null, storedVersions: [] }, { stored: [] }],
  "spec.scope": ["Cluster", "cluster"],
  "spec.preserveUnknownFields": BOTH,
  "spec.names.kind": ["kettle", "Kettle-2", "KettleList", "2K", "K".repeat(60)],
  "spec.names.shortNames": [["a", "a"], ["A"], [""]],
  "spec.conversion": [
    ...[{ strategy: "None" }, { strategy: "Webhook" }, { strategy: "None", webhook: {} }],
    ...URLS.map((url) => webhook({ url })),
    ...[[], ["v2"], ["v1", "v1"], ["v1beta1", "V2"]].map((versions) => webhook({ url: URLS[0] }, versions)),
    ...["/", "a", "/a/", "/a//b", "/A", ""].map((path) =>
      webhook({ service: { namespace: "a", name: "b", path } }),
    ),
    ...["YQ==", "not base64"].map((caBundle) => webhook({ url: URLS[0], caBundle })),
  ],
  "spec.versions.0.name": ["v1alpha1", "V1", "one"],
  "spec.versions.0.deprecationWarning": ["Old", ""],
  "spec.versions.0.subresources": [{}, { status: {} }, { status: { enabled: true } }],
  "spec.versions.0.selectableFields": [
    ...PATHS.map((jsonPath) => [{ jsonPath }]),
    [{ jsonPath: PATHS[0] }, { jsonPath: PATHS[0] }],
  ],
  "spec.versions.0.additionalPrinterColumns": [...PATHS, ".a[", ""].map((jsonPath) => [
    { name: "A", type: "date", jsonPath },
  ]),
  "spec.versions.0.subresources.scale": PATHS.map((path) => ({
    specReplicasPath: path,
    statusReplicasPath: PATHS[2],
  })),
};

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null;

function pathsIn(value: unknown, path: Path = []): Path[] {
  return isNode(value)
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];
}

/** One change to a CRD: a keyword in one of its schemas, a field outside them, or any value at all. */
export function mutationOf(crd: object): fc.Arbitrary<Mutation> {
  const pick = <T>(choices: readonly T[]) => fc.noBias(fc.constantFrom(...choices));
  const paths = pathsIn(crd).filter(([first]) => first !== "kind" && first !== "apiVersion");
  const isSchema = (path: Path) =>
    /\.openAPIV3Schema(\.properties\.[^.]+|\.items|\.additionalProperties)*$/.test(path.join("."));
  const keyword = (places: Path[]) =>
    fc
      .tuple(pick(places), pick([...Object.keys(KEYWORDS), ...OFTEN]))
      .chain(([path, name]) => pick(KEYWORDS[name] ?? []).map((value) => ({ path: [...path, name], value })));
  const anything = (places: Path[]) =>
    fc.record({ path: pick(places), value: pick(VALUES) }, { noNullPrototype: true });
  const fields = Object.entries(FIELDS).flatMap(([path, values]) =>
    values.map((value) => ({ path: path.split("."), value })),
  );
  return fc.noBias(
    fc.oneof(
      { weight: 8, arbitrary: keyword(paths.filter(isSchema)) },
      {
        weight: 2,
        arbitrary: keyword(
          paths.filter((path) => isSchema(path) && /^(openAPIV3Schema|metadata)$/.test(path.at(-1) ?? "")),
        ),
      },
      { weight: 2, arbitrary: pick(fields) },
      { weight: 2, arbitrary: pick(paths).map((path) => ({ path, value: undefined })) },
      { weight: 2, arbitrary: anything(paths) },
      { weight: 2, arbitrary: anything(paths.filter((path) => !path.includes("openAPIV3Schema"))) },
    ),
  );
}

/** A copy of a CRD with the changes. One whose place an earlier one took away is left out. */
export function mutate(crd: object, mutations: readonly Mutation[]): Node {
  const copy = structuredClone(crd) as Node;
  for (const { path, value } of mutations) {
    const parent = path
      .slice(0, -1)
      .reduce<unknown>((node, key) => (isNode(node) ? node[key] : undefined), copy);
    const key = path.at(-1) ?? "";
    if (Array.isArray(parent) && value === undefined) parent.splice(Number(key), 1);
    else if (isNode(parent)) parent[key] = structuredClone(value);
  }
  return JSON.parse(JSON.stringify(copy)) as Node;
}
