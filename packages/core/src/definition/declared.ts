// The checks that every call which names a kind goes through.
import type { RunRef } from "@trimtab/protocol/record";
import { kindId } from "../cache/key.ts";
import type { Kind } from "../resource/kind.ts";
import { isAnyKind } from "./any-kind.ts";
import type { ControllerDefinition } from "./definition.ts";
import { TerminalError } from "./outcome.ts";

interface Declarer {
  readonly definition: ControllerDefinition;
  readonly cluster: { readonly name: string | undefined };
}

/** Whether children of kinds that the controller does not name can be applied here. */
export function takesAnyKind({ definition, cluster }: Declarer): boolean {
  return definition.ownsAnyKind || cluster.name !== undefined;
}

/** Whether the children of a kind are watched here from the start. */
export function isOwnedByName({ definition: { owns }, cluster }: Declarer, kind: Kind): boolean {
  if (cluster.name !== undefined) return false;
  return owns.includes(kind) || owns.some((candidate) => kindId(candidate) === kindId(kind));
}

/** Refuses a kind that is not in one of the controller's lists. TypeScript has said so already. */
export function checkDeclared(run: Declarer, kind: Kind, list: "owns" | "reads" | "writes"): void {
  const { definition } = run;
  const { owns, reads, writes } = definition;
  const declared = list === "reads" ? [definition.kind, ...owns, ...reads, ...writes] : definition[list];
  if (typeof kind?.kind !== "string" || typeof kind.plural !== "string" || isAnyKind(kind)) {
    throw new TerminalError(
      'The first argument must be a kind, such as ConfigMap from "trimtab/kinds" or what ctx.kindOf gives.',
      {
        reason: "UndeclaredKind",
      },
    );
  }
  if (list !== "writes" && takesAnyKind(run)) return;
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
