// One copy of a whole operator's state: every object once, from the replica that leads its shard.
import type {
  ObjectState,
  OperatorState,
  Roster,
  RowChange,
  Rows,
  SubjectFilter,
} from "../../messages/index.ts";
import { GatewayError } from "../error.ts";
import type { Members } from "./members.ts";
import { Namesakes } from "./namesakes.ts";
import { type Part, type Shard, Shards } from "./shards.ts";
import { castsDoubt, type Outage, type Replica } from "./standing.ts";

type Table = Exclude<keyof Rows, "operator" | "roster">;
type Tables = { readonly [Name in Table]: Map<string, Rows[Name]> };

/** An operator's state, kept up to date. The maps change in place, and a row that changes is replaced. */
export type Mirror = Readonly<Omit<MergedMirror, "shards">>;

/** Where an object's row came from. */
interface Origin {
  readonly row: ObjectState;
  readonly shard: Shard;
  readonly instance: string | undefined;
}

/** The client's side of a `Mirror`. */
export class MergedMirror {
  readonly #tables: Tables = {
    objects: new Map(),
    watches: new Map(),
    diagnoses: new Map(),
    faults: new Map(),
    queues: new Map(),
    rollouts: new Map(),
  };
  /** By `subjectKey`. One that no replica vouches for now stays, with `asOf`. */
  readonly objects: ReadonlyMap<string, Rows["objects"]> = this.#tables.objects;
  readonly watches: ReadonlyMap<string, Rows["watches"]> = this.#tables.watches;
  readonly diagnoses: ReadonlyMap<string, Rows["diagnoses"]> = this.#tables.diagnoses;
  readonly faults: ReadonlyMap<string, Rows["faults"]> = this.#tables.faults;
  /** By controller, over all shards. */
  readonly queues: ReadonlyMap<string, Rows["queues"]> = this.#tables.queues;
  /** Those under way, by controller, over all shards. */
  readonly rollouts: ReadonlyMap<string, Rows["rollouts"]> = this.#tables.rollouts;
  readonly shards: Shards;
  /** As a leader tells it, if there is one. Absent until an operator has started. */
  operator: OperatorState | undefined;
  replicas: readonly Replica[] = [];
  /** Why objects may be missing, or not as shown. It is empty only while all is live. */
  outages: readonly Outage[] = [];
  /** Whether every replica has sent its state or failed to, at some time. */
  loaded = false;
  /** Rises with each change. */
  version = 0;
  readonly #members: Members;
  readonly #origins = new Map<string, Origin>();
  readonly #namesakes = new Namesakes();
  readonly #listeners = new Set<(changes: readonly RowChange[]) => void>();
  readonly #waiting: { resolve(): void; reject(error: GatewayError): void }[] = [];
  readonly #unfollow: () => void;
  #layout: readonly unknown[] = [];
  #ended: GatewayError | undefined;

  constructor(members: Members, filter: SubjectFilter) {
    this.#members = members;
    this.shards = new Shards(filter, (changes) => this.#update(changes));
    const follow = (): void => {
      this.shards.follow(members.all);
      this.#update([]);
    };
    this.#unfollow = members.onChange(follow);
    follow();
  }

  /** The Pods and where they are, if the operator is watched through a relay. */
  get roster(): Roster | undefined {
    return this.#members.roster;
  }

  /** Resolves once it is loaded, and rejects if the connection fails first. */
  ready(): Promise<void> {
    if (this.loaded) return Promise.resolve();
    if (this.#ended) return Promise.reject(this.#ended);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** Hears each change, of rows or of replicas and outages, after it is applied. Returns the function that ends this. */
  onChange(listener: (changes: readonly RowChange[]) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Ends the following. The rows stay. */
  stop(): void {
    this.#unfollow();
    this.shards.follow([]);
    this.#fail((this.#ended ??= new GatewayError("closed", "The subscription was stopped.")));
  }

  #update(news: readonly RowChange[]): void {
    const { status } = this.#members.front;
    if (status.state === "closed") this.#ended = status.error;
    if ("error" in status) this.#fail(status.error);
    if (!this.#members.isKnown) return;
    const expected = this.roster?.shards ?? [];
    this.shards.review(expected);
    const parts = [...this.shards.parts.values()];
    const changes = this.#keysToMerge(news, parts).flatMap(({ table, key }) =>
      this.#merge(table, key, parts),
    );
    const shards = [...this.shards.shards.values()];
    if (shards.every(({ outage }) => !outage)) this.#namesakes.clear();
    else
      for (const key of this.#namesakes.find(changes, this.objects))
        changes.push(...this.#merge("objects", key, parts));
    const isShown = (shard: Shard) => [...this.#origins.values()].some((origin) => origin.shard === shard);
    // A shard that was taken away on purpose has handed its objects over, and is not missed.
    const isMissed = ([name, shard]: [string, Shard]) =>
      shard.outage?.reason !== "no-pods" || parts.length === 0 || expected.includes(name) || isShown(shard);
    this.outages = [...this.shards.shards].filter(isMissed).flatMap(([, { outage }]) => outage ?? []);
    this.replicas = parts.map(({ replica }) => replica);
    const telling = [...shards.flatMap(({ source }) => source ?? []), ...parts].filter(
      (it) => it.mirror.operator,
    );
    this.operator = (telling.find(({ term }) => term > 0) ?? telling[0])?.mirror.operator ?? this.operator;
    this.loaded ||= status.state === "connected" && parts.every(({ isSettled }) => isSettled);
    if (this.loaded) for (const waiter of this.#waiting.splice(0)) waiter.resolve();
    this.version++;
    for (const listener of this.#listeners) listener(changes);
  }

  /** The rows that the news names, or all of them if a shard's source or outage has changed. */
  #keysToMerge(news: readonly RowChange[], parts: readonly Part[]): { table: Table; key: string }[] {
    const layout = [
      ...parts.flatMap((part) => [part, part.replica.link]),
      ...[...this.shards.shards.values()].flatMap(({ source, outage }) => [
        source,
        outage?.reason,
        outage?.watches?.map(({ id }) => id).join(),
      ]),
    ];
    const isSame = layout.length === this.#layout.length && layout.every((it, at) => it === this.#layout[at]);
    this.#layout = layout;
    if (isSame)
      return news.flatMap(({ table, key }) =>
        table === "operator" || table === "roster" ? [] : { table, key },
      );
    return (Object.keys(this.#tables) as Table[]).flatMap((table) => {
      const keys = [this.#tables[table], ...parts.map(({ mirror }) => mirror[table])].flatMap((map) => [
        ...map.keys(),
      ]);
      return [...new Set(keys)].map((key) => ({ table, key }));
    });
  }

  #merge(table: Table, key: string, parts: readonly Part[]): RowChange[] {
    const value = table === "objects" ? this.#object(key) : this.#other(table, key, parts);
    const map: Map<string, unknown> = this.#tables[table];
    if (value === map.get(key)) return [];
    if (value) map.set(key, value);
    else map.delete(key);
    return [{ table, key, value } as RowChange];
  }

  #object(key: string): ObjectState | undefined {
    const earlier = this.#origins.get(key);
    const isOld = ({ shard: { outage, source }, row, instance }: Origin): boolean =>
      !!outage && (instance !== source?.mirror.operator?.instance || castsDoubt(outage, row.object));
    // While an object moves between shards, both have it.
    const [told] = [...this.shards.shards.values()]
      .flatMap((shard): Origin[] => {
        const { objects, operator } = shard.source?.mirror ?? {};
        const row = objects?.get(key);
        return row ? [{ row, shard, instance: operator?.instance }] : [];
      })
      .sort(
        (a, b) => Number(isOld(a)) - Number(isOld(b)) || (b.row.last?.ended ?? 0) - (a.row.last?.ended ?? 0),
      );
    // Only the start that told of an object, or one that has listed them all, can say that it is gone.
    const isKept =
      earlier?.shard.outage && earlier.instance !== earlier.shard.source?.mirror.operator?.instance;
    const origin = told ?? (isKept ? earlier : undefined);
    if (!origin || (isOld(origin) && this.#namesakes.replaced.has(key)))
      return void this.#origins.delete(key);
    this.#origins.set(key, origin);
    const { row, shard } = origin;
    if (!isOld(origin)) return row;
    const shown = this.objects.get(key);
    if (row === earlier?.row && shown?.asOf !== undefined) return shown;
    const said = row.running?.started ?? row.last?.ended ?? shard.outage?.replica?.operator?.started ?? 0;
    return { ...row, asOf: shard.outage?.since ?? said };
  }

  #other(table: Exclude<Table, "objects">, key: string, parts: readonly Part[]): object | undefined {
    const sources = [...this.shards.shards.values()].flatMap(({ source }) => source ?? []);
    // A standby's trouble with the cluster matters too, for it is to take over.
    const answering = [...sources, ...parts.filter(({ replica }) => replica.link === "live")];
    const of = <Name extends Table>(name: Name, among: readonly Part[]) =>
      among.flatMap(({ mirror }) => (mirror[name].get(key) as Rows[Name] | undefined) ?? []);
    if (table === "queues") return sum(of(table, sources), ["waiting", "running"]);
    if (table === "rollouts") {
      const rollouts = of(table, sources);
      const total = sum(rollouts, ["atOnce", "waiting", "done"]);
      return total && { ...total, restarting: rollouts.flatMap(({ restarting }) => restarting) };
    }
    if (table !== "watches") return of(table, table === "faults" ? answering : sources)[0];
    const watches = of(table, answering);
    return watches.find(({ state }) => state === "down" || state === "forbidden") ?? watches[0];
  }

  #fail(error: GatewayError): void {
    for (const waiter of this.#waiting.splice(0)) waiter.reject(error);
  }
}

function sum<Field extends string, Row extends Record<Field, number>>(
  rows: readonly Row[],
  fields: readonly Field[],
): Row | undefined {
  if (rows.length <= 1) return rows[0];
  const totals = fields.map((field) => [field, rows.reduce((total, row) => total + row[field], 0)]);
  return { ...rows[0], ...Object.fromEntries(totals) } as Row;
}
