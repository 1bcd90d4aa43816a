// The types that follow from a kind and the name of a subresource. Each tests the name first, so that a call
// with no subresource, or with `status`, can be checked in code that is generic over its kind.
import type { Binding } from "../kinds/core.ts";
import type { Eviction, Scale, TokenRequest } from "../kinds/subresources.ts";
import type { BuiltInKind } from "../kinds/wire.ts";
import type { BodyOf, Kind, KubeBody, KubeObject, ObjectOf } from "../resource/kind.ts";

/** The name of a subresource, or `undefined` for the object itself. Editors offer the known names. */
export type SubresourceName = keyof Known | "status" | (string & {}) | undefined;

type Verb = "get" | "create" | "update" | "patch";
type Edits = "get" | "update" | "patch";
type Sendable<T extends KubeObject> = BodyOf<BuiltInKind<T>>;
type Success = { apiVersion: "v1"; kind: "Status"; status: "Success" };
type Untyped = KubeBody & { [field: string]: unknown };

// An entry with no `body` takes and gives its kind's own objects. Any CRD may have a scale, and its group has a dot.
interface Known {
  scale: {
    of:
      | `apps/v1 ${"Deployment" | "ReplicaSet" | "StatefulSet"}`
      | "v1 ReplicationController"
      | `${string}.${string}`;
    verbs: Edits;
    body: Sendable<Scale>;
    answer: Scale;
  };
  token: {
    of: "v1 ServiceAccount";
    verbs: "create";
    body: Omit<Sendable<TokenRequest & KubeObject>, "status">;
    answer: TokenRequest;
  };
  eviction: { of: "v1 Pod"; verbs: "create"; body: Sendable<Eviction>; answer: Success };
  binding: { of: "v1 Pod"; verbs: "create"; body: Sendable<Binding>; answer: Success };
  ephemeralcontainers: { of: "v1 Pod"; verbs: Edits };
  resize: { of: "v1 Pod"; verbs: Edits };
  approval: { of: "certificates.k8s.io/v1 CertificateSigningRequest"; verbs: Edits };
}

type Has<K extends Kind, S extends keyof Known> = string extends K["kind"]
  ? true
  : `${K["apiVersion"]} ${K["kind"]}` extends Known[S]["of"]
    ? true
    : false;

/** `S` if the kind has that subresource and it takes the verb, and otherwise a sentence for the compiler to show. */
export type Offered<K extends Kind, S, TVerb extends Verb> = S extends keyof Known
  ? Has<K, S> extends false
    ? `${K["kind"]} has no ${S} subresource`
    : TVerb extends Known[S]["verbs"]
      ? S
      : `The ${S} subresource does not take ${TVerb}`
  : S extends "finalizers"
    ? "finalizers exists only in RBAC: call addFinalizer or removeFinalizer"
    : [S, K["kind"]] extends ["log", "Pod"]
      ? "A log is text: call logs"
      : S;

/** The option that addresses a subresource. */
export interface AtSubresource<K extends Kind, S, TVerb extends Verb> {
  /** A part of the object with an address of its own, such as `status` or `scale`. It decides the call's types. */
  readonly subresource?: S extends "status" | undefined ? S : Offered<K, S, TVerb>;
}

// For a wrong pair any body passes, so that the compiler reports the pair.
type Typed<K extends Kind, S, TRole extends "body" | "answer", TOwn> = S extends "status" | undefined
  ? TOwn
  : S extends keyof Known
    ? Has<K, S> extends false
      ? Untyped
      : Known[S] extends Record<TRole, infer T>
        ? T
        : TOwn
    : Untyped;

/** What a subresource takes. */
export type BodyAt<K extends Kind, S> = Typed<K, S, "body", BodyOf<K>>;

/** What a subresource gives. */
export type AnswerAt<K extends Kind, S> = Typed<K, S, "answer", ObjectOf<K>>;
