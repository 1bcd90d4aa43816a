// What subresources take and give in place of their object. These have no address of their own, so no descriptor.
import type * as models from "@kubernetes/client-node";
import type { ObjectMeta } from "../resource/kind.ts";
import type { BuiltIn, Wire } from "./wire.ts";

/** The `scale` of a workload or a custom resource. The server leaves out a `spec.replicas` of 0. */
export type Scale = BuiltIn<"autoscaling/v1", "Scale", models.V1Scale>;

/** The request to evict a Pod, which is a deletion that obeys disruption budgets. */
export type Eviction = BuiltIn<"policy/v1", "Eviction", models.V1Eviction>;

/** A ServiceAccount's `token`, as the server answers it. It is not stored. */
export type TokenRequest = {
  apiVersion: "authentication.k8s.io/v1";
  kind: "TokenRequest";
  metadata: Partial<ObjectMeta>;
  spec: Wire<models.V1TokenRequestSpec>;
  status: Wire<models.V1TokenRequestStatus>;
};
