import type { Diagnosis } from "@trimtab/protocol/record";
import type { EventStream } from "../events/stream.ts";
import type { Clock } from "../time/clock.ts";

/** The diagnoses that stand. Each is told once when it begins, and once when it ends. */
export class Diagnoses {
  readonly #events: Pick<EventStream, "emit">;
  readonly #clock: Clock;
  /** With no timer and not `raised`, there is no entry. */
  readonly #entries = new Map<string, { raised: boolean; make: () => Diagnosis; cancel?: () => void }>();
  #closed = false;

  constructor(events: Pick<EventStream, "emit">, clock: Clock) {
    this.#events = events;
    this.#clock = clock;
  }

  /** Raises it, unless it stands. With `lasting`, it ends after that long unless it is raised again. */
  raise(diagnosis: Diagnosis, lasting?: number): void {
    if (this.#closed) return;
    const { id } = diagnosis;
    const entry = this.#entries.get(id);
    entry?.cancel?.();
    const cancel = lasting === undefined ? undefined : this.#clock.after(lasting, () => this.end(id));
    this.#entries.set(id, { raised: true, make: () => diagnosis, cancel });
    if (!entry?.raised) this.#events.emit({ type: "diagnosis-began", diagnosis });
  }

  /** Raises it after a delay, unless it is ended first. A later call renews the evidence, and not the delay. */
  expect(id: string, delay: number, make: () => Diagnosis): void {
    if (this.#closed) return;
    const entry = this.#entries.get(id);
    if (entry) return void (entry.make = make);
    const cancel = this.#clock.after(delay, () => this.raise((this.#entries.get(id)?.make ?? make)()));
    this.#entries.set(id, { raised: false, make, cancel });
  }

  end(id: string): void {
    const entry = this.#entries.get(id);
    entry?.cancel?.();
    this.#entries.delete(id);
    if (entry?.raised) this.#events.emit({ type: "diagnosis-ended", id });
  }

  close(): void {
    this.#closed = true;
    for (const { cancel } of this.#entries.values()) cancel?.();
  }
}
