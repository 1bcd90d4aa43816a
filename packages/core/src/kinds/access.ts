// The kinds that say who someone is and what they may do.
import type * as models from "@kubernetes/client-node";
import { type BuiltIn, kindsIn } from "./wire.ts";

const rbac = kindsIn("rbac.authorization.k8s.io/v1");
const authn = kindsIn("authentication.k8s.io/v1");
const authz = kindsIn("authorization.k8s.io/v1");

/** Permissions that can be granted in any namespace, or in all. */
export const ClusterRole = rbac<ClusterRole>("ClusterRole", "Cluster");
/** A stored ClusterRole. */
export type ClusterRole = BuiltIn<"rbac.authorization.k8s.io/v1", "ClusterRole", models.V1ClusterRole>;

/** Grants a ClusterRole in the whole cluster. */
export const ClusterRoleBinding = rbac<ClusterRoleBinding>("ClusterRoleBinding", "Cluster");
/** A stored ClusterRoleBinding. */
export type ClusterRoleBinding = BuiltIn<
  "rbac.authorization.k8s.io/v1",
  "ClusterRoleBinding",
  models.V1ClusterRoleBinding
>;

/** Permissions within one namespace. */
export const Role = rbac<Role>("Role", "Namespaced");
/** A stored Role. */
export type Role = BuiltIn<"rbac.authorization.k8s.io/v1", "Role", models.V1Role>;

/** Grants a Role or a ClusterRole in one namespace. */
export const RoleBinding = rbac<RoleBinding>("RoleBinding", "Namespaced");
/** A stored RoleBinding. */
export type RoleBinding = BuiltIn<"rbac.authorization.k8s.io/v1", "RoleBinding", models.V1RoleBinding>;

/** Asks who the caller is. It can only be created. */
export const SelfSubjectReview = authn<SelfSubjectReview>("SelfSubjectReview", "Cluster");
/** A stored SelfSubjectReview. */
export type SelfSubjectReview = BuiltIn<
  "authentication.k8s.io/v1",
  "SelfSubjectReview",
  models.V1SelfSubjectReview
>;

/** Asks whose a token is. It can only be created. */
export const TokenReview = authn<TokenReview>("TokenReview", "Cluster");
/** A stored TokenReview. */
export type TokenReview = BuiltIn<"authentication.k8s.io/v1", "TokenReview", models.V1TokenReview>;

/** Asks whether someone may do a thing in one namespace. It can only be created. */
export const LocalSubjectAccessReview = authz<LocalSubjectAccessReview>(
  "LocalSubjectAccessReview",
  "Namespaced",
);
/** A stored LocalSubjectAccessReview. */
export type LocalSubjectAccessReview = BuiltIn<
  "authorization.k8s.io/v1",
  "LocalSubjectAccessReview",
  models.V1LocalSubjectAccessReview
>;

/** Asks whether the caller may do a thing. It can only be created. */
export const SelfSubjectAccessReview = authz<SelfSubjectAccessReview>("SelfSubjectAccessReview", "Cluster");
/** A stored SelfSubjectAccessReview. */
export type SelfSubjectAccessReview = BuiltIn<
  "authorization.k8s.io/v1",
  "SelfSubjectAccessReview",
  models.V1SelfSubjectAccessReview
>;

/** Asks what the caller may do in a namespace. It can only be created. */
export const SelfSubjectRulesReview = authz<SelfSubjectRulesReview>("SelfSubjectRulesReview", "Cluster");
/** A stored SelfSubjectRulesReview. */
export type SelfSubjectRulesReview = BuiltIn<
  "authorization.k8s.io/v1",
  "SelfSubjectRulesReview",
  models.V1SelfSubjectRulesReview
>;

/** Asks whether someone may do a thing. It can only be created. */
export const SubjectAccessReview = authz<SubjectAccessReview>("SubjectAccessReview", "Cluster");
/** A stored SubjectAccessReview. */
export type SubjectAccessReview = BuiltIn<
  "authorization.k8s.io/v1",
  "SubjectAccessReview",
  models.V1SubjectAccessReview
>;

/** Asks a signer for an X.509 certificate. */
export const CertificateSigningRequest = kindsIn("certificates.k8s.io/v1")<CertificateSigningRequest>(
  "CertificateSigningRequest",
  "Cluster",
);
/** A stored CertificateSigningRequest. */
export type CertificateSigningRequest = BuiltIn<
  "certificates.k8s.io/v1",
  "CertificateSigningRequest",
  models.V1CertificateSigningRequest
>;
