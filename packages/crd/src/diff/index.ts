export type { Change } from "./change.ts";
export { diffCrd } from "./crd.ts";
export { type CrdFile, diffFiles } from "./files.ts";
