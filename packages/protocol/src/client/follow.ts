import type { Entry, EntryFilter, FollowParams, Life, ServerMessage } from "../messages/index.ts";
import type { GatewayError } from "./error.ts";

type Loss =
  /** They were evicted while the client was away or behind. */
  | { readonly reason: "evicted"; readonly missed: number }
  /** A Pod was reached so late that only its newest entries could be asked for. */
  | { readonly reason: "late" }
  /** The gateway restarted without its history. Whatever the old one had `after` this `seq` is lost, and numbers are used again. */
  | { readonly reason: "restarted"; readonly after: number };

/** Entries that a follower will never see. They may not have matched its filter. `pod` is as on an entry. */
export type Gap = Loss & { readonly pod?: string | undefined };

/** What to follow, and who hears it. */
export interface FollowOptions {
  readonly filter?: EntryFilter | undefined;
  /** How many past entries to begin with, at most 1,000. None by default. */
  readonly recent?: number | undefined;
  /** Hears each entry once, in order, across reconnections. A restarted operator shows as an `operator` entry. */
  onEntries(entries: readonly Entry[]): void;
  onGap?(gap: Gap): void;
  /** Called once, when the past entries have all been heard. */
  onCurrent?(): void;
  /** Called if it ends for good: the gateway refused it or the client. */
  onError?(error: GatewayError): void;
}

/** One follower's place in a gateway's history. */
export class Follower {
  readonly #options: FollowOptions;
  /** The life that was last heard and how far, and those whose history it had inherited. */
  #last: Life | undefined;
  #earlier: readonly Life[] = [];
  #reached = "";
  #current = false;
  #isOver = false;

  constructor(options: FollowOptions) {
    this.#options = options;
  }

  /** What to ask of the gateway that has just been reached. */
  resume(gateway: string): FollowParams {
    const { filter, recent } = this.#options;
    const last = this.#last;
    this.#reached = gateway;
    if (!last) return { filter, recent };
    if (last.gateway === gateway) return { filter, after: last.seq };
    const earlier = this.#earlier.map((life) => ({ ...life, seq: Math.min(life.seq, last.seq) }));
    return { filter, after: 0, heard: [...earlier, last] };
  }

  /** Takes in one `entries` message. */
  apply(message: Extract<ServerMessage, { type: "entries" }>): void {
    const { entries, seq, missed, current, earlier = [] } = message;
    const last = this.#last;
    this.#last = { gateway: this.#reached, seq };
    if (last?.gateway !== this.#reached) {
      this.#earlier = earlier;
      if (last && !earlier.some(({ gateway }) => gateway === last.gateway))
        this.#options.onGap?.({ reason: "restarted", after: last.seq });
    }
    // A follower that is told of a restart may stop itself.
    if (this.#isOver) return;
    if (missed > 0) this.#options.onGap?.({ reason: "evicted", missed });
    if (entries.length > 0) this.#options.onEntries(entries);
    if (current && !this.#current) {
      this.#current = true;
      this.#options.onCurrent?.();
    }
  }

  /** A lost connection is no concern of a follower's, unless it is `final`. */
  fail(error: GatewayError, final: boolean): void {
    this.#isOver ||= final;
    if (final && error.code !== "closed") this.#options.onError?.(error);
  }
}
