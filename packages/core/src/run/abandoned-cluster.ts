// What `ctx.cluster` gives a `finalize` for a cluster that is gone for good, so that the rest of the cleanup can go on.
import type { Client } from "../client/client.ts";
import type { ClusterContext } from "../definition/context.ts";
import { ABANDON_ANNOTATION } from "../definition/identity.ts";
import { TerminalError } from "../definition/outcome.ts";
import { groupOf, type KindName } from "../resource/kind.ts";
import { pluralOf } from "../resource/names.ts";

/** It has no objects, and takes none. */
export function abandonedCluster(): ClusterContext {
  const refusal = (): TerminalError =>
    new TerminalError(
      `The cluster is named in ${ABANDON_ANNOTATION}, so finalize cannot write to it. Catch this error there.`,
      { reason: "ClusterAbandoned" },
    );
  const calls: Record<keyof ClusterContext, unknown> = {
    get: () => Promise.resolve(undefined),
    list: () => Promise.resolve([]),
    children: () => Promise.resolve([]),
    delete: () => Promise.resolve(true),
    prune: () => Promise.resolve(),
    kindOf({ apiVersion, kind }: KindName) {
      const [group, version] = [groupOf(apiVersion), apiVersion.split("/").at(-1)];
      return Promise.resolve({
        group,
        version,
        apiVersion,
        kind,
        plural: pluralOf(kind),
        scope: "Namespaced",
      });
    },
    apply: () => Promise.reject(refusal()),
    applyAll: () => Promise.reject(refusal()),
    get client(): Client {
      throw refusal();
    },
  };
  return calls as ClusterContext;
}
