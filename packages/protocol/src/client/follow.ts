import type { Entry, EntryFilter, FollowParams, ServerMessage } from "../messages/index.ts";
import type { GatewayError } from "./error.ts";

/** Entries that a follower will never see. They may not have matched its filter. */
export type Gap = { /** As on an entry. */ readonly pod?: string | undefined } &
  /** They were evicted while the client was away or behind. */
  (
    | { readonly reason: "evicted"; readonly missed: number }
    /** The gateway restarted. Whatever the old one had `after` this `seq` is lost, and `seq` counts from 1 again. */
    | { readonly reason: "restarted"; readonly after: number }
  );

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
  #gateway: string | undefined;
  #after: number | undefined;
  #current = false;

  constructor(options: FollowOptions) {
    this.#options = options;
  }

  /** What to ask of the gateway that has just been reached. */
  resume(gateway: string): FollowParams {
    const { filter, recent } = this.#options;
    if (this.#after !== undefined && gateway !== this.#gateway) {
      const after = this.#after;
      this.#after = 0;
      this.#options.onGap?.({ reason: "restarted", after });
    }
    this.#gateway = gateway;
    return this.#after === undefined ? { filter, recent } : { filter, after: this.#after };
  }

  /** Takes in one `entries` message. */
  apply({ entries, seq, missed, current }: Extract<ServerMessage, { type: "entries" }>): void {
    this.#after = seq;
    if (missed > 0) this.#options.onGap?.({ reason: "evicted", missed });
    if (entries.length > 0) this.#options.onEntries(entries);
    if (current && !this.#current) {
      this.#current = true;
      this.#options.onCurrent?.();
    }
  }

  /** A lost connection is no concern of a follower's, unless it is `final`. */
  fail(error: GatewayError, final: boolean): void {
    if (final && error.code !== "closed") this.#options.onError?.(error);
  }
}
