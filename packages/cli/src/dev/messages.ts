// What `trimtab dev` and the process that runs the operator say to each other.
import type { Kind, Resource } from "@trimtab/core";
import type { Action, LogLevel, OperatorEvent } from "@trimtab/protocol/record";

/** Set in the environment of the `trimtab` process that is to run this entry. */
export const WORKER_ENTRY = "TRIMTAB_DEV_ENTRY";

/** An operator that has been loaded, as plain JSON. */
export interface Outline {
  readonly name: string;
  readonly crds: readonly ReturnType<Resource["crd"]>[];
  /** Every kind that its controllers name. */
  readonly kinds: readonly Kind[];
  /** Empty unless it works in a list of namespaces. */
  readonly namespaces: readonly string[];
}

/** Where and how the operator is to run. */
export interface Placement {
  readonly kubeconfig: string | undefined;
  readonly context: string;
  readonly logLevel: LogLevel | undefined;
}

/** To the operator's process. */
export type Order =
  | { readonly type: "start"; readonly placement: Placement }
  | { readonly type: "act"; readonly id: number; readonly action: Action }
  | { readonly type: "stop" };

/** From the operator's process. */
export type Report =
  | { readonly type: "imported"; readonly file: string }
  | { readonly type: "loaded"; readonly outline: Outline }
  | { readonly type: "started" | "stopped" }
  | { readonly type: "failed"; readonly message: string; readonly hints: readonly string[] }
  | { readonly type: "event"; readonly event: OperatorEvent }
  | { readonly type: "acted"; readonly id: number; readonly found: boolean };
