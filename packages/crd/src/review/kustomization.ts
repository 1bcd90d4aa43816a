// Which files a kustomization takes for patches, and which for whole objects.
import { isObject } from "../input/json.ts";
import type { Reading } from "./reading.ts";

/** The paths that a kustomization lists, as it spells them. They start at its folder. */
export interface Listed {
  readonly patches: readonly string[];
  readonly resources: readonly string[];
}

/** What a kustomization, or a component of one, lists. Patches that it holds inline are left out. */
export function listedIn({ objects: [first] }: Reading): Listed {
  const pathsUnder = (field: string) => {
    const items: unknown = first?.value[field];
    return (Array.isArray(items) ? (items as unknown[]) : [])
      .map((item) => (isObject(item) ? item.path : item))
      .filter((path): path is string => typeof path === "string" && !path.includes("\n"));
  };
  return {
    patches: ["patches", "patchesStrategicMerge", "patchesJson6902"].flatMap(pathsUnder),
    resources: pathsUnder("resources"),
  };
}
