// Edits that are right for one object, or for one version of it, only.
import type { Origin } from "../client/request.ts";
import { type Edit, toJsonPatch } from "../json/diff.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { OwnerRun } from "./owner-run.ts";

interface Target {
  readonly kind: Kind;
  readonly origin: Origin;
}

/** Sends edits for the version that they were worked out from. List positions mean nothing in another. */
export function patchVersion(
  run: OwnerRun,
  target: Target,
  live: KubeObject,
  edits: readonly Edit[],
): Promise<KubeObject> {
  return patch(run, target, live, [...edits, onlyVersion(live)]);
}

/** Sends edits that are right for any version of the object, but not for a namesake. */
export function patchObject(
  run: OwnerRun,
  target: Target,
  live: KubeObject,
  edits: readonly Edit[],
): Promise<KubeObject> {
  return patch(run, target, live, [
    { op: "test", path: ["metadata", "uid"], value: live.metadata.uid },
    ...edits,
  ]);
}

function patch(
  { clients }: OwnerRun,
  { kind, origin }: Target,
  live: KubeObject,
  edits: readonly Edit[],
): Promise<KubeObject> {
  const { name, namespace } = live.metadata;
  const options = { type: "json", namespace, "~origin": origin } as const;
  return clients.running.patch(kind, name, toJsonPatch(edits), options);
}

/** The edit that makes a patch conflict with any other version of the object. */
export function onlyVersion({ metadata }: KubeObject): Edit {
  return { op: "replace", path: ["metadata", "resourceVersion"], value: metadata.resourceVersion };
}
