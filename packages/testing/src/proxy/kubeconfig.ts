import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parse } from "yaml";
import type { ControlPlane } from "../plane/control-plane.ts";
import { saveKubeconfig } from "../plane/credentials.ts";

type Entry = Record<string, unknown>;

const PATH_KEYS = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/** Copies a kubeconfig of the plane, with `url` in place of the plane's address. Returns the copy's path. */
export function redirectKubeconfig(plane: ControlPlane, path: string, url: string): string {
  const config = parse(readFileSync(path, "utf8")) as {
    clusters?: { cluster?: Entry }[];
    users?: { user?: Entry }[];
  } | null;
  const clusters = (config?.clusters ?? []).flatMap(({ cluster }) =>
    cluster?.server === plane.url ? [cluster] : [],
  );
  if (!config || clusters.length === 0) {
    throw new Error(
      `${path} names no cluster at ${plane.url}. Give the fault proxy a kubeconfig of its own plane.`,
    );
  }
  for (const cluster of clusters) cluster.server = url;

  // The copy lives in another folder, and a relative path is relative to the file.
  for (const entry of [...clusters, ...(config.users ?? []).map(({ user }) => user ?? {})]) {
    for (const key of PATH_KEYS) {
      if (typeof entry[key] === "string") entry[key] = resolve(dirname(path), entry[key]);
    }
  }
  return saveKubeconfig(plane.folder, config);
}
