export * from "./outline.ts";
export type * from "./plan-item.ts";
export * from "./plan.ts";
export { stepsOf } from "./steps.ts";
