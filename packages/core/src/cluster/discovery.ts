// Which kinds one API server serves. What it has named is remembered, and what it has not is asked anew each time.
import { kindId } from "../cache/key.ts";
import { servedKinds, servedVersions } from "../client/discovery.ts";
import { ApiError } from "../client/errors.ts";
import type { Channel } from "../client/request.ts";
import { groupOf, type Kind, type KindName } from "../resource/kind.ts";
import { type Backoff, backoffDelay } from "../time/backoff.ts";
import { abortable, sleep } from "../time/clock.ts";
import type { Signal } from "../time/signal.ts";

const POLLING: Backoff = { first: 100, longest: 3000 };

/** The discovery of one cluster. */
export class Discovery {
  readonly #channel: Channel;
  readonly #closing: AbortSignal;
  readonly #known = new Map<string, Kind>();
  /** For a version that is no longer served, the kind in one that is. */
  readonly #successors = new Map<string, Kind>();
  /** The questions under way, by API version. */
  readonly #asking = new Map<string, Promise<unknown>>();
  /** Who waits for a kind, by its id. */
  readonly #waiting = new Map<string, Set<() => void>>();

  constructor(channel: Channel, closing: AbortSignal) {
    this.#channel = channel;
    this.#closing = closing;
  }

  /** The kind, or `undefined` if it is not served. That may be a proxy's 404, so it is no reason to delete anything. */
  async find(name: KindName, signal: Signal): Promise<Kind | undefined> {
    if (!this.#known.has(kindId(name))) await abortable(this.#ask(name.apiVersion).catch(unless404), signal);
    return this.#known.get(kindId(name));
  }

  /** The kind in this version or another. `undefined` is the server's own word that no version has it. */
  async findInAnyVersion(name: KindName, signal: Signal): Promise<Kind | undefined> {
    const exact = await this.find(name, signal);
    if (exact) return exact;
    const versions = await servedVersions(this.#channel, name, signal);
    for (const apiVersion of versions.filter((it) => groupOf(it) === groupOf(name.apiVersion))) {
      await abortable(this.#ask(apiVersion), signal);
      const other = this.#known.get(kindId({ apiVersion, kind: name.kind }));
      if (!other) continue;
      this.#successors.set(kindId(name), other);
      return other;
    }
    this.#successors.delete(kindId(name));
    return undefined;
  }

  /** What `findInAnyVersion` last gave, without asking. */
  recall(name: KindName): Kind | undefined {
    return this.#known.get(kindId(name)) ?? this.#successors.get(kindId(name));
  }

  /** Answers with the operator's own definition of a kind from now on, since only that knows its sensitive fields. */
  prefer(kind: Kind): void {
    this.#known.set(kindId(kind), kind);
  }

  /** A watch has found that a kind is no longer served. */
  forget(name: KindName): void {
    this.#known.delete(kindId(name));
  }

  /** Calls back once a kind is served. Returns the function that ends the wait. */
  whenServed({ apiVersion, kind }: KindName, listener: () => void): () => void {
    const id = kindId({ apiVersion, kind });
    const entry = (): void => listener();
    const listeners = this.#waiting.get(id) ?? new Set();
    listeners.add(entry);
    if (!this.#waiting.has(id)) {
      this.#waiting.set(id, listeners);
      // It fails only when the cluster is closed.
      this.#poll({ apiVersion, kind }, listeners).catch(() => undefined);
    }
    return () => void listeners.delete(entry);
  }

  // To watch CRDs would take a permission, and would miss the kinds of an aggregated server.
  async #poll(name: KindName, listeners: ReadonlySet<() => void>): Promise<void> {
    for (let attempt = 1; listeners.size > 0; attempt++) {
      await sleep(backoffDelay(POLLING, attempt), this.#closing);
      if (await this.find(name, this.#closing).catch(() => undefined)) break;
    }
    this.#waiting.delete(kindId(name));
    for (const listener of listeners) listener();
  }

  #ask(apiVersion: string): Promise<unknown> {
    const asking =
      this.#asking.get(apiVersion) ??
      servedKinds(this.#channel, apiVersion, this.#closing)
        .then((kinds) => kinds.map((kind) => this.#known.has(kindId(kind)) || this.prefer(kind)))
        .finally(() => this.#asking.delete(apiVersion));
    this.#asking.set(apiVersion, asking);
    return asking;
  }
}

function unless404(error: unknown): void {
  if (!(error instanceof ApiError) || error.code !== 404) throw error;
}
