// Plain data.
export { mergePatch } from "../json/diff.ts";
export { hasLargeInteger } from "../json/large-integers.ts";
export { checkOptionNames } from "../json/option-names.ts";
export {
  clone,
  equal,
  isJsonObject,
  type JsonObject,
  member,
  type Path,
  setAt,
  setMember,
  toWire,
  valueAt,
} from "../json/value.ts";
