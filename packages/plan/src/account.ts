// All that one controller would do for one object, gathered from the records of its runs. No I/O.
import { equal } from "@trimtab/core/json";
import type { PlannedEnd, PlannedObject, PlannedWrite, Verdict } from "@trimtab/protocol/plan";
import { describeDelay, type ObjectRef, type RecordedWrite, type RunRecord } from "@trimtab/protocol/record";
import { lacksPermission } from "./sandbox/excuses.ts";
import type { Forecast } from "./sandbox/sandbox.ts";

/** An object's part of a plan, before it is given a group. */
export type Finding = Omit<PlannedObject, "group">;

// A handler expects these answers, as it does that an object is gone.
const ORDINARY_REASONS: readonly unknown[] = ["AlreadyExists", "DisruptionBudget"];

const FAULTS = ["Timeout", "ClusterFault", "ClusterUnreachable"];

/** The account of one object. */
export class Account {
  readonly controller: string;
  readonly object: ObjectRef;
  /** The names of those that its runs have asked `ctx.cluster` for. */
  readonly clusters = new Set<string>();
  /** How many planned writes of other objects lie between the cluster as it is and this object's last run. */
  depth = 0;
  after: ObjectRef | undefined;
  repeats = 0;
  /** Stands for the spec that it last ran with. */
  version = "";
  /** The controller in whose rollout a restart of its Pods would wait its turn. */
  pacedBy: string | undefined;
  /** Why its handler cannot be followed. From then on it writes nothing. */
  halt: PlannedEnd | undefined;
  end: PlannedEnd | undefined;
  /** Its runs' own, for the words that do not come from a record. */
  redactor = { redact: (text: string) => text };
  #handler: Finding["handler"] = "reconcile";
  #forecasts: Forecast[] = [];
  #written: PlannedWrite[] = [];
  #refused: PlannedWrite[] = [];

  constructor(controller: string, object: ObjectRef) {
    this.controller = controller;
    this.object = object;
  }

  /** Says that it is not planned, unless there is a reason already. */
  giveUp(reason: string, message: string): void {
    this.halt ??= { type: "unplanned", reason, message };
  }

  /** The run in progress has made a write. They come in the order in which its record will have them. */
  wrote(forecast: Forecast): void {
    this.#forecasts.push(forecast);
  }

  ended(record: RunRecord): void {
    const forecasts = this.#forecasts.splice(0);
    const { outcome, reason, message, error, source, next } = record;
    this.#handler = record.handler;
    for (const write of record.writes.filter((each) => each.outcome === "written")) {
      const { isIdle, restarts, unjudged } = forecasts.shift() ?? {};
      if (!isIdle)
        this.#written.push(
          plannedWrite(write, { restarts, unjudged: unjudged && this.redactor.redact(unjudged) }),
        );
    }
    // The object is about to go with its namespace, and its run ends without a complaint.
    const refused = reason === "NamespaceTerminating" ? [] : record.writes.filter(isRefusal);
    this.#refused = refused.map((write) => plannedWrite(write));
    if (record.omitted?.writes)
      this.giveUp("TooManyWrites", "It has more than 500 writes, and the rest are not shown");
    if (FAULTS.includes(reason) || lacksPermission(error)) this.giveUp(reason, message);
    for (const write of refused)
      if (write.error && lacksPermission(write.error)) this.giveUp("Forbidden", write.error.message);
    this.halt &&= { source, ...this.halt, message: this.redactor.redact(this.halt.message) };
    const type =
      outcome === "waiting" ? outcome : outcome === "failed" || outcome === "stalled" ? "failing" : undefined;
    this.end = type && { type, reason, message, error, source };
    // A handler that works in steps may take the next one then. One that only polls has written nothing.
    if (next?.cause === "timer" && next.delay > 0 && this.#written.length > 0) {
      const asked = `It asks to run again after ${describeDelay(next.delay)}`;
      this.end ??= { type: "waiting", reason: "Timer", message: asked };
    }
  }

  /** Counts as a restart each deletion of an object whose Pods the garbage collector would then take away. */
  noteCollected(hasPods: (target: PlannedWrite["target"]) => boolean): void {
    this.#written = this.#written.map((write) =>
      write.verb === "delete" && hasPods(write.target) ? { ...write, restarts: true } : write,
    );
  }

  /** What would happen, unless that is nothing. */
  get finding(): Finding | undefined {
    const { controller, object, after, halt } = this;
    const all = [...this.#written, ...(halt ? this.#refused.filter(isOnItsMerits) : this.#refused)];
    if (all.length === 0 && !halt && this.end?.type !== "failing") return undefined;
    const isStatus = ({ outcome, target: to }: PlannedWrite): boolean =>
      outcome === "written" &&
      to.subresource === "status" &&
      to.cluster === undefined &&
      equal([to.kind, to.namespace, to.name], [object.kind, object.namespace, object.name]);
    const writes = all.filter((write) => !isStatus(write));
    const refused = writes.filter(({ outcome }) => outcome === "failed");
    // The error of a refused write says all that its handler's failure would.
    const isTold = refused.some(({ error }) => error?.message === this.end?.message);
    const end = halt ?? (isTold ? undefined : this.end);
    const facts: [Verdict, boolean][] = [
      ["restart", writes.some(({ restarts }) => restarts)],
      ["delete", writes.some(({ effect }) => effect === "deleted")],
      ["refused", refused.length > 0],
      ["failing", end?.type === "failing" && refused.length === 0],
      ["unplanned", end?.type === "unplanned"],
    ];
    const verdicts = facts.flatMap(([verdict, holds]) => (holds ? [verdict] : []));
    if (verdicts.length === 0) verdicts.push(writes.length > 0 ? "change" : "status");
    const status = halt ? [] : all.filter(isStatus);
    return { controller, object, handler: this.#handler, verdicts, writes, status, end, after };
  }
}

/** A recorded write as a plan has it. */
export function plannedWrite(write: RecordedWrite, forecast: Omit<Forecast, "isIdle"> = {}): PlannedWrite {
  const { at: _at, duration: _duration, outcome, body, error, ...rest } = write;
  return outcome === "written"
    ? { ...rest, outcome, ...forecast, ...(write.effect === "created" && { body }) }
    : { ...rest, outcome: "failed", body, error: error && { ...error, stack: undefined } };
}

// The other failures of a run that is not planned come from the plan itself, or from a server in trouble.
function isOnItsMerits({ error }: PlannedWrite): boolean {
  return [400, 403, 422].includes(Number(error?.code)) && !lacksPermission(error);
}

// One that a later write has got round, as by making the object again, is none. One that was tried out first counts once.
function isRefusal(write: RecordedWrite, index: number, all: readonly RecordedWrite[]): boolean {
  const { outcome, verb, error, target } = write;
  const isAbsent = error?.code === 404 && verb !== "create" && verb !== "apply";
  if (outcome !== "failed" || isAbsent || ORDINARY_REASONS.includes(error?.reason)) return false;
  const isOvercome = (later: RecordedWrite): boolean =>
    (later.outcome === "written" ? later.call !== "status" : later.error?.message === error?.message) &&
    equal(later.target, target);
  return !all.slice(index + 1).some(isOvercome);
}
