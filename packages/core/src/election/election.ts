// Carries out what the candidacy decides: reads, watches and writes the Lease, and tells when a term begins or ends.
import { isLater } from "../cache/key.ts";
import { watchOne } from "../cache/watch-one.ts";
import { Client } from "../client/client.ts";
import { isAbsence, isConflict } from "../client/errors.ts";
import type { Channel } from "../client/request.ts";
import { OPERATOR_LABEL } from "../definition/identity.ts";
import type { Faults } from "../events/faults.ts";
import { Lease } from "../kinds/control-plane.ts";
import { systemClock as clock } from "../time/clock.ts";
import { Candidacy, type LeaseRecord, type LeaseTiming } from "./candidacy.ts";

/** What an election is held with. */
export interface ElectionOptions {
  readonly channel: Channel;
  readonly faults: Faults;
  readonly operator: string;
  readonly identity: string;
  readonly name: string;
  readonly namespace: string;
  readonly timing: LeaseTiming;
  /** Called at once when `leads` or `holder` has changed. */
  changed(): void;
}

const RELEASE_TIMEOUT = 2000;
// In a row. More than this is no rival's doing, and counts as a fault.
const MOST_LOST_RACES = 5;

/** One replica's competition for a Lease, from `start` to `stop`. */
export class Election {
  readonly #options: ElectionOptions;
  readonly #candidacy: Candidacy;
  readonly #client: Client;
  readonly #stop = new AbortController();
  /** As last seen. `unknown` until it has been read, and again after each failure. */
  #lease: Lease | undefined | "unknown" = "unknown";
  #watched: Lease | undefined;
  #told: { leads: boolean; holder?: string | undefined } = { leads: false };
  #ended: Promise<void> = Promise.resolve();
  #cancelExpiry: (() => void) | undefined;
  #unwatch: (() => void) | undefined;
  #wake = (): void => undefined;
  #isWithdrawn = false;

  constructor(options: ElectionOptions) {
    const { identity, timing, channel, operator, namespace } = options;
    this.#options = options;
    this.#candidacy = new Candidacy(identity, timing);
    this.#client = new Client(channel, { fieldManager: operator, namespace });
  }

  /** It asks the clock, since a process that was frozen may get here before its timers have fired. */
  get leads(): boolean {
    if (this.#told.leads && clock.now() >= this.#candidacy.leadsUntil) this.#tell();
    return this.#told.leads;
  }

  get holder(): string | undefined {
    return this.#told.holder;
  }

  start(): void {
    const { channel, name, namespace } = this.#options;
    // With a watch, a standby learns of a release at once, where polling would take a period.
    this.#unwatch = watchOne(channel, { kind: Lease, namespace, name }, (seen) => {
      const known = typeof this.#lease === "object" ? this.#lease.metadata.resourceVersion : undefined;
      this.#watched = seen as Lease | undefined;
      if (!seen || this.#lease === "unknown") return;
      if (known === undefined || isLater(seen.metadata.resourceVersion, known)) this.#observe(seen as Lease);
      this.#wake();
    });
    this.#ended = this.#loop();
  }

  /** Goes on renewing if it leads, and takes the Lease no more. */
  withdraw(): void {
    this.#isWithdrawn = true;
  }

  /** Gives the Lease up. Nothing must be running any more. */
  async stop(): Promise<void> {
    this.#stop.abort(new Error("The operator has stopped"));
    this.#unwatch?.();
    this.#wake();
    await this.#ended;
    const { identity, name } = this.#options;
    const mayHold = this.#candidacy.holder === identity || this.#lease === "unknown";
    const release = this.#candidacy.resign(new Date());
    this.#tell();
    if (!mayHold) return;
    // A renewal may have been cut off in flight, so the holder is tested, and not the version.
    const patch = [
      { op: "test", path: "/spec/holderIdentity", value: identity } as const,
      ...Object.entries(release).map(
        ([field, value]: [string, unknown]) => ({ op: "add", path: `/spec/${field}`, value }) as const,
      ),
    ];
    // If this fails, the Lease runs out by itself.
    await this.#client
      .patch(Lease, name, patch, { type: "json", timeout: { milliseconds: RELEASE_TIMEOUT } })
      .catch(() => undefined);
  }

  async #loop(): Promise<void> {
    const { faults, timing } = this.#options;
    const { signal } = this.#stop;
    let lostRaces = 0;
    while (!signal.aborted && (!this.#isWithdrawn || this.leads)) {
      try {
        await this.#step(signal);
        lostRaces = 0;
        faults.clear(this);
        await this.#pause(this.#candidacy.dueAt - clock.now());
      } catch (error) {
        const wasKnown = this.#lease !== "unknown" && this.#lease !== undefined;
        this.#lease = "unknown";
        const isLostRace = isConflict(error) || (wasKnown && isAbsence(error));
        // oxlint-disable-next-line no-useless-assignment -- the next turn reads it
        if (signal.aborted || (isLostRace && ++lostRaces <= MOST_LOST_RACES)) continue;
        faults.report(this, error as Error);
        await this.#pause((timing.retryPeriod * (1 + Math.random())) / 4);
      }
    }
  }

  async #step(signal: AbortSignal): Promise<void> {
    const { name, timing, operator } = this.#options;
    // Short enough for a second attempt before the deadline.
    const call = { signal, timeout: { milliseconds: Math.ceil(timing.renewDeadline / 2) } };
    if (this.#lease === "unknown") {
      const read = await this.#client.get(Lease, name, call);
      // A release that overtook the answer is not told again.
      const watched = this.#watched;
      const isBehind =
        read && watched && isLater(watched.metadata.resourceVersion, read.metadata.resourceVersion);
      this.#observe(isBehind ? watched : read);
    }
    const sentAt = clock.now();
    if (sentAt < this.#candidacy.dueAt) return;
    const spec: LeaseRecord = this.#candidacy.claim(new Date());
    const lease = this.#lease;
    const labels = { [OPERATOR_LABEL]: operator };
    // Either way the version is a precondition. No object has version 1, so that creates or conflicts.
    const written = await (typeof lease === "object"
      ? this.#client.patch(
          Lease,
          name,
          { metadata: { resourceVersion: lease.metadata.resourceVersion }, spec },
          call,
        )
      : this.#client.apply(Lease, { metadata: { name, labels, resourceVersion: "1" }, spec }, call));
    // The watch may already have shown what came after our write.
    const seen = this.#lease;
    const isOvertaken =
      seen !== lease &&
      typeof seen === "object" &&
      !isLater(written.metadata.resourceVersion, seen.metadata.resourceVersion);
    if (!isOvertaken) this.#observe(written);
    // A term that ran out meanwhile has ended, though no timer has said so yet.
    this.#tell();
    this.#candidacy.claimed(sentAt);
    this.#tell();
  }

  #observe(lease: Lease | undefined): void {
    this.#lease = lease;
    this.#candidacy.observe(lease && (lease.spec ?? {}), clock.now());
    this.#tell();
  }

  #tell(): void {
    const { leadsUntil, holder } = this.#candidacy;
    const left = leadsUntil - clock.now();
    this.#cancelExpiry?.();
    this.#cancelExpiry = left > 0 ? clock.after(left, () => this.#tell()) : undefined;
    if (this.#told.leads === left > 0 && this.#told.holder === holder) return;
    this.#told = { leads: left > 0, holder };
    this.#options.changed();
  }

  async #pause(delay: number): Promise<void> {
    if (this.#stop.signal.aborted) return;
    let cancel: (() => void) | undefined;
    await new Promise<void>((resolve) => (cancel = clock.after(delay, (this.#wake = resolve))));
    cancel?.();
  }
}
