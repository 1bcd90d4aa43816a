import type { Kind } from "../resource/kind.ts";

const originals = new WeakMap<Kind, Kind>();

/**
 * Marks a kind in `owns`, `reads`, `writes` or `watches` as one that the cluster may not serve. The controller
 * runs without it, and asks `ctx.isServed`.
 */
export function optional<K extends Kind>(kind: K): K {
  const marked = { ...kind };
  originals.set(marked, requiredOf(kind));
  return marked;
}

/** The kind behind one that may be marked as optional. */
export function requiredOf(kind: Kind): Kind {
  return originals.get(kind) ?? kind;
}
