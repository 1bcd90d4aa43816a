import type { EventBody, LogLevel, OperatorEvent } from "@trimtab/protocol/record";
import { Recent } from "../collections/recent.ts";
import { isJsonObject, type JsonObject } from "../json/value.ts";
import { Redactor } from "../redaction/redactor.ts";
import type { Instrument } from "./instrument.ts";
import type { Log, LogOptions } from "./log.ts";
import { describeError, safeText, serialize } from "./serialize.ts";
import { callAs, type Suspect } from "./suspects.ts";

/** Hears every event, synchronously. It should return at once, and must not change the event. */
export type EventListener = (event: OperatorEvent) => void;

/** How a listener wants its events. */
export interface SubscribeOptions {
  /** With `false`, it does not by itself cause records, changed paths or `ignored` events to be worked out. */
  readonly details?: boolean;
  /** @internal For Trimtab's own listeners, which leave no promise behind that would have to be traced to them. */
  readonly "~trusted"?: boolean;
}

/** Writes an event's line, if it gets one. `more` gives further fields, and is called only then. */
export type ToLog = (event: EventBody, more?: () => object) => void;

/** An operator's events, and those who listen. No listener can make the operator fail. */
export class EventStream {
  /** For what belongs to no object. */
  readonly redactor = new Redactor();
  instrument: Instrument | undefined;
  readonly #toLog: ToLog;
  /** Each with whether it is trusted. */
  readonly #listeners = new Map<EventListener, boolean>();
  readonly #detailed = new Set<EventListener>();
  readonly #warned = new Recent(1000);

  /** `toLog` does not count as a subscriber: logs need none of the costly details. */
  constructor(toLog: ToLog) {
    this.#toLog = toLog;
  }

  /** Whether anyone but the log listens. */
  get heard(): boolean {
    return this.#listeners.size > 0;
  }

  /** Whether a listener wants details. Until one does, they are not worked out. */
  get detailed(): boolean {
    return this.#detailed.size > 0;
  }

  subscribe(
    listener: EventListener,
    { details = true, "~trusted": isTrusted = false }: SubscribeOptions = {},
  ): () => void {
    this.#listeners.set(listener, isTrusted);
    if (details) this.#detailed.add(listener);
    return () => this.#remove(listener);
  }

  /** `body` itself becomes the event, since a copy would cost more than most listeners do. */
  emit(body: EventBody, logFields?: () => object): void {
    try {
      this.#toLog(body, logFields);
    } catch {
      // A logger that throws leaves nowhere to say so.
    }
    if (!this.heard) return;
    const event: OperatorEvent = Object.assign(body, { time: Date.now() });
    for (const [listener, isTrusted] of this.#listeners) {
      try {
        const result: unknown = isTrusted
          ? listener(event)
          : callAs(
              () => this.#suspectOf(listener),
              () => listener(event),
            );
        if (result instanceof Promise) result.catch((error: unknown) => this.#expel(listener, error));
      } catch (error) {
        this.#expel(listener, error);
      }
    }
  }

  /** A log whose lines belong to a run or a review, or else to the operator. */
  log({ run, redactor = this.redactor, onLine }: LogOptions = {}): Log {
    const at = (level: LogLevel) => (message: unknown, fields?: object) => {
      const text = typeof message === "string" ? message : JSON.stringify(serialize(message, redactor));
      const line: EventBody & { type: "log" } = {
        type: "log",
        ...(run && { run }),
        level,
        message: safeText(text ?? "", redactor),
        ...(fields !== undefined && { fields: fieldsOf(fields, redactor) }),
      };
      onLine?.(line);
      this.emit(line);
    };
    return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
  }

  /** The API server repeats a warning with every request that earns it, and the log has it once. Gives the line. */
  warnOnce(text: string, log = this.log()): string {
    const line = `The API server warns: ${text}`;
    if (this.#warned.add(text)) log.warn(line);
    return line;
  }

  // A listener is called from within runs, which are not to blame for the promises that it leaves behind.
  #suspectOf(listener: EventListener): Suspect {
    return {
      name: "a plugin's listener",
      redactor: () => this.redactor,
      rejected: (error) => this.#expel(listener, error),
    };
  }

  #remove(listener: EventListener): boolean {
    this.#detailed.delete(listener);
    return this.#listeners.delete(listener);
  }

  #expel(listener: EventListener, error: unknown): void {
    if (!this.#remove(listener)) return;
    const { message } = describeError(error, this.redactor);
    this.log().error(`A plugin's listener threw, and gets no more events: ${message}`, { error });
  }
}

function fieldsOf(fields: unknown, redactor: Redactor): JsonObject {
  const value = serialize(fields instanceof Error ? { error: fields } : fields, redactor);
  return isJsonObject(value) ? value : { value };
}
