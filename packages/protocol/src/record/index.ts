// What the core shares with everything that watches it. It depends on no library, so the core stays light.
export type * from "./admission.ts";
export type * from "./diagnosis.ts";
export * from "./event.ts";
export type * from "./explanation.ts";
export * from "./names.ts";
export * from "./record.ts";
export type * from "./run.ts";
