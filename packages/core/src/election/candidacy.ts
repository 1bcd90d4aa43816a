// One replica's part in an election, by the rules of client-go. No I/O. Every time is the local monotonic
// clock's: a Lease's own timestamps only show that it changed, since machines disagree about the hour.
import { equal } from "../json/value.ts";

/** The fields of a Lease's spec that an election uses. */
export interface LeaseRecord {
  readonly holderIdentity?: string | undefined;
  readonly leaseDurationSeconds?: number | undefined;
  readonly acquireTime?: string | undefined;
  readonly renewTime?: string | undefined;
  readonly leaseTransitions?: number | undefined;
}

/** In milliseconds. */
export interface LeaseTiming {
  /** How long the others wait after they last saw a renewal. */
  readonly leaseDuration: number;
  /** How long a leader goes on after it sent its last renewal that succeeded. */
  readonly renewDeadline: number;
  readonly retryPeriod: number;
}

/** What a replica knows of its Lease, and what follows from that. */
export class Candidacy {
  readonly identity: string;
  readonly #timing: LeaseTiming;
  #record: LeaseRecord = {};
  #changedAt = -Infinity;
  #renewedAt = -Infinity;

  constructor(identity: string, timing: LeaseTiming) {
    this.identity = identity;
    this.#timing = timing;
  }

  /** Who had the Lease when it was last seen. */
  get holder(): string | undefined {
    return this.#record.holderIdentity || undefined;
  }

  /** Until when this replica may act as the leader. */
  get leadsUntil(): number {
    return this.#renewedAt + this.#timing.renewDeadline;
  }

  /** When to write the Lease next, to renew it or to take it. */
  get dueAt(): number {
    if (this.holder === this.identity) return this.#renewedAt + this.#timing.retryPeriod;
    if (this.holder === undefined) return -Infinity;
    return this.#changedAt + (this.#record.leaseDurationSeconds ?? 0) * 1000;
  }

  /** The Lease was seen. One that was deleted changes nothing: its holder may not know yet. */
  observe(record: LeaseRecord | undefined, now: number): void {
    if (!record || equal(record, this.#record)) return;
    this.#record = record;
    this.#changedAt = now;
    if (this.holder !== this.identity) this.#renewedAt = -Infinity;
  }

  /** What to write once it is due. */
  claim(date: Date): LeaseRecord {
    const { acquireTime, leaseTransitions } = this.#record;
    const renewTime = microTime(date);
    const isRenewal = this.holder === this.identity;
    return {
      holderIdentity: this.identity,
      leaseDurationSeconds: this.#timing.leaseDuration / 1000,
      acquireTime: (isRenewal && acquireTime) || renewTime,
      renewTime,
      leaseTransitions: isRenewal ? (leaseTransitions ?? 0) : (leaseTransitions ?? -1) + 1,
    };
  }

  /** A claim succeeded. It counts from when it was sent, since the others may have seen it from then on. */
  claimed(sentAt: number): void {
    if (this.holder === this.identity) this.#renewedAt = sentAt;
  }

  /** Stops leading, and gives what to write so that another need not wait. */
  resign(date: Date): LeaseRecord {
    this.#renewedAt = -Infinity;
    return { holderIdentity: "", leaseDurationSeconds: 1, renewTime: microTime(date) };
  }
}

// The API server demands six decimals.
function microTime(date: Date): string {
  return date.toISOString().replace("Z", "000Z");
}
