// Copies of objects that are safe to show: without secrets, and within a size.
import { CUT, REDACTED } from "@trimtab/protocol/record";
import type { Redactor } from "../events/redactor.ts";
import { cut } from "../events/serialize.ts";
import type { FieldPattern, Path } from "../json/path.ts";
import { isJsonObject, setMember, type JsonObject } from "../json/value.ts";

// In characters, with a few for each value's punctuation.
const LONGEST_TEXT = 32 * 1024;
const LARGEST_VALUE = 128 * 1024;
const LARGEST_RECORD = 1024 * 1024;
// Even past that, an object keeps enough to be told from others.
const SMALLEST_VALUE = 256;
const DEEPEST = 48;

// kubectl's copy of the whole body, secrets and all.
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
const NAMES = new Set(["apiVersion", "kind", "name", "namespace"]);
// What an object is known by comes first, so that a cut never takes it.
const FIRST = ["apiVersion", "kind", "metadata"];

/** An object without what is neither readable nor safe. It shares the rest with its argument. */
export function withoutBookkeeping<T>(object: T): T {
  if (!isJsonObject(object) || !isJsonObject(object.metadata)) return object;
  const { managedFields: _fields, ...metadata } = object.metadata;
  if (isJsonObject(metadata.annotations) && LAST_APPLIED in metadata.annotations) {
    const { [LAST_APPLIED]: _body, ...annotations } = metadata.annotations;
    metadata.annotations = annotations;
  }
  return { ...object, metadata };
}

/** Makes the copies for one record, which share its size. */
export class Snapshots {
  readonly #redactor: Redactor;
  readonly #ownNames: readonly (string | undefined)[];
  #recordRoom = LARGEST_RECORD;
  #room = 0;

  /** `ownNames` are those of the run's object, which every event shows anyway. */
  constructor(redactor: Redactor, ownNames: readonly (string | undefined)[]) {
    this.#redactor = redactor;
    this.#ownNames = ownNames;
  }

  /** A copy of the value that stands at `path` in an object whose `sensitive` fields are to be hidden. */
  of(value: unknown, sensitive: readonly FieldPattern[], path: Path = []): unknown {
    if (path.includes(LAST_APPLIED)) return REDACTED;
    const room = Math.max(SMALLEST_VALUE, Math.min(LARGEST_VALUE, this.#recordRoom));
    this.#room = room;
    const copy = this.#copy(value, path.reduce(below, sensitive), path.length);
    this.#recordRoom -= room - this.#room;
    return copy;
  }

  name(name: string): string {
    return this.#ownNames.includes(name) ? name : this.#redactor.redactName(name);
  }

  #copy(value: unknown, sensitive: readonly FieldPattern[], depth: number): unknown {
    this.#room -= 4;
    if (value === null || value === undefined) return value;
    if (sensitive.some((pattern) => pattern.length === 0) && typeof value !== "object") return REDACTED;
    if (typeof value === "string") return this.#text(value);
    if (typeof value === "number")
      return this.#redactor.redact(String(value)) === String(value) ? value : REDACTED;
    if (typeof value !== "object") return value;
    if (depth >= DEEPEST) return CUT;
    if (!Array.isArray(value)) return this.#members(value as JsonObject, sensitive, depth);
    const items: unknown[] = [];
    for (const item of value) {
      if (this.#room <= 0) return [...items, CUT];
      items.push(this.#copy(item, below(sensitive, items.length), depth + 1) ?? null);
    }
    return items;
  }

  #members(object: JsonObject, sensitive: readonly FieldPattern[], depth: number): JsonObject {
    const copy: JsonObject = {};
    const keys = Object.keys(object);
    for (const key of depth === 0 ? new Set([...FIRST, ...keys]) : keys) {
      const value = object[key];
      if (value === undefined || key === LAST_APPLIED) continue;
      const inner = below(sensitive, key);
      const isName = depth < 2 && NAMES.has(key) && typeof value === "string" && inner.length === 0;
      if (this.#room <= 0 && !isName) return { ...copy, [CUT]: CUT };
      this.#room -= key.length;
      setMember(
        copy,
        cut(this.name(key), 1024),
        isName ? cut(this.name(value), 1024) : this.#copy(value, inner, depth + 1),
      );
    }
    return copy;
  }

  #text(text: string): string {
    const shown = cut(this.#redactor.redact(text), Math.max(64, Math.min(LONGEST_TEXT, this.#room)));
    this.#room -= shown.length;
    return shown;
  }
}

// An empty pattern stands for a sensitive field, and goes on for all that is in it.
function below(patterns: readonly FieldPattern[], step: string | number): readonly FieldPattern[] {
  if (patterns.length === 0) return patterns;
  return patterns
    .filter(([first = null]) => first === null || first === step)
    .map((pattern) => pattern.slice(1));
}
