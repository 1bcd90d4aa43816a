// Which events are worth a log line, and in what words.
import {
  type AdmissionRecord,
  describeDelay,
  describeObject,
  type EventBody,
  type LogLevel,
  type RunRef,
} from "@trimtab/protocol/record";
import { extended } from "../json/value.ts";

/** One line of the log. */
export interface LogLine {
  readonly level: LogLevel;
  readonly message: string;
  readonly fields: Readonly<Record<string, unknown>>;
}

const OPERATOR_MESSAGES = {
  started: "Started",
  ready: "Ready: every watch has synced with the cluster",
  stopping: "Stopping: waiting for the runs in progress",
  stopped: "Stopped",
};

/** The line for an event, if it gets one. */
export function logLineOf(event: EventBody): LogLine | undefined {
  switch (event.type) {
    case "log":
      return {
        level: event.level,
        message: event.message,
        fields: extended(event.fields, runFields(event.run)),
      };
    case "operator":
      if (event.crash)
        return event.state === "stopped"
          ? { level: "error", message: "Stopped by a crash", fields: {} }
          : undefined;
      return {
        level: "info",
        message: OPERATOR_MESSAGES[event.state],
        fields: event.state === "started" ? { server: event.server } : {},
      };
    case "fault-began":
      return { level: event.level, message: event.error.message, fields: { fault: event.fault } };
    case "fault-ended":
      return {
        level: "info",
        message: `Recovered after ${describeDelay(event.duration)}`,
        fields: { fault: event.fault },
      };
    case "diagnosis-began": {
      const { type, subject, message, fix } = event.diagnosis;
      // A watch's fault has a line of its own.
      if (!subject) return undefined;
      const fields = {
        controller: subject.controller,
        object: describeObject(subject.object),
        diagnosis: type,
      };
      return { level: "warn", message: `${message} ${fix}`, fields };
    }
    case "object": {
      if (event.state !== "paused" && event.state !== "resumed") return undefined;
      const fields = { controller: event.controller, object: describeObject(event.object) };
      const reason = event.pause?.reason ? `: ${event.pause.reason}` : "";
      return { level: "info", message: event.state === "paused" ? `Paused${reason}` : "Resumed", fields };
    }
    case "run-started":
      return {
        level: "debug",
        message: `Running ${event.handler}`,
        fields: extended(runFields(event.run), { causes: event.causes }),
      };
    case "run-ended":
      return endLine(event);
    case "replica": {
      const { role, leader, ...fields } = event.replica;
      const standby = leader ? `Standing by, while ${leader} leads` : "Not leading";
      return role === "alone"
        ? undefined
        : { level: "info", message: role === "leader" ? "Leading" : standby, fields };
    }
    case "admission":
      return admissionLine(event.admission);
    case "conversion":
      return event.error && { level: "error", message: event.error.message, fields: { error: event.error } };
    default:
      return undefined;
  }
}

function endLine(event: EventBody & { type: "run-ended" }): LogLine {
  const { outcome, reason, message, error, next } = event;
  const fields = extended(runFields(event.run), error && { error });
  // A run that changed nothing is not news.
  const routine = event.writes > 0 ? "info" : "debug";
  switch (outcome) {
    case "ready":
      return { level: routine, message: "Reconciled", fields };
    case "finalized":
      return { level: routine, message: "Finalized", fields };
    case "waiting":
      return { level: routine, message: `Waiting (${reason}): ${message}`, fields };
    case "stalled":
      return { level: "error", message: `Stalled (${reason}): ${message}`, fields };
    case "failed":
      return {
        level: event.clusterFault ? "debug" : "error",
        message: `Failed${next ? `, and will be retried in ${describeDelay(next.delay)}` : ""}: ${message}`,
        fields,
      };
    case "conflict":
    case "cancelled":
      return { level: "debug", message, fields };
  }
}

function admissionLine({
  webhook,
  object,
  operation,
  user,
  verdict,
  problems,
  error,
}: AdmissionRecord): LogLine {
  const fields = { webhook, object: describeObject(object), operation, user, ...(error && { error }) };
  if (error) return { level: "error", message: `The webhook failed: ${error.message}`, fields };
  if (verdict !== "denied")
    return { level: "debug", message: verdict === "mutated" ? "Mutated" : "Allowed", fields };
  const why = problems.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("; ");
  return { level: "info", message: `Denied: ${why}`, fields };
}

function runFields(run: RunRef | undefined): Record<string, unknown> {
  return run ? { controller: run.controller, object: describeObject(run.object), run: run.id } : {};
}
