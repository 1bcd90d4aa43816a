// Objects that someone has paused, and the causes that have piled up for them.
import type { Cause, SubjectRef } from "@trimtab/protocol/record";
import type { EventStream } from "../events/stream.ts";
import { mergeCause } from "../queue/cause.ts";
import type { Job, Queue } from "../queue/queue.ts";

/** One controller's paused objects. */
export class Pauses {
  readonly #events: EventStream;
  readonly #queue: Queue;
  readonly #paused = new Map<string, { subject: SubjectRef; causes: Cause[] }>();

  constructor(events: EventStream, queue: Queue) {
    this.#events = events;
    this.#queue = queue;
  }

  pause(key: string, subject: SubjectRef): void {
    if (this.#paused.has(key)) return;
    this.#paused.set(key, { subject, causes: [] });
    this.#events.emit({ type: "object", state: "paused", ...subject });
  }

  /** Runs the object for all that happened meanwhile. */
  resume(key: string): void {
    const entry = this.#paused.get(key);
    if (!entry) return;
    this.#paused.delete(key);
    this.#events.emit({ type: "object", state: "resumed", ...entry.subject });
    for (const cause of entry.causes) this.#queue.add(key, cause);
  }

  /** A namesake inherits no pause. */
  forget(key: string): void {
    this.#paused.delete(key);
  }

  /** Keeps a job's causes for later, and says so, if its object is paused. A run that is asked for by hand goes ahead. */
  holdsBack({ key, causes }: Job): boolean {
    const entry = this.#paused.get(key);
    if (!entry || causes.some(({ type }) => type === "manual")) return false;
    for (const cause of causes) {
      const { object: changed, paths } = cause;
      mergeCause(entry.causes, cause);
      this.#events.emit({
        type: "ignored",
        ...entry.subject,
        reason: "paused",
        ...(changed && { changed }),
        ...(paths && { paths }),
      });
    }
    return true;
  }
}
