// Which optional kinds the cluster of a replay serves.
import { kindId } from "@trimtab/core/client";
import type { ControllerDefinition } from "@trimtab/core/replay";
import type { RunRecord } from "@trimtab/protocol";
import type { Given } from "./given.ts";

/** The ids of the optional kinds that are not served, and of those for which that is a guess. */
export function servedKinds(
  { optional }: ControllerDefinition,
  record: RunRecord | undefined,
  given: readonly Given[],
): { unserved: Set<string>; doubtful: Set<string> } {
  const said = new Map<string, boolean>();
  for (const { object, state } of record?.related ?? [])
    if (state !== "absent") said.set(kindId(object), true);
  for (const { target, objects } of record?.reads ?? [])
    if (objects.length > 0) said.set(kindId(target), true);
  for (const { target } of record?.writes ?? []) said.set(kindId(target), true);
  for (const { target, served } of record?.reads ?? [])
    if (served !== undefined) said.set(kindId(target), served);
  for (const { kind, isServed } of given) {
    if (!isServed && !optional.has(kindId(kind))) {
      throw new TypeError(`Only an optional kind can be "not served". Declare it as optional(${kind.kind}).`);
    }
    said.set(kindId(kind), isServed);
  }
  const doubtful = record ? [...optional].filter((id) => !said.has(id)) : [];
  // A run that got through without writing the kind either left it out or waited for it.
  const gotThrough = record?.outcome === "ready" || record?.outcome === "waiting";
  const unserved = [...optional].filter((id) => !(said.get(id) ?? !gotThrough));
  return { unserved: new Set(unserved), doubtful: new Set(doubtful) };
}
