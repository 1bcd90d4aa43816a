// The clusters that an operator has open beside its own. Each is shared by all who reach it in the same way, and is
// closed when the last of them lets go. A rotated Secret is another way, so its users move over as they run.
import { hash } from "node:crypto";
import { setMaxListeners } from "node:events";
import { EVERYWHERE } from "../cache/key.ts";
import type { KindCacheOptions } from "../cache/kind-cache.ts";
import type { Channel } from "../client/request.ts";
import { Cluster, type ClusterOptions } from "./cluster.ts";

/** A way to reach a cluster. */
export type Access = {
  /** As `clusterNameOf` gives it. */
  readonly name: string;
  /** Where its Secret or its account is. */
  readonly namespace: string;
} & ({ readonly kubeconfig: string } | { readonly user: string });

/** Gives the channel for a way. It must reject a kubeconfig that may not be used. */
export type Connect = (access: Access) => Promise<Channel & { readonly server?: string; close?(): void }>;

/** What all the clusters of a pool have in common. */
export interface PoolOptions
  extends Pick<ClusterOptions, "closing" | "gates" | "dryRun">, Pick<KindCacheOptions, "clock" | "children"> {
  readonly connect: Connect;
}

/** One user's share of a cluster. */
export interface Share {
  readonly cluster: Promise<Cluster>;
  readonly release: () => void;
}

interface Entry {
  readonly cluster: Promise<Cluster>;
  readonly closing: AbortController;
  users: number;
}

/** An operator's other clusters. */
export class ClusterPool {
  readonly #options: PoolOptions;
  readonly #entries = new Map<string, Entry>();

  constructor(options: PoolOptions) {
    this.#options = options;
    options.closing.addEventListener("abort", () => {
      for (const { closing } of this.#entries.values()) closing.abort(options.closing.reason);
    });
  }

  take(access: Access): Share {
    this.#options.closing.throwIfAborted();
    const key = idOf(access);
    const entry = this.#entries.get(key) ?? this.#entryFor(access);
    this.#entries.set(key, entry);
    entry.users++;
    return { cluster: entry.cluster, release: this.#leave.bind(this, key, entry) };
  }

  #leave(key: string, entry: Entry): void {
    if (--entry.users > 0) return;
    this.#entries.delete(key);
    entry.closing.abort(new Error("The connection to the cluster was closed"));
  }

  #entryFor(access: Access): Entry {
    const closing = new AbortController();
    setMaxListeners(0, closing.signal);
    return { cluster: this.#open(access, closing.signal), closing, users: 0 };
  }

  async #open(access: Access, closing: AbortSignal): Promise<Cluster> {
    const { connect, clock, children, gates, dryRun } = this.#options;
    const connection = await connect(access);
    // No socket is open yet.
    closing.throwIfAborted();
    const cluster = new Cluster({
      name: access.name,
      connection,
      closing,
      gates,
      dryRun,
      cache: { clock, children, namespaces: [EVERYWHERE], followsNamespaces: false, whole: [], declared: [] },
    });
    closing.addEventListener("abort", () => {
      cluster.cache.stop();
      connection.close?.();
    });
    return cluster;
  }
}

/** Equal for two ways that are the same, and holds no credential. */
export function idOf(access: Access): string {
  return `${access.namespace} ${access.name} ${"user" in access ? "" : hash("sha256", access.kubeconfig)}`;
}
