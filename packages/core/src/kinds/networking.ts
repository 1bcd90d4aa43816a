// The kinds that route and restrict traffic.
import type * as models from "@kubernetes/client-node";
import { builtIn, type BuiltIn } from "./wire.ts";

/** One allocated IP address. */
export const IPAddress = builtIn<IPAddress>("networking.k8s.io/v1", "IPAddress", "Cluster");
/** A stored IPAddress. */
export type IPAddress = BuiltIn<"networking.k8s.io/v1", "IPAddress", models.V1IPAddress>;

/** Routes HTTP from outside the cluster to Services. */
export const Ingress = builtIn<Ingress>("networking.k8s.io/v1", "Ingress", "Namespaced");
/** A stored Ingress. */
export type Ingress = BuiltIn<"networking.k8s.io/v1", "Ingress", models.V1Ingress>;

/** Names a controller that serves Ingresses. */
export const IngressClass = builtIn<IngressClass>("networking.k8s.io/v1", "IngressClass", "Cluster");
/** A stored IngressClass. */
export type IngressClass = BuiltIn<"networking.k8s.io/v1", "IngressClass", models.V1IngressClass>;

/** The traffic allowed to and from a set of Pods. */
export const NetworkPolicy = builtIn<NetworkPolicy>("networking.k8s.io/v1", "NetworkPolicy", "Namespaced");
/** A stored NetworkPolicy. */
export type NetworkPolicy = BuiltIn<"networking.k8s.io/v1", "NetworkPolicy", models.V1NetworkPolicy>;

/** A range from which Services get their addresses. */
export const ServiceCIDR = builtIn<ServiceCIDR>("networking.k8s.io/v1", "ServiceCIDR", "Cluster");
/** A stored ServiceCIDR. */
export type ServiceCIDR = BuiltIn<"networking.k8s.io/v1", "ServiceCIDR", models.V1ServiceCIDR>;

/** Some of the addresses behind a Service. */
export const EndpointSlice = builtIn<EndpointSlice>("discovery.k8s.io/v1", "EndpointSlice", "Namespaced");
/** A stored EndpointSlice. */
export type EndpointSlice = BuiltIn<"discovery.k8s.io/v1", "EndpointSlice", models.V1EndpointSlice>;
