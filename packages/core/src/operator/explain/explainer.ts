// Several screens may ask about one object every few seconds. They share an answer, so that the cluster is read once.
import type { Explanation, Inquiry } from "@trimtab/protocol/record";
import type { Explained } from "./case.ts";
import { explain } from "./explanation.ts";
import { Reader } from "./reader.ts";

// In milliseconds.
const SHARED_FOR = 2000;
const MOST_AT_ONCE = 32;

interface Shared {
  readonly answer: Promise<Explanation>;
  /** `Infinity` while it is being worked out. */
  expires: number;
}

/** The explanations of one started operator. */
export class Explainer {
  readonly #operator: Explained;
  readonly #answers = new Map<string, Shared>();

  constructor(operator: Explained) {
    this.#operator = operator;
  }

  /** Gives nothing if there is no such controller, and rejects once the operator has stopped. */
  async explain(inquiry: Inquiry): Promise<Explanation | undefined> {
    const operator = this.#operator;
    if (operator.cluster.closing.aborted) throw new Error("The operator has stopped");
    const definition = operator.definitions.find(({ name }) => name === inquiry.controller);
    if (!definition) return undefined;
    let pending = 0;
    for (const [key, { expires }] of this.#answers) {
      if (expires < performance.now()) this.#answers.delete(key);
      if (expires === Infinity) pending++;
    }
    const key = JSON.stringify([inquiry.controller, inquiry.namespace, inquiry.name]);
    const known = this.#answers.get(key);
    if (known) return known.answer;
    if (pending >= MOST_AT_ONCE)
      throw new Error(`The operator is explaining ${MOST_AT_ONCE} other objects. Ask again in a moment`);
    const answer = explain({ operator, definition, reader: new Reader(operator.cluster) }, inquiry);
    const shared: Shared = { answer, expires: Infinity };
    this.#answers.set(key, shared);
    return answer.finally(() => (shared.expires = performance.now() + SHARED_FOR));
  }
}
