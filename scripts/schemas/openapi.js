// The server's OpenAPI, corrected where it differs from what the server takes and gives.

/**
 * @typedef {{
 *   $ref?: string,
 *   type?: string,
 *   format?: string,
 *   description?: string,
 *   enum?: string[],
 *   default?: string,
 *   nullable?: boolean,
 *   items?: Schema,
 *   additionalProperties?: Schema,
 *   properties?: Record<string, Schema>,
 *   required?: string[],
 *   "x-kubernetes-list-type"?: string,
 *   "x-kubernetes-list-map-keys"?: string[],
 *   "x-kubernetes-map-type"?: string,
 *   "x-kubernetes-group-version-kind"?: { group: string, version: string, kind: string }[],
 * }} Schema
 * @typedef {Record<string, Schema>} Definitions
 */

export const CORE = "io.k8s.api.core.v1";
export const APPS = "io.k8s.api.apps.v1";
export const BATCH = "io.k8s.api.batch.v1";
const META = "io.k8s.apimachinery.pkg.apis.meta.v1";

// The rest is the server's to set, and means nothing in a template.
const TEMPLATE_METADATA = [
  ...["annotations", "creationTimestamp", "finalizers"],
  ...["generateName", "labels", "name", "namespace"],
];

// Some supported version of the server writes these as null when they are not set.
const WRITTEN_AS_NULL = [
  `${META}.ObjectMeta.creationTimestamp`,
  `${CORE}.ProjectedVolumeSource.sources`,
  `${CORE}.TypedLocalObjectReference.apiGroup`,
  `${CORE}.TypedObjectReference.apiGroup`,
  `${BATCH}.PodFailurePolicyOnExitCodesRequirement.containerName`,
  `${BATCH}.PodFailurePolicyRule.onExitCodes`,
  `${BATCH}.PodFailurePolicyRule.onPodConditions`,
];

/**
 * @param {string} openApi The text of `/openapi/v2`.
 * @returns {Definitions}
 */
export function readDefinitions(openApi) {
  /** @type {unknown} */
  const document = JSON.parse(openApi);
  const { definitions } = /** @type {{ definitions: Definitions }} */ (document);
  const field = (/** @type {string} */ path) =>
    find(find(definitions, path.slice(0, path.lastIndexOf("."))).properties, nameOf(path));

  // Their own descriptions give the empty string a meaning.
  field(`${CORE}.Toleration.effect`).enum?.unshift("");
  field(`${CORE}.Toleration.operator`).enum?.unshift("");
  // The server enforces this enum, and does not publish it.
  field(`${META}.LabelSelectorRequirement.operator`).enum = ["DoesNotExist", "Exists", "In", "NotIn"];
  // The server has a default for `status`.
  find(definitions, `${BATCH}.PodFailurePolicyOnPodConditionsPattern`).required = ["type"];
  // A CRD needs a default for a list's key that is optional. Version 2 of OpenAPI leaves all defaults out.
  field(`${CORE}.ContainerPort.protocol`).default = "TCP";
  field(`${CORE}.ServicePort.protocol`).default = "TCP";
  for (const path of WRITTEN_AS_NULL) field(path).nullable = true;

  const metadata = find(definitions, `${META}.ObjectMeta`);
  metadata.description = "The metadata of a template.";
  metadata.properties = Object.fromEntries(
    TEMPLATE_METADATA.map((name) => [name, find(metadata.properties, name)]),
  );
  return definitions;
}

/**
 * A type or a field that must exist.
 * @param {Definitions | undefined} schemas
 * @param {string} name
 */
export function find(schemas, name) {
  const schema = schemas?.[name];
  if (!schema) throw new Error(`The server's OpenAPI has no ${name}. Update scripts/schemas.`);
  return schema;
}

/** The id of the type that a schema refers to, if it does. @param {Schema} schema */
export function targetOf(schema) {
  return schema.$ref?.replace("#/definitions/", "");
}

/** The last part of an id, such as `Container`. @param {string} id */
export function nameOf(id) {
  return id.slice(id.lastIndexOf(".") + 1);
}

/** The type of an enum's values. @param {string[]} values */
export function unionOf(values) {
  return values.map((value) => JSON.stringify(value)).join(" | ");
}
