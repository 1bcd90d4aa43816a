// Which kinds one cluster of a replay does not serve.
import { kindId } from "@trimtab/core/client";
import { type ControllerDefinition, kindsOf } from "@trimtab/core/replay";
import type { RunRecord } from "@trimtab/protocol";
import type { Given } from "./given.ts";

/** The ids of the kinds that are not served, and of the optional ones for which that is a guess. */
export function servedKinds(
  definition: ControllerDefinition,
  record: RunRecord | undefined,
  given: readonly Given[],
  cluster: string | undefined,
): { unserved: Set<string>; doubtful: Set<string> } {
  // What a controller declares holds only in its own cluster.
  const optional = cluster === undefined ? definition.optional : new Set<string>();
  const needed = cluster === undefined ? kindsOf(definition).map(kindId) : [];
  const said = new Map<string, boolean>();
  for (const { object, state } of record?.related ?? [])
    if (state !== "absent") said.set(kindId(object), true);
  for (const { target, objects } of record?.reads ?? [])
    if (objects.length > 0) said.set(kindId(target), true);
  for (const { target } of record?.writes ?? []) said.set(kindId(target), true);
  for (const { target, served } of record?.reads ?? [])
    if (served !== undefined) said.set(kindId(target), served);
  for (const { target, error } of record?.reads ?? [])
    if (error?.reason === "KindNotServed" && !needed.includes(kindId(target)))
      said.set(kindId(target), false);
  for (const kind of record?.kinds ?? []) if (!kind.error) said.set(kindId(kind), kind.plural !== undefined);
  for (const { kind, isServed } of given) {
    if (!isServed && needed.includes(kindId(kind)) && !optional.has(kindId(kind))) {
      throw new TypeError(`Only an optional kind can be "not served". Declare it as optional(${kind.kind}).`);
    }
    said.set(kindId(kind), isServed);
  }
  const doubtful = record ? [...optional].filter((id) => !said.has(id)) : [];
  // A run that got through without writing the kind either left it out or waited for it.
  const gotThrough = record?.outcome === "ready" || record?.outcome === "waiting";
  const unserved = [...optional, ...said.keys()].filter((id) => !(said.get(id) ?? !gotThrough));
  return { unserved: new Set(unserved), doubtful: new Set(doubtful) };
}
