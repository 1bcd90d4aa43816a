// Which objects a list asks for. No I/O.
import {
  fieldRequirements,
  type FieldRequirement,
  formatFields,
  formatLabels,
  labelEqualities,
  labelMatcher,
  type Selector,
} from "../client/selector.ts";
import { isJsonObject, type JsonObject, member } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { EVERYWHERE } from "./key.ts";

/** A value that every match has at a path. An index of that path therefore leads to them all. */
export type Equality = Pick<FieldRequirement, "path" | "value">;

/** A selector in one namespace, or `EVERYWHERE`. */
export interface Query {
  readonly namespace: string;
  readonly labels: string;
  readonly equalities: readonly Equality[];
  readonly matches: (object: KubeObject | undefined) => object is KubeObject;
}

/** Equal for two lists that ask the same. */
export function queryId(namespace: string, { labels, fields }: Selector): string {
  return `${namespace}|${formatLabels(labels)}|${formatFields(fields)}`;
}

/** The query for a selector whose fields may be any that the object has. */
export function queryOf(namespace: string, selector: Selector): Query {
  const hasLabels = labelMatcher(selector.labels);
  const fields = fieldRequirements(selector.fields);
  if (namespace !== EVERYWHERE) fields.push({ path: "metadata.namespace", value: namespace, isEqual: true });
  const labels = labelEqualities(selector.labels).map(([key, value]) => ({
    path: `metadata.labels.${key}`,
    value,
  }));
  return {
    namespace,
    labels: formatLabels(selector.labels),
    equalities: [...fields.filter(({ isEqual }) => isEqual), ...labels],
    matches: (object): object is KubeObject =>
      object !== undefined &&
      hasLabels(object.metadata.labels) &&
      fields.every(({ path, value, isEqual }) => valuesAt(object, path).includes(value) === isEqual),
  };
}

/**
 * The values at a dotted path, as text. A list on the way gives those of each item. Where there is none, the value is
 * empty, as it is to the API server's own field selectors.
 */
export function valuesAt(object: KubeObject, path: string): string[] {
  // A key with dots at the top must not pass for a path, or an object could claim another namespace.
  const values = scalarsBelow(object, path);
  return values.length > 0 ? values : [""];
}

function scalarsAt(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => scalarsAt(item, path));
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean")
    return path === "" ? [String(value)] : [];
  if (!isJsonObject(value) || path === "") return [];
  // The key of a map may have dots, as `example.com/tier` and `config.yaml` do.
  return Object.hasOwn(value, path) ? scalarsAt(value[path], "") : scalarsBelow(value, path);
}

function scalarsBelow(object: object, path: string): string[] {
  const dot = path.indexOf(".");
  const step = dot < 0 ? path : path.slice(0, dot);
  return scalarsAt(member(object as JsonObject, step), path.slice(step.length + 1));
}
