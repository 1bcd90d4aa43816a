// An explanation in words.
import type { RootCause } from "../record/index.ts";
import { describeNeighbour } from "./phrases.ts";

/** `Deployment web → Pod web-7d9c-x2: Container app cannot pull its image: …`, as seen from a namespace. */
export function describeRootCause({ chain, message }: RootCause, from?: string): string {
  const way = chain.map((object) => describeNeighbour(object, from)).join(" → ");
  return way ? `${way}: ${message}` : message;
}
