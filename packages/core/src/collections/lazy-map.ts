// The array is a real one, with an accessor at each index. A Proxy would cost less, but `structuredClone` refuses one.
import { inspect } from "node:util";

const ITEMS = Symbol("items");

interface Lazy {
  readonly [ITEMS]: { get(index: number): unknown; set(index: number, value: unknown): void };
}

// All arrays share these, since V8 keeps an accessor until a full collection, and a closure would keep its array too.
const accessors: PropertyDescriptor[] = [];

/** Like `items.map(make)`, but each element is made when it is first read. `items` must not change. */
export function lazyMap<T, TMade>(items: readonly T[], make: (item: T) => TMade): TMade[] {
  const made = new Map<number, unknown>();
  const held: Lazy[typeof ITEMS] = {
    get(index) {
      if (!made.has(index)) made.set(index, make(items[index] as T));
      return made.get(index);
    },
    set: (index, value) => made.set(index, value),
  };
  const array = new Array<TMade>(items.length);
  Object.defineProperties(array, { [ITEMS]: { value: held }, [inspect.custom]: { value: plain } });
  for (let index = 0; index < items.length; index++)
    Object.defineProperty(array, index, (accessors[index] ??= accessorAt(index)));
  return array;
}

function accessorAt(index: number): PropertyDescriptor {
  return {
    enumerable: true,
    configurable: true,
    get(this: Lazy) {
      return this[ITEMS].get(index);
    },
    set(this: Lazy, value: unknown) {
      this[ITEMS].set(index, value);
    },
  };
}

function plain(this: unknown[]): unknown[] {
  return [...this];
}
