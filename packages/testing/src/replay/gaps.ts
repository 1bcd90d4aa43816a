import { isRemote, printable, type Target } from "@trimtab/protocol";

/** Something that the handler needed, and that a replay does not have. */
export interface Gap {
  readonly type: "missing" | "redacted" | "cut" | "network";
  /** What it was, and how to supply it. */
  readonly message: string;
}

const MOST_SHOWN = 10;

/** A replay needed something that it does not have, so its outcome would prove nothing. */
export class ReplayError extends Error {
  override readonly name = "ReplayError";
  readonly gaps: readonly Gap[];

  constructor(gaps: readonly Gap[]) {
    const lines = gaps.slice(0, MOST_SHOWN).map(({ message }) => `- ${message}`);
    if (gaps.length > MOST_SHOWN) lines.push(`- And ${gaps.length - MOST_SHOWN} more.`);
    super(printable(`The run cannot be replayed as it is.\n${lines.join("\n")}`));
    this.gaps = gaps;
  }
}

/** The gaps of one replay. They are kept here, since a handler may catch whatever is thrown at it. */
export class Gaps {
  readonly #found = new Map<string, Gap>();

  /** Notes a gap, and gives the error that tells the handler of it. */
  note(type: Gap["type"], message: string): Error {
    this.#found.set(message, { type, message });
    return new ReplayError([{ type, message }]);
  }

  /** Throws if there were any. */
  check(): void {
    if (this.#found.size > 0) throw new ReplayError([...this.#found.values()]);
  }
}

type Wanted = Pick<Target, "kind" | "name" | "cluster">;

/** The advice to supply one object, or all of a kind. */
export function supply(wanted: Wanted): string {
  const objects = wanted.name ? `{ metadata: { name: ${JSON.stringify(wanted.name)} }, … }` : "[…]";
  return `Supply it with objects: [${givenCall(wanted, objects)}]`;
}

/** The call of `given` for a kind in its cluster. */
export function givenCall({ kind, cluster }: Wanted, objects: string): string {
  return `given(${kind}, ${objects}${isRemote(cluster) ? `, { cluster: ${JSON.stringify(cluster)} }` : ""})`;
}
