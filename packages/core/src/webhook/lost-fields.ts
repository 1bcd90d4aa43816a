// A version may have no place for another's field. A client that reads and writes the object in that version
// would then erase it. So whatever would not survive the way back travels along in an annotation.
import { createHash } from "node:crypto";
import { z } from "zod";
import { parseJson } from "../client/wire.ts";
import { canonicalJson, equal, isJsonObject, member, setMember, type JsonObject } from "../json/value.ts";
import type { KubeObject } from "../resource/object.ts";
import type { OpenApiSchema } from "../resource/schema/openapi.ts";
import { fieldOf, hasTypes } from "./stored-form.ts";

/** Its format is stored data, and never changes. */
export const LOST_ANNOTATION = "trimtab.dev/conversion";

// All of an object's annotations together may have 256 KiB.
const LARGEST_BYTES = 128 * 1024;

const LOST = z.record(
  z.string(),
  z.array(
    z.object({
      /** Member names, and `[name]` for the item of a list that has this `name`. */
      path: z.array(z.union([z.string(), z.tuple([z.string()])])).min(1),
      /** What stood there. Absent if nothing did. */
      value: z.unknown().optional(),
      /** The digest of what the conversion alone puts there. If that changes, someone has edited the field. */
      over: z.string().optional(),
    }),
  ),
);

type Lost = z.infer<typeof LOST>;
type Loss = Lost[string][number];

/** Notes on `converted` where `back`, its conversion back to `version`, differs from the original. */
export function keepLost(
  converted: KubeObject,
  version: string,
  original: KubeObject,
  back: KubeObject,
): void {
  const lost = read(converted);
  const losses = lossesOf({ ...original, metadata: null }, { ...back, metadata: null }, []);
  if (losses.length > 0) lost[version] = losses;
  else delete lost[version];
  write(converted, lost);
}

/** Puts back what was noted for the version that the object is now in again, unless it was edited meanwhile. */
export function restoreLost(object: KubeObject, version: string, schema: OpenApiSchema | undefined): void {
  const lost = read(object);
  for (const { path, value, over } of Object.hasOwn(lost, version) ? (lost[version] ?? []) : []) {
    const name = path.at(-1);
    const parent = path.slice(0, -1).reduce<unknown>(stepInto, object);
    const isIdentity = ["apiVersion", "kind", "metadata"].includes(String(path[0]));
    if (isIdentity || typeof name !== "string" || !isJsonObject(parent)) continue;
    if (digestOf(member(parent, name)) !== over) continue;
    const declared = path.reduce(
      (above, step) => (typeof step === "string" ? fieldOf(above, step) : above?.items),
      schema,
    );
    if (value === undefined) delete parent[name];
    else if (hasTypes(value, declared)) setMember(parent, name, value);
  }
  delete lost[version];
  write(object, lost);
}

function lossesOf(original: unknown, back: unknown, path: Loss["path"]): Loss[] {
  if (equal(original, back)) return [];
  if (isJsonObject(original) && isJsonObject(back)) {
    const names = new Set([...Object.keys(original), ...Object.keys(back)]);
    return [...names]
      .sort()
      .flatMap((name) => lossesOf(member(original, name), member(back, name), [...path, name]));
  }
  // Only a name tells which item is which after an edit. Any other list is kept or given up whole.
  const names = namesOf(original);
  if (names && equal(names, namesOf(back))) {
    return names.flatMap((name, index) =>
      lossesOf((original as unknown[])[index], (back as unknown[])[index], [...path, [name]]),
    );
  }
  return [{ path, value: original, over: digestOf(back) }];
}

function namesOf(list: unknown): string[] | undefined {
  if (!Array.isArray(list)) return undefined;
  const names = list.flatMap((item) =>
    isJsonObject(item) && typeof item.name === "string" ? [item.name] : [],
  );
  return new Set(names).size === list.length ? names : undefined;
}

function stepInto(value: unknown, step: Loss["path"][number]): unknown {
  if (typeof step === "string") return isJsonObject(value) ? member(value, step) : undefined;
  return Array.isArray(value) ? value.find((item) => isJsonObject(item) && item.name === step[0]) : undefined;
}

function digestOf(value: unknown): string | undefined {
  if (value === undefined) return undefined;
  return createHash("sha256").update(canonicalJson(value)).digest("base64url").slice(0, 11);
}

// Anyone can write the annotation, and a bad one must not make the object unreadable.
function read({ metadata }: KubeObject): Lost {
  const text = metadata.annotations?.[LOST_ANNOTATION];
  return (text === undefined ? undefined : LOST.safeParse(parseJson(text)).data) ?? {};
}

function write({ metadata }: KubeObject, lost: JsonObject): void {
  if (Object.keys(lost).length === 0) {
    delete metadata.annotations?.[LOST_ANNOTATION];
    if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
    return;
  }
  const text = JSON.stringify(lost);
  if (Buffer.byteLength(text) > LARGEST_BYTES) {
    throw new Error(
      `The fields that would be lost take more than the ${LARGEST_BYTES} bytes that an annotation keeps. ` +
        `Use the object in ${Object.keys(lost).join(" or ")}, or give those fields a place in every version`,
    );
  }
  metadata.annotations = { ...metadata.annotations, [LOST_ANNOTATION]: text };
}
