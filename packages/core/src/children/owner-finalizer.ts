// The finalizers on a controller's own object: ours, and those of an earlier operator that it retires.
import { nodeOf } from "../cache/field-sets.ts";
import type { Identity } from "../definition/identity.ts";
import { beingDeleted } from "../definition/outcome.ts";
import type { Edit } from "../json/diff.ts";
import { addFinalizerEdits, hasFinalizer, removeFinalizerEdits } from "../resource/metadata-edits.ts";
import type { KubeObject, ManagedFieldsEntry } from "../resource/kind.ts";
import type { OwnerRun } from "./owner-run.ts";
import { onlyVersion } from "./patch-version.ts";
import { fieldsOf } from "./rules/field-ownership.ts";

type Rules = Pick<OwnerRun, "identity" | "definition">;

/** Whether the object cannot be deleted before this controller lets it go. */
export function awaitsFinalize(object: KubeObject | undefined, { identity, definition }: Rules): boolean {
  return (
    hasFinalizer(object, identity.finalizer) ||
    definition.takeOver.finalizers.some((name) => hasFinalizer(object, name))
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
export async function addOwnerFinalizer(run: OwnerRun): Promise<void> {
  const { identity, subject } = run;
  await subject.edit("running", (owner) => [
    ...addFinalizerEdits(owner, identity.finalizer),
    ...witnessEdits(owner, identity),
  ]);
  if (!awaitsFinalize(subject.latest, run)) throw beingDeleted();
}

/** A child can vanish, or be orphaned, because its owner is going, and the child's watch can say so first. */
export async function checkOwnerStays({ subject, stage }: OwnerRun): Promise<void> {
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
  return hasFinalizer(owner, "orphan") || (witness !== undefined && !nodeOf(fieldsOf(witness), ORPHAN));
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
