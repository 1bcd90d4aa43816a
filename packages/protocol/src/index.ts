export * from "./record/index.ts";
export * from "./client/index.ts";
export * from "./messages/index.ts";
export { runRecordSchema } from "./schema/record.ts";
export * from "./saved/index.ts";
