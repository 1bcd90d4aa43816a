// The small parts that sentences are made of.
import { describeObject, type ObjectRef, type SourceLine } from "../record/index.ts";

/** `1 run`, `3 runs`. */
export function describeCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `a, b, c and 4 more`. */
export function describeList(items: readonly string[], most = 3): string {
  // "and 1 more" would take the room of the item that it hides.
  if (items.length <= most + 1) return items.join(", ");
  return `${items.slice(0, most).join(", ")} and ${items.length - most} more`;
}

/** An object as seen from a namespace, which then goes without saying: `Deployment web`. */
export function describeNeighbour(object: Omit<ObjectRef, "apiVersion">, from?: string): string {
  return describeObject(object.namespace === from ? { ...object, namespace: undefined } : object);
}

/** `src/operator.ts:31`. A file below `folder` is given relative to it. */
export function describeSource({ file, line }: SourceLine, folder?: string): string {
  const inside = folder !== undefined && file.startsWith(folder) && /[\\/]/.test(file.charAt(folder.length));
  return `${inside ? file.slice(folder.length + 1) : file}:${line}`;
}

/** A length of time that a clock measured, with no false precision: `4 s`, `12 min`, `3 h`, `2 days`. */
export function describeSpan(milliseconds: number): string {
  const seconds = Math.max(1, Math.round(milliseconds / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

/** `just now`, `4 s ago`. */
export function describeAge(time: number, now: number): string {
  return now - time < 1000 ? "just now" : `${describeSpan(now - time)} ago`;
}
