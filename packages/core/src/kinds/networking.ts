// The kinds that route and restrict traffic.
import type * as models from "@kubernetes/client-node";
import { type BuiltIn, kindsIn } from "./wire.ts";

const networking = kindsIn("networking.k8s.io/v1");

/** One allocated IP address. */
export const IPAddress = networking<IPAddress>("IPAddress", "Cluster");
/** A stored IPAddress. */
export type IPAddress = BuiltIn<"networking.k8s.io/v1", "IPAddress", models.V1IPAddress>;

/** Routes HTTP from outside the cluster to Services. */
export const Ingress = networking<Ingress>("Ingress", "Namespaced");
/** A stored Ingress. */
export type Ingress = BuiltIn<"networking.k8s.io/v1", "Ingress", models.V1Ingress>;

/** Names a controller that serves Ingresses. */
export const IngressClass = networking<IngressClass>("IngressClass", "Cluster");
/** A stored IngressClass. */
export type IngressClass = BuiltIn<"networking.k8s.io/v1", "IngressClass", models.V1IngressClass>;

/** The traffic allowed to and from a set of Pods. */
export const NetworkPolicy = networking<NetworkPolicy>("NetworkPolicy", "Namespaced");
/** A stored NetworkPolicy. */
export type NetworkPolicy = BuiltIn<"networking.k8s.io/v1", "NetworkPolicy", models.V1NetworkPolicy>;

/** A range from which Services get their addresses. */
export const ServiceCIDR = networking<ServiceCIDR>("ServiceCIDR", "Cluster");
/** A stored ServiceCIDR. */
export type ServiceCIDR = BuiltIn<"networking.k8s.io/v1", "ServiceCIDR", models.V1ServiceCIDR>;

/** Some of the addresses behind a Service. */
export const EndpointSlice = kindsIn("discovery.k8s.io/v1")<EndpointSlice>("EndpointSlice", "Namespaced");
/** A stored EndpointSlice. */
export type EndpointSlice = BuiltIn<"discovery.k8s.io/v1", "EndpointSlice", models.V1EndpointSlice>;
