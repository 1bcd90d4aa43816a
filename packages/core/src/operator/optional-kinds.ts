// What an operator says and does when a kind that it can do without comes or goes.
import { kindId } from "../cache/key.ts";
import type { Log } from "../events/stream.ts";
import type { Cause } from "../queue/cause.ts";
import { kindsOf, type ControllerDefinition } from "../reconcile/definition.ts";
import type { Loop } from "../reconcile/loop.ts";
import type { Kind } from "../resource/kind.ts";

/** Whether no controller needs a kind, so that its absence is no fault. */
export function isDispensable(kind: Kind, definitions: readonly ControllerDefinition[]): boolean {
  const id = kindId(kind);
  return definitions.every(
    (definition) => definition.optional.has(id) || kindsOf(definition).every((other) => kindId(other) !== id),
  );
}

/** Runs the objects that asked whether the kind is served. */
export function announceServed(
  kind: Kind,
  served: boolean,
  loops: readonly Loop[],
  log: Log | undefined,
): void {
  const named = `${kind.kind} (${kind.apiVersion})`;
  log?.info(
    served ? `${named} is now served` : `${named} is not served. It is optional, and will be used once it is`,
  );
  const cause: Cause = {
    type: "read",
    object: {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      name: `${kind.plural}.${kind.group}`,
    },
    change: served ? "created" : "deleted",
  };
  for (const loop of loops) loop.wake(kindId(kind), cause);
}
