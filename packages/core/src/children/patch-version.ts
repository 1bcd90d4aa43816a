// Edits that are right for one version of an object only.
import type { Origin } from "../client/request.ts";
import { type Edit, toJsonPatch } from "../json/diff.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { OwnerRun } from "./owner-run.ts";

/** Sends edits for the version that they were worked out from. List positions mean nothing in another. */
export function patchVersion(
  { clients }: OwnerRun,
  { kind, origin, dryRun }: { kind: Kind; origin: Origin; dryRun?: boolean },
  live: KubeObject,
  edits: readonly Edit[],
): Promise<KubeObject> {
  const { name, namespace } = live.metadata;
  const options = { type: "json", namespace, dryRun, "~origin": origin } as const;
  return clients.running.patch(kind, name, toJsonPatch([...edits, onlyVersion(live)]), options);
}

/** The edit that makes a patch conflict with any other version of the object. */
export function onlyVersion({ metadata }: KubeObject): Edit {
  return { op: "replace", path: ["metadata", "resourceVersion"], value: metadata.resourceVersion };
}
