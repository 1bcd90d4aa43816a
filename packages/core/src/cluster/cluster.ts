// One API server, as an operator uses it. This is the only place where the order of the middleware is decided.
import { Cache, type CacheOptions } from "../cache/cache.ts";
import { Client } from "../client/client.ts";
import { discoverKind } from "../client/discovery.ts";
import { type Middleware, withMiddleware } from "../client/middleware.ts";
import type { ClientDefaults } from "../client/request-builder.ts";
import type { Channel } from "../client/request.ts";
import type { Kind } from "../resource/kind.ts";
import type { Signal } from "../time/signal.ts";
import { learnFromTraffic, readYourWrites, recordExchanges, refuseLateCalls } from "./middleware.ts";

/** What a cluster is made from. */
export interface ClusterOptions {
  /** It adds the credentials, and retries. */
  readonly connection: Channel;
  readonly cache: Omit<CacheOptions, "channel">;
  /** Aborted when the operator stops for good. */
  readonly closing: AbortSignal;
  /** The last steps before the connection, which may refuse a write, as the leader's gate does. */
  readonly gates?: readonly Middleware[];
  /** Whether the connection is a plan's, which stores nothing. */
  readonly dryRun?: boolean | undefined;
}

/** The client, the cache and the discovery of one API server. */
export class Cluster {
  readonly cache: Cache;
  /** The runtime's own requests go on until this is aborted. */
  readonly closing: AbortSignal;
  /** For the runtime's reads that must not come from the cache, nor go into it. */
  readonly reader: Client;
  readonly dryRun: boolean;
  readonly #channel: Channel;

  constructor({ connection, cache, closing, gates = [], dryRun = false }: ClusterOptions) {
    this.dryRun = dryRun;
    this.cache = new Cache({ ...cache, channel: connection });
    this.closing = closing;
    this.#channel = withMiddleware(connection, [
      learnFromTraffic,
      refuseLateCalls,
      recordExchanges,
      readYourWrites(this.cache),
      ...gates,
    ]);
    this.reader = this.client({ caller: { signal: closing } });
  }

  /** A client is only a set of defaults. All share the middleware and the connection. */
  client(defaults: ClientDefaults): Client {
    return new Client(this.#channel, defaults);
  }

  /** The kind that a reference names, or `undefined` if its group does not list it. */
  kindOf(reference: Pick<Kind, "apiVersion" | "kind">, signal: Signal): Promise<Kind | undefined> {
    return discoverKind(this.#channel, reference, signal);
  }
}
