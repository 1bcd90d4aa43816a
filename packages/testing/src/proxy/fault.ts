import type { Duration } from "@trimtab/core";
import { toMilliseconds } from "@trimtab/core/time";
import type { ProxiedRequest, Verb } from "./request.ts";

type OneOrMany<T> = T | readonly T[];

/** Which requests are meant: those with all the fields given, or those that a predicate accepts. */
export type Match =
  | {
      readonly verb?: OneOrMany<Verb>;
      readonly group?: OneOrMany<string>;
      readonly resource?: OneOrMany<string>;
      /** `""` matches only requests for the object itself. */
      readonly subresource?: OneOrMany<string>;
      readonly namespace?: OneOrMany<string>;
      readonly name?: OneOrMany<string>;
      readonly metadataOnly?: boolean;
    }
  | ((request: ProxiedRequest) => boolean);

/** What goes wrong, and for which requests. */
export interface Fault {
  /** Every request if left out. */
  readonly match?: Match;
  /** How many hits it makes. By default it lasts until it is cleared. */
  readonly times?: number;
  /** Awaited before the request goes on: the place for a write that must land just ahead of it. */
  readonly before?: (request: ProxiedRequest) => unknown;
  /** Delays requests. For a watch, also one that is already open, it delays each event. */
  readonly lag?: Duration;
  /**
   * Holds back until the fault is cleared, and then delivers in order: `requests` before the server sees them,
   * `replies` after it has acted, or the `events` of watches, also of those already open.
   */
  readonly hold?: "requests" | "replies" | "events";
  /** Breaks the request before the server sees it: its HTTP/2 stream, or its whole `connection`. */
  readonly reset?: true | "connection";
  /** Never forwards and never answers. */
  readonly silence?: true;
  /** Answers with this code. A watch gets a 410 as the server sends it: 200, and then an ERROR event. */
  readonly status?: number;
  /** The `Retry-After` that goes with `status`, rounded up to seconds. */
  readonly retryAfter?: Duration;
  /** The message that goes with `status`. */
  readonly message?: string;
  /** Accepts a watch, and ends it at once. */
  readonly closeWatch?: true;
  /** Lets the server act, and then breaks the request in place of the reply. */
  readonly loseReply?: true;
}

/** A fault that is in force. */
export interface FaultHandle extends Disposable {
  /** How many requests it has met. For a watch's `lag` and `hold: "events"`, how many events, bookmarks aside. */
  readonly hits: number;
  /** Ends the fault, and lets go of what it holds. Throws what its `before` or `match` threw, if they did. */
  clear(): void;
}

const FIELDS = ["verb", "group", "resource", "subresource", "namespace", "name", "metadataOnly"] as const;
const ENDINGS = ["reset", "silence", "status", "closeWatch", "loseReply"] as const;
const EFFECTS = ["before", "lag", "hold", ...ENDINGS] as const;

/** Whether a request is meant. */
export function matches(match: Match | undefined, request: ProxiedRequest): boolean {
  if (typeof match === "function") return match(request);
  return FIELDS.every(
    (field) => match?.[field] === undefined || [match[field]].flat().includes(request[field] ?? ""),
  );
}

/** An injected fault and what it has done so far. */
export class Rule implements FaultHandle {
  readonly fault: Fault;
  readonly lag: number;
  readonly retryAfterSeconds: number | undefined;
  /** Whether it decides how a request ends, which only one rule can. */
  readonly isEnding: boolean;
  hits = 0;
  /** Requests that it has met, and that are not yet counted as hits. */
  readonly underWay = new Set<ProxiedRequest>();
  readonly #cleared = new AbortController();
  #line = new Promise((resolve) => this.#cleared.signal.addEventListener("abort", resolve));
  #failure?: { error: unknown };

  constructor(fault: Fault) {
    validate(fault);
    this.fault = fault;
    this.lag = fault.lag ? toMilliseconds(fault.lag, "lag") : 0;
    this.retryAfterSeconds =
      fault.retryAfter && Math.ceil(toMilliseconds(fault.retryAfter, "retryAfter") / 1000);
    this.isEnding = ENDINGS.some((name) => fault[name] !== undefined);
  }

  /** Resolves when the rule is cleared. */
  readonly released: Promise<unknown> = this.#line;

  get isCleared(): boolean {
    return this.#cleared.signal.aborted;
  }

  /** Whether it acts on a request as that arrives. */
  meetsRequest(request: ProxiedRequest): boolean {
    const { before, hold, closeWatch } = this.fault;
    const isWatch = request.verb === "watch";
    const holds = hold === "requests" || hold === "replies";
    const acts = before || holds || (closeWatch ? isWatch : this.isEnding) || (this.fault.lag && !isWatch);
    return Boolean(acts) && this.#meets(request);
  }

  /** Whether it acts on an event of this watch. */
  meetsEvent(watch: ProxiedRequest): boolean {
    return (this.fault.hold === "events" || this.fault.lag !== undefined) && this.#meets(watch);
  }

  /** Waits until the rule is cleared and all that it held earlier is `done`. */
  waitInLine(done: Promise<unknown>): Promise<unknown> {
    const turn = this.#line;
    this.#line = turn.then(() => done);
    return turn;
  }

  /** Keeps an error of the test's own code for `clear` to throw, since the proxy has no caller to tell. */
  fail(error: unknown): void {
    this.#failure ??= { error };
  }

  clear(): void {
    this.#cleared.abort();
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
  }

  [Symbol.dispose](): void {
    this.clear();
  }

  #meets(request: ProxiedRequest): boolean {
    if (this.isCleared || this.hits + this.underWay.size >= (this.fault.times ?? Infinity)) return false;
    try {
      return matches(this.fault.match, request);
    } catch (error) {
      this.fail(error);
      return false;
    }
  }
}

// A fault with a typo would do nothing, and its test would pass for the wrong reason.
function validate(fault: Fault): void {
  const refuse = (problem: string) => {
    throw new TypeError(`Cannot inject this fault: ${problem}.`);
  };
  const refuseUnknown = (given: object, known: readonly string[]) => {
    const unknown = Object.keys(given).find((key) => !known.includes(key));
    if (unknown) refuse(`${JSON.stringify(unknown)} is not one of ${known.join(", ")}`);
  };
  refuseUnknown(fault, ["match", "times", ...EFFECTS, "retryAfter", "message"]);
  if (typeof fault.match === "object") refuseUnknown(fault.match, FIELDS);
  if (EFFECTS.every((name) => fault[name] === undefined)) refuse(`give one of ${EFFECTS.join(", ")}`);
  const endings = ENDINGS.filter((name) => fault[name] !== undefined);
  if (endings.length > 1) refuse(`${endings.join(" and ")} exclude each other`);
  if (fault.hold !== undefined && !["requests", "replies", "events"].includes(fault.hold)) {
    refuse('hold must be "requests", "replies" or "events"');
  }
  const { status, times } = fault;
  if (status !== undefined && !(Number.isInteger(status) && status >= 200 && status <= 599)) {
    refuse("status must be a code from 200 to 599");
  }
  if (times !== undefined && !(times >= 1)) refuse("times must be 1 or more");
}
