// A whole operator as one: all its replicas and shards behind a relay, or the one gateway at an address.
import {
  type Entry,
  type EntryFilter,
  matchesSubject,
  type Questions,
  type SubjectFilter,
  type Welcome,
} from "../../messages/index.ts";
import { DEFAULT_SHARD } from "../../record/index.ts";
import type { ClientStatus, GatewayClientOptions } from "../client.ts";
import { GatewayError } from "../error.ts";
import type { FollowOptions } from "../follow.ts";
import { tail } from "../tail.ts";
import { mergeExplanations, mergeHistory, mergeRun, mergeStats, type Place, unattended } from "./answers.ts";
import { followAll, fromPod } from "./follow.ts";
import { isAnswering, type Member, Members } from "./members.ts";
import { MergedMirror, type Mirror } from "./mirror.ts";
import { mergeObjects } from "./objects.ts";

/** As `Questions`, except that history is paged by a `Place`. */
export interface OperatorQuestions extends Omit<Questions, "history"> {
  readonly history: {
    readonly params: {
      readonly filter?: EntryFilter | undefined;
      readonly before?: Place | undefined;
      readonly limit?: number | undefined;
    };
    readonly result: { readonly entries: readonly Entry[]; readonly before?: Place };
  };
}

type Answerers = {
  readonly [Type in keyof OperatorQuestions]: (
    params: OperatorQuestions[Type]["params"],
  ) => Promise<OperatorQuestions[Type]["result"]>;
};

/** A view of an operator that mends itself, and follows its Pods. It connects at once, and lives until `close()`. */
export class OperatorClient {
  readonly #members: Members;
  /** Says who leads. No object has an empty name, so it holds none. */
  readonly #state: MergedMirror;
  readonly #mirrors = new Set<WeakRef<Mirror>>();

  constructor(options: GatewayClientOptions) {
    this.#members = new Members(options);
    this.#state = new MergedMirror(this.#members, { name: "" });
  }

  /** How it stands with its address. How each replica stands is in a mirror's `replicas` and `outages`. */
  get status(): ClientStatus {
    return this.#members.front.status;
  }

  /** Whether the operator allows `act`. */
  get allowsActions(): boolean {
    return this.#members.all.some(
      ({ client: { status } }) => status.state === "connected" && status.welcome.actions,
    );
  }

  /** The time on the operator's clock, which is the one that its records use. */
  now(): number {
    return (this.#members.all.find(isAnswering)?.client ?? this.#members.front).now();
  }

  /** Hears each change of `status`. Returns the function that ends this. */
  onStatus(listener: (status: ClientStatus) => void): () => void {
    return this.#members.front.onStatus(listener);
  }

  /** Resolves when connected. Rejects with a `GatewayError` if the next attempt fails, though the client tries on. */
  ready(): Promise<Welcome> {
    return this.#members.front.ready();
  }

  /** Asks the replicas that answer. It rejects if none does. */
  async ask<Type extends keyof OperatorQuestions>(
    type: Type,
    params: OperatorQuestions[Type]["params"],
  ): Promise<OperatorQuestions[Type]["result"]> {
    await this.ready();
    await this.#state.ready();
    return this.#answerers[type](params);
  }

  /**
   * Follows history as it is made. The past entries come in the order of their times. So do later ones, except those
   * of a replica that is reached late or again.
   */
  follow(options: FollowOptions): () => void {
    return followAll(this.#members, options, (client, own) => client.follow(own));
  }

  /** As `follow`, but a restart is a gap only if the old gateway's last word was not heard. */
  tail(options: FollowOptions): () => void {
    return followAll(this.#members, options, tail);
  }

  /** Keeps a copy of the operator's state. The filter narrows its objects, and the diagnoses of objects. */
  mirror(filter: SubjectFilter = {}): Mirror {
    const mirror = new MergedMirror(this.#members, filter);
    this.#mirrors.add(new WeakRef(mirror));
    return mirror;
  }

  close(): void {
    this.#members.front.close();
  }

  readonly #answerers: Answerers = {
    history: async (params) => {
      const pages = await this.#gather(this.#members.all, async (member) => {
        const before = new Map(Object.entries(params.before ?? {})).get(member.pod?.name ?? "");
        const page = await member.client.ask("history", { ...params, before });
        return { ...page, entries: fromPod(member, page.entries) };
      });
      return mergeHistory(pages, params);
    },
    run: async (params) => {
      const answers = await this.#gather(this.#members.all, async (member) => {
        const answer = await member.client.ask("run", params);
        const [summary] = fromPod(member, answer.summary ? [answer.summary] : []);
        return summary ? { ...answer, summary } : answer;
      });
      return mergeRun(answers);
    },
    object: async (params) => {
      const accounts = await this.#gather(this.#members.all, async (member) => {
        const { objects } = await member.client.ask("object", params);
        const shard = [...this.#state.shards.shards.values()].find(({ source }) => source?.member === member);
        return { objects, shard };
      });
      const { outages } = this.#state;
      return { objects: mergeObjects(accounts, outages, outages.length > 0 ? this.#shown(params) : []) };
    },
    relatives: async (params) => {
      const answers = await this.#gather(this.#leaders(), ({ client }) => client.ask("relatives", params));
      return { relatives: answers.flatMap(({ relatives }) => relatives) };
    },
    stats: async (params) =>
      mergeStats(await this.#gather(this.#members.all, ({ client }) => client.ask("stats", params))),
    explain: async (params) => {
      const ask = ({ client }: Member) => client.ask("explain", params);
      const best = mergeExplanations(await this.#gather(this.#leaders(), ask));
      if (best.otherShard === undefined) return best;
      // That it is another's to run explains nothing. That shard's word counts, even if it is a failure.
      const [own] = this.#leaders(best.otherShard);
      return own ? (await this.#gather([own], ask))[0] : unattended(best, this.#state.replicas);
    },
    // Each shard is asked, and only the one that has the object does anything.
    act: async (params) =>
      (await this.#gather(this.#leaders(), ({ client }) => client.ask("act", params)))[0],
  };

  /** Of each shard, or of `only` one, the replica that leads, or else one that answers. */
  #leaders(only?: string): Member[] {
    const best = new Map<string, Member>();
    const parts = [...this.#state.shards.parts.values()].sort((a, b) => a.term - b.term);
    for (const { member, replica } of parts)
      if (!member.pod || isAnswering(member)) best.set(replica.shard ?? DEFAULT_SHARD, member);
    return [...best].flatMap(([shard, member]) => ((only ?? shard) === shard ? member : []));
  }

  #shown(filter: SubjectFilter) {
    for (const mirror of this.#mirrors) if (!mirror.deref()) this.#mirrors.delete(mirror);
    return [...this.#mirrors]
      .flatMap((mirror) => [...(mirror.deref()?.objects.values() ?? [])])
      .filter((row) => matchesSubject(filter, row));
  }

  /** The answers of those that give one. A Pod that falls silent is not waited for. */
  async #gather<Answer>(
    members: readonly Member[],
    ask: (member: Member) => Promise<Answer>,
  ): Promise<[Answer, ...Answer[]]> {
    const asked = members.filter((member) => !member.pod || isAnswering(member));
    const settled = await Promise.allSettled(asked.map((member) => unlessSilent(member, ask(member))));
    const [first, ...rest] = settled.filter((it) => it.status === "fulfilled");
    if (first) return [first.value, ...rest.map(({ value }) => value)];
    const errors = settled.flatMap((it) => (it.status === "rejected" ? (it.reason as GatewayError) : []));
    const none = new GatewayError("unreachable", "None of the operator's Pods answers.");
    throw errors.find(({ code }) => code !== "not-found") ?? errors[0] ?? none;
  }
}

function unlessSilent<Answer>(member: Member, answer: Promise<Answer>): Promise<Answer> {
  const { pod, client } = member;
  if (!pod) return answer;
  return new Promise((resolve, reject) => {
    const stop = client.onStatus((status) => {
      if (status.state === "connected" && status.silent)
        reject(new GatewayError("unreachable", `Pod ${pod.name} has stopped answering.`));
    });
    answer.then(resolve, reject).finally(stop);
  });
}
