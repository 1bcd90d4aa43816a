// A stand-in for a DNS provider's HTTP API. It keeps records in memory and answers no DNS queries. Like many
// real ones it chooses the ids, makes a second record when asked twice, and takes a while to delete.
import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { z } from "trimtab";

const LONGEST_BODY = 16 * 1024;
const Fields = z.object({
  name: z.string(),
  type: z.string(),
  value: z.string(),
  ttl: z.int(),
  tag: z.string(),
});

/** One account's records, by id. */
export type Account = Map<string, z.infer<typeof Fields> & { id: string; state: "active" | "deleting" }>;

type Answer = [status: number, body: unknown];

/** The service, without a port of its own. */
export class RecordService {
  readonly #accounts = new Map<string, Account>();
  readonly #deletionMilliseconds: number;

  constructor(deletionMilliseconds: number) {
    this.#deletionMilliseconds = deletionMilliseconds;
  }

  /** Opens an account for a bearer token. */
  addAccount(token: string): Account {
    const account: Account = new Map();
    this.#accounts.set(`Bearer ${token}`, account);
    return account;
  }

  /** Answers one request. It never rejects. */
  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [status, body] = await this.#answer(request).catch((error: Error): Answer => [400, error.message]);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }

  async #answer(request: IncomingMessage): Promise<Answer> {
    const account = this.#accounts.get(request.headers.authorization ?? "");
    if (!account) return [401, "The token is not valid"];
    const { method } = request;
    const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");

    if (pathname === "/records" && method === "GET") {
      const tag = searchParams.get("tag");
      return [200, [...account.values()].filter((record) => tag === null || record.tag === tag)];
    }
    if (pathname === "/records" && method === "POST") {
      const record = { ...(await readFields(request)), id: randomUUID(), state: "active" as const };
      account.set(record.id, record);
      return [201, record];
    }

    const record = account.get(pathname.replace("/records/", ""));
    if (!record) return [404, "There is no such record"];
    if (method === "GET") return [200, record];
    if (method === "PUT") return [200, Object.assign(record, await readFields(request))];
    if (method !== "DELETE") return [405, "A record takes GET, PUT and DELETE"];
    record.state = "deleting";
    setTimeout(() => account.delete(record.id), this.#deletionMilliseconds);
    return [202, record];
  }
}

async function readFields(request: IncomingMessage): Promise<z.infer<typeof Fields>> {
  if (!(Number(request.headers["content-length"]) <= LONGEST_BODY)) {
    throw new Error(`The body needs a Content-Length of at most ${LONGEST_BODY}`);
  }
  return Fields.parse(JSON.parse(await text(request)));
}
