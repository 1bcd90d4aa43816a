// The objects of each controller by how they stand. A change costs the same however many objects there are.
import type { ObjectState, RowChange } from "@trimtab/protocol/messages";
import { awaitsRollout } from "@trimtab/protocol/wording";

/** How an object can stand, from the one that most needs a look. */
export const STANDINGS = [
  "failing",
  "waiting",
  "deleting",
  "paused",
  "starting",
  "pending",
  "ready",
] as const;

/** How an object stands. */
export type Standing = (typeof STANDINGS)[number];

/** How an object stands, by its last run. */
export function standingOf({ last, paused, deleting }: ObjectState): Standing {
  const isFailing = last?.outcome === "failed" || last?.outcome === "stalled";
  if (deleting) return isFailing && last.handler === "finalize" && !paused ? "failing" : "deleting";
  if (paused) return "paused";
  if (awaitsRollout({ paused, last })) return "pending";
  if (isFailing) return "failing";
  if (last?.outcome === "waiting") return "waiting";
  return last?.outcome === "ready" || last?.outcome === "finalized" ? "ready" : "starting";
}

/** An index of a mirror's objects. */
export class Fleet {
  readonly #groups = new Map<string, Map<string, ObjectState>>();
  readonly #groupOf = new Map<string, Map<string, ObjectState>>();
  /** The rows that may no longer be so. */
  readonly #old = new Map<string, ObjectState>();

  /** Takes in a mirror's changes. */
  apply(changes: readonly RowChange[]): void {
    for (const { table, key, value } of changes) {
      if (table !== "objects") continue;
      this.#groupOf.get(key)?.delete(key);
      if (value) this.#groupOf.set(key, this.#group(value.controller, standingOf(value)).set(key, value));
      else this.#groupOf.delete(key);
      if (value?.asOf === undefined) this.#old.delete(key);
      else this.#old.set(key, value);
    }
  }

  count(controller: string, standing?: Standing): number {
    const standings: readonly Standing[] = standing ? [standing] : STANDINGS;
    return standings.reduce((sum, each) => sum + this.#group(controller, each).size, 0);
  }

  /** How many of a controller's rows are old, and the time of the oldest. */
  old(controller: string): { count: number; asOf: number } | undefined {
    const rows = [...this.#old.values()].filter((row) => row.controller === controller);
    const asOf = rows.reduce((oldest, row) => Math.min(oldest, row.asOf ?? 0), Infinity);
    return rows.length > 0 ? { count: rows.length, asOf } : undefined;
  }

  /** `1 failing, 12 ready`. */
  describe(controller: string): string {
    const present = STANDINGS.filter((standing) => this.count(controller, standing) > 0);
    return (
      present.map((standing) => `${this.count(controller, standing)} ${standing}`).join(", ") || "no objects"
    );
  }

  /** The objects that stand so, in no order. */
  standing(controller: string, standing: Standing): ObjectState[] {
    return [...this.#group(controller, standing).values()];
  }

  /** The first objects of a controller: the worst first, and then by namespace and name. */
  first(controller: string, most = Infinity): ObjectState[] {
    let found: ObjectState[] = [];
    for (const standing of STANDINGS) {
      if (found.length >= most) break;
      found = found.concat(this.standing(controller, standing).sort(byName));
    }
    return found.slice(0, most);
  }

  #group(controller: string, standing: Standing): Map<string, ObjectState> {
    const name = `${standing}/${controller}`;
    const group = this.#groups.get(name) ?? new Map<string, ObjectState>();
    this.#groups.set(name, group);
    return group;
  }
}

function byName({ object: a }: ObjectState, { object: b }: ObjectState): number {
  const [first, second] = a.namespace === b.namespace ? [a.name, b.name] : [a.namespace, b.namespace];
  return (first ?? "") < (second ?? "") ? -1 : 1;
}
