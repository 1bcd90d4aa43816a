// The finalizers on a controller's own object: ours, and those of an earlier operator that it retires.
import { nodeOf } from "../cache/field-sets.ts";
import type { Edit } from "../json/diff.ts";
import { addFinalizerEdits, holds, removeFinalizerEdits } from "../resource/finalizer.ts";
import type { KubeObject, ManagedFieldsEntry } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import type { Environment } from "./environment.ts";
import { fieldsOf } from "./field-ownership.ts";
import type { Identity } from "./identity.ts";
import { beingDeleted } from "./outcome.ts";
import { onlyVersion } from "./patch.ts";

type Rules = Pick<Environment, "identity" | "definition">;

/** Whether the object cannot be deleted before this controller lets it go. */
export function awaitsFinalize(object: KubeObject | undefined, { identity, definition }: Rules): boolean {
  return (
    holds(object, identity.finalizer) || definition.takeOver.finalizers.some((name) => holds(object, name))
  );
}

/** Before a reconcile: ours goes on if there is a `finalize`, and in the same write the retired ones come off. */
export function takeUpEdits(object: KubeObject, rules: Rules): Edit[] {
  if (object.metadata.deletionTimestamp) return [];
  const { identity, definition } = rules;
  const adding = definition.handlers.finalize ? addFinalizerEdits(object, identity.finalizer) : [];
  return [...adding, ...removeFinalizerEdits(object, ...retiredBy(rules))];
}

/** The finalizers of an earlier operator. */
export function retiredBy({ identity, definition }: Rules): string[] {
  return definition.takeOver.finalizers.filter((name) => name !== identity.finalizer);
}

/** Lets the object be deleted. */
export function letGoEdits(object: KubeObject, { identity, definition }: Rules): Edit[] {
  return removeFinalizerEdits(object, identity.finalizer, ...definition.takeOver.finalizers);
}

/** Has the owner wait for us when it is deleted, because the garbage collector cannot remove one of its children. */
export async function holdOwner({ scope, subject }: ApplyHost): Promise<void> {
  const { identity } = scope.env;
  await subject.edit("running", (owner) => [
    ...addFinalizerEdits(owner, identity.finalizer),
    ...witnessEdits(owner, identity),
  ]);
  if (!awaitsFinalize(subject.latest, scope.env)) throw beingDeleted();
}

/** A child can vanish, or be orphaned, because its owner is going, and the child's watch can say so first. */
export async function checkOwnerStays({ subject, stage }: ApplyHost): Promise<void> {
  if (stage !== "finalizing" && (await subject.refresh()).metadata.deletionTimestamp) throw beingDeleted();
}

// `--cascade=orphan` shows only as the finalizer "orphan", which the garbage collector takes off within moments,
// perhaps while no operator runs. But the server also strikes a removed field from every managedFields entry. So an
// entry that claims that finalizer beforehand is a lasting witness. Its second claim keeps it from becoming empty.
const ORPHAN = ["f:metadata", "f:finalizers", 'v:"orphan"'];
const WITNESS = { "f:metadata": { "f:finalizers": { 'v:"orphan"': {}, 'v:"trimtab.dev/witness"': {} } } };

/** Whether the object is being deleted with the wish that its children stay. */
export function isOrphaning(owner: KubeObject, identity: Identity): boolean {
  const witness = witnessOf(owner, identity);
  return holds(owner, "orphan") || (witness !== undefined && !nodeOf(fieldsOf(witness), ORPHAN));
}

/** Whether the object has at some time had a child that the garbage collector cannot remove. */
export function hasWitness(owner: KubeObject, identity: Identity): boolean {
  return witnessOf(owner, identity) !== undefined;
}

function witnessEdits(owner: KubeObject, identity: Identity): Edit[] {
  const witness = witnessOf(owner, identity);
  const { managedFields = [], deletionTimestamp } = owner.metadata;
  if (deletionTimestamp || nodeOf(fieldsOf(witness), ORPHAN)) return [];
  const { apiVersion } = owner;
  const entry = {
    manager: managerOf(identity),
    operation: "Apply",
    apiVersion,
    fieldsType: "FieldsV1",
    fieldsV1: WITNESS,
  };
  const value = [...managedFields.filter((other) => other !== witness), entry];
  return [{ op: "add", path: ["metadata", "managedFields"], value }, onlyVersion(owner)];
}

function witnessOf(owner: KubeObject, identity: Identity): ManagedFieldsEntry | undefined {
  return owner.metadata.managedFields?.find(({ manager }) => manager === managerOf(identity));
}

// A manager's name may have 128 characters, and ours can have 127.
function managerOf({ fieldManager }: Identity): string {
  return `${fieldManager.slice(0, 120)}/orphan`;
}
