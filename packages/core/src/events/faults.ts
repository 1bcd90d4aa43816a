// One outage breaks every watch and every run at once. This turns all those reports into two events:
// one when the fault begins, and one when the last who suffered from it has recovered.
import { describeWay, isRemote, type LogLevel } from "@trimtab/protocol/record";
import { ApiError, messageOf } from "../client/errors.ts";
import type { Clock } from "../time/clock.ts";
import { describeError } from "./serialize.ts";
import type { EventStream } from "./stream.ts";

/** A fault that is no failed request, and so brings its own name. Someone must act on it. */
export class OwnFault extends Error {
  readonly fault: string;

  constructor(fault: string, cause: unknown) {
    super(messageOf(cause));
    this.fault = fault;
  }
}

/** The faults that are going on. A source is whatever reports one: a watch, or an object's runs. */
export class Faults {
  readonly #events: EventStream;
  readonly #clock: Clock;
  readonly #open = new Map<string, { since: number; sources: number }>();
  readonly #bySource = new Map<unknown, Set<string>>();

  constructor(events: EventStream, clock: Clock) {
    this.#events = events;
    this.#clock = clock;
  }

  /**
   * A source stays a party to each fault that it reported until it is cleared, so a mix does not flap. An object's
   * runs give their own `redactor`.
   */
  report(source: unknown, error: Error, redactor = this.#events.redactor): void {
    const { fault, level } = classify(error);
    const reported = this.#bySource.get(source) ?? new Set();
    if (reported.has(fault)) return;
    this.#bySource.set(source, reported.add(fault));

    const open = this.#open.get(fault);
    if (open) {
      open.sources++;
      return;
    }
    this.#open.set(fault, { since: this.#clock.now(), sources: 1 });
    this.#events.emit({
      type: "fault-began",
      fault,
      level,
      error: describeError(error, redactor),
    });
  }

  clear(source: unknown): void {
    const reported = this.#bySource.get(source);
    if (!reported) return;
    this.#bySource.delete(source);
    for (const fault of reported) {
      const open = this.#open.get(fault);
      if (!open || --open.sources > 0) continue;
      this.#open.delete(fault);
      this.#events.emit({ type: "fault-ended", fault, duration: this.#clock.now() - open.since });
    }
  }
}

/** Whether an error is the cluster's doing, and the same for every object, rather than one run's. */
export function isClusterFault(error: ApiError): boolean {
  return error.transient || error.kindMissing || error.reason === "NoStatusSubresource";
}

/** Whether another cluster as a whole gives no answer, or does not take the credentials. */
export function isOutOfReach(error: unknown): boolean {
  if (!(error instanceof ApiError) || !error.transient || !isRemote(error.request.cluster)) return false;
  return error.code === undefined || error.code === 401 || error.reason === "InvalidResponse";
}

/** The name that all who suffer from one fault share. */
export function classify(error: Error): { fault: string; level: LogLevel } {
  const { fault, level } = classifyIn(error);
  return { fault: error instanceof ApiError ? fault + describeWay(error.request.cluster) : fault, level };
}

// What needs someone to act is an error. What passes by itself is a warning.
function classifyIn(error: Error): { fault: string; level: LogLevel } {
  if (error instanceof OwnFault) return { fault: error.fault, level: "error" };
  if (!(error instanceof ApiError) || error.code === undefined) {
    return { fault: "the connection to the API server is failing", level: "warn" };
  }
  const { kind, apiVersion, namespace } = error.request;
  const named = `${kind} (${apiVersion})`;
  if (error.kindMissing) return { fault: `${named} is not served`, level: "warn" };
  if (error.reason === "NoStatusSubresource")
    return { fault: `${named} has no status subresource`, level: "error" };
  switch (error.code) {
    case 401:
      return { fault: "the API server refuses our credentials", level: "error" };
    case 403:
      return {
        fault: `access to ${named}${namespace ? ` in ${namespace}` : ""} is forbidden`,
        level: "error",
      };
    case 410:
      return { fault: "a watch fell too far behind", level: "info" };
    case 429:
      return { fault: "the API server is throttling", level: "warn" };
    case 502:
    case 503:
    case 504:
      return { fault: "the API server is unavailable", level: "warn" };
    default:
      return { fault: `requests for ${named} are failing`, level: error.transient ? "warn" : "error" };
  }
}
