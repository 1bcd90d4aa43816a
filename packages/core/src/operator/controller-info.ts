import type { ControllerInfo } from "@trimtab/protocol/record";
import { SHORT_NAMES } from "../kinds/short-names.ts";
import type { ControllerDefinition } from "../definition/definition.ts";
import { isResource } from "../resource/resource.ts";

/** A controller as those who watch it are told of it. */
export function controllerInfoOf({ name, kind, concurrency }: ControllerDefinition): ControllerInfo {
  const { apiVersion, group, plural, scope } = kind;
  const builtIn = SHORT_NAMES.get(group ? `${plural}.${group}` : plural);
  const shortNames = (isResource(kind) ? kind.crd().spec.names.shortNames : builtIn) ?? [];
  const singular = kind.kind.toLowerCase();
  return { name, concurrency, kind: { apiVersion, kind: kind.kind, plural, singular, shortNames, scope } };
}
