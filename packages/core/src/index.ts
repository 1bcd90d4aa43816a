export type { BodyOf, Kind, ObjectOf } from "./resource/kind.ts";
export type { Condition, KubeObject, ObjectMeta } from "./resource/object.ts";
export type { Duration } from "./time/duration.ts";
export { defineKind } from "./resource/define-kind.ts";
