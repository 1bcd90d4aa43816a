// CRDs with what well-known ones seldom have.

const PRESERVE = "x-kubernetes-preserve-unknown-fields";
const string = { type: "string" };
const object = (properties: object, more: object = {}) => ({ type: "object", properties, ...more });
const list = (items: object, more: object = {}) => ({ type: "array", items, ...more });

/** Text that would break out of a string, a template or a comment. */
export const HOSTILE = [
  `"); throw new Error("double`,
  `'); throw new Error('single "" ""`,
  "`${(() => { throw 1 })()}` */ /* // </script>",
  "a\u2028b\u2029c\u0085d\r\ne\u202ef\ufeff\u{e0041} 😀\t\u007f\\",
  "\\\" \\' \\u0041 \\\\n $& ",
  `${"long ".repeat(60)}\n\n  indented\n`,
  "__proto__",
  "constructor",
  "toString",
  "yes",
];

function version(name: string, schema: object, more: object = {}) {
  return { name, served: true, storage: false, schema: { openAPIV3Schema: schema }, ...more };
}

function crd(kind: string, versions: object[], { names = {}, ...more }: Record<string, unknown> = {}) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.import.example.com`, annotations: { note: HOSTILE.join() } },
    spec: {
      group: "import.example.com",
      scope: "Namespaced",
      names: { kind, plural, ...(names as object) },
      versions,
      ...more,
    },
  };
}

const single = (kind: string, schema: object, more: object = {}) =>
  crd(kind, [version("v1", schema, { storage: true, ...more })]);

const withSpec = (kind: string, fields: object, more?: object) =>
  single(kind, object({ spec: object(fields, more) }), { subresources: { status: {} } });

const PATTERNS = [
  ...["^a/b$", String.raw`^a\/b$`, "^[/a]+$", "/", "a*/", "(?i)^yes$", String.raw`\A\pL+\z`],
  ...["^[[:alpha:]]$", "^[]a]$", String.raw`^[\w-.]+$`, String.raw`\Qa.b\E`, "(?P<n>a)", "^é😀\n$", "a{,3}}"],
  ...[String.raw`^\\/$`, String.raw`^\S\x{41}`, "^[^]a]", "a]", "^*", "^[a-z-9]{2}$", String.raw`\_\-\"`],
];

/** Each is accepted by the API server. */
export const CASES = [
  withSpec("Scalar", {
    nullable: { type: "string", nullable: true },
    nullableEnum: { type: "string", nullable: true, enum: ["a", null], default: "a" },
    nullableList: list({ type: "integer", nullable: true }, { nullable: true }),
    digits: { type: "string", enum: ["10", "2", "b", "2"], maxLength: 5 },
    numbers: { type: "integer", format: "int32", enum: [3, 1], minimum: 0 },
    only: { type: "boolean", enum: [true] },
    off: { type: "boolean", default: false, nullable: false, description: "" },
    ratio: { type: "number", format: "double", minimum: 0.5, maximum: 1e21, exclusiveMaximum: true },
    steps: { type: "number", multipleOf: 0.25, enum: [0.25, 0.5] },
    even: { type: "integer", multipleOf: 2, minimum: 0, exclusiveMinimum: true, default: 2 },
    wide: { type: "integer", format: "uint8", maximum: 255.5 },
    impossible: { type: "integer", minimum: 2, maximum: 1 },
    empty: { type: "string", minLength: 0, maxLength: 0, default: "" },
    bytes: { type: "string", format: "byte", title: "Bytes", example: "YQ==" },
    time: { type: "string", format: "date-time", default: "2020-01-01T00:00:00+02:00", maxLength: 40 },
    linked: { type: "string", externalDocs: { url: "https://example.com" } },
    port: { "x-kubernetes-int-or-string": true, default: 80, maximum: 65535 },
    ...Object.fromEntries(PATTERNS.map((pattern, index) => [`pattern${index}`, { ...string, pattern }])),
  }),
  withSpec(
    "Shape",
    {
      both: { ...string, allOf: [{ minLength: 1 }, { pattern: "^a" }], not: { enum: ["ab"] } },
      choice: object({ a: string, b: string }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
      template: { type: "object", "x-kubernetes-embedded-resource": true, [PRESERVE]: true },
      typed: object(
        { metadata: { type: "object" }, data: string },
        { "x-kubernetes-embedded-resource": true },
      ),
      anything: { [PRESERVE]: true, default: { a: [1] } },
      anythingWithField: { [PRESERVE]: true, properties: { a: string }, nullable: true },
      open: { type: "object", additionalProperties: true },
      closed: { type: "object", additionalProperties: false },
      partlyKnown: object({ a: string }, { [PRESERVE]: true, "x-kubernetes-map-type": "granular" }),
      values: {
        type: "object",
        additionalProperties: { [PRESERVE]: true },
        minProperties: 1,
        maxProperties: 3,
      },
      sets: list(list(string, { "x-kubernetes-list-type": "atomic" }), { "x-kubernetes-list-type": "set" }),
      keyed: list(object({ name: string, port: { type: "integer", default: 80 } }, { required: ["name"] }), {
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["port", "name"],
        default: [{ name: "web" }],
      }),
      nested: object({ inner: object({ size: { type: "integer", default: 1 } }, { default: {} }) }),
      unordered: object(
        { b: string, 1: string, a: string, c: string },
        { required: ["c", "1", "b", "gone"] },
      ),
      filled: { ...string, default: "a" },
    },
    { required: ["filled"] },
  ),
  withSpec("Text", {
    ...Object.fromEntries(
      HOSTILE.map((text) => [text, { ...string, title: text, description: text, default: text }]),
    ),
    word: { ...string, enum: HOSTILE },
    free: { [PRESERVE]: true, default: Object.fromEntries(HOSTILE.map((text) => [text, { text }])) },
    ruled: {
      ...string,
      "x-kubernetes-validations": [
        { rule: `self != '"*/\`'`, message: HOSTILE[2], reason: "FieldValueForbidden" },
        { rule: "self != 'a' &&\n  self != 'b'\n", message: "no", messageExpression: "'not that'" },
      ],
    },
  }),
  single("Bare", { type: "object", [PRESERVE]: true }),
  single("Untyped", { [PRESERVE]: true }, { subresources: {} }),
  single(
    "Beside",
    object(
      {
        metadata: object({ name: { ...string, maxLength: 20 } }),
        driver: string,
        retries: { type: "integer", default: 3 },
        status: object({ phase: string }, { required: ["phase"] }),
      },
      {
        required: ["status", "driver"],
        "x-kubernetes-validations": [{ rule: "self.metadata.name != self.driver", fieldPath: ".driver" }],
      },
    ),
    { selectableFields: [{ jsonPath: ".driver" }], additionalPrinterColumns: [] },
  ),
  single("Odd", object({ spec: list(string), status: string }, { required: ["spec"] })),
  single(
    "Map",
    object({ spec: { type: "object", additionalProperties: string, default: {} } }, { required: ["spec"] }),
    { subresources: { scale: { specReplicasPath: ".spec.size", statusReplicasPath: ".status.size" } } },
  ),
  crd(
    "Two-Way",
    [
      version("v2", object({ spec: object({ sizes: list({ type: "integer" }) }) }), {
        subresources: { status: {} },
        additionalPrinterColumns: [
          { name: HOSTILE[0], type: "integer", format: "int32", jsonPath: ".spec.gone", priority: 1 },
        ],
      }),
      version("v1alpha1", object({ spec: object({}) }), { served: false, storage: true, deprecated: true }),
      version("v1", object({ spec: object({ size: { type: "integer" } }) }), {
        deprecated: true,
        deprecationWarning: HOSTILE[2],
      }),
    ],
    {
      scope: "Cluster",
      names: { singular: "way", listKind: "Ways", shortNames: ["tw"], categories: ["all"] },
      conversion: {
        strategy: "Webhook",
        webhook: {
          conversionReviewVersions: ["v1"],
          clientConfig: { service: { namespace: "default", name: "convert", path: "/convert" } },
        },
      },
    },
  ),
];
