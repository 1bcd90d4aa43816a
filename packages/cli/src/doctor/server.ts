// Whether the API server answers, and is recent enough.
import { ApiError, type Kind } from "@trimtab/core";
import { type Chain, failed, type Finding, passed, type Installation, unchecked } from "./check.ts";

const OLDEST_MINOR = 30;
// It only names the request in errors.
const VERSION: Kind = {
  group: "",
  version: "v1",
  apiVersion: "v1",
  kind: "the server's version",
  plural: "version",
  scope: "Cluster",
};

/** The server takes the credentials, and is a Kubernetes that Trimtab supports. */
export function examineServer({ connection, signal }: Installation): Chain[] {
  let version: unknown;
  const reach = async (): Promise<Finding> => {
    try {
      const request = { verb: "get", kind: VERSION, path: "/version", retry: false, signal } as const;
      version = ((await connection.send(request)).body as { gitVersion?: unknown }).gitVersion;
      return passed("It answers.");
    } catch (error) {
      // These two come from a server that is there.
      if (!(error instanceof ApiError) || error.code === 403 || error.code === 429) throw error;
      return failed(error.message, "Mend that, or choose another cluster with --context or --kubeconfig.");
    }
  };
  const checks = [
    { name: "reachable", run: reach },
    { name: "version", run: () => checkVersion(typeof version === "string" ? version : "") },
  ];
  return [{ name: "server", title: `The API server at ${connection.server}`, checks }];
}

/** Judges a `gitVersion`, such as `v1.31.4-eks-2d5f260`. */
export function checkVersion(version: string): Finding {
  const minor = /^v1\.(\d+)\./.exec(version)?.[1];
  if (minor === undefined) return unchecked(`The server gives its version as ${JSON.stringify(version)}.`);
  if (Number(minor) >= OLDEST_MINOR) return passed(`Kubernetes ${version}.`);
  return failed(
    `Kubernetes ${version} is older than Trimtab supports.`,
    `Upgrade the cluster to 1.${OLDEST_MINOR} or later.`,
  );
}
