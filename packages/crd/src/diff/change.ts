import type { Path, Problem } from "../finding/index.ts";
import { jsonText } from "../input/index.ts";

/** A difference between two CRDs that matters. An `error` breaks stored objects or clients, and a `warning` may. */
export interface Change extends Problem {
  /** Which CRD `path` leads into: the old one for what is gone, and otherwise the new one. */
  readonly side: "old" | "new";
}

/** The same part of both CRDs, and the way to it in each. */
export interface Pair<T> {
  readonly old: T;
  readonly new: T;
  readonly paths: { readonly old: Path; readonly new: Path };
  /** What messages call it, such as `v1 spec.replicas`. */
  readonly subject: string;
}

/** A breaking change, at `steps` below one side of a pair. `predicate` goes on from the pair's subject. */
export function breaking(
  pair: Pair<unknown>,
  [side, ...steps]: readonly [Change["side"], ...Path],
  code: string,
  predicate: string,
): Change {
  const path = [...pair.paths[side], ...steps];
  return { severity: "error", code, side, path, message: `${pair.subject} ${predicate}` };
}

/** A change that breaks only some uses. */
export function risky(...args: Parameters<typeof breaking>): Change {
  return { ...breaking(...args), severity: "warning" };
}

/** A value as a message shows it. */
export function shown(value: unknown): string {
  const text = jsonText(value);
  return text.length > 100 ? `${text.slice(0, 99)}…` : text;
}
