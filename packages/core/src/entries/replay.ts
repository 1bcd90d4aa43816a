// One run of the real runtime against a stand-in for the server, and the marks that its children must carry.
export { foldStringData } from "../children/rules/applied.ts";
export { isKept, markAsChild, ownerKeyOf, seenVia } from "../children/rules/marks.ts";
export { clusterNameOf, sourceOf as clusterSourceOf } from "../definition/cluster-name.ts";
export { type ControllerDefinition, definitionOf, kindsOf } from "../definition/definition.ts";
export type { DesiredObject, DesiredState } from "../definition/desired-state.ts";
export { type Identity, identityOf } from "../definition/identity.ts";
export { runSingle } from "../operator/single-run.ts";
export { withoutBookkeeping } from "../record/snapshot.ts";
export type { KubeBody } from "../resource/kind.ts";
export { Pending } from "../time/pending.ts";
