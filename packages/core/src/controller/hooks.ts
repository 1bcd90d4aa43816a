// The loop and the routing know no feature by name. Each one in `features/` gives some of these hooks instead.
import type { Change } from "../cache/overlay.ts";
import type { View } from "../cache/view.ts";
import type { Write } from "../cache/write.ts";
import type { OwnerRun } from "../children/owner-run.ts";
import type { Job } from "../queue/queue.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { RunHooks } from "../run/hooks.ts";

/** How a feature takes part in one controller. Features are asked in the order in which the operator lists them. */
export interface ControllerHooks {
  /** While any feature says no, nothing is queued or run. */
  mayRun?(): boolean;
  /** Lets the loop begin though this view has not synced everywhere. */
  canBeginWithout?(view: View): boolean;
  /** This replica has begun to lead. Its watches are about to list again. */
  elected?(): void;
  /** Some watch has synced. */
  progressed?(): void;
  /** The loop is about to open its queue. */
  beginning?(): void;
  begun?(): void;
  /** The loop has gone back to only watching. */
  suspended?(): void;
  /** It starts nothing more. */
  stopping?(): void;
  /** Its last run has ended. */
  stopped?(): void;

  /** One of the controller's own objects has changed. */
  changed?(change: Change<Write>): void;
  /** An object has changed in a view that shows whole children, in any cluster. */
  childChanged?(view: View, change: Change<Write>): void;
  /** An object that has been run is no longer in the view. */
  left?(object: KubeObject, change: Change<Write>): void;
  /** If so, its echo runs no object at all. Any other echo is ignored only by the object whose run wrote it. */
  isBookkeeping?(change: Change<Write>): boolean;
  /** All that was known of an object is being dropped. */
  forgot?(key: string): void;

  /**
   * An object's turn has come. A feature that says yes has the job, and must end it. For a deselected object it is
   * asked once more, with the server's `answer`.
   */
  intercept?(job: Job, answer?: KubeObject): boolean;
  /** A run is about to start. */
  run?(run: OwnerRun): RunHooks;
}
