// What the runtime does once the handler is through: status, Events and the finalizer.
import { letGoEdits } from "../children/owner-finalizer.ts";
import { ApiError } from "../client/errors.ts";
import { Interruption, type Result } from "../definition/outcome.ts";
import type { Notice, RunParts } from "./parts.ts";

// That many runs in a row take about 5 s.
const MOST_CONFLICTS = 15;

/** Reports a run in the cluster, and gives its final result. It never throws. */
export async function conclude(
  parts: RunParts,
  ended: Result,
  recordEvents: (notices: readonly Notice[]) => Promise<void>,
): Promise<Result> {
  const { definition, observer, effects } = parts;
  if (ended.reason === "Gone" || ended.reason === "NotLeader") return ended;
  if (ended.outcome === "conflict") await catchUp(parts);
  const handled = countConflict(parts, ended);

  const told = handled.outcome === "ready" ? await tellSuccess(parts, handled) : handled;
  let result = await writeStatus(parts, await tellResult(parts, told));
  if (parts.children.creations.exist) await confirmCreations(parts, result);
  if (observer.copies.changed) await noteCopies(parts);
  const notices = [...effects.notices];
  if (handled.outcome === "finalized") {
    // The object may be gone after the next step, and a status that cannot be written must not hold it.
    await recordEvents(notices.splice(0));
    const released = await release(parts, handled);
    result = released === handled ? handled : await writeStatus(parts, released);
  }
  if (definition.condition === undefined) notices.push(...noticesFor(result));
  await recordEvents(notices);
  return result;
}

// A lost race is not worth telling. One that is never won would leave the object Ready, with its work undone.
function countConflict({ state, dependencies: { conflicted } }: RunParts, result: Result): Result {
  const isLost = result.outcome === "conflict" && result.reason === "Conflict";
  if (isLost || state.conflicts) state.conflicts = isLost ? (state.conflicts ?? 0) + 1 : 0;
  if ((state.conflicts ?? 0) < MOST_CONFLICTS) return result;
  const what = conflicted ? `${conflicted.kind.kind} ${conflicted.name}` : "an object";
  const advice = "Send the resourceVersion that this run has read, or use ctx.patch";
  return {
    ...result,
    outcome: "failed",
    message: `Run after run, a write of ${what} meets a newer version. ${advice}`,
  };
}

// The repeated run should not start from the version that just lost.
async function catchUp(parts: RunParts): Promise<void> {
  const { kind, name, namespace, cluster } = parts.dependencies.conflicted ?? {};
  const run = parts.everywhere.find((each) => each.cluster.name === cluster);
  if (kind && name) await run?.clients.closing.get(kind, name, { namespace }).catch(() => undefined);
}

async function writeStatus({ state, observer, subject, status }: RunParts, result: Result): Promise<Result> {
  const write = async (concluded: Result): Promise<void> => {
    status.conclude(concluded);
    if (status.touched) await subject.edit("closing", (object) => status.edits(object, new Date()), "status");
  };
  try {
    await write(result);
    return result;
  } catch (error) {
    const failure = observer.resultOf(error);
    // An object that vanished is finalized with nowhere to report to.
    if (failure.reason === "Gone" && state.isGone) return result;
    if (failure.outcome !== "failed" || !(error instanceof ApiError) || failure.fault) {
      // The handler's own failure is the one to tell, and it is retried anyway.
      return result.outcome === "failed" && failure.outcome !== "cancelled" ? result : failure;
    }
    const rejected = { ...failure, reason: "StatusRejected" };
    status.clear();
    await write(rejected).catch(() => undefined);
    return result.outcome === "failed" ? result : rejected;
  }
}

// Only a handler that has returned, and whose status is stored, is sure to know what it has created.
async function confirmCreations(parts: RunParts, { outcome, reason }: Result): Promise<void> {
  const { children, effects, dependencies, observer } = parts;
  const isOwnWait = outcome === "waiting" && reason === (dependencies.obstruction ?? effects.wait)?.reason;
  // One that waits may not have come as far as its call.
  if (outcome !== "ready" && !(isOwnWait && children.creations.wereAskedFor)) return;
  await children.creations.confirm().catch((error: unknown) => {
    if (error instanceof ApiError)
      observer.log.warn(
        `What ctx.create has made could not be noted, so the next run will: ${error.message}`,
      );
  });
}

// It keeps a later process from showing an old secret, which is not worth a failed run.
async function noteCopies({ observer, subject }: RunParts): Promise<void> {
  try {
    await subject.edit("closing", (object) => observer.copies.edits(object));
  } catch (error) {
    if (error instanceof ApiError)
      observer.log.warn(`The fields that hold a copy of a secret could not be noted: ${error.message}`);
  }
}

async function tellSuccess({ observer, hooks }: RunParts, ready: Result): Promise<Result> {
  try {
    for (const feature of hooks) if (feature.succeeded) await feature.succeeded();
    return ready;
  } catch (error) {
    return observer.resultOf(error);
  }
}

async function tellResult({ observer, hooks, status }: RunParts, result: Result): Promise<Result> {
  try {
    for (const feature of hooks) if (feature.concluding) await feature.concluding(result, status);
    return result;
  } catch (error) {
    return result.outcome === "failed" ? result : observer.resultOf(error);
  }
}

async function release(parts: RunParts, finalized: Result): Promise<Result> {
  const { observer, subject, children, hooks } = parts;
  const letGo = hooks.reduce(
    (inner, feature) => () => feature.releasing?.(inner) ?? inner(),
    () => subject.edit("closing", (object) => letGoEdits(object, parts)),
  );
  try {
    await children.removal.followOwner();
    await letGo();
    return finalized;
  } catch (error) {
    const gone = error instanceof Interruption && error.reason === "Gone";
    return gone ? finalized : observer.resultOf(error);
  }
}

// With no condition to say it in, `kubectl describe` still shows why an object is not ready.
function noticesFor({ outcome, reason, message, fault }: Result): Notice[] {
  if (outcome === "waiting") return [{ type: "Normal", reason, message }];
  return (outcome === "failed" && !fault?.transient) || outcome === "stalled"
    ? [{ type: "Warning", reason, message }]
    : [];
}
