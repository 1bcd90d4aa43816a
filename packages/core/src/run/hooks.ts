import type { GetOptions } from "../definition/context.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";

/** How a feature takes part in one run. The hooks are listed in the order in which they are called. */
export interface RunHooks {
  /** Before anything is written. The run waits for it, and fails if it does. */
  preparing?(object: KubeObject): Promise<void>;
  /** In the same tick as the handler's first line. What it throws ends the run. */
  calling?(): void;
  /** Answers a `ctx.get` in the lookup's place, unless it gives `undefined`. */
  get?(kind: Kind, name: string, options: GetOptions<unknown>): Promise<KubeObject | undefined> | undefined;
  /** A reconcile has got to its end, and its status is yet to be written. */
  succeeded?(): Promise<void>;
  /** A finalize has got to its end. It must call `release`, which takes the finalizer off. */
  releasing?(release: () => Promise<void>): Promise<void>;
  /** The run has been reported. */
  ended?(object: KubeObject, isForgotten: boolean): void;
}
