// This process among an operator's others: its shard, and whether it leads.
import { hostname } from "node:os";
import { Election } from "../election/election.ts";
import { LeaderGate } from "../election/gate.ts";
import { leaseNameOf, leaseNamespaceOf, timingOf } from "../election/options.ts";
import type { Check } from "./health.ts";
import type { Shared } from "./shared.ts";

/** What a replica needs of its operator. */
export interface ReplicaHost extends Shared {
  elected(): void;
  deposed(): void;
}

/** Without leader election, it always leads. */
export class Replica {
  /** Lets the controllers write only while it leads. Absent without leader election. */
  readonly gate: LeaderGate | undefined;
  readonly #host: ReplicaHost;
  readonly #identity: string;
  readonly #election: Election | undefined;
  #told: string | undefined;
  #wasLeading = false;
  #tookOver = false;

  constructor(host: ReplicaHost) {
    const { name: operator, instance, leaderElection, shard, connection: channel, faults } = host;
    this.#host = host;
    this.#identity = `${hostname()}_${instance}`;
    if (!leaderElection) return;
    const gate = (this.gate = new LeaderGate(() => this.leads));
    // The Lease is written outside the gate that it opens.
    this.#election = new Election({
      channel,
      faults,
      operator,
      identity: this.#identity,
      name: leaseNameOf(operator, leaderElection, shard),
      namespace: leaseNamespaceOf(leaderElection, channel.namespace),
      timing: timingOf(leaderElection),
      changed: () => {
        const [before, now] = [this.#wasLeading, (this.#wasLeading = this.leads)];
        if (before && !now) {
          host.deposed();
          gate.abortWrites();
        }
        const holder = this.#election?.holder;
        this.#tookOver ||= (before && !now) || (holder !== undefined && holder !== this.#identity);
        this.#tell();
        if (now && !before) host.elected();
      },
    });
  }

  get leads(): boolean {
    return this.#election?.leads ?? true;
  }

  /** Whether it leads only after standing by for another, or after losing the lead. */
  get tookOver(): boolean {
    return this.#tookOver;
  }

  /** A standby is ready too: it serves webhooks, and a rollout must be able to go on. */
  get checks(): Check[] {
    if (!this.#election) return [];
    const detail = this.leads ? undefined : `standing by for ${this.#election.holder ?? "the Lease"}`;
    return [{ name: "leader", ok: this.leads, counts: false, detail }];
  }

  start(): void {
    this.#tell();
    this.#election?.start();
  }

  /** The operator is stopping, so a standby must not take over. */
  withdraw(): void {
    this.#election?.withdraw();
  }

  async stop(): Promise<void> {
    await this.#election?.stop();
  }

  #tell(): void {
    const { name: operator, leaderElection, shard, events } = this.#host;
    const role = !this.#election ? "alone" : this.leads ? "leader" : "standby";
    // That the Lease names us, before a term or after it, is no news.
    const holder = this.#election?.holder;
    const leader = role === "standby" && holder === this.#identity ? undefined : holder;
    if (this.#told === `${role} ${leader}`) return;
    this.#told = `${role} ${leader}`;
    const lease = this.#election && leaseNameOf(operator, leaderElection, shard);
    events.emit({ type: "replica", replica: { identity: this.#identity, shard, role, lease, leader } });
  }
}
