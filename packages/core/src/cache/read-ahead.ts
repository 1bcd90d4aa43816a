// After a start, each object reads a Secret of its own, and a watch of metadata has none of the bodies. One list costs
// the server about as much as a few gets. So when many are missed in one namespace, it is listed, and the bodies that
// nobody has asked for yet are kept for a moment.
import { setImmediate } from "node:timers/promises";
import { ApiError } from "../client/errors.ts";
import type { Channel } from "../client/request.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Clock } from "../time/clock.ts";
import { EVERYWHERE, keyOf, parseKey } from "./key.ts";
import type { View } from "./view.ts";
import { type Page, PAGE_SIZE } from "./watcher.ts";

const FEWEST_MISSES = 8;
// A namespace is listed only once this share of its objects has been missed.
const SMALLEST_SHARE = 1 / 64;
// Nothing tells the size of a body beforehand, and Helm's Secrets are large. The second is for all namespaces together.
const PAGE_BYTES = 4 * 1024 * 1024;
const MOST_BYTES = 4 * PAGE_BYTES;
const PAGE_TIMEOUT = 5000;
const QUIET_AFTER = 10_000;

/** The misses in one namespace that have come with no long pause. */
interface Burst {
  readonly missed: Set<string>;
  readonly spare: Map<string, KubeObject>;
  listed?: Promise<void>;
  bytes: number;
  cancelEnd?: () => void;
}

/** Fetches the bodies of one kind in bulk, when that is cheaper. */
export class ReadAhead {
  readonly #kind: Kind;
  readonly #channel: Channel;
  readonly #clock: Clock;
  readonly #bursts = new Map<string, Burst>();
  /** The namespaces whose list is not worth the server's work again. */
  readonly #tooLarge = new Set<string>();
  readonly #stop = new AbortController();
  #room = MOST_BYTES;

  constructor(kind: Kind, { channel, clock }: { channel: Channel; clock: Clock }) {
    this.#kind = kind;
    this.#channel = channel;
    this.#clock = clock;
  }

  /** The body of the version that a view of metadata shows, or `undefined` if it takes a get. It never rejects. */
  async take(view: View, key: string): Promise<KubeObject | undefined> {
    const { namespace = EVERYWHERE } = parseKey(key);
    if (this.#stop.signal.aborted || this.#tooLarge.has(namespace)) return undefined;
    const burst: Burst = this.#bursts.get(namespace) ?? { missed: new Set(), spare: new Map(), bytes: 0 };
    this.#bursts.set(namespace, burst);
    if (!burst.listed || burst.spare.has(key)) this.#prolong(namespace, burst);
    if (!burst.listed) {
      burst.missed.add(key);
      // The runs that began together miss in the same turn.
      await setImmediate();
      const { size } = burst.missed;
      if (size >= FEWEST_MISSES && size >= view.keysIn(namespace).size * SMALLEST_SHARE) {
        burst.listed ??= this.#list(namespace, burst).catch((error: unknown) => {
          if (error instanceof ApiError && error.reason === "ResponseTooLarge") this.#tooLarge.add(namespace);
        });
      }
    }
    await burst.listed;
    const body = burst.spare.get(key);
    burst.spare.delete(key);
    return body?.metadata.resourceVersion === view.get(key)?.metadata.resourceVersion ? body : undefined;
  }

  stop(): void {
    this.#stop.abort(new Error("The cache was stopped"));
    for (const burst of this.#bursts.values()) burst.cancelEnd?.();
  }

  #prolong(namespace: string, burst: Burst): void {
    burst.cancelEnd?.();
    burst.cancelEnd = this.#clock.after(QUIET_AFTER, () => {
      this.#bursts.delete(namespace);
      void burst.listed?.then(() => (this.#room += burst.bytes));
    });
  }

  // It goes past the run, whose redactor need not learn the others' secrets.
  async #list(namespace: string, burst: Burst): Promise<void> {
    for (let token: string | undefined; this.#room >= PAGE_BYTES;) {
      this.#room -= PAGE_BYTES;
      const { body } = await this.#channel
        .send({
          verb: "list",
          kind: this.#kind,
          namespace: namespace || undefined,
          query: { limit: String(PAGE_SIZE), continue: token },
          mostBytes: PAGE_BYTES,
          timeout: PAGE_TIMEOUT,
          signal: this.#stop.signal,
          retry: false,
        })
        .finally(() => (this.#room += PAGE_BYTES));
      const { items, metadata } = body as Page;
      const bytes = JSON.stringify(items).length;
      this.#room -= bytes;
      burst.bytes += bytes;
      for (const object of items ?? []) burst.spare.set(keyOf(object), object);
      token = metadata.continue;
      if (!token) return;
    }
  }
}
