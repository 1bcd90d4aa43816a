// The checks that every call which names a kind goes through.
import type { RunRef } from "@trimtab/protocol/record";
import { kindId } from "../cache/key.ts";
import type { Kind } from "../resource/kind.ts";
import type { ControllerDefinition } from "./definition.ts";
import { TerminalError } from "./outcome.ts";

/** Refuses a kind that is not in one of the controller's lists. TypeScript has said so already. */
export function checkDeclared(
  { definition }: { definition: ControllerDefinition },
  kind: Kind,
  list: "owns" | "reads" | "writes",
): void {
  const { owns, reads, writes } = definition;
  const declared = list === "reads" ? [definition.kind, ...owns, ...reads, ...writes] : definition[list];
  if (typeof kind?.kind !== "string") {
    throw new TerminalError('The first argument must be a kind, such as ConfigMap from "trimtab/kinds".', {
      reason: "UndeclaredKind",
    });
  }
  if (declared.some((candidate) => candidate === kind || kindId(candidate) === kindId(kind))) return;
  throw new TerminalError(
    `${kind.kind} (${kind.apiVersion}) is not declared: add it to the ${definition.name} controller's ${list}.`,
    { reason: "UndeclaredKind" },
  );
}

/** The namespace that a call means, for one object. */
export function namespaceFor(
  { ref }: { ref: RunRef },
  kind: Kind,
  given: string | undefined,
): string | undefined {
  if (kind.scope === "Cluster") return undefined;
  const namespace = given || ref.object.namespace;
  if (namespace) return namespace;
  throw new TerminalError(
    `A ${kind.kind} lives in a namespace, and a ${ref.object.kind} has none to lend it. Name the namespace.`,
    { reason: "NamespaceMissing" },
  );
}
