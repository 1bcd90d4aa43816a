// What an operator says and does when a kind that it can do without comes or goes.
import type { Cause } from "@trimtab/protocol/record";
import { kindId } from "../cache/key.ts";
import { kindsOf, type ControllerDefinition } from "../definition/definition.ts";
import type { Loop } from "../controller/loop.ts";
import type { Kind } from "../resource/kind.ts";

/** Whether no controller needs a kind, so that its absence is no fault. */
export function isDispensable(kind: Kind, definitions: readonly ControllerDefinition[]): boolean {
  const id = kindId(kind);
  return definitions.every(
    (definition) => definition.optional.has(id) || kindsOf(definition).every((other) => kindId(other) !== id),
  );
}

/** The log's line for an optional kind that has come or gone. */
export function describeServed(kind: Kind, served: boolean): string {
  const named = `${kind.kind} (${kind.apiVersion})`;
  return served
    ? `${named} is now served`
    : `${named} is not served. It is optional, and will be used once it is`;
}

/** Runs the objects that asked whether the kind is served. */
export function wakeAskers(kind: Kind, served: boolean, loops: readonly Loop[]): void {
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
