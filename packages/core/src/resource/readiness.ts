import type { JsonObject } from "../json/value.ts";
import { BUILT_IN_READINESS } from "./built-in-readiness.ts";
import { isBuiltIn } from "./built-in.ts";
import { groupOf, type KubeObject } from "./kind.ts";
import { readyWhenOf } from "./ready-when.ts";
import { NEVER_OBSERVED } from "./status-schema.ts";
import { condition, entries, fields, quoting, verdict, type Observed, type Readiness } from "./verdict.ts";

export type { Readiness };

/**
 * Judges whether an object has become what its spec asks for. A kind with a `readyWhen` is judged by that,
 * the standard workloads by their counts, and other kinds by the conditions `Stalled`, `Reconciling` and `Ready`.
 * With no status, a built-in object such as a ConfigMap is ready, and a custom one is not.
 */
export function readiness(object: KubeObject): Readiness {
  const { apiVersion, kind, metadata } = object;
  const observed = { spec: fields(fields(object).spec), status: fields(fields(object).status) };
  if (metadata.deletionTimestamp) return verdict("progressing", "Terminating", "It is being deleted");
  const rule = readyWhenOf(object);
  if (rule === "exists") return exists();

  const lag = lagOf(observed.status.observedGeneration, metadata.generation);
  if (lag) return lag;
  if (typeof rule === "function") return byFunction(object, observed, rule);
  if (rule !== undefined) {
    const absent = verdict("progressing", "NotReady", `It has no ${rule} condition yet`);
    return byConditions(observed, metadata.generation, rule) ?? absent;
  }

  const group = groupOf(apiVersion);
  const type = condition(observed.status, "Ready") ? "Ready" : "Available";
  return (
    BUILT_IN_READINESS.get(`${group}/${kind}`)?.(observed) ??
    byConditions(observed, metadata.generation, type) ??
    (isBuiltIn({ group }) ? undefined : unreported(observed, kind)) ??
    exists()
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

function byConditions(
  { status }: Observed,
  generation: number | undefined,
  type: string,
): Readiness | undefined {
  const stalled = condition(status, "Stalled", "True");
  const reconciling = condition(status, "Reconciling", "True");
  const ready = condition(status, type);

  // Some controllers note the generation only in each condition.
  const lag = lagOf((stalled ?? reconciling ?? ready)?.observedGeneration, generation);
  if (lag) return lag;

  if (stalled) return givenUp(stalled);
  if (ready && ready.status !== "True")
    return quoting(ready, verdict("progressing", "NotReady", "It is not ready"));
  if (reconciling)
    return quoting(reconciling, verdict("progressing", "Reconciling", "Its controller is at work"));
  return ready && quoting(ready, verdict("ready", "Ready", "It is ready"));
}

function byFunction(
  object: KubeObject,
  { status }: Observed,
  test: (object: KubeObject) => unknown,
): Readiness {
  const result = test(object);
  if (result === true) return verdict("ready", "Ready", "It is ready");
  // A promise, or a condition's "False", would pass for true.
  if (result) {
    throw new TypeError(
      `The readyWhen of ${object.kind} must return true or false, and cannot be async. Compare the value, as in ` +
        'status?.phase === "Running".',
    );
  }
  const stalled = condition(status, "Stalled", "True");
  return stalled
    ? givenUp(stalled)
    : verdict("progressing", "NotReady", "Its kind's readyWhen does not hold yet");
}

// A CRD's defaults can fill a status with empty lists and with conditions that are all Unknown.
function unreported({ status }: Observed, kind: string): Readiness | undefined {
  const isBlank = (value: unknown): boolean =>
    value === null || (typeof value === "object" && Object.values(value).every(isBlank));
  const isUnknown = entries(status.conditions).every((each) => each.status === "Unknown");
  if (!isUnknown || !isBlank({ ...status, conditions: null })) return undefined;
  const message = `It has no status yet. If ${kind} never has one, define the kind with readyWhen: "exists"`;
  return verdict("progressing", "NoStatus", message);
}

function givenUp(stalled: JsonObject): Readiness {
  return quoting(stalled, verdict("failed", "Stalled", "Its controller has given up"));
}

function exists(): Readiness {
  return verdict("ready", "Exists", "It exists, and reports nothing to wait for");
}
