import { childOf, fromJson, InputError, type Limits, readYaml, scalarOf } from "@trimtab/yaml";
import { toWire } from "../json/value.ts";
import type { BodyOf, Kind } from "../resource/kind.ts";
import type { Patch } from "./merge.ts";

// A ConfigMap holds no longer text.
const LIMITS: Limits = { length: 2 ** 20, tokens: 250_000, values: 100_000, expandedLength: 4 * 2 ** 20 };

type Directives = {
  $patch?: "delete" | "replace";
  $retainKeys?: readonly string[];
  [directive: `$setElementOrder/${string}` | `$deleteFromPrimitiveList/${string}`]: unknown;
};

type PartOf<T> = T extends readonly (infer Item)[]
  ? readonly (PartOf<Item> | { $patch: "replace" })[]
  : T extends object
    ? { [Key in keyof T]?: PartOf<T[Key]> | null } & Directives
    : T;

/** Any part of an object, with its `kind` and its name. `null` removes a field, and `undefined` leaves it. */
export type LayerObject<K extends Kind> = K extends Kind
  ? PartOf<BodyOf<K>> & { kind: K["kind"]; metadata: { name: string } }
  : never;

/** Objects, or parts of them, from one source. Errors and `sourceOf` call it by its `name`. */
export type Layer<K extends Kind = Kind> =
  | { readonly name: string; readonly yaml: string; readonly objects?: never }
  | { readonly name: string; readonly objects: readonly LayerObject<K>[]; readonly yaml?: never };

/** The text that `${name}` stands for, by name. */
export type Variables = Readonly<Record<string, string>>;

/**
 * A layer's objects, in order.
 *
 * @throws InputError
 */
export function readLayer(layer: { yaml?: unknown; objects?: unknown }, variables: Variables): Patch[] {
  const { yaml, objects } = layer;
  if (typeof yaml === "string" && objects === undefined) {
    return readYaml(yaml, {
      limits: LIMITS,
      mark: (value, key) => (key ?? value).line,
      expand: (text) => substitute(text, variables),
    }).flatMap(unwrapList);
  }
  if (Array.isArray(objects) && yaml === undefined) return asJson(objects).map((object) => fromJson(object));
  throw new InputError("It needs either yaml, which is a string, or objects, which is a list", undefined);
}

// Any other name is left as it is, since scripts and applications' own files use the same notation.
function substitute(text: string, variables: Variables): string {
  let added = 0;
  return text.replace(/(\$?)\$\{([\w.-]+)\}/g, (whole, escaped: string, name: string) => {
    const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
    // Past the limit the reader refuses the result, which need not grow any further.
    if (value === undefined || added > LIMITS.expandedLength) return whole;
    if (escaped) return whole.slice(1);
    added += value.length;
    return value;
  });
}

// What `kubectl get -o yaml` prints for several objects.
function unwrapList(document: Patch): readonly Patch[] {
  const items = childOf(document, "items");
  return scalarOf(childOf(document, "kind")) === "List" && items?.type === "list" ? items.items : [document];
}

function asJson(objects: unknown[]): unknown[] {
  try {
    return toWire(objects);
  } catch (error) {
    const cause = error instanceof Error ? error.message.replace(/\n.*/s, "") : "an error was thrown";
    throw new InputError(`Its objects are not JSON: ${cause}`, undefined);
  }
}
