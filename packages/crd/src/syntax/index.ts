export * from "./module.ts";
export { resourcesIn, type ResourceSite } from "./resources.ts";
