import type { SourceObject } from "../finding/index.ts";
import {
  crdsIn,
  exactCrd,
  InputError,
  isCrd,
  LARGEST_INPUT_BYTES,
  readObjects,
  type SourceCrd,
} from "../input/index.ts";
import { textOf } from "../input/objects.ts";
import { isTemplate } from "../input/template.ts";
import { documentsOf } from "./documents.ts";

/** A document that is not YAML yet, and what its top says that it is. */
export interface BrokenDocument {
  readonly error: InputError;
  readonly apiVersion: string | undefined;
  readonly kind: string | undefined;
}

/** All that can be read of a file. */
export interface Reading {
  readonly objects: readonly SourceObject[];
  /** The CRDs among them that are whole enough to check manifests with. An integer above 2^53 is a bigint. */
  readonly crds: readonly SourceCrd[];
  /** Templates are not among these. */
  readonly broken: readonly BrokenDocument[];
  /** Whether something could not be read, so that a CRD which is missing may be back in a moment. */
  readonly isPartial: boolean;
}

// Each is read below as many empty lines as are above it, so that messages name the right lines.
const MOST_DOCUMENTS_READ_ALONE = 200;

/** Reads a file. One broken document does not hide the others, among the first 200. */
export function readTolerantly(content: string | Uint8Array): Reading {
  const objects: SourceObject[][] = [];
  const broken: BrokenDocument[] = [];
  const whole = attempt(() => readObjects(content));
  if (whole instanceof InputError) {
    const text = attempt(() => textOf(content));
    const documents = typeof text === "string" ? documentsOf(text) : [];
    const blame = (error: InputError, text = "") =>
      broken.push({ error, apiVersion: topOf(text, "apiVersion"), kind: topOf(text, "kind") });
    if (content.length > LARGEST_INPUT_BYTES) blame(whole, documents.splice(0)[0]?.text);
    for (const [index, { text, above }] of documents.entries()) {
      const isBlamed =
        above < (whole.line ?? 0) && (whole.line ?? 0) <= (documents[index + 1]?.above ?? Infinity);
      if (index >= MOST_DOCUMENTS_READ_ALONE && !isBlamed) continue;
      const padded = "\n".repeat(above) + text;
      const read = documents.length === 1 ? whole : attempt(() => readObjects(padded));
      if (!(read instanceof InputError)) objects.push(read);
      else if (!isTemplate(padded, read)) blame(read, text);
    }
  } else objects.push(whole);

  const shaped = objects
    .flat()
    .filter(isCrd)
    .map((object) => attempt(() => crdsIn([object])));
  return {
    objects: objects.flat(),
    crds: shaped
      .flatMap((crds) => (crds instanceof InputError ? [] : crds))
      .map((crd) => ({ ...crd, value: exactCrd(crd) })),
    broken,
    isPartial: [whole, ...shaped].some((result) => result instanceof InputError),
  };
}

function topOf(text: string, key: string): string | undefined {
  return new RegExp(`^${key}: +["']?([\\w./-]+)`, "m").exec(text)?.[1];
}

function attempt<T>(read: () => T): T | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
