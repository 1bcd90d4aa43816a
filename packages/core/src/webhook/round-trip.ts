// A version may have no place for another's field. A client that reads and writes the object in that version
// would then erase it. So whatever would not survive the way back travels along in an annotation.
import { hash } from "node:crypto";
import {
  canonicalJson,
  clone,
  equal,
  isJsonObject,
  member,
  setMember,
  type JsonObject,
} from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { type OpenApiSchema, schemaAt } from "../resource/schema/openapi.ts";
import { readLost, writeLost, type Loss } from "./lost-fields.ts";
import { namesOf, withEdits } from "./edited-list.ts";
import { hasTypes } from "./stored-form.ts";

// All of an object's annotations together may have 256 KiB.
const LARGEST_BYTES = 128 * 1024;

/** Notes on `converted` where `back`, its conversion back to `version`, differs from the original. */
export function keepLost(
  converted: KubeObject,
  version: string,
  original: KubeObject,
  back: KubeObject,
): void {
  const losses = lossesOf({ ...original, metadata: null }, { ...back, metadata: null }, []);
  if (Buffer.byteLength(JSON.stringify(losses)) > LARGEST_BYTES) {
    throw new Error(
      `The fields that would be lost take more than the ${LARGEST_BYTES} bytes that an annotation keeps. ` +
        `Use the object in ${version}, or give those fields a place in every version`,
    );
  }
  writeLost(converted, { ...readLost(converted), [version]: losses });
}

/**
 * Puts back what was noted for the version that the object is now in again, unless it was edited meanwhile.
 * `roundTrip` gives what the conversions alone leave of an object in that version.
 */
export function restoreLost(
  object: KubeObject,
  version: string,
  schema: OpenApiSchema | undefined,
  roundTrip: (object: KubeObject) => KubeObject,
): void {
  const lost = readLost(object);
  for (const loss of Object.hasOwn(lost, version) ? (lost[version] ?? []) : []) {
    const { path, value, over } = loss;
    const name = path.at(-1);
    const parent = valueAt(object, path.slice(0, -1));
    const isIdentity = ["apiVersion", "kind", "metadata"].includes(String(path[0]));
    if (isIdentity || typeof name !== "string" || !isJsonObject(parent)) continue;
    const declared = path.reduce(
      (above, step) => (typeof step === "string" ? schemaAt(above, step) : above?.items),
      schema,
    );
    if (value !== undefined && !hasTypes(value, declared)) continue;
    const current = member(parent, name);
    if (digestOf(current) === over) {
      if (value === undefined) delete parent[name];
      else setMember(parent, name, value);
    } else if (Array.isArray(value) && Array.isArray(current)) {
      const bare = bareForm(object, loss, roundTrip);
      if (digestOf(bare) === over) setMember(parent, name, withEdits(value, bare, current, declared));
    }
  }
  writeLost(object, { ...lost, [version]: [] });
}

// The annotation has only the digest of what the list was before its edit, so that is worked out again.
function bareForm(
  object: KubeObject,
  { path, value }: Loss,
  roundTrip: (object: KubeObject) => KubeObject,
): unknown {
  const earlier = clone(object);
  setMember(valueAt(earlier, path.slice(0, -1)) as JsonObject, String(path.at(-1)), value);
  try {
    return valueAt(roundTrip(earlier), path);
  } catch {
    // The old list and the new fields around it may make an object that the functions refuse.
    return undefined;
  }
}

function lossesOf(original: unknown, back: unknown, path: Loss["path"]): Loss[] {
  if (equal(original, back)) return [];
  if (isJsonObject(original) && isJsonObject(back)) {
    const names = new Set([...Object.keys(original), ...Object.keys(back)]);
    return [...names]
      .sort()
      .flatMap((name) => lossesOf(member(original, name), member(back, name), [...path, name]));
  }
  // Only a name tells which item is which after an edit. Any other list is noted whole.
  const names = namesOf(original);
  if (names && equal(names, namesOf(back))) {
    return names.flatMap((name, index) =>
      lossesOf((original as unknown[])[index], (back as unknown[])[index], [...path, [name]]),
    );
  }
  return [{ path, value: original, over: digestOf(back) }];
}

function valueAt(object: KubeObject, path: Loss["path"]): unknown {
  return path.reduce<unknown>(stepInto, object);
}

function stepInto(value: unknown, step: Loss["path"][number]): unknown {
  if (typeof step === "string") return isJsonObject(value) ? member(value, step) : undefined;
  return Array.isArray(value) ? value.find((item) => isJsonObject(item) && item.name === step[0]) : undefined;
}

function digestOf(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  return hash("sha256", canonicalJson(value), "base64url").slice(0, 11);
}
