// The simulated node's part as a provisioner of volumes, which have no content.
import type { KubeObject } from "@trimtab/core";
import type { AdminApi } from "./admin-api.ts";
import { PHASE_ANNOTATION } from "./pod-status.ts";

/** As much of a PersistentVolumeClaim as the simulated node reads. */
export interface SimulatedClaim extends KubeObject {
  spec: { volumeName?: string; accessModes: string[]; resources: { requests: { storage: string } } };
  status?: { phase?: string; capacity?: { storage?: string } };
}

/** The API server lets a claim grow only if its class allows that, and gives this one to a claim that names none. */
export async function installStorageClass(api: AdminApi): Promise<void> {
  await api.apply("/apis/storage.k8s.io/v1/storageclasses/simulated", {
    apiVersion: "storage.k8s.io/v1",
    kind: "StorageClass",
    metadata: { name: "simulated", annotations: { "storageclass.kubernetes.io/is-default-class": "true" } },
    provisioner: "testing.trimtab/simulated",
    allowVolumeExpansion: true,
  });
}

/** The next change of a claim, or `undefined` to leave it alone. One that names a volume, as after a restore, keeps it. */
export function nextForClaim({
  metadata,
  spec,
  status,
}: SimulatedClaim): { spec: object } | { status: object } | undefined {
  const isHeld = metadata.annotations?.[PHASE_ANNOTATION] === "Pending";
  if (isHeld || metadata.deletionTimestamp || status?.phase === "Lost") return undefined;
  if (!spec.volumeName) return { spec: { volumeName: `pvc-${metadata.uid}` } };
  // The server writes equal quantities alike, and refuses a request that is below the capacity.
  const { storage } = spec.resources.requests;
  if (status?.phase === "Bound" && status.capacity?.storage === storage) return undefined;
  return { status: { phase: "Bound", accessModes: spec.accessModes, capacity: { storage } } };
}
