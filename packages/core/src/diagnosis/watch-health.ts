// How each watch is doing, told as events, and as one diagnosis for all that suffer from the same fault.
import { describeSome, type Diagnosis, type WatchInfo } from "@trimtab/protocol/record";
import type { Store } from "../cache/store.ts";
import type { WatchFault } from "../cache/watch-state.ts";
import { ApiError } from "../client/errors.ts";
import { Multimap } from "../collections/multimap.ts";
import { classify } from "../events/faults.ts";
import { describeError } from "../events/serialize.ts";
import type { EventStream } from "../events/stream.ts";
import type { Diagnoses } from "./diagnoses.ts";

// Most faults pass by themselves sooner.
const DOWN_AFTER = 5000;

interface Entry {
  readonly id: string;
  told?: string;
  fault?: { readonly name: string; readonly message: string; readonly forbidden: boolean } | undefined;
}

/** The watches of one started operator. */
export class WatchHealth {
  readonly #events: EventStream;
  readonly #diagnoses: Diagnoses;
  readonly #entries = new Map<Store, Entry>();
  /** The watches that have a fault, by its name. */
  readonly #faulty = new Multimap<Store>();
  #count = 0;

  constructor(events: EventStream, diagnoses: Diagnoses) {
    this.#events = events;
    this.#diagnoses = diagnoses;
  }

  /** A watch was opened, had a list or was closed. */
  noteState(store: Store): void {
    const entry = this.#entryOf(store);
    const { fault, id } = entry;
    const { kind, namespace } = store.target;
    const faulty = fault && store.state !== "missing" ? (fault.forbidden ? "forbidden" : "down") : undefined;
    const state: WatchInfo["state"] = store.closed ? "closed" : (faulty ?? store.state);
    if (store.closed) this.#entries.delete(store);
    if (entry.told === `${state} ${fault?.name}`) return;
    entry.told = `${state} ${fault?.name}`;
    const watch = {
      id,
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      ...(namespace && { namespace }),
      state,
    };
    this.#events.emit({ type: "watch", watch: { ...watch, ...(fault && { message: fault.message }) } });
  }

  noteFault(store: Store, fault: WatchFault | undefined): void {
    const entry = this.#entryOf(store);
    const before = entry.fault?.name;
    const error = fault?.error;
    entry.fault = error && {
      name: classify(error).fault,
      message: describeError(error, this.#events.redactor).message,
      forbidden: error instanceof ApiError && (error.code === 403 || error.code === 401),
    };
    const now = entry.fault;
    if (before !== undefined) this.#faulty.delete(before, store);
    if (now) this.#faulty.add(now.name, store);
    if (before !== undefined && this.#faulty.get(before).size === 0) this.#diagnoses.end(`watch/${before}`);
    if (now)
      this.#diagnoses.expect(`watch/${now.name}`, now.forbidden ? 0 : DOWN_AFTER, () => this.#diagnose(now));
    this.noteState(store);
  }

  #entryOf(store: Store): Entry {
    const entry = this.#entries.get(store) ?? { id: String(++this.#count) };
    this.#entries.set(store, entry);
    return entry;
  }

  #sufferers(fault: string): string[] {
    return [...this.#entries]
      .filter(([, entry]) => entry.fault?.name === fault)
      .map(([store]) => store.target.kind.kind);
  }

  #diagnose({ name, message, forbidden }: NonNullable<Entry["fault"]>): Diagnosis {
    const kinds = [...new Set(this.#sufferers(name))];
    return {
      id: `watch/${name}`,
      type: forbidden ? "watch-forbidden" : "watch-down",
      message: `Changes of ${describeSome(kinds)} are not seen, because ${name}.`,
      // The client's errors name the fix where it is known.
      fix: message,
    };
  }
}
