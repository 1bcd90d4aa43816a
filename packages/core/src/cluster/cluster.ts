// One API server, as an operator uses it. This is the only place where the order of the middleware is decided.
import { Cache, type CacheOptions } from "../cache/cache.ts";
import { Client } from "../client/client.ts";
import { type Middleware, withMiddleware } from "../client/middleware.ts";
import type { ClientDefaults } from "../client/request-builder.ts";
import type { Channel } from "../client/request.ts";
import { Discovery } from "./discovery.ts";
import { learnFromTraffic, naming, readYourWrites, recordExchanges, refuseLateCalls } from "./middleware.ts";

/** What a cluster is made from. */
export interface ClusterOptions {
  /** Absent for the operator's own. */
  readonly name?: string | undefined;
  /** It adds the credentials, and retries. */
  readonly connection: Channel;
  readonly cache: Omit<CacheOptions, "channel" | "cluster">;
  /** Aborted when the cluster is closed for good. */
  readonly closing: AbortSignal;
  /** The last steps before the connection, which may refuse a write, as the leader's gate does. */
  readonly gates?: readonly Middleware[];
  /** Whether the connection is a plan's, which stores nothing. */
  readonly dryRun?: boolean | undefined;
}

/** The client, the cache and the discovery of one API server. */
export class Cluster {
  /** As `clusterNameOf` gives it. The operator's own has none. */
  readonly name: string | undefined;
  readonly cache: Cache;
  readonly discovery: Discovery;
  /** The runtime's own requests go on until this is aborted. */
  readonly closing: AbortSignal;
  /** For the runtime's reads that must not come from the cache, nor go into it. */
  readonly reader: Client;
  readonly dryRun: boolean;
  readonly #channel: Channel;

  constructor({ name, connection, cache, closing, gates = [], dryRun = false }: ClusterOptions) {
    const named = name === undefined ? [] : [naming(name)];
    const direct = withMiddleware(connection, named);
    this.name = name;
    this.dryRun = dryRun;
    this.closing = closing;
    this.discovery = new Discovery(direct, closing);
    this.cache = new Cache({
      ...cache,
      cluster: name,
      channel: direct,
      servedChanged: (kind, served) => {
        if (!served) this.discovery.forget(kind);
        cache.servedChanged?.(kind, served);
      },
    });
    this.#channel = withMiddleware(connection, [
      ...named,
      learnFromTraffic,
      refuseLateCalls,
      recordExchanges(this.cache),
      readYourWrites(this.cache),
      ...gates,
    ]);
    this.reader = this.client({ caller: { signal: closing } });
  }

  /** A client is only a set of defaults. All share the middleware and the connection. */
  client(defaults: ClientDefaults): Client {
    return new Client(this.#channel, defaults);
  }
}
