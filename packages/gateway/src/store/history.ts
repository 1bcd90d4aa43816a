// What happened, within a budget. Entries and records are kept as the JSON in which they are sent: it is made once,
// its size is known, and it holds on to none of the operator's objects.
import type { Entry, EntryBody } from "@trimtab/protocol/messages";
import type { AdmissionRecord, LogLevel, RunOutcome, SubjectRef } from "@trimtab/protocol/record";
import { FairBuffer, type Owner } from "./fair-buffer.ts";
import { Lives } from "./lives.ts";

/** An object, or the operator itself. */
export interface Source extends Owner {
  readonly subject?: SubjectRef;
  /** Who is charged for its latest run, if not itself. */
  readonly payer?: Owner;
}

/** An entry, and what filters ask of it. */
export interface Stored {
  readonly seq: number;
  readonly type: Entry["type"];
  readonly level: LogLevel;
  readonly source: Source;
  readonly run: string | undefined;
  readonly outcome: RunOutcome | undefined;
  readonly causedBy: readonly string[] | undefined;
  readonly admission: Pick<AdmissionRecord, "id" | "object" | "verdict"> | undefined;
  /** Empty once it is evicted. */
  json: string;
}

// What the bookkeeping of one entry or record takes on the heap.
const OVERHEAD = 256;

/** Numbered entries, and whole records by the id of their run. Records get two thirds of the budget. */
export class History {
  readonly lives = new Lives();
  /** In order. Evicted ones stay until they are a quarter of it. */
  #entries: Stored[] = [];
  #evicted = 0;
  #seq = 0;
  readonly #summaries = new Map<string, Stored>();
  readonly #caused = new Map<string, Set<Stored>>();
  /** Off the heap, where the collector need not copy them. */
  readonly #records = new Map<string, Buffer>();
  readonly #entryBudget: FairBuffer<Stored>;
  readonly #recordBudget: FairBuffer<string>;

  constructor(bytes: number) {
    this.#entryBudget = new FairBuffer(bytes / 3, (stored) => this.#evict(stored));
    this.#recordBudget = new FairBuffer((2 * bytes) / 3, (id) => this.#records.delete(id));
  }

  /** The number of the last entry. */
  get seq(): number {
    return this.#seq;
  }

  add(source: Source, time: number, level: LogLevel, body: EntryBody): void {
    const seq = this.#seq + 1;
    const json = `{"seq":${seq},"time":${time},"level":${JSON.stringify(level)},${JSON.stringify(body).slice(1)}`;
    this.put(source, { seq, level, json }, body);
  }

  /** Takes in an entry that has its number, which must be higher than any before. */
  put(source: Source, { seq, level, json }: Pick<Stored, "seq" | "level" | "json">, body: EntryBody): void {
    const ended = body.type === "run-ended" ? body : undefined;
    const admitted = body.type === "admission" ? body.admission : undefined;
    const stored: Stored = {
      seq,
      type: body.type,
      level,
      source,
      run: ("run" in body ? body.run : "crash" in body ? body.crash?.run : undefined)?.id,
      outcome: ended?.outcome,
      causedBy: ended?.causes.some(({ runs }) => runs)
        ? ended.causes.flatMap(({ runs = [] }) => runs)
        : undefined,
      admission: admitted && { id: admitted.id, object: admitted.object, verdict: admitted.verdict },
      json,
    };
    this.#seq = seq;
    this.#entries.push(stored);
    if (ended) this.#summaries.set(ended.run.id, stored);
    for (const id of stored.causedBy ?? [])
      this.#caused.set(id, (this.#caused.get(id) ?? new Set()).add(stored));
    // V8 keeps text in two bytes a character as soon as one character needs it.
    const width = Buffer.byteLength(json) === json.length ? 1 : 2;
    const payer = (stored.run && source.payer) || source;
    this.#entryBudget.add(payer, stored, width * json.length + (admitted ? 2 : 1) * OVERHEAD);
  }

  addRecord(source: Source, run: string, json: string | Buffer): void {
    // Not from Node's pool, where one record that is kept would pin its evicted neighbours.
    const bytes = Buffer.allocUnsafeSlow(Buffer.byteLength(json));
    if (typeof json === "string") bytes.write(json);
    else json.copy(bytes);
    this.#records.set(run, bytes);
    this.#recordBudget.add(source.payer ?? source, run, bytes.length + OVERHEAD);
  }

  /** Must be called as soon as an owner is `gone`. Its history stays until room is needed. */
  retire(owner: Owner): void {
    this.#entryBudget.retire(owner);
    this.#recordBudget.retire(owner);
  }

  record(run: string): string | undefined {
    return this.#records.get(run)?.toString();
  }

  recordBytes(run: string): Buffer | undefined {
    return this.#records.get(run);
  }

  summary(run: string): Stored | undefined {
    return this.#summaries.get(run);
  }

  /** The runs that a run's writes caused. */
  caused(run: string): Stored[] {
    return [...(this.#caused.get(run) ?? [])];
  }

  /** The entries after `seq`, oldest first. History must not change while they are read. */
  *after(seq: number): Generator<Stored> {
    for (let index = this.#indexAfter(seq); index < this.#entries.length; index++) {
      const stored = this.#entries[index];
      if (stored?.json) yield stored;
    }
  }

  /** The entries before `seq`, newest first. History must not change while they are read. */
  *before(seq: number): Generator<Stored> {
    for (let index = this.#indexAfter(seq - 1) - 1; index >= 0; index--) {
      const stored = this.#entries[index];
      if (stored?.json) yield stored;
    }
  }

  #indexAfter(seq: number): number {
    let [low, high] = [0, this.#entries.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#entries[middle]?.seq ?? Infinity) > seq) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  #evict(stored: Stored) {
    stored.json = "";
    if (stored.type === "run-ended" && stored.run) this.#summaries.delete(stored.run);
    for (const id of stored.causedBy ?? []) {
      const caused = this.#caused.get(id);
      if (caused?.delete(stored) && caused.size === 0) this.#caused.delete(id);
    }
    if (++this.#evicted > this.#entries.length / 4) {
      this.#entries = this.#entries.filter(({ json }) => json);
      this.#evicted = 0;
    }
  }
}
