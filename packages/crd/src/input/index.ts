export { InputError } from "@trimtab/yaml";
export { crdsIn, isCrd } from "./crds.ts";
export * from "./json.ts";
export { exactCrd, exactObject } from "./large-integers.ts";
export { LARGEST_INPUT_BYTES, readObjects } from "./objects.ts";
export type { Crd, CrdVersion, OpenApiSchema, SourceCrd, ValidationRule } from "./types.ts";
export { itemsOf, propertyOf, schemaOf, valuesOf } from "./schema.ts";
