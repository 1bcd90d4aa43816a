// Who goes next. Fresh changes come first, but not always, so that nothing starves.
import type { Cause } from "@trimtab/protocol/record";

/** A waiting line. */
export type Lane = "fresh" | "retry" | "backlog";

/** The line that a cause stands in. */
export function laneOf({ type }: Cause): Lane {
  if (type === "startup" || type === "takeover" || type === "resync") return "backlog";
  return type === "retry" ? "retry" : "fresh";
}

const URGENCY: Record<Lane, number> = { backlog: 0, retry: 1, fresh: 2 };

/** Whether an object that waits in `other` should move to `lane`. */
export function isAhead(lane: Lane, other: Lane): boolean {
  return URGENCY[lane] > URGENCY[other];
}

// A turn whose lane is empty goes to the next lane in this order that is not.
const TURNS: readonly Lane[] = [
  "fresh",
  "fresh",
  "fresh",
  "fresh",
  "retry",
  "fresh",
  "fresh",
  "fresh",
  "fresh",
  "backlog",
];

/** A place in a line. */
export interface Ticket<T> {
  readonly value: T;
  readonly lane: Lane;
  previous?: Ticket<T> | undefined;
  next?: Ticket<T> | undefined;
}

/** Three first-in, first-out lines, from which anyone can leave in constant time. */
export class Lanes<T> {
  readonly #lines: Record<Lane, { first?: Ticket<T> | undefined; last?: Ticket<T> | undefined }> = {
    fresh: {},
    retry: {},
    backlog: {},
  };
  size = 0;
  #turn = 0;

  join(value: T, lane: Lane): Ticket<T> {
    const line = this.#lines[lane];
    const ticket: Ticket<T> = { value, lane, previous: line.last, next: undefined };
    if (line.last) line.last.next = ticket;
    else line.first = ticket;
    line.last = ticket;
    this.size++;
    return ticket;
  }

  leave({ lane, previous, next }: Ticket<T>): void {
    this.size--;
    if (previous) previous.next = next;
    else this.#lines[lane].first = next;
    if (next) next.previous = previous;
    else this.#lines[lane].last = previous;
  }

  take(): T | undefined {
    for (let tried = 0; tried < TURNS.length; tried++) {
      const ticket = this.#lines[TURNS[this.#turn] ?? "fresh"].first;
      this.#turn = (this.#turn + 1) % TURNS.length;
      if (!ticket) continue;
      this.leave(ticket);
      return ticket.value;
    }
    return undefined;
  }
}
