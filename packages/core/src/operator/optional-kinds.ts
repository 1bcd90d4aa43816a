// What an operator says when a kind that it can do without comes or goes.
import { kindId } from "../cache/key.ts";
import { type ControllerDefinition, kindsOf } from "../definition/definition.ts";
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
