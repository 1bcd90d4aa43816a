// The operator's client for the record service.
import { z } from "trimtab";

const Stored = z.object({
  id: z.string(),
  name: z.string(),
  type: z.string(),
  value: z.string(),
  ttl: z.number(),
  tag: z.string(),
  state: z.enum(["active", "deleting"]),
});

/** A record as the service has it. */
export type StoredRecord = z.infer<typeof Stored>;

/** What a record is made from. `tag` is free text that can be searched for. */
export type RecordFields = Omit<StoredRecord, "id" | "state">;

/** One account at the service whose address is in `DNS_SERVICE_URL`. */
export class Provider {
  readonly #token: string;
  readonly #signal: AbortSignal;

  constructor(token: string, signal: AbortSignal) {
    this.#token = token;
    this.#signal = signal;
  }

  async get(id: string): Promise<StoredRecord | undefined> {
    return Stored.optional().parse(await this.#call("GET", pathOf(id)));
  }

  async find(tag: string): Promise<StoredRecord[]> {
    return z.array(Stored).parse(await this.#call("GET", `/records?tag=${encodeURIComponent(tag)}`));
  }

  async create(fields: RecordFields): Promise<StoredRecord> {
    return Stored.parse(await this.#call("POST", "/records", fields));
  }

  async update(id: string, fields: RecordFields): Promise<void> {
    await this.#call("PUT", pathOf(id), fields);
  }

  /** Only begins the deletion. */
  async delete(id: string): Promise<void> {
    await this.#call("DELETE", pathOf(id));
  }

  async #call(method: string, path: string, body?: RecordFields): Promise<unknown> {
    const url = process.env.DNS_SERVICE_URL;
    if (!url) throw new Error("Set DNS_SERVICE_URL to the address of the record service.");
    const response = await fetch(new URL(path, url), {
      method,
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: this.#signal,
    });
    if (response.ok) return response.json();
    const problem = await response.text();
    if (response.status === 404 && !body) return undefined;
    throw new Error(`The record service answered ${method} ${path} with ${response.status}: ${problem}`);
  }
}

function pathOf(id: string): string {
  return `/records/${encodeURIComponent(id)}`;
}
