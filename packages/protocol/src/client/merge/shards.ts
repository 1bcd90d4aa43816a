// Follows each member's state, and for each shard, which member's rows count.
import { FROZEN_FAULT, type RowChange, type SubjectFilter } from "../../messages/index.ts";
import { DEFAULT_SHARD } from "../../record/index.ts";
import type { GatewayMirror } from "../mirror.ts";
import type { Member } from "./members.ts";
import { claimsLead, isRunning, type Outage, outageOf, type Replica } from "./standing.ts";

/** One member's copy. */
export interface Part {
  readonly member: Member;
  readonly mirror: GatewayMirror;
  replica: Replica;
  /** Rises with each replica that is seen to begin leading. It is 0 while this one does not lead. */
  term: number;
  /** Whether it has loaded or failed once. */
  isSettled: boolean;
}

/** One shard. An operator that is not sharded has one. */
export interface Shard {
  /** Whose rows are shown. It may have stopped answering since. */
  source?: Part | undefined;
  outage?: Outage | undefined;
  /** Whether it has had a source, and has had no outage, at some time. */
  hadSource?: boolean;
  wasLive?: boolean;
}

/** The members' copies, by shard. */
export class Shards {
  readonly parts = new Map<Member, Part>();
  readonly shards = new Map<string, Shard>();
  readonly #filter: SubjectFilter;
  readonly #onChange: (changes: readonly RowChange[]) => void;
  #terms = 0;

  constructor(filter: SubjectFilter, onChange: (changes: readonly RowChange[]) => void) {
    this.#filter = filter;
    this.#onChange = onChange;
  }

  /** Follows these members, and no others. */
  follow(members: readonly Member[]): void {
    for (const [member, { mirror }] of this.parts) {
      if (!members.includes(member) && this.parts.delete(member)) mirror.stop();
    }
    for (const member of members.filter((it) => !this.parts.has(it))) {
      const mirror = member.client.mirror(this.#filter);
      const part: Part = { member, mirror, replica: { link: "connecting" }, term: 0, isSettled: false };
      mirror.onChange(this.#onChange);
      this.parts.set(member, part);
    }
  }

  /** Works out each shard's source and outage anew. Those that are `expected` count even if they have no member. */
  review(expected: readonly string[]): void {
    const groups = new Map<string, Part[]>([...this.shards.keys(), ...expected].map((name) => [name, []]));
    for (const part of this.parts.values()) {
      const replica = (part.replica = replicaOf(part));
      part.isSettled ||= replica.link !== "connecting";
      part.term = claimsLead(replica) && isRunning(replica) ? part.term || ++this.#terms : 0;
      const name = replica.shard ?? DEFAULT_SHARD;
      groups.set(name, [...(groups.get(name) ?? []), part]);
    }
    if (groups.size === 0) groups.set(DEFAULT_SHARD, []);
    for (const [name, parts] of groups) {
      const shard = this.shards.get(name) ?? {};
      this.shards.set(name, shard);
      reviewShard(shard, parts, groups.size > 1 || name !== DEFAULT_SHARD ? name : undefined);
    }
  }
}

function reviewShard(shard: Shard, parts: readonly Part[], name: string | undefined): void {
  const claiming = parts.filter(({ replica }) => claimsLead(replica)).sort((a, b) => b.term - a.term);
  // One that does not answer counts only until another has spoken, since its rows are older than that one's.
  const source = claiming.find((part) => part.term > 0 || part === shard.source || !shard.hadSource);
  const replicas = parts.map(({ replica }) => replica);
  const outage = outageOf(replicas, source?.replica, source?.mirror.watches.values() ?? []);
  const since = shard.outage
    ? shard.outage.since
    : shard.wasLive
      ? shard.source && heardOf(shard.source)
      : undefined;
  shard.outage = outage && { ...outage, shard: name, since };
  shard.source = source;
  shard.hadSource ||= source !== undefined;
  shard.wasLive ||= !outage;
}

// Under `trimtab dev` the gateway is in another process, which goes on answering.
function heardOf({ member, mirror }: Part): number | undefined {
  return mirror.faults.get(FROZEN_FAULT)?.since ?? member.client.heard;
}

function replicaOf(part: Part): Replica {
  const { member, mirror } = part;
  const { client, pod } = member;
  const { status } = client;
  const { operator } = mirror;
  const shard = operator?.replica?.shard ?? pod?.shard;
  const known = { pod: pod?.name, shard, operator, heard: heardOf(part), problem: pod?.problem };
  if ("error" in status) return { ...known, link: "unreachable", error: status.error };
  if (status.state === "connected" && (status.silent || mirror.faults.has(FROZEN_FAULT)))
    return { ...known, link: "silent" };
  return { ...known, link: mirror.current ? "live" : "connecting" };
}
