// The fields of a CustomResourceDefinition, with the types that the API server decodes them into.

/** What a field may hold. */
export type Shape =
  | "string"
  | "boolean"
  | "number"
  | "int32"
  | "int64"
  | "base64"
  | "time"
  | "any"
  | "schema"
  | "schema or list"
  | "schema or boolean"
  | { readonly list: Shape }
  | { readonly map: Shape }
  | Struct;

/** An object with known fields. */
export interface Struct {
  readonly fields: ReadonlyMap<string, Shape>;
  /** The fields that are empty when they are absent. */
  readonly always: readonly string[];
  /** The fields that only the linter looks at. */
  readonly linted: Fields;
}

type Fields = Readonly<Record<string, Shape>>;

const struct = (always: Fields, optional: Fields = {}, linted: Fields = {}): Struct => ({
  fields: new Map(Object.entries({ ...always, ...optional, ...linted })),
  always: Object.keys(always),
  linted,
});
const each = (shape: Shape, names: string): Fields =>
  Object.fromEntries(names.split(" ").map((name) => [name, shape]));

/** The fields for which the server tells an empty value from absence. */
export const KEPT_WHEN_EMPTY: ReadonlySet<string> = new Set([
  ...["default", "example", "additionalProperties", "additionalItems", "$ref", "reason", "optionalOldSelf"],
  ...["x-kubernetes-list-type", "x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields"],
  ...["deprecationWarning", "url", "dependencies"],
]);

/** The same, only at a schema's root. */
export const KEPT_AT_ROOT: ReadonlySet<string> = new Set([
  ...["allOf", "anyOf", "oneOf", "enum", "definitions", "patternProperties", "x-kubernetes-list-map-keys"],
]);

/** An OpenAPI schema. Some of its keywords are known only to be refused. */
export const SCHEMA = struct(
  {},
  {
    ...each("string", "type format title description pattern"),
    ...each("string", "x-kubernetes-list-type x-kubernetes-map-type"),
    ...each("number", "minimum maximum multipleOf"),
    ...each("int64", "minLength maxLength minItems maxItems minProperties maxProperties"),
    ...each("boolean", "nullable exclusiveMinimum exclusiveMaximum uniqueItems x-kubernetes-int-or-string"),
    ...each("boolean", "x-kubernetes-preserve-unknown-fields x-kubernetes-embedded-resource"),
    ...each({ list: "string" }, "required x-kubernetes-list-map-keys"),
    ...each({ list: "schema" }, "allOf anyOf oneOf"),
    properties: { map: "schema" },
    additionalProperties: "schema or boolean",
    ...each("any", "default example"),
    not: "schema",
    items: "schema or list",
    enum: { list: "any" },
    externalDocs: struct({}, each("string", "description url")),
    "x-kubernetes-validations": {
      list: struct(
        { rule: "string" },
        { ...each("string", "message messageExpression reason fieldPath"), optionalOldSelf: "boolean" },
      ),
    },
  },
  {
    ...each("string", "id $schema $ref"),
    ...each({ map: "schema" }, "patternProperties definitions"),
    additionalItems: "schema or boolean",
    dependencies: { map: "any" },
  },
);

const METADATA = struct({ name: "string" }, each({ map: "string" }, "labels annotations"), {
  ...each("string", "generateName namespace selfLink uid resourceVersion"),
  ...each("time", "creationTimestamp deletionTimestamp"),
  ...each("int64", "generation deletionGracePeriodSeconds"),
  finalizers: { list: "string" },
  managedFields: { list: "any" },
  ownerReferences: {
    list: struct(
      each("string", "apiVersion kind name uid"),
      each("boolean", "controller blockOwnerDeletion"),
    ),
  },
});

const MANAGED_FIELDS = struct(
  {},
  {
    ...each("string", "manager operation apiVersion fieldsType subresource"),
    time: "time",
    fieldsV1: "any",
  },
);

/** The metadata of any other object, in which the entries of `managedFields` are decoded too. */
export const OBJECT_META = struct(
  {},
  { ...Object.fromEntries(METADATA.fields), managedFields: { list: MANAGED_FIELDS } },
);

const NAMES = struct(each("string", "kind plural"), {
  ...each("string", "singular listKind"),
  ...each({ list: "string" }, "shortNames categories"),
});

const SCALE = struct(each("string", "specReplicasPath statusReplicasPath"), { labelSelectorPath: "string" });
const COLUMN = struct(each("string", "name type jsonPath"), {
  ...each("string", "format description"),
  priority: "int32",
});

const VERSION = struct(
  { name: "string" },
  {
    ...each("boolean", "served storage deprecated"),
    deprecationWarning: "string",
    schema: struct({}, { openAPIV3Schema: "schema" }),
    subresources: struct({}, { status: struct({}), scale: SCALE }),
    additionalPrinterColumns: { list: COLUMN },
    selectableFields: { list: struct({ jsonPath: "string" }) },
  },
);

const SERVICE = struct(each("string", "namespace name"), { path: "string", port: "int32" });
const WEBHOOK = struct(
  {},
  {},
  {
    clientConfig: struct({}, { url: "string", caBundle: "base64", service: SERVICE }),
    conversionReviewVersions: { list: "string" },
  },
);

const CONDITION = struct(
  {},
  {
    ...each("string", "type status reason message"),
    lastTransitionTime: "time",
    observedGeneration: "int64",
  },
);

/** A whole CRD. */
export const CRD = struct(
  {
    ...each("string", "apiVersion kind"),
    metadata: METADATA,
    spec: struct(
      { ...each("string", "group scope"), names: NAMES, versions: { list: VERSION } },
      { conversion: struct({ strategy: "string" }, { webhook: WEBHOOK }), preserveUnknownFields: "boolean" },
    ),
  },
  {
    status: struct(
      {},
      { storedVersions: { list: "string" } },
      { acceptedNames: NAMES, conditions: { list: CONDITION }, observedGeneration: "int64" },
    ),
  },
);
