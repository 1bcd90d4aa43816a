// How paced rollouts attach to a controller and to its runs.
import type { OwnerRun } from "../../children/owner-run.ts";
import { isForbidden } from "../../client/errors.ts";
import type { ControllerHooks } from "../../controller/hooks.ts";
import type { Loop } from "../../controller/loop.ts";
import { placeAnnotationOf, specAnnotationOf } from "../../definition/identity.ts";
import { pauseOf } from "../../definition/paused.ts";
import { annotationEdits } from "../../resource/metadata-edits.ts";
import type { RunHooks } from "../../run/hooks.ts";
import { observesGenerations } from "../../run/rollout-condition.ts";
import { areDifferentSpecs, stampOf } from "./asked.ts";
import { LostChildren } from "./lost-children.ts";
import { PacedRun } from "./paced-run.ts";
import { holderIndex, Rollout } from "./rollout.ts";

const NO_HOOKS: RunHooks = {};

/** Every controller has this, since an earlier version of it may have had a `rollout`, and left its marks. */
export function pacedRollouts(loop: Loop): ControllerHooks {
  const { host } = loop;
  const { rollout: options } = host.definition;
  const [placeAnnotation, specAnnotation] = [
    placeAnnotationOf(host.identity),
    specAnnotationOf(host.identity),
  ];
  if (!options) return { run: (run) => removingMarks(run, [placeAnnotation, specAnnotation]) };

  const byPlace = holderIndex(placeAnnotation);
  const lost = new LostChildren(loop);
  const edited = new Set<string>();
  const healthy = new Set<string>();
  let rollout: Rollout | undefined;
  const close = (): void => {
    rollout?.close();
    rollout = undefined;
  };
  return {
    begun: () => (rollout = new Rollout(loop, options, byPlace)),
    suspended: close,
    stopping: close,
    changed({ key, previous, current, source }) {
      const isSame = previous?.metadata.uid === current?.metadata.uid;
      const isStamped =
        observesGenerations(host) || current?.metadata.annotations?.[specAnnotation] !== undefined;
      if (previous && (!isSame || isStamped)) edited.delete(previous.metadata.uid);
      if (current && !isStamped && source !== "first-list") {
        const isEdit = !previous || !isSame || areDifferentSpecs(stampOf(previous), stampOf(current));
        if (isEdit) edited.add(current.metadata.uid);
      }

      if (!rollout) return;
      const wasWaiting = rollout.places.has(key);
      if (current && (current.metadata.deletionTimestamp || pauseOf(current) !== undefined))
        rollout.places.drop(key);
      if (wasWaiting || [previous, current].some((object) => object && byPlace(object))) rollout.moved();
    },
    childChanged: (view, change) => lost.noteChange(view, change),
    forgot(key) {
      lost.forget(key);
      healthy.delete(key);
      rollout?.noteClusters(key, []);
      rollout?.places.drop(key);
    },
    run: (run) =>
      rollout && run.stage !== "finalizing"
        ? new PacedRun(run, { rollout, lost, edited, healthy, clock: host.clock })
        : NO_HOOKS,
  };
}

function removingMarks(run: OwnerRun, annotations: readonly string[]): RunHooks {
  const { latest } = run.subject;
  const isMarked = annotations.some((name) => latest.metadata.annotations?.[name] !== undefined);
  if (run.stage === "finalizing" || !isMarked) return NO_HOOKS;
  return {
    async concluding() {
      try {
        await run.subject.edit("closing", (object) =>
          annotations.flatMap((name) => annotationEdits(object, name, undefined)),
        );
      } catch (error) {
        // The permission may have gone with the option, and the marks do no harm.
        if (!isForbidden(error)) throw error;
      }
    },
  };
}
