// Plain data.
export { mergePatch } from "../json/diff.ts";
export { hasLargeInteger } from "../json/large-integers.ts";
export { checkOptionNames } from "../json/option-names.ts";
export { type Path, setAt, valueAt } from "../json/path.ts";
export { type JsonObject, clone, equal, isJsonObject, member, setMember, toWire } from "../json/value.ts";
