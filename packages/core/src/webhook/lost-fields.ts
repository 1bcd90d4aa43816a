// The annotation in which fields travel through a version that has no place for them.
import { z } from "zod";
import { parseJson } from "../client/wire.ts";
import type { ObjectMeta } from "../resource/kind.ts";
import { protectIntegers, type IntegerGuard } from "./exact-integers.ts";

/** Its format is stored data, and never changes. */
export const LOST_ANNOTATION = "trimtab.dev/conversion";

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

/** By version, the fields to put back when the object is in that version again. */
export type Lost = z.infer<typeof LOST>;

/** One such field. */
export type Loss = Lost[string][number];

/** An object that may have the annotation. One that is being created may have no name yet. */
export interface Carrier {
  metadata: Partial<ObjectMeta>;
}

/** Whether an entry is for a part of the status. */
export function isOfStatus({ path }: Loss): boolean {
  return path[0] === "status";
}

/** The annotation's entries. Anyone can write it, and a bad one must not make the object unreadable. */
export function readLost({ metadata }: Carrier, integers?: IntegerGuard): Lost {
  const text = metadata.annotations?.[LOST_ANNOTATION];
  if (typeof text !== "string") return {};
  return LOST.safeParse(parseJson(integers?.protect(text) ?? text)).data ?? {};
}

/** Sets the annotation, or removes it if there is no entry. */
export function writeLost({ metadata }: Carrier, lost: Lost, integers?: IntegerGuard): void {
  const filled = Object.entries(lost).filter(([, losses]) => losses.length > 0);
  if (filled.length === 0) {
    delete metadata.annotations?.[LOST_ANNOTATION];
    if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
    return;
  }
  const text = JSON.stringify(Object.fromEntries(filled));
  metadata.annotations = { ...metadata.annotations, [LOST_ANNOTATION]: integers?.restore(text) ?? text };
}

/** Replaces the entries of an annotation whose large integers still have their own digits. */
export function editLost(object: Carrier, edit: (lost: Lost, integers: IntegerGuard) => Lost): void {
  if (object.metadata.annotations?.[LOST_ANNOTATION] === undefined) return;
  const integers = protectIntegers();
  writeLost(object, edit(readLost(object, integers), integers), integers);
}
