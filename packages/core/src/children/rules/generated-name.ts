// The names of the children that `ctx.create` makes. The server would pick one at random, and a second attempt
// would get another. Ours follow from a number, so that a second attempt meets the first. No I/O.
import { hash } from "node:crypto";
import { CREATED_ANNOTATION } from "../../definition/identity.ts";
import type { KubeObject } from "../../resource/kind.ts";

// These three are the server's own.
const ALPHABET = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH = 5;
const LONGEST_PREFIX = 58;

/** The name of an owner's creation with a number. */
export function generatedName(generateName: string, ownerUid: string, number: number): string {
  const bytes = hash("sha256", `${ownerUid} ${generateName} ${number}`, "buffer").subarray(0, SUFFIX_LENGTH);
  const suffix = [...bytes].map((byte) => ALPHABET[byte % ALPHABET.length]).join("");
  return generateName.slice(0, LONGEST_PREFIX) + suffix;
}

/** The number of a child that `ctx.create` made. */
export function creationNumberOf(child: KubeObject): number | undefined {
  return numberIn(child.metadata.annotations?.[CREATED_ANNOTATION]);
}

/** The number in an annotation, which anyone may have edited. */
export function numberIn(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}
