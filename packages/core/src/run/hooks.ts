import type { IntendedWrite, OwnerRun } from "../children/owner-run.ts";
import type { ApiRequest } from "../client/request.ts";
import type { GetOptions } from "../definition/context.ts";
import type { Result } from "../definition/outcome.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { StatusDraft } from "./status.ts";

/** How a feature takes part in one run. The hooks are listed in the order in which they are called. */
export interface RunHooks {
  /** Before anything is written. The run waits for it, and fails if it does. */
  preparing?(object: KubeObject): Promise<void>;
  /** In the same tick as the handler's first line. What it throws ends the run. */
  calling?(): void;
  /** Answers a `ctx.get` in the lookup's place, unless it gives `undefined`. */
  get?(kind: Kind, name: string, options: GetOptions<unknown>): Promise<KubeObject | undefined> | undefined;
  /** The run is about to use one of its other clusters, by its name, and waits for this. */
  reaching?(cluster: string): Promise<void>;
  /** It has opened one, and the handler waits for this. */
  reached?(run: OwnerRun): Promise<void>;
  /** The handler is about to change or delete an object. The write waits for this, and is not sent if it rejects. */
  writing?(write: IntendedWrite): Promise<void>;
  /** The same for a child that it has found missing, by its `placeVia`. */
  creating?(place: string): Promise<void>;
  /** The same for a request of `ctx.client`, of which nothing more is known. */
  requesting?(request: ApiRequest): Promise<void>;
  /** A reconcile has got to its end, and its status is yet to be written. */
  succeeded?(): Promise<void>;
  /** The run's result is known, whatever it is, and its status is yet to be written. What it throws fails the run. */
  concluding?(result: Result, status: StatusDraft): void | Promise<void>;
  /** A finalize has got to its end. It must call `release`, which takes the finalizer off. */
  releasing?(release: () => Promise<void>): Promise<void>;
  /** The run has been reported. */
  ended?(object: KubeObject, isForgotten: boolean): void;
}
