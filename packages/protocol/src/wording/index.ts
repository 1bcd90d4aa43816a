// Records and events in plain words, for the CLI, the dashboard and the editor alike. The result is plain text that
// holds words from the cluster: whoever shows it must escape it.
export * from "./admission.ts";
export { isInventoryWrite } from "./bookkeeping.ts";
export * from "./call.ts";
export * from "./cause.ts";
export * from "./diagnosis.ts";
export * from "./entry.ts";
export * from "./line.ts";
export * from "./outage.ts";
export * from "./outcome.ts";
export * from "./phrases.ts";
export * from "./pieces.ts";
export * from "./replica.ts";
export * from "./retries.ts";
export * from "./rollout.ts";
export * from "./root-cause.ts";
export * from "./state.ts";
