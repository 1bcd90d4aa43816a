// Edits that are right for one version of an object only.
import type { Client } from "../client/client.ts";
import type { Origin } from "../client/request.ts";
import { type Edit, toJsonPatch } from "../json/diff.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";

/** Sends edits for the version that they were worked out from. List positions mean nothing in another. */
export function patchVersion(
  client: Client,
  kind: Kind,
  live: KubeObject,
  edits: readonly Edit[],
  origin: Origin,
): Promise<KubeObject> {
  const { name, namespace } = live.metadata;
  return client.patch(kind, name, toJsonPatch([...edits, onlyVersion(live)]), {
    type: "json",
    namespace,
    "~origin": origin,
  });
}

/** The edit that makes a patch conflict with any other version of the object. */
export function onlyVersion({ metadata }: KubeObject): Edit {
  return { op: "replace", path: ["metadata", "resourceVersion"], value: metadata.resourceVersion };
}
