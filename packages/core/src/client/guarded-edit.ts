// Edits of an object that others edit too. Each is a JSON patch that tests the uid, the only precondition
// that `/status` honours apart from the resourceVersion, and tests just the fields that it depends on. So a
// namesake gets nothing, and others' edits of other fields cause no conflict at all.
import { type Edit, toJsonPatch } from "../json/diff.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { Signal } from "../time/signal.ts";
import { Contention } from "./contention.ts";
import { ApiError, isConflict, isFailedTest } from "./errors.ts";
import type { JsonPatch } from "./options.ts";
import { withReliableTests } from "./patch-tests.ts";

/** How to edit one object. */
export interface GuardedEdit {
  /** The edits for a version of the object, tests first. None when it is as it should be. */
  plan(object: KubeObject): Edit[];
  send(patch: JsonPatch): Promise<KubeObject>;
  /** Reads the object from the server. */
  reread(): Promise<KubeObject | undefined>;
  readonly signal: Signal | undefined;
}

// The patches are safe to repeat, so a reset or a lost reply need not be the caller's problem.
const MOST_FAULTS = 2;

/**
 * Sends the edits that the plan gives, planning anew after each lost race. Gives the object as it then is:
 * `start` itself if nothing had to be sent, and `undefined` if it is gone or has been replaced by a namesake.
 */
export async function editGuarded(start: KubeObject, edit: GuardedEdit): Promise<KubeObject | undefined> {
  const { uid } = start.metadata;
  const contention = new Contention(edit.signal);
  let base = start;
  for (let faults = 0; ;) {
    const edits = withReliableTests(edit.plan(base), base.metadata.resourceVersion);
    if (edits.length === 0) return base;
    try {
      return await edit.send(toJsonPatch([{ op: "test", path: ["metadata", "uid"], value: uid }, ...edits]));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const raced = isConflict(error) || isFailedTest(error) || error.reason === "NotFound";
      if (!raced && !(error.transient && ++faults <= MOST_FAULTS)) throw error;
      await contention.lost(error);
      const fresh = await edit.reread();
      if (fresh?.metadata.uid !== uid) return undefined;
      const unchanged = fresh.metadata.resourceVersion === base.metadata.resourceVersion;
      if (unchanged && !error.transient && !isConflict(error)) throw error;
      base = fresh;
    }
  }
}
