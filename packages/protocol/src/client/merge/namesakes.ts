// An object may be deleted during its shard's outage, and made again in a shard that is live. Its old row is then
// known to be of an object that is gone. No I/O.
import { type ObjectState, type RowChange, subjectKey } from "../../messages/index.ts";

/** The old rows whose names have been taken, for as long as there is an outage. */
export class Namesakes {
  /** Their keys. */
  readonly replaced = new Set<string>();
  /** The key of each old row, by its name. */
  readonly #old = new Map<string, string>();

  /** Takes in changes that `objects` has had, and gives the keys of the rows that they show to be replaced. */
  find(changes: readonly RowChange[], objects: ReadonlyMap<string, ObjectState>): string[] {
    const changed = changes.flatMap(({ table, value }) => (table === "objects" && value ? value : []));
    const aged = changed.filter(({ asOf }) => asOf !== undefined);
    for (const row of aged) this.#old.set(nameOf(row), subjectKey(row));
    const found = (aged.length > 0 ? [...objects.values()] : changed).flatMap((row) => {
      const key = row.asOf === undefined ? this.#old.get(nameOf(row)) : undefined;
      return key !== undefined && objects.get(key)?.asOf !== undefined ? key : [];
    });
    for (const key of found) this.replaced.add(key);
    return found;
  }

  clear(): void {
    this.replaced.clear();
    this.#old.clear();
  }
}

function nameOf({ controller, object }: ObjectState): string {
  return `${controller}/${object.namespace}/${object.name}`;
}
