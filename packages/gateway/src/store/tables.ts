// What is so now. A reader is told which rows it has yet to see, never each change, so a slow one costs no more
// than one reference a row.
import { matchesSubject, type Rows, type SubjectFilter } from "@trimtab/protocol/messages";
import type { SubjectRef } from "@trimtab/protocol/record";

interface Row {
  readonly table: keyof Rows;
  readonly key: string;
  readonly value: object | undefined;
  readonly subject: SubjectRef | undefined;
}

const OPERATOR = "operator/operator";

// How many removals may wait for a reader before a new snapshot is the shorter way.
const MOST_REMOVALS = 1000;

/** The rows of all tables, and those who read them. */
export class Tables {
  readonly rows = new Map<string, Row>();
  readonly readers = new Set<TableReader>();

  get<Table extends keyof Rows>(table: Table, key: string): Rows[Table] | undefined {
    return this.rows.get(`${table}/${key}`)?.value as Rows[Table] | undefined;
  }

  /** `subject` is the object that the row is about, for filters. */
  set<Table extends keyof Rows>(table: Table, key: string, value: Rows[Table], subject?: SubjectRef): void {
    const id = `${table}/${key}`;
    const row = { table, key, value, subject };
    this.rows.set(id, row);
    for (const reader of this.readers) reader.note(id, row);
  }

  delete(table: keyof Rows, key: string): void {
    const id = `${table}/${key}`;
    const row = this.rows.get(id);
    if (!row) return;
    this.rows.delete(id);
    for (const reader of this.readers) reader.note(id, { ...row, value: undefined });
  }

  clear(): void {
    this.rows.clear();
    for (const reader of this.readers) reader.restart();
  }
}

/** One client's view of the tables: a snapshot in pages, then whatever has changed. */
export class TableReader {
  readonly #tables: Tables;
  readonly #filter: SubjectFilter;
  readonly #unseen = new Map<string, Row>();
  #reset = true;
  #leftOfSnapshot = 0;

  constructor(tables: Tables, filter: SubjectFilter) {
    this.#tables = tables;
    this.#filter = filter;
    tables.readers.add(this);
  }

  /** Whether there is more to read. */
  get behind(): boolean {
    return this.#reset || this.#unseen.size > 0;
  }

  note(id: string, row: Row): void {
    if (this.#reset || (row.subject && !matchesSubject(this.#filter, row.subject))) return;
    // That the operator is ready says that all its objects have been told.
    if (id === OPERATOR && this.#leftOfSnapshot <= 0) this.#unseen.delete(id);
    this.#unseen.set(id, row);
    if (this.#unseen.size > this.#tables.rows.size + MOST_REMOVALS) this.restart();
  }

  restart(): void {
    this.#unseen.clear();
    this.#reset = true;
  }

  /** The fields of the next `rows` message, as JSON of about `size` characters at most, unless there is no news. */
  read(size: number): string | undefined {
    const reset = this.#reset;
    if (reset) this.#takeSnapshot();
    else if (this.#unseen.size === 0) return undefined;
    const rows: string[] = [];
    for (const [id, { table, key, value }] of this.#inOrder()) {
      const json = JSON.stringify({ table, key, value });
      rows.push(json);
      this.#unseen.delete(id);
      if ((size -= json.length) <= 0) break;
    }
    this.#leftOfSnapshot -= rows.length;
    return `"type":"rows","reset":${reset},"current":${this.#leftOfSnapshot <= 0},"rows":[${rows.join()}]`;
  }

  close(): void {
    this.#tables.readers.delete(this);
  }

  /** A client that heard of a standby's dropped rows before its role would take the objects for deleted. */
  *#inOrder(): Generator<[string, Row]> {
    const operator = this.#unseen.get(OPERATOR);
    if (operator && this.#tables.get("operator", "operator")?.replica?.role === "standby")
      yield [OPERATOR, operator];
    yield* this.#unseen;
  }

  #takeSnapshot() {
    this.#reset = false;
    // Objects go last, so that the first page says what the operator is and what is wrong.
    for (const [id, row] of this.#tables.rows) if (row.table !== "objects") this.note(id, row);
    for (const [id, row] of this.#tables.rows) if (row.table === "objects") this.note(id, row);
    this.#leftOfSnapshot = this.#unseen.size;
  }
}
