// A Job that is made once must not run again when `ttlSecondsAfterFinished` removes it. So its end is noted on the
// owner, and only then does it get its TTL: an operator that is down when it finishes misses nothing.
import { keyOf, placeOf } from "../cache/key.ts";
import { isAbsence, isConflict } from "../client/errors.ts";
import { TTL_ANNOTATION } from "../definition/identity.ts";
import { clone, isJsonObject, type JsonObject, setAt, toWire, valueAt } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { condition, fields } from "../resource/verdict.ts";
import { converge } from "./apply.ts";
import type { Declaration } from "./declaration.ts";
import { noteOn, tryNote } from "./notes.ts";
import type { OwnerRun } from "./owner-run.ts";
import { patchVersion } from "./patch-version.ts";

const TTL = ["spec", "ttlSecondsAfterFinished"];
const DEFERRED_TTL = ["metadata", "annotations", TTL_ANNOTATION];

/** Whether a child is a Job that is made once. */
export function isOnceJob({ kind, options }: Declaration): boolean {
  return options.once === true && kind.group === "batch" && kind.kind === "Job";
}

/** Like `converge`. For a Job that finished and was removed, it gives the declared Job with the status that it had. */
export async function convergeOnceJob(
  run: OwnerRun,
  child: Declaration,
  dryRun: boolean,
): Promise<KubeObject> {
  const ttl = valueAt(child.body, TTL);
  const body = clone(child.body);
  // Nobody would be left to give the TTL to a Job that outlives its owner's last run.
  if (typeof ttl === "number" && !(child.options.keep && run.stage === "finalizing")) {
    setAt(body, TTL, undefined);
    setAt(body, DEFERRED_TTL, String(ttl));
  }
  const note = noteOn(run, child.place);
  const standIn = note && {
    ...clone(child.body),
    metadata: { ...clone(body.metadata), uid: note.uid },
    status: note.status,
  };
  const job = await converge(run, { ...child, body, standIn: standIn as KubeObject | undefined }, dryRun);
  // The run may yet apply the Jobs of any of the other notes.
  return dryRun || job === standIn ? job : releaseJob(run, child, job, { has: () => true });
}

/** Whether an object is a Job that waits for its TTL. */
export function hasDeferredTtl(job: KubeObject): boolean {
  return job.kind === "Job" && valueAt(job, DEFERRED_TTL) !== undefined && valueAt(job, TTL) === undefined;
}

/** If a Job with a TTL has finished, notes that, and then lets Kubernetes remove it. With no room for a note it stays. */
export async function releaseJob(
  run: OwnerRun,
  { kind, origin }: Pick<Declaration, "kind" | "origin">,
  job: KubeObject,
  applied: Pick<ReadonlySet<string>, "has">,
): Promise<KubeObject> {
  const status = outcomeOf(job);
  const isDeferred = hasDeferredTtl(job);
  if (!status || (!isDeferred && valueAt(job, TTL) === undefined)) return job;
  const place = placeOf(kind, keyOf(job));
  const { uid } = job.metadata;
  const isNoted =
    noteOn(run, place)?.uid === uid ||
    (await tryNote(run, place, { uid, status }, (other) => applied.has(other)));
  if (!isNoted || !isDeferred) return job;
  const edit = { op: "add", path: TTL, value: Number(valueAt(job, DEFERRED_TTL)) } as const;
  return patchVersion(run, { kind, origin }, job, [edit]).catch((error: unknown) => {
    // It has changed or gone, and that runs the owner again.
    if (isConflict(error) || isAbsence(error)) return job;
    throw error;
  });
}

// As much of a finished Job's status as tells how it ended.
function outcomeOf(job: KubeObject): JsonObject | undefined {
  const status = valueAt(job, ["status"]);
  const end = condition(fields(status), "Complete", "True") ?? condition(fields(status), "Failed", "True");
  if (!end || !isJsonObject(status)) return undefined;
  const { succeeded, failed, startTime, completionTime } = status;
  const conditions = [{ type: end.type, status: "True", reason: end.reason }];
  return toWire({ succeeded, failed, startTime, completionTime, conditions });
}
