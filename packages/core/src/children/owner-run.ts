// All that the code for children may ask of the run of their owner. `run/parts.ts` implements it.
import type { RunRef } from "@trimtab/protocol/record";
import type { Reads } from "../cache/reads.ts";
import type { View } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import type { Origin } from "../client/request.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { InNamespace } from "../definition/context.ts";
import type { Controller, ControllerDefinition } from "../definition/definition.ts";
import type { Identity } from "../definition/identity.ts";
import type { Interruption } from "../definition/outcome.ts";
import type { Edit } from "../json/diff.ts";
import type { Place } from "../record/trace.ts";
import type { Kind, KindName, KubeBody, KubeObject } from "../resource/kind.ts";
import type { Signal } from "../time/signal.ts";
import type { Entry } from "./rules/inventory.ts";

/** Whether a call is made while the handler runs, or by the runtime after it, as the status of a run that timed out is. */
export type Phase = "running" | "closing";

/** What is remembered of an object's children between its runs. */
export interface ChildrenState {
  readonly uid: string;
  /** The uids of the last few objects that were seen to stop being its children, as by `kubectl replace`. */
  unmarked?: string[];
  /** What the children that a webhook rewrites are like at rest, by their place. */
  fingerprints?: Map<string, string>;
  /** The text of its notes on its children, as last seen. */
  notes?: string | undefined;
  /** The number of its next `ctx.create`, in case the annotation that holds it is lost. */
  created?: number;
  /** Its inventory, as last stored. */
  inventory?: readonly Entry[] | undefined;
  /** A write got no answer, so the cluster may hold a child that the cache does not show yet. */
  unsure?: boolean;
  /** The owner was gone before the run began. */
  isGone?: boolean;
}

/** A write of the handler's to an object that exists, just before it is sent. */
export type IntendedWrite = {
  readonly kind: Kind;
  readonly live: KubeObject;
  /** The name of the cluster, unless it is the operator's own. */
  readonly cluster?: string | undefined;
} & (
  | { readonly verb: "delete" | "recreate" }
  | {
      /** `apply` is to a child, and `patch` is `ctx.patch`. */
      readonly verb: "apply" | "patch";
      /** Sends it as a dry run, and gives what would be stored. */
      rehearse(): Promise<KubeObject>;
    }
);

/** The run of an object, as its children see it. The files in `run/` that have these names say more. */
export interface OwnerRun {
  readonly definition: ControllerDefinition;
  readonly identity: Identity;
  /** All that run in this operator. */
  readonly controllers: readonly Controller[];
  /** Where these children are. */
  readonly cluster: Cluster;
  /** The same run in the operator's own cluster, where the owner is. */
  readonly home: OwnerRun;
  /** The same run in each cluster that it has opened, and last in the operator's own. */
  readonly everywhere: readonly OwnerRun[];
  readonly ref: RunRef;
  readonly state: ChildrenState;
  /** `first` when no run can have made a child yet. */
  readonly stage: "first" | "later" | "finalizing";
  readonly signal: Signal;
  readonly lifetime: { interrupt(reason: Interruption): void };
  /** Holds what it takes to remove children from this cluster, before the first is made. */
  protect?(): Promise<void>;
  /** Lets the features delay a write. If it rejects, the write must not be sent. */
  beforeWrite(write: IntendedWrite): Promise<void>;
  /** The same for a child that is about to be created, by its `placeVia`. */
  beforeCreate(place: string): Promise<void>;
  readonly clients: {
    readonly running: Client;
    for(origin: Origin, phase?: Phase): Client;
  };
  readonly subject: {
    readonly latest: KubeObject;
    refresh(): Promise<KubeObject>;
    edit(phase: Phase, plan: (object: KubeObject) => Edit[]): Promise<void>;
  };
  readonly lookup: {
    readonly mayBeIncomplete: boolean;
    readonly subscriptions: Pick<Reads, "watchChildren" | "awaitKind">;
    get(kind: Kind, name: string, options: InNamespace): Promise<KubeObject | undefined>;
    bodyOf(view: View, key: string): Promise<KubeObject | undefined>;
  };
  readonly dependencies: {
    readonly outdated: boolean;
    readonly unanswered: Interruption | undefined;
    obstruction: Interruption | undefined;
    isAbsent(kind: Kind): boolean;
    foundAbsent(kind: Kind): boolean;
    foundUnserved(kind: Kind): void;
    onNamespace(namespace: string | undefined): void;
    onObject(kind: Kind, key: string): void;
    repeat(reason: string, message: string): Interruption;
  };
  readonly observer: {
    readonly redactor: { redact(text: string): string };
    origin(call: Origin["call"], body?: object): Origin;
    learnWanted(kind: Kind, body: unknown): void;
    comparing(kind: Kind, live: KubeObject, declared: KubeBody): void;
    copiesIn(body: KubeBody, live?: KubeObject): Record<string, string>;
    adopting(place: string): void;
    discovered(cluster: string | undefined, name: KindName, found: Kind | undefined): void;
    failedToFind(cluster: string | undefined, name: KindName, error: Error): void;
    refused(origin: Origin, place: Place, error: unknown): void;
    skipped(origin: Origin, verb: "apply", place: Place, live: KubeObject): void;
  };
}
