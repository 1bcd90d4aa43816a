import { isEstablished, isServed } from "@trimtab/crd/served";
import { waitFor } from "../wait/wait-for.ts";
import type { AdminApi } from "./admin-api.ts";

/** A kind from `defineResource`, or a CustomResourceDefinition as a plain object. */
export type CrdSource = { crd(): object } | object;

interface StoredCrd {
  metadata: { name: string };
  spec: { group: string; names: { plural: string }; versions: { name: string; served: boolean }[] };
  status?: { conditions?: { type: string; status: string; message?: string }[] | null };
}

/** Applies CRDs, and waits until each version is in discovery and can be listed. */
export async function installCrds(
  api: AdminApi,
  sources: readonly CrdSource[],
  signal?: AbortSignal,
): Promise<void> {
  const crds = sources.map(toCrd);
  await Promise.all(
    crds.map(async ({ name, body }) => {
      const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${encodeURIComponent(name)}`;
      await api.apply(path, body);
      await waitFor((signal) => isReady(api, path, signal), {
        description: `the CRD ${name} to be served`,
        timeout: { seconds: 30 },
        signal,
      });
    }),
  );
}

function toCrd(source: unknown): { name: string; body: object } {
  const given = source as { crd?: unknown; kind?: unknown } | null | undefined;
  const crd: unknown = typeof given?.crd === "function" ? (source as { crd(): unknown }).crd() : source;
  const { kind, metadata } = (crd ?? {}) as { kind?: unknown; metadata?: { name?: unknown } };
  if (kind === "CustomResourceDefinition" && typeof metadata?.name === "string") {
    return { name: metadata.name, body: crd as object };
  }
  throw new TypeError(
    `Cannot install ${typeof kind === "string" ? kind : `this ${Array.isArray(source) ? "array" : typeof source}`}. ` +
      "Give kinds that defineResource made from a schema, or CustomResourceDefinition objects with a name.",
  );
}

async function isReady(api: AdminApi, path: string, signal: AbortSignal): Promise<boolean> {
  const crd = await api.send<StoredCrd>("GET", path, { signal });
  const { spec, status } = crd;
  if (!isEstablished(crd)) {
    throw new Error(
      `It is not established. ${(status?.conditions ?? []).map(({ message }) => message).join("; ")}`,
    );
  }
  return isServed(crd, async (version) => {
    const root = `/apis/${spec.group}/${version}`;
    const { resources } = await api.send<{ resources: { name: string }[] }>("GET", root, { signal });
    if (!resources.some(({ name }) => name === spec.names.plural)) return false;
    await api.send("GET", `${root}/${spec.names.plural}?limit=1`, { signal });
    return true;
  });
}
