// `trimtab/kinds`: every stable kind of Kubernetes 1.34, each as a descriptor and a type of the same name.
export * from "./access.ts";
export * from "./control-plane.ts";
export * from "./core.ts";
export * from "./networking.ts";
export * from "./storage.ts";
export * from "./workloads.ts";
export type * from "./parts.ts";
export type * from "./subresources.ts";
