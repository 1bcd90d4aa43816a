// Copies of objects that are safe to show: without secrets, and within a size.
import { CUT, REDACTED } from "@trimtab/protocol/record";
import type { Redactor } from "../redaction/redactor.ts";
import { cut, safeText } from "../events/serialize.ts";
import { type FieldPattern, isJsonObject, type JsonObject, type Path, setMember } from "../json/value.ts";
import { type Redacting, remembering } from "./remembering.ts";

// In characters, with a few for each value's punctuation.
const LONGEST_TEXT = 32 * 1024;
const LARGEST_VALUE = 128 * 1024;
const LARGEST_RECORD = 1024 * 1024;
// Even past that, an object keeps enough to be told from others.
const SMALLEST_VALUE = 256;
const DEEPEST = 48;

// kubectl's copy of the whole body, secrets and all.
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
// Digests of what may hold a secret. A record shows all else that went into one, so guesses could be tested on it.
const DIGESTS = new Set<unknown>(["trimtab.dev/applied", "trimtab.dev/config", "trimtab.dev/rewritten"]);
// What an object is known by comes first, so that a cut never takes it.
const FIRST = ["apiVersion", "kind", "metadata"];

type Part = "object" | "metadata" | "other";

/** An object without what is neither readable nor safe. It shares the rest with its argument. */
export function withoutBookkeeping<T>(object: T): T {
  if (!isJsonObject(object) || !isJsonObject(object.metadata)) return object;
  const metadata = without(object.metadata, "managedFields");
  if (isJsonObject(metadata.annotations) && LAST_APPLIED in metadata.annotations)
    metadata.annotations = without(metadata.annotations, LAST_APPLIED);
  const copy = without(object, undefined);
  copy.metadata = metadata;
  return copy as T;
}

function without(object: JsonObject, unwanted: string | undefined): JsonObject {
  const copy: JsonObject = {};
  for (const key of Object.keys(object)) if (key !== unwanted) setMember(copy, key, object[key]);
  return copy;
}

/** Makes the copies for one record, which share its size. They hide the secrets that are known when it is made. */
export class Snapshots {
  readonly #redactor: Redacting;
  readonly #hasSecrets: boolean;
  readonly #ownNames: readonly (string | undefined)[];
  #recordRoom = LARGEST_RECORD;
  #room = 0;

  /** `ownNames` are those of the run's object, which every event shows anyway. */
  constructor(redactor: Redactor, ownNames: readonly (string | undefined)[]) {
    this.#hasSecrets = redactor.hasSecrets;
    this.#redactor = this.#hasSecrets ? remembering(redactor) : redactor;
    this.#ownNames = ownNames;
  }

  /** A copy of the value that stands at `path` in an object whose `sensitive` fields are to be hidden. */
  of(value: unknown, sensitive: readonly FieldPattern[], path: Path = []): unknown {
    if (path.includes(LAST_APPLIED) || this.#isTelling(path.at(-1))) return REDACTED;
    const room = Math.max(SMALLEST_VALUE, Math.min(LARGEST_VALUE, this.#recordRoom));
    this.#room = room;
    const copy = this.#copy(
      value,
      path.reduce(below, sensitive),
      path.length,
      path.length ? "other" : "object",
    );
    this.#recordRoom -= room - this.#room;
    return copy;
  }

  name(name: string): string {
    const shown = this.#redactor.redactName(name);
    return shown === name || this.#ownNames.includes(name) ? name : shown;
  }

  #copy(value: unknown, sensitive: readonly FieldPattern[], depth: number, part: Part): unknown {
    this.#room -= 4;
    if (value === null || value === undefined) return value;
    if (typeof value !== "object") {
      if (sensitive.length > 0 && sensitive.some((pattern) => pattern.length === 0)) return REDACTED;
      if (typeof value === "string") return this.#text(value);
      if (typeof value !== "number") return value;
      return this.#redactor.redact(String(value)) === String(value) ? value : REDACTED;
    }
    if (depth >= DEEPEST) return CUT;
    if (!Array.isArray(value)) return this.#members(value as JsonObject, sensitive, depth, part);
    const items: unknown[] = [];
    for (const item of value) {
      if (this.#room <= 0) return [...items, CUT];
      items.push(this.#copy(item, below(sensitive, items.length), depth + 1, "other") ?? null);
    }
    return items;
  }

  #members(object: JsonObject, sensitive: readonly FieldPattern[], depth: number, part: Part): JsonObject {
    const copy: JsonObject = {};
    for (const key of part === "object" ? namesFirst(object) : Object.keys(object)) {
      const value = this.#isTelling(key) ? REDACTED : object[key];
      if (value === undefined || key === LAST_APPLIED || (part === "metadata" && key === "managedFields"))
        continue;
      const inner = below(sensitive, key);
      const isName = typeof value === "string" && inner.length === 0 && isNaming(part, key);
      if (this.#room <= 0 && !isName) return { ...copy, [CUT]: CUT };
      this.#room -= key.length;
      const innerPart = part === "object" && key === "metadata" ? key : "other";
      setMember(
        copy,
        cut(this.name(key), 1024),
        isName ? cut(this.name(value), 1024) : this.#copy(value, inner, depth + 1, innerPart),
      );
    }
    return copy;
  }

  #isTelling(key: unknown): boolean {
    return this.#hasSecrets && DIGESTS.has(key);
  }

  #text(text: string): string {
    const shown = safeText(text, this.#redactor, Math.max(64, Math.min(LONGEST_TEXT, this.#room)));
    this.#room -= shown.length;
    return shown;
  }
}

function namesFirst(object: JsonObject): string[] {
  const keys = FIRST.slice();
  for (const key of Object.keys(object)) if (!FIRST.includes(key)) keys.push(key);
  return keys;
}

function isNaming(part: Part, key: string): boolean {
  if (part === "object") return key === "apiVersion" || key === "kind";
  return part === "metadata" && (key === "name" || key === "namespace");
}

// An empty pattern stands for a sensitive field, and goes on for all that is in it.
function below(patterns: readonly FieldPattern[], step: string | number): readonly FieldPattern[] {
  if (patterns.length === 0) return patterns;
  return patterns
    .filter(([first = null]) => first === null || first === step)
    .map((pattern) => pattern.slice(1));
}
