// A budget of bytes that many owners share. Dropping the oldest would let one hot loop erase everyone's past, and
// dropping only from the largest would drop a big new item before anyone saw it. So the newest quarter is kept
// whoever owns it, and of the rest, whoever holds the most loses its oldest.

/** Whom an item is charged to. All that are gone count as one, so that they cannot crowd out the living. */
export interface Owner {
  readonly gone: boolean;
}

interface Link<Item> {
  readonly item: Item;
  readonly bytes: number;
  readonly owner: Owner;
  next: Link<Item> | undefined;
}

class Share<Item> {
  bytes = 0;
  /** Its place in the heap. */
  index = -1;
  #first: Link<Item> | undefined;
  #last: Link<Item> | undefined;

  push(link: Link<Item>): void {
    if (this.#last) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
    this.bytes += link.bytes;
  }

  shift(): Link<Item> | undefined {
    const link = this.#first;
    if (!link) return undefined;
    this.#first = link.next;
    if (!link.next) this.#last = undefined;
    link.next = undefined;
    this.bytes -= link.bytes;
    return link;
  }
}

const THE_GONE: Owner = { gone: true };

/** Holds items up to a budget, and says which to let go. */
export class FairBuffer<Item> {
  readonly #budget: number;
  readonly #evict: (item: Item) => void;
  readonly #newest = new Share<Item>();
  readonly #shares = new Map<Owner, Share<Item>>();
  /** The shares, as a binary heap with the largest first. */
  readonly #heap: Share<Item>[] = [];
  #bytes = 0;

  constructor(budget: number, evict: (item: Item) => void) {
    this.#budget = budget;
    this.#evict = evict;
  }

  /** `bytes` must be more than zero. An item that is too large for its owner's share is evicted at once. */
  add(owner: Owner, item: Item, bytes: number): void {
    this.#newest.push({ item, bytes, owner, next: undefined });
    this.#bytes += bytes;
    while (this.#newest.bytes > this.#budget / 4) this.#charge(this.#newest.shift());
    while (this.#bytes > this.#budget) {
      const largest = this.#heap[0];
      const link = largest?.shift();
      if (!largest || !link) return;
      this.#bytes -= link.bytes;
      this.#settle(largest, link.owner.gone ? THE_GONE : link.owner);
      this.#evict(link.item);
    }
  }

  /** Must be called as soon as an owner is `gone`. */
  retire(owner: Owner): void {
    const share = this.#shares.get(owner);
    if (!share) return;
    const links: Link<Item>[] = [];
    for (let link = share.shift(); link; link = share.shift()) links.push(link);
    this.#settle(share, owner);
    for (const link of links) this.#charge(link);
  }

  #charge(link: Link<Item> | undefined) {
    if (!link) return;
    const owner = link.owner.gone ? THE_GONE : link.owner;
    let share = this.#shares.get(owner);
    if (!share) {
      share = new Share();
      share.index = this.#heap.push(share) - 1;
      this.#shares.set(owner, share);
    }
    share.push(link);
    this.#sift(share);
  }

  /** Puts a share that has shrunk in its place, or forgets it if it is empty. */
  #settle(share: Share<Item>, owner: Owner) {
    if (share.bytes > 0) return this.#sift(share);
    this.#shares.delete(owner);
    const last = this.#heap.pop();
    if (!last || last === share) return;
    last.index = share.index;
    this.#heap[last.index] = last;
    this.#sift(last);
  }

  #sift(share: Share<Item>) {
    const heap = this.#heap;
    for (;;) {
      const parent = share.index > 0 ? heap[(share.index - 1) >> 1] : undefined;
      const left = heap[2 * share.index + 1];
      const right = heap[2 * share.index + 2];
      const child = left && right && right.bytes > left.bytes ? right : left;
      const other =
        parent && parent.bytes < share.bytes
          ? parent
          : child && child.bytes > share.bytes
            ? child
            : undefined;
      if (!other) return;
      [share.index, other.index] = [other.index, share.index];
      heap[share.index] = share;
      heap[other.index] = other;
    }
  }
}
