import type { OperatorState, RowChange, Rows } from "../messages/index.ts";
import type { GatewayError } from "./error.ts";

type Tables = { readonly [Table in keyof Rows]: Map<string, Rows[Table]> };

/** A copy of a gateway's state, kept up to date. The maps change in place, and a row that changes is replaced. */
export type GatewayMirror = Readonly<Omit<MirrorTables, "apply" | "fail">>;

/** The client's side of a `GatewayMirror`. */
export class MirrorTables {
  readonly #tables: Tables = {
    operator: new Map(),
    objects: new Map(),
    watches: new Map(),
    diagnoses: new Map(),
    faults: new Map(),
    queues: new Map(),
    rollouts: new Map(),
    roster: new Map(),
  };
  /** By `subjectKey`. */
  readonly objects: ReadonlyMap<string, Rows["objects"]> = this.#tables.objects;
  readonly watches: ReadonlyMap<string, Rows["watches"]> = this.#tables.watches;
  readonly diagnoses: ReadonlyMap<string, Rows["diagnoses"]> = this.#tables.diagnoses;
  readonly faults: ReadonlyMap<string, Rows["faults"]> = this.#tables.faults;
  /** By controller. */
  readonly queues: ReadonlyMap<string, Rows["queues"]> = this.#tables.queues;
  /** Those under way, by controller. */
  readonly rollouts: ReadonlyMap<string, Rows["rollouts"]> = this.#tables.rollouts;
  readonly stop: () => void;
  /** Whether a whole snapshot has arrived. After a lost connection the old rows stay until the next is whole. */
  loaded = false;
  /** Whether a whole snapshot has arrived on this connection, and none has begun since. */
  current = false;
  /** Rises with each change. */
  version = 0;
  readonly #listeners = new Set<(changes: readonly RowChange[]) => void>();
  readonly #waiting: { resolve(): void; reject(error: GatewayError): void }[] = [];
  /** The rows from before the snapshot that is arriving, which it has not named yet. */
  readonly #unconfirmed = new Map<string, RowChange>();
  #ended: GatewayError | undefined;

  constructor(stop: () => void) {
    this.stop = stop;
  }

  /** Absent until an operator has started. */
  get operator(): OperatorState | undefined {
    return this.#tables.operator.get("operator");
  }

  /** Only a relay has one. */
  get roster(): Rows["roster"] | undefined {
    return this.#tables.roster.get("roster");
  }

  /** Resolves once it is loaded, and rejects if the connection fails first. */
  ready(): Promise<void> {
    if (this.loaded) return Promise.resolve();
    if (this.#ended) return Promise.reject(this.#ended);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** Hears each batch of changes, after it is applied. Returns the function that ends this. */
  onChange(listener: (changes: readonly RowChange[]) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Takes in one `rows` message. */
  apply({ rows, reset, current }: { rows: readonly RowChange[]; reset: boolean; current: boolean }): void {
    if (reset) {
      for (const table of Object.keys(this.#tables) as (keyof Rows)[]) {
        for (const key of this.#tables[table].keys())
          this.#unconfirmed.set(`${table}/${key}`, { table, key });
      }
    }
    for (const { table, key } of rows) this.#unconfirmed.delete(`${table}/${key}`);
    const changes = current ? [...rows, ...this.#unconfirmed.values()] : rows;
    for (const { table, key, value } of changes) {
      const map: Map<string, unknown> = this.#tables[table];
      if (value) map.set(key, value);
      else map.delete(key);
    }
    this.current = current;
    if (current) {
      this.#unconfirmed.clear();
      this.loaded = true;
      for (const waiter of this.#waiting.splice(0)) waiter.resolve();
    }
    this.version++;
    for (const listener of this.#listeners) listener(changes);
  }

  /** Tells those who wait that no snapshot is coming: for now, or if `final`, ever. */
  fail(error: GatewayError, final: boolean): void {
    this.current = false;
    if (final) this.#ended = error;
    for (const waiter of this.#waiting.splice(0)) waiter.reject(error);
  }
}
