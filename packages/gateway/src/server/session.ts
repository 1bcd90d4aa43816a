// One client that has shown its token. Nothing is queued for it: the next message is made from the store when the
// socket has room, so one that stops reading costs a bounded amount, and holds up nobody.
import type { FailureCode, FollowParams, Request } from "@trimtab/protocol/messages";
import type { Action, Explanation, Inquiry } from "@trimtab/protocol/record";
import { describeProblem, envelopeSchema, requestSchemas } from "@trimtab/protocol/requests";
import { answerHistory, answerObject, answerRelatives, answerRun, answerStats } from "../store/answers.ts";
import { matcher, search } from "../store/filter.ts";
import { HistoryReader } from "../store/history-reader.ts";
import { TableReader } from "../store/tables.ts";
import type { Inbox } from "./inbox.ts";
import { LIMITS } from "./limits.ts";
import type { Peer } from "./peer.ts";

/** Carries out an action, and says whether the operator has such an object. */
export type Act = (action: Action) => boolean | Promise<boolean>;

/** What a gateway can ask of its operator. */
export interface OperatorCalls {
  /** Without it, the gateway is read-only. */
  readonly act?: Act | undefined;
  /** Says why an object is as it is, or nothing if there is no such controller. It rejects while no operator runs. */
  readonly explain?: ((inquiry: Inquiry) => Promise<Explanation | undefined>) | undefined;
}

interface Reader {
  readonly behind: boolean;
  read(size: number): string | undefined;
  close?(): void;
}

/** Answers one client's requests in order, and feeds its subscriptions. */
export class Session {
  readonly peer: Peer;
  readonly #inbox: Inbox;
  readonly #operator: OperatorCalls;
  readonly #readers = new Map<number, Reader>();
  readonly #requests: { type: string; id: number; value: unknown }[] = [];
  #answering = false;
  #behind = false;
  #scheduled = false;

  constructor(peer: Peer, inbox: Inbox, operator: OperatorCalls) {
    this.peer = peer;
    this.#inbox = inbox;
    this.#operator = operator;
    peer.onMessage = (value) => this.#receive(value);
    peer.onSent = () => this.#resume();
    void peer.closed.then(() => {
      for (const id of this.#readers.keys()) this.#cancel(id);
    });
  }

  /** Sends each subscription one batch of its news, and says whether there was any. The rest follows by itself. */
  flush(): boolean {
    let sent = false;
    this.#behind = !this.peer.ready;
    if (this.#behind) return false;
    this.#inbox.deliver();
    for (const [id, reader] of this.#readers) {
      const fields = reader.read(LIMITS.batchBytes);
      if (fields === undefined) continue;
      this.peer.send(`{"id":${id},${fields}}`);
      sent = true;
      this.#behind ||= reader.behind;
    }
    return sent;
  }

  #resume() {
    if (this.#scheduled || (!this.#behind && this.#requests.length === 0)) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      void this.#answerNext();
      if (this.#behind) this.flush();
    });
  }

  #receive(value: unknown) {
    const envelope = envelopeSchema.safeParse(value);
    if (!envelope.success) {
      const problem = describeProblem(envelope.error);
      return this.peer.refuse(
        "malformed",
        `A message is no request (${problem}). Each has a type and an id.`,
      );
    }
    if (this.#requests.push({ ...envelope.data, value }) > LIMITS.waitingRequests) {
      return this.peer.refuse(
        "too-frequent",
        "Too many requests are waiting. Read the answers to earlier ones.",
      );
    }
    this.#resume();
  }

  async #answerNext() {
    const next = this.#answering || !this.peer.ready ? undefined : this.#requests.shift();
    if (!next) return;
    const { type, id, value } = next;
    this.#answering = true;
    try {
      const schema = Object.hasOwn(requestSchemas, type)
        ? requestSchemas[type as Request["type"]]
        : undefined;
      const request = schema?.safeParse(value);
      if (!request)
        this.#fail(id, "unknown-request", `The gateway knows no "${type}". Upgrade the operator's Trimtab.`);
      else if (request.success) await this.#answer(request.data);
      else this.#fail(id, "invalid", `The request is invalid (${describeProblem(request.error)}).`);
    } catch (error) {
      this.#fail(id, "failed", `The gateway failed to answer: ${messageOf(error)}`);
    }
    this.#answering = false;
    this.#resume();
  }

  async #answer(request: Request) {
    const { id } = request;
    const store = this.#inbox.deliver();
    switch (request.type) {
      case "history":
        return this.#reply(id, await answerHistory(store, request.params));
      case "run":
        return this.#reply(id, answerRun(store, request.params));
      case "object":
        return this.#reply(id, await answerObject(store, request.params));
      case "relatives":
        return this.#reply(id, await answerRelatives(store, request.params));
      case "stats":
        return this.#reply(id, answerStats(store, request.params, Date.now()));
      case "act":
        // Not awaited: an operator in another process may be slow, or stopped at a breakpoint.
        return void this.#carryOut(id, request.params);
      case "explain":
        return void this.#explain(id, request.params);
      case "cancel":
        return this.#cancel(id);
      case "mirror":
        if (this.#makeRoom(id)) this.#subscribe(id, new TableReader(store.tables, request.params));
        return;
      case "follow":
        if (this.#makeRoom(id)) await this.#follow(id, request.params);
    }
  }

  async #follow(id: number, { filter, after, recent = 0, heard = [] }: FollowParams) {
    const { history } = this.#inbox.deliver();
    const matches = matcher(filter);
    const now = history.seq;
    if (after === undefined) {
      const oldest = (await search(history, matches, now + 1, recent)).at(-1);
      this.#subscribe(id, new HistoryReader(history, matches, oldest ? oldest.seq - 1 : now, now));
    } else if (after <= now) {
      this.#subscribe(
        id,
        new HistoryReader(history, matches, Math.max(after, history.lives.lastShared(heard))),
      );
    } else {
      this.#fail(
        id,
        "invalid",
        `There is no entry ${after} yet. If the gateway has restarted, follow after 0.`,
      );
    }
  }

  async #carryOut(id: number, action: Action) {
    const { act } = this.#operator;
    if (!act) {
      return this.#fail(id, "read-only", "The gateway is read-only. Start it as gateway({ actions: true }).");
    }
    try {
      if (await inTime(act(action), "The operator did not answer in time, and may yet carry it out."))
        return this.#reply(id, "{}");
      const name = [action.namespace, action.name].filter(Boolean).join("/");
      this.#fail(id, "not-found", `No controller named ${action.controller} has the object ${name}.`);
    } catch (error) {
      this.#fail(id, "failed", `Could not ${action.type} the object: ${messageOf(error)}`);
    }
  }

  async #explain(id: number, inquiry: Inquiry) {
    try {
      const answer = await inTime(this.#operator.explain?.(inquiry), "The operator did not answer in time.");
      if (answer) this.#reply(id, JSON.stringify(answer));
      else this.#fail(id, "not-found", `There is no controller named ${inquiry.controller}.`);
    } catch (error) {
      this.#fail(id, "failed", `Could not look at the cluster: ${messageOf(error)}`);
    }
  }

  /** A subscription replaces an earlier one with its id. */
  #makeRoom(id: number): boolean {
    this.#cancel(id);
    if (this.#readers.size < LIMITS.subscriptions) return true;
    this.#fail(id, "limit", `A client may have ${LIMITS.subscriptions} subscriptions. Cancel one first.`);
    return false;
  }

  #subscribe(id: number, reader: Reader) {
    this.#readers.set(id, reader);
    this.flush();
  }

  #cancel(id: number) {
    this.#readers.get(id)?.close?.();
    this.#readers.delete(id);
  }

  #reply(id: number, result: string) {
    this.peer.send(`{"type":"result","id":${id},"result":${result}}`);
  }

  #fail(id: number, code: FailureCode, message: string) {
    this.peer.send({ type: "error", id, code, message });
  }
}

async function inTime<Value>(answer: Value | Promise<Value>, otherwise: string): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(otherwise)), LIMITS.actionTimeout).unref();
  });
  return Promise.race([answer, late]).finally(() => clearTimeout(timer));
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
