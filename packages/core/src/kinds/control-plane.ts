// The kinds that extend, guard and coordinate through the API server.
import type * as models from "@kubernetes/client-node";
import { type BuiltIn, kindsIn } from "./wire.ts";

const admission = kindsIn("admissionregistration.k8s.io/v1");
const flow = kindsIn("flowcontrol.apiserver.k8s.io/v1");

/** Webhooks that may change an object before it is stored. */
export const MutatingWebhookConfiguration = admission<MutatingWebhookConfiguration>(
  "MutatingWebhookConfiguration",
  "Cluster",
);
/** A stored MutatingWebhookConfiguration. */
export type MutatingWebhookConfiguration = BuiltIn<
  "admissionregistration.k8s.io/v1",
  "MutatingWebhookConfiguration",
  models.V1MutatingWebhookConfiguration
>;

/** CEL rules that may refuse a request. */
export const ValidatingAdmissionPolicy = admission<ValidatingAdmissionPolicy>(
  "ValidatingAdmissionPolicy",
  "Cluster",
);
/** A stored ValidatingAdmissionPolicy. */
export type ValidatingAdmissionPolicy = BuiltIn<
  "admissionregistration.k8s.io/v1",
  "ValidatingAdmissionPolicy",
  models.V1ValidatingAdmissionPolicy
>;

/** Puts a ValidatingAdmissionPolicy into force. */
export const ValidatingAdmissionPolicyBinding = admission<ValidatingAdmissionPolicyBinding>(
  "ValidatingAdmissionPolicyBinding",
  "Cluster",
);
/** A stored ValidatingAdmissionPolicyBinding. */
export type ValidatingAdmissionPolicyBinding = BuiltIn<
  "admissionregistration.k8s.io/v1",
  "ValidatingAdmissionPolicyBinding",
  models.V1ValidatingAdmissionPolicyBinding
>;

/** Webhooks that may refuse a request. */
export const ValidatingWebhookConfiguration = admission<ValidatingWebhookConfiguration>(
  "ValidatingWebhookConfiguration",
  "Cluster",
);
/** A stored ValidatingWebhookConfiguration. */
export type ValidatingWebhookConfiguration = BuiltIn<
  "admissionregistration.k8s.io/v1",
  "ValidatingWebhookConfiguration",
  models.V1ValidatingWebhookConfiguration
>;

/** Adds a kind to the API server. */
export const CustomResourceDefinition = kindsIn("apiextensions.k8s.io/v1")<CustomResourceDefinition>(
  "CustomResourceDefinition",
  "Cluster",
);
/** A stored CustomResourceDefinition. */
export type CustomResourceDefinition = BuiltIn<
  "apiextensions.k8s.io/v1",
  "CustomResourceDefinition",
  models.V1CustomResourceDefinition
>;

/** Says which server answers for a version of an API group. */
export const APIService = kindsIn("apiregistration.k8s.io/v1")<APIService>("APIService", "Cluster");
/** A stored APIService. */
export type APIService = BuiltIn<"apiregistration.k8s.io/v1", "APIService", models.V1APIService>;

/** A lock that its holder must keep renewing. */
export const Lease = kindsIn("coordination.k8s.io/v1")<Lease>("Lease", "Namespaced");
/** A stored Lease. */
export type Lease = BuiltIn<"coordination.k8s.io/v1", "Lease", models.V1Lease>;

/** A short-lived note about an object, shown by `kubectl describe`. */
export const Event = kindsIn("events.k8s.io/v1")<Event>("Event", "Namespaced");
/** A stored Event. */
export type Event = BuiltIn<"events.k8s.io/v1", "Event", models.EventsV1Event>;

/** Sorts requests into priority levels. */
export const FlowSchema = flow<FlowSchema>("FlowSchema", "Cluster");
/** A stored FlowSchema. */
export type FlowSchema = BuiltIn<"flowcontrol.apiserver.k8s.io/v1", "FlowSchema", models.V1FlowSchema>;

/** A share of the API server's capacity. */
export const PriorityLevelConfiguration = flow<PriorityLevelConfiguration>(
  "PriorityLevelConfiguration",
  "Cluster",
);
/** A stored PriorityLevelConfiguration. */
export type PriorityLevelConfiguration = BuiltIn<
  "flowcontrol.apiserver.k8s.io/v1",
  "PriorityLevelConfiguration",
  models.V1PriorityLevelConfiguration
>;
