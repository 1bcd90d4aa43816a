import { equal, extended, isJsonObject, type JsonObject, member, type Path, setMember } from "./value.ts";
import { hasLargeInteger } from "./large-integers.ts";

/** One step of a JSON patch. Until it is sent, its path is a list of steps. */
export type Edit<TPath = Path> =
  | { readonly op: "add" | "replace" | "test"; readonly path: TPath; readonly value: unknown }
  | { readonly op: "remove"; readonly path: TPath };

/**
 * The edits that turn `before` into `after`. They name only what differs, so sending them never rewrites
 * a value that JavaScript cannot hold exactly, such as an integer above 2^53.
 */
export function diff(before: unknown, after: unknown, path: Path = []): Edit[] {
  if (equal(before, after)) return [];
  if (isJsonObject(before) && isJsonObject(after)) return diffMembers(before, after, path);
  if (Array.isArray(before) && Array.isArray(after)) return diffItems(before, after, path);
  return [{ op: "replace", path, value: after }];
}

function diffMembers(before: JsonObject, after: JsonObject, path: Path): Edit[] {
  const edits: Edit[] = [];
  for (const key of Object.keys(before)) {
    if (!Object.hasOwn(after, key)) edits.push({ op: "remove", path: [...path, key] });
  }
  for (const key of Object.keys(after)) {
    const value = after[key];
    if (!Object.hasOwn(before, key)) edits.push({ op: "add", path: [...path, key], value });
    else if (before[key] !== value)
      for (const edit of diff(before[key], value, [...path, key])) edits.push(edit);
  }
  return edits;
}

// Finds one insertion or removal anywhere in the list, by setting aside the tail that both share.
function diffItems(before: unknown[], after: unknown[], path: Path, offset = 0): Edit[] {
  let oldEnd = before.length;
  let newEnd = after.length;
  while (oldEnd > 0 && newEnd > 0 && equal(before[oldEnd - 1], after[newEnd - 1])) {
    oldEnd--;
    newEnd--;
  }
  const kept = keptItem(before.slice(0, oldEnd), after.slice(0, newEnd));
  if (kept) {
    const [from, to] = kept;
    // What follows the item is edited first, while its positions are still the old ones.
    return [
      ...diffItems(before.slice(from + 1, oldEnd), after.slice(to + 1, newEnd), path, offset + from + 1),
      ...diffItems(before.slice(0, from), after.slice(0, to), path, offset),
    ];
  }
  const at = (index: number): Path => [...path, offset + index];
  const edits = after
    .slice(0, newEnd)
    .flatMap((value, index): Edit[] =>
      index < oldEnd ? diff(before[index], value, at(index)) : [{ op: "add", path: at(index), value }],
    );
  for (let index = oldEnd - 1; index >= newEnd; index--) edits.push({ op: "remove", path: at(index) });
  return edits;
}

// The old and the new position of an item that has shifted, and that would be rounded if it were written again.
function keptItem(before: unknown[], after: unknown[]): [number, number] | undefined {
  for (const [from, item] of before.entries()) {
    if (!hasLargeInteger(item) || equal(item, after[from])) continue;
    const isItem = (other: unknown): boolean => equal(item, other);
    const to = after.findIndex(isItem);
    if (to >= 0 && before.filter(isItem).length === 1) return [from, to];
  }
  return undefined;
}

/** Edits as RFC 6902 spells them. */
export function toJsonPatch(edits: readonly Edit[]): Edit<string>[] {
  return edits.map((edit) =>
    extended(edit, {
      path: edit.path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""),
    }),
  );
}

/** The result of an RFC 7386 merge patch: objects merge, `null` removes, anything else replaces. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isJsonObject(patch)) return patch;
  const result: JsonObject = isJsonObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else setMember(result, key, mergePatch(member(result, key), value));
  }
  return result;
}
