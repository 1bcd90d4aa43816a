import type { KubernetesObject } from "@kubernetes/client-node";
import type { ResourceMeta } from "./meta.ts";

/** What happened to an object. */
export const ResourceEventType = { Added: "ADDED", Modified: "MODIFIED", Deleted: "DELETED" } as const;
/** What happened to an object. */
export type ResourceEventType = (typeof ResourceEventType)[keyof typeof ResourceEventType];

/** An object of a kind that has no type of its own here. Name yours, as in `watchResource<Cart>(…)`, to check them. */
export interface ResourceObject extends KubernetesObject {
  /* oxlint-disable typescript/no-explicit-any -- `object.status.phase` must compile, and so must a cast. */
  spec?: any;
  status?: any;
  /* oxlint-enable typescript/no-explicit-any */
}

/** One change of one object. */
export interface ResourceEvent<TObject extends KubernetesObject = ResourceObject> {
  meta: ResourceMeta;
  type: ResourceEventType;
  object: TObject;
}
