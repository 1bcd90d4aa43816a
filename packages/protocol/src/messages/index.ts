// The messages without their schemas, for a gateway that has no client yet.
export type * from "./entry.ts";
export * from "./message.ts";
export * from "./proof.ts";
export * from "./roster.ts";
export * from "./state.ts";
export * from "./subject-filter.ts";
