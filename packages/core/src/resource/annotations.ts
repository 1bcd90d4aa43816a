import type { Edit } from "../json/diff.ts";
import type { KubeObject } from "./kind.ts";

const ANNOTATIONS = ["metadata", "annotations"];

/** Sets or removes one annotation, and leaves the others alone. */
export function annotationEdits(object: KubeObject, name: string, value: string | undefined): Edit[] {
  const { annotations } = object.metadata;
  if (annotations?.[name] === value) return [];
  if (value === undefined) return [{ op: "remove", path: [...ANNOTATIONS, name] }];
  if (annotations) return [{ op: "add", path: [...ANNOTATIONS, name], value }];
  return [
    { op: "test", path: ANNOTATIONS, value: null },
    { op: "add", path: ANNOTATIONS, value: { [name]: value } },
  ];
}
