// `trimtab/model`: desired state from layers. It is an entry of its own because it loads a YAML parser.
export type { DesiredObject, FieldSource } from "../definition/desired-state.ts";
export type { Layer, LayerObject } from "./layer.ts";
export { buildModel, type Model, type ModelOptions } from "./model.ts";
