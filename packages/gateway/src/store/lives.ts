// A life is one gateway, from its start to its end. One that finds history on disk goes on with its numbers.
import { randomBytes } from "node:crypto";
import { type Life, MOST_LIVES } from "@trimtab/protocol/messages";

/** Where a life began: the last entry that it inherited. */
export interface Birth {
  readonly gateway: string;
  readonly after: number;
}

/** This life, and those whose history it has inherited. */
export class Lives {
  readonly own = randomBytes(8).toString("hex");
  /** Oldest first, each with the last entry that is inherited from it. */
  earlier: readonly Life[] = [];

  /** As a file keeps them. This life's is the last. */
  get births(): Birth[] {
    const names = [...this.earlier.map(({ gateway }) => gateway), this.own];
    return names.map((gateway, index) => ({ gateway, after: this.earlier[index - 1]?.seq ?? 0 }));
  }

  /** Takes in the births that a file told of, whose entries ended at `seq`. */
  inherit(births: readonly Birth[], seq: number): void {
    const earlier: Life[] = [];
    // A file may have lost its end more than once, and the numbers that were lost were then used again.
    for (const { gateway, after } of births.slice(-MOST_LIVES).reverse()) {
      earlier.unshift({ gateway, seq });
      seq = Math.min(seq, after);
    }
    this.earlier = earlier;
  }

  /** The last entry of this history that a client has, if it has `heard` so much of other lives. */
  lastShared(heard: readonly Life[]): number {
    const inherited = new Map(this.earlier.map(({ gateway, seq }) => [gateway, seq]));
    return Math.max(0, ...heard.map(({ gateway, seq }) => Math.min(seq, inherited.get(gateway) ?? 0)));
  }
}
