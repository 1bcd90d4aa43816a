// The places where a record has a mark and not a value, and how to tell that a handler looked at one.
import type { KubeObject } from "@trimtab/core";
import { isJsonObject, member, type Path, setMember, valueAt } from "@trimtab/core/json";
import { CUT, describeObject, formatPath, REDACTED } from "@trimtab/protocol";
import { type Gaps, supply } from "./gaps.ts";

/** A value that is not whole. A list or a map that lost members counts as cut itself. */
export interface Mark {
  readonly type: "redacted" | "cut";
  readonly path: Path;
}

/** The marks in a value, outer ones first. */
export function marksIn(value: unknown, path: Path = []): Mark[] {
  const type = markOf(value);
  const own: Mark[] = type ? [{ type, path }] : [];
  if (Array.isArray(value))
    return type ? own : value.flatMap((item, index) => marksIn(item, [...path, index]));
  if (!isJsonObject(value) || (type && path.length > 0)) return own;
  return [...own, ...Object.entries(value).flatMap(([key, item]) => marksIn(item, [...path, key]))];
}

/** Notes that a marked value of an object was needed. */
export function noteMark(
  gaps: Gaps,
  { kind, metadata }: KubeObject,
  { type, path }: Mark,
  cluster?: string,
): void {
  const { name, namespace } = metadata ?? {};
  const object = describeObject({ kind, namespace, name, cluster });
  const what = path.length > 0 ? `${formatPath(path)} of ${object}` : object;
  gaps.note(
    type,
    `The run used ${what}, which is ${type} in the record. ${supply({ kind, name, cluster })}.`,
  );
}

/** Has `touched` called when a marked value is read. The object is changed in place. */
export function guard(object: object, marks: readonly Mark[], touched: (mark: Mark) => void): void {
  const places = marks.map((mark) => ({ mark, parent: valueAt(object, mark.path.slice(0, -1)) }));
  for (const { mark, parent } of places) {
    const key = mark.path.at(-1);
    if (key === undefined) touched(mark);
    if (key === undefined || typeof parent !== "object" || parent === null) continue;
    if (!Object.hasOwn(parent, key)) continue;
    const value: unknown = Reflect.get(parent, key);
    Object.defineProperty(parent, key, {
      get: () => (touched(mark), value),
      set: (replacement: unknown) =>
        Object.defineProperty(parent, key, { value: replacement, writable: true }),
    });
  }
}

/** Whether `actual` could be what was recorded. Whatever a mark hides is taken to be the same. */
export function matches(actual: unknown, recorded: unknown): boolean {
  if (typeof recorded === "string") return markOf(recorded) ? actual !== undefined : actual === recorded;
  const isCut = markOf(recorded) !== undefined;
  if (Array.isArray(recorded)) {
    const items = isCut ? recorded.slice(0, -1) : recorded;
    if (!Array.isArray(actual) || (!isCut && actual.length !== items.length)) return false;
    return items.every((item, index) => matches(actual[index], item));
  }
  if (!isJsonObject(recorded) || !isJsonObject(actual)) return actual === recorded;
  const keys = Object.keys(recorded).filter((key) => !markOf(key));
  if (!isCut && Object.keys(actual).length !== keys.length) return false;
  return keys.every((key) => matches(member(actual, key), recorded[key]));
}

/** A recorded value with what was given by hand merged in. A map that was added to no longer counts as cut. */
export function filledIn(recorded: unknown, given: unknown): unknown {
  if (!isJsonObject(given)) return given;
  const merged = isJsonObject(recorded) ? { ...recorded } : {};
  for (const key of Object.keys(merged)) if (markOf(key)) delete merged[key];
  for (const [key, value] of Object.entries(given)) {
    if (value === null) delete merged[key];
    else setMember(merged, key, filledIn(member(merged, key), value));
  }
  return merged;
}

function markOf(value: unknown): Mark["type"] | undefined {
  if (Array.isArray(value)) return value.at(-1) === CUT ? "cut" : undefined;
  if (isJsonObject(value)) return Object.keys(value).map(markOf).find(Boolean);
  if (typeof value !== "string") return undefined;
  return value.endsWith(CUT) ? "cut" : value.includes(REDACTED) ? "redacted" : undefined;
}
