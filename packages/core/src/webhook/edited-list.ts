// Puts lost fields back into a list that was edited in a version which has no place for them.
import { equal, isJsonObject, member, setMember, type JsonObject } from "../json/value.ts";
import { type OpenApiSchema, schemaAt } from "../resource/schema/openapi.ts";

/**
 * `original`, with the edits that made `edited` of `bare`. `bare` is what the conversions alone leave of `original`.
 */
export function withEdits(
  original: unknown,
  bare: unknown,
  edited: unknown,
  schema: OpenApiSchema | undefined,
): unknown {
  if (equal(bare, edited)) return original;
  if (isJsonObject(original) && isJsonObject(bare) && isJsonObject(edited)) {
    const merged: JsonObject = {};
    for (const name of Object.keys({ ...original, ...edited })) {
      const [was, base, now] = [original, bare, edited].map((object) => member(object, name));
      const value = withEdits(was, base, now, schemaAt(schema, name));
      if (value !== undefined) setMember(merged, name, value);
    }
    return merged;
  }
  if (!Array.isArray(original) || !Array.isArray(bare) || !Array.isArray(edited)) return edited;
  if (original.length !== bare.length) return edited;
  const keys = schema?.["x-kubernetes-list-map-keys"] ?? (namesOf(bare) && namesOf(edited) && ["name"]);
  const origins = originsOf(bare, edited, keys);
  return edited.map((item: unknown, index) => {
    const origin = origins[index];
    return origin === undefined ? item : withEdits(original[origin], bare[origin], item, schema?.items);
  });
}

/** The `name` of each item, if it is a list in which each has one of its own. */
export function namesOf(list: unknown): string[] | undefined {
  if (!Array.isArray(list)) return undefined;
  const names = list.flatMap((item) =>
    isJsonObject(item) && typeof item.name === "string" ? [item.name] : [],
  );
  return new Set(names).size === list.length ? names : undefined;
}

// An item is known by its keys, or else by being unchanged. If as many others are left as before, they were edited
// in place. Otherwise nothing tells which is which, and a guess could give one item the password of another.
function originsOf(before: unknown[], after: unknown[], keys: string[] | undefined): (number | undefined)[] {
  const identityOf = (item: unknown) =>
    keys && isJsonObject(item) ? keys.map((key) => member(item, key)) : item;
  const left = new Set(before.keys());
  const take = (index: number, item: unknown) =>
    equal(identityOf(before[index]), identityOf(item)) && left.delete(index);
  // Of items that look alike, each is first taken for the one that stood in its place.
  const origins = after
    .map((item, index) => (take(index, item) ? index : undefined))
    .map((origin, index) => origin ?? [...left].find((other) => take(other, after[index])));
  if (keys || before.length !== after.length) return origins;
  const rest = [...left];
  return origins.map((origin) => origin ?? rest.shift());
}
