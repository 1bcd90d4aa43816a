import type { Cluster } from "../../cluster/cluster.ts";
import type { Loop } from "../../controller/loop.ts";
import type { ControllerDefinition } from "../../definition/definition.ts";
import type { Redactor } from "../../redaction/redactor.ts";
import type { Shared } from "../shared.ts";
import type { Reader } from "./reader.ts";

/** What explanations need of a started operator. */
export interface Explained extends Pick<Shared, "name" | "definitions" | "namespaces" | "shard" | "events"> {
  readonly cluster: Cluster;
  /** Empty until the controllers have been started. */
  loops(): readonly Loop[];
  leads(): boolean;
}

/** The work on one inquiry. */
export interface Case {
  readonly operator: Explained;
  readonly definition: ControllerDefinition;
  readonly reader: Reader;
}

/** The same, once the object has been found. */
export interface OpenCase extends Case {
  /** The object's own. All that is told goes through it at the end. */
  readonly redactor: Redactor;
}
