import type { ObjectState, RunEntry } from "@trimtab/protocol";
import type { Query } from "../route.ts";

/** What a running operator can add to a record. */
export interface Surroundings {
  readonly causedBy: readonly RunEntry[];
  readonly caused: readonly RunEntry[];
  readonly object: ObjectState | undefined;
  /** The Pod that ran it, if the page is served by a relay. */
  readonly pod: string | undefined;
  readonly query: Query;
}
