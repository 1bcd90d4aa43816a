import { is, Undecided, type Value } from "./value.ts";

// The API server allows a cost of one million for a rule, and ten for an object. Our steps are smaller than its units.
const STEPS_FOR_RULE = 5_000_000;
const STEPS_FOR_OBJECT = 30_000_000;

/** The work that one object's rules may still do. It counts steps, so that the answer is the same on every machine. */
export class Budget {
  #spent = 0;
  #limit = 0;
  readonly #weights = new WeakMap<object, number>();

  /** Begins another rule. */
  renew(): void {
    this.#limit = Math.min(this.#spent + STEPS_FOR_RULE, STEPS_FOR_OBJECT);
  }

  /** Counts steps, and cuts the rule off when there are too many. */
  spend(steps: number): void {
    this.#spent = Math.min(this.#spent + steps, this.#limit);
    if (this.#spent < this.#limit) return;
    const [who, limit] =
      this.#limit === STEPS_FOR_OBJECT
        ? ["the object's rules take", STEPS_FOR_OBJECT]
        : ["it takes", STEPS_FOR_RULE];
    throw new Undecided(
      `${who} over ${limit / 1e6} million steps, and the API server is likely to refuse the cost`,
    );
  }

  /** The steps that it takes to go through all of a value. */
  weigh(value: Value): number {
    if (typeof value === "string" || value instanceof Uint8Array) return 1 + value.length / 10;
    if (is("optional", value)) return this.weigh(value.value ?? null);
    if (!Array.isArray(value) && !(value instanceof Map)) return 1;
    let weight = this.#weights.get(value);
    if (weight === undefined) {
      weight = 1;
      for (const item of value.values()) weight += this.weigh(item);
      if (weight > 20) this.#weights.set(value, weight);
    }
    return weight;
  }
}
