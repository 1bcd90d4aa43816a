import type { Kind, KubeBody } from "../resource/kind.ts";

/** The layer that set a field, and the line, if the layer is YAML. */
export interface FieldSource {
  readonly layer: string;
  readonly line?: number | undefined;
}

/** One object that should exist. */
export interface DesiredObject<K extends Kind = Kind, TBody = KubeBody> {
  readonly kind: K;
  readonly name: string;
  readonly body: TBody;
  /** The layer that last set a field, or anything within it. With no path, the last that touched the object. */
  sourceOf(path?: string): FieldSource | undefined;
}

/** What `ctx.applyAll` takes. `buildModel` from "trimtab/model" makes one. */
export interface DesiredState<K extends Kind = Kind> {
  readonly objects: readonly DesiredObject<K>[];
}
