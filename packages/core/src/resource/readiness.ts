import { BUILT_IN_READINESS } from "./built-in-readiness.ts";
import type { KubeObject } from "./object.ts";
import { NEVER_OBSERVED } from "./status-schema.ts";
import { condition, fields, quoting, verdict, type Observed, type Readiness } from "./verdict.ts";

export type { Readiness };

/**
 * Judges whether an object has become what its spec asks for. The standard workloads are judged by their
 * counts, and other kinds by the conditions `Stalled`, `Reconciling` and `Ready`. An object with none of
 * these, such as a ConfigMap, is ready once it exists.
 */
export function readiness(object: KubeObject): Readiness {
  const { apiVersion, kind, metadata } = object;
  const observed = { spec: fields(fields(object).spec), status: fields(fields(object).status) };
  if (metadata.deletionTimestamp) return verdict("progressing", "Terminating", "It is being deleted");

  const lag = lagOf(observed.status.observedGeneration, metadata.generation);
  if (lag) return lag;

  const group = apiVersion.slice(0, Math.max(apiVersion.indexOf("/"), 0));
  return (
    BUILT_IN_READINESS.get(`${group}/${kind}`)?.(observed) ?? byConditions(observed, metadata.generation)
  );
}

/** Whether an object exists and is ready. It is not while its status lags its spec, or it is being deleted. */
export function isReady(object: KubeObject | undefined): boolean {
  return object !== undefined && readiness(object).state === "ready";
}

function lagOf(observed: unknown, generation: number | undefined): Readiness | undefined {
  if (observed === NEVER_OBSERVED)
    return verdict("progressing", "NotObserved", "Its controller has not seen it yet");
  // A status from a higher generation was copied from another object, as by a restore from a backup.
  if (typeof observed !== "number" || generation === undefined || observed === generation) return undefined;
  return verdict(
    "progressing",
    "NotObserved",
    `Its status is of generation ${observed}, and it is at ${generation}`,
  );
}

function byConditions({ status }: Observed, generation: number | undefined): Readiness {
  const stalled = condition(status, "Stalled", "True");
  const reconciling = condition(status, "Reconciling", "True");
  const ready = condition(status, "Ready") ?? condition(status, "Available");

  // Some controllers note the generation only in each condition.
  const lag = lagOf((stalled ?? reconciling ?? ready)?.observedGeneration, generation);
  if (lag) return lag;

  if (stalled) return quoting(stalled, verdict("failed", "Stalled", "Its controller has given up"));
  if (ready && ready.status !== "True")
    return quoting(ready, verdict("progressing", "NotReady", "It is not ready"));
  if (reconciling)
    return quoting(reconciling, verdict("progressing", "Reconciling", "Its controller is at work"));
  if (ready) return quoting(ready, verdict("ready", "Ready", "It is ready"));
  return verdict("ready", "Exists", "It exists, and reports nothing to wait for");
}
