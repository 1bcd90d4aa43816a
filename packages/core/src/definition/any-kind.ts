import { isJsonObject } from "../json/value.ts";
import type { Kind, KubeBody, KubeObject } from "../resource/kind.ts";

/**
 * In `owns`, it lets a controller apply kinds that are known only at run time. In `rules`, it stands for every
 * resource of every API group.
 */
export const anyKind: Kind = Object.freeze({
  group: "*",
  version: "*",
  apiVersion: "*/*",
  kind: "*",
  plural: "*",
  scope: "Namespaced",
});

/** Whether a value is `anyKind`, perhaps of another copy of Trimtab. */
export function isAnyKind(value: unknown): boolean {
  return isJsonObject(value) && value.plural === anyKind.plural;
}

type Open<T> = T & { [field: string]: unknown };

/** An object of any kind, as a file or a chart has it. */
export type Manifest = KubeBody | Open<KubeBody> | { [field: string]: unknown };

/** A kind that `ctx.kindOf` has found. Nothing is known of its fields. */
export type FoundKind = Kind<Open<KubeObject>, KubeBody | Open<KubeBody>>;
