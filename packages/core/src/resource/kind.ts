import type { KubeBody, KubeObject } from "./object.ts";

/** Whether a kind's objects live in namespaces. */
export type Scope = "Namespaced" | "Cluster";

/** Where a kind is served, and the types of its objects. */
export interface Kind<TObject extends KubeObject = KubeObject, TBody extends KubeBody = KubeBody> {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly apiVersion: TObject["apiVersion"];
  readonly kind: TObject["kind"];
  readonly plural: string;
  readonly scope: Scope;
  /** Carries the types. It has no value at run time. */
  readonly "~types"?: { readonly object: TObject; readonly body: TBody };
}

/** The type of a kind's stored objects: `ObjectOf<typeof Deployment>`. */
export type ObjectOf<K extends Kind> = NonNullable<K["~types"]>["object"];

/** The type of what can be sent for a kind, where defaults and the server's own fields may be left out. */
export type BodyOf<K extends Kind> = NonNullable<K["~types"]>["body"];

/** A kind as kubectl and RBAC name it: `deployments.apps`, `secrets`. */
export function qualifiedPlural(kind: Kind): string {
  return kind.group ? `${kind.plural}.${kind.group}` : kind.plural;
}

/** The API group in an `apiVersion`. The core group's is empty. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf("/"), 0));
}
