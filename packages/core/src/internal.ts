// What the other workspace packages share with the core. The published package does not export it.
export { toMilliseconds } from "./time/duration.ts";
export { Client } from "./client/client.ts";
export { connect, type Connection, type ConnectOptions } from "./client/connection.ts";
export { withoutStarting } from "./operator/loading.ts";
export { accountNameOf, namespacedRoleOf, rbacOf, type RbacObject } from "./operator/rbac.ts";
export { isNamespaceName } from "./operator/rule.ts";

// For replay, which runs the real runtime.
export { isLater, keyFor, kindId } from "./cache/key.ts";
export type { JsonPatch, MergePatch } from "./client/options.ts";
export type { ApiRequest, ApiResponse, Channel } from "./client/request.ts";
export { formatLabels, labelMatcher } from "./client/selector.ts";
export { mergePatch } from "./json/diff.ts";
export { type Path, setAt, valueAt } from "./json/path.ts";
export { clone, equal, isJsonObject, type JsonObject, member, setMember, toWire } from "./json/value.ts";
export { runSingle } from "./operator/single-run.ts";
export { foldStringData } from "./reconcile/applied.ts";
export { type ControllerDefinition, definitionOf } from "./reconcile/definition.ts";
export type { DesiredObject, DesiredState } from "./reconcile/desired-state.ts";
export { type Identity, identityOf } from "./reconcile/identity.ts";
export { checkOptionNames } from "./reconcile/option-names.ts";
export { markAsChild, ownerKeyOf } from "./reconcile/ownership.ts";
export { Pending } from "./reconcile/pending.ts";
export { withoutBookkeeping } from "./record/snapshot.ts";
export type { KubeBody } from "./resource/object.ts";
export { isResource, onePerCrd } from "./resource/resource.ts";
export { abortable } from "./time/clock.ts";
