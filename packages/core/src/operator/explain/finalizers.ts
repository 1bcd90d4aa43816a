// What an object that is being deleted waits for, as far as the object itself says. No I/O.
import { nodeOf } from "../../cache/field-sets.ts";
import { fieldsOf } from "../../children/rules/field-ownership.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { entries, fields } from "../../resource/verdict.ts";
import { type Finding, quote, sentence } from "./finding.ts";

/** A finalizer by which a Trimtab controller keeps what one of its objects has read. */
export interface Hold {
  readonly operator: string;
  readonly controller: string;
  readonly uid: string;
}

const OF_KUBERNETES = new Map([
  ["orphan", "Its deletion waits for the garbage collector to release its dependents, which are to stay."],
  [
    "foregroundDeletion",
    "It is deleted in the foreground, so the garbage collector keeps it until its dependents have gone.",
  ],
  [
    "kubernetes.io/pvc-protection",
    "Kubernetes keeps it, by the finalizer kubernetes.io/pvc-protection, until no Pod uses it.",
  ],
  [
    "kubernetes.io/pv-protection",
    "Kubernetes keeps it, by the finalizer kubernetes.io/pv-protection, until no claim is bound to it.",
  ],
]);

/** The hold that a finalizer stands for, if it is one. */
export function parseHold(finalizer: string): Hold | undefined {
  const [, controller, operator, uid] =
    /^([^.]+)\.([^.]+)\.trimtab\.dev\/held-by-(.+)$/.exec(finalizer) ?? [];
  return controller && operator && uid ? { controller, operator, uid } : undefined;
}

/** A finalizer that is not this controller's, and who set it. */
export function foreignFinalizer(object: KubeObject, finalizer: string): Finding {
  const known = OF_KUBERNETES.get(finalizer);
  if (known) return { message: known };
  const { managedFields = [] } = object.metadata;
  const path = ["f:metadata", "f:finalizers", `v:${JSON.stringify(finalizer)}`];
  const managers = new Set(
    managedFields.flatMap((entry) => (nodeOf(fieldsOf(entry), path) && entry.manager) || []),
  );
  const by =
    managers.size > 0
      ? `, which ${[...managers].join(" and ")} set`
      : ". Its managedFields do not say who set that";
  return {
    message: `Its deletion waits for the finalizer ${finalizer}${by}.`,
    fix: "See that the controller which removes that finalizer is running, and read its log.",
  };
}

/** Why an object that has no finalizer is still there. */
export function lingering(object: KubeObject): Finding[] {
  const [spec, status] = [fields(fields(object).spec), fields(fields(object).status)];
  if (object.kind === "Pod" && typeof spec.nodeName === "string") {
    const until = `Its grace period lasts until ${object.metadata.deletionTimestamp}.`;
    return [
      {
        message: `It is being deleted, and node ${spec.nodeName} has not reported that it has stopped. ${until}`,
      },
    ];
  }
  const left =
    object.kind === "Namespace" ? entries(status.conditions).filter((it) => it.status === "True") : [];
  if (left.length === 0) return [{ message: sentence("It is being deleted, and has no finalizer") }];
  return left.map(({ message }) => ({ message: quote("Its deletion waits", String(message)) }));
}
