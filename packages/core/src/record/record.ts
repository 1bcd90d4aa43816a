// Turns a run's notes into its record: redacted, and cut to size. Absent fields are left `undefined`, because a
// spread for each would cost a watched operator more than all the rest of this file.
import type {
  FieldChange,
  ObjectRef,
  RecordedKind,
  RecordedLog,
  RecordedRead,
  RecordedWrite,
  Related,
  RunRecord,
  Snapshot,
  Target,
} from "@trimtab/protocol/record";
import { messageOf } from "../client/errors.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { describeError, safeText, serialize } from "../events/serialize.ts";
import { isJsonObject, type JsonObject, parsePointer, type Path } from "../json/value.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import { readiness, type Readiness } from "../resource/readiness.ts";
import { sensitiveFieldsOf } from "../resource/sensitive.ts";
import { Snapshots } from "./snapshot.ts";
import { changesOf, type Place, type Trace } from "./trace.ts";

/** What a record needs beside the notes. */
export interface Account extends Pick<
  RunRecord,
  "run" | "operator" | "handler" | "causes" | "attempt" | "queuedFor" | "events"
> {
  readonly ending: Pick<RunRecord, "outcome" | "reason" | "message" | "error" | "duration" | "next">;
  readonly kind: Kind;
  readonly given: KubeObject;
  readonly latest: KubeObject & { status?: unknown };
  readonly children: readonly ChildAtHand[];
}

/** A child at the end of a run. */
export interface ChildAtHand extends Pick<Related, "prunable"> {
  readonly child: KubeObject;
  readonly cluster?: string | undefined;
}

const MOST_RELATED = 200;
const MOST_CHANGES = 200;

/** The record of a run that has ended. */
export function recordOf(trace: Trace, account: Account, redactor: Redactor): RunRecord {
  const { run, ending, events, kind, latest } = account;
  const { outcome } = ending;
  const copier = new Copier(
    trace,
    redactor,
    new Snapshots(redactor, [run.object.name, run.object.namespace]),
  );
  // These come first, while the record has room.
  const object = copier.object(kind, account.given);
  const status = isJsonObject(latest.status) ? copier.field(kind, latest.status, ["status"]) : undefined;
  const writes = trace.writes.map((write) => copier.write(write));
  const related = relatedOf(trace, account.children);
  const excess = related.length - MOST_RELATED;
  return {
    run,
    operator: account.operator,
    handler: account.handler,
    causes: account.causes,
    attempt: account.attempt,
    queuedFor: rounded(account.queuedFor),
    started: trace.started.time,
    duration: rounded(ending.duration),
    outcome,
    reason: ending.reason,
    message: ending.message,
    error: ending.error,
    source: outcome === "waiting" || outcome === "failed" || outcome === "stalled" ? trace.last : undefined,
    next: ending.next,
    object,
    clock: trace.clock.slice(),
    reads: trace.reads.map((read) => copier.read(read)),
    writes,
    logs: trace.logs.map((line) => copier.log(line)),
    events: events.length > 0 ? (serialize(events, redactor) as RunRecord["events"]) : [],
    related: related.slice(0, MOST_RELATED).map((entry) => copier.related(entry)),
    kinds: trace.kinds && [...trace.kinds.values()].map((kind) => serialize(kind, redactor) as RecordedKind),
    status: status as Snapshot | undefined,
    omitted: excess > 0 ? { ...trace.omitted, related: excess } : trace.omitted && { ...trace.omitted },
  };
}

interface Relation extends Pick<Related, "relation" | "prunable"> {
  readonly ref: ObjectRef;
  readonly object: KubeObject | undefined;
}

function relatedOf(trace: Trace, children: readonly ChildAtHand[]): Relation[] {
  const related = new Map<string, Relation>();
  const add = (
    relation: Relation["relation"],
    ref: ObjectRef,
    object: unknown,
    prunable?: boolean,
  ): unknown =>
    related.set(`${ref.cluster} ${ref.apiVersion} ${ref.kind} ${ref.namespace} ${ref.name}`, {
      relation,
      prunable,
      ref,
      object: object as KubeObject,
    });
  for (const { call, place, objects, error } of trace.reads) {
    const { kind, namespace, name = "", cluster } = place;
    if (call === "get" && !error)
      add("read", { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name, cluster }, objects[0]);
  }
  for (const { child, prunable, cluster } of children) {
    const { namespace, name } = child.metadata;
    add(
      "child",
      { apiVersion: child.apiVersion, kind: child.kind, namespace, name, cluster },
      child,
      prunable,
    );
  }
  return [...related.values()];
}

// A kind's readyWhen is the user's code, and a run that never called it must not lose its record to it.
function stateOf(object: KubeObject): Pick<Readiness, "state" | "message"> {
  try {
    return readiness(object);
  } catch (error) {
    return { state: "progressing", message: `Its kind's readyWhen threw: ${messageOf(error)}` };
  }
}

class Copier {
  readonly #snapshots: Snapshots;
  readonly #trace: Trace;
  readonly #redactor: Redactor;

  constructor(trace: Trace, redactor: Redactor, snapshots: Snapshots) {
    this.#snapshots = snapshots;
    this.#trace = trace;
    this.#redactor = redactor;
  }

  object(kind: Kind, object: unknown): Snapshot {
    return this.field(kind, object, []) as Snapshot;
  }

  field(kind: Kind, value: unknown, path: Path): unknown {
    return this.#snapshots.of(value, sensitiveFieldsOf(kind), path);
  }

  read(read: Trace["reads"][number]): RecordedRead {
    const { place, labels, fields, started, error } = read;
    return {
      call: read.call,
      target: this.#target(place, place.name),
      labels: labels ? this.#snapshots.name(labels) : undefined,
      fields: fields ? this.#snapshots.name(fields) : undefined,
      objects: read.objects.map((object) => this.object(place.kind, object)),
      omitted: read.omitted || undefined,
      served: read.served,
      at: rounded(started - this.#trace.started.tick),
      duration: rounded(read.ended - started),
      source: read.source,
      error: error === undefined ? undefined : describeError(error, this.#redactor),
    };
  }

  write(write: Trace["writes"][number]): RecordedWrite {
    const { place, body, result, started, error } = write;
    const { kind } = place;
    const changes = changesOf(write);
    return {
      call: write.call,
      verb: write.verb,
      target: this.#target(place, place.name ?? "") as RecordedWrite["target"],
      outcome: write.outcome,
      effect: write.effect,
      adopts: this.#trace.isAdopting(write) || undefined,
      changes: changes?.slice(0, MOST_CHANGES).map((change) => this.#change(kind, change)),
      omitted: changes && changes.length > MOST_CHANGES ? changes.length - MOST_CHANGES : undefined,
      body: Array.isArray(body) ? this.#operations(kind, body) : body && this.object(kind, body),
      result: result === undefined ? undefined : this.object(kind, result),
      at: rounded(started - this.#trace.started.tick),
      duration: rounded(write.ended - started),
      source: this.#trace.sourceOf(write, changes),
      error: error === undefined ? undefined : describeError(error, this.#redactor),
    };
  }

  log({ at, level, message, fields, source }: RecordedLog): RecordedLog {
    return {
      at: rounded(at),
      level,
      message: safeText(message, this.#redactor, 4096),
      fields: fields && (this.#snapshots.of(fields, []) as JsonObject),
      source,
    };
  }

  related({ relation, ref, object, prunable }: Relation): Related {
    const { state, message } = object ? stateOf(object) : { state: "absent" as const, message: "" };
    const { apiVersion, kind, namespace, name, cluster } = ref;
    return {
      relation,
      object: {
        apiVersion,
        kind,
        namespace: namespace || undefined,
        name: this.#snapshots.name(name),
        cluster,
      },
      state,
      message: state !== "ready" && message ? safeText(message, this.#redactor, 512) : undefined,
      prunable,
      labels: prunable ? (this.#snapshots.of(object?.metadata.labels ?? {}, [], []) as Snapshot) : undefined,
    };
  }

  #change(kind: Kind, change: FieldChange): FieldChange {
    const { path } = change;
    const shown: { path: Path; before?: unknown; after?: unknown } = {
      path: path.map((step) => (typeof step === "string" ? this.#snapshots.name(step) : step)),
    };
    if ("before" in change) shown.before = this.field(kind, change.before, path);
    if ("after" in change) shown.after = this.field(kind, change.after, path);
    return shown;
  }

  // The operations of a JSON patch, whose values are hidden by where they would go.
  #operations(kind: Kind, operations: readonly unknown[]): unknown[] {
    return operations.slice(0, MOST_CHANGES).map((operation) => {
      const { value, ...rest } = isJsonObject(operation) ? operation : { value: undefined, path: "" };
      return {
        ...(this.#snapshots.of(rest, []) as JsonObject),
        ...(value !== undefined && { value: this.field(kind, value, parsePointer(String(rest.path))) }),
      };
    });
  }

  #target(
    { kind: { apiVersion, kind }, namespace, subresource, cluster }: Place,
    name: string | undefined,
  ): Target {
    return {
      apiVersion,
      kind,
      namespace: namespace || undefined,
      name: name && this.#snapshots.name(name),
      subresource,
      cluster,
    };
  }
}

function rounded(milliseconds: number): number {
  return Math.round(milliseconds * 10) / 10;
}
