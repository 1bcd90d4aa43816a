// Turns a run's notes into its record: redacted, and cut to size.
import type {
  Call,
  ObjectRef,
  RecordedRead,
  RecordedWrite,
  Related,
  RunRecord,
  Snapshot,
  Target,
} from "@trimtab/protocol/record";
import type { Redactor } from "../events/redactor.ts";
import { describeError, safeText, serialize } from "../events/serialize.ts";
import { isJsonObject, type JsonObject } from "../json/value.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import { readiness } from "../resource/readiness.ts";
import { sensitiveFieldsOf } from "../resource/sensitive.ts";
import { Snapshots, withoutBookkeeping } from "./snapshot.ts";
import { changesOf, type Place, type Trace } from "./trace.ts";

/** What a record needs beside the notes. */
export interface Account {
  readonly facts: Omit<
    RunRecord,
    "started" | "object" | "clock" | "reads" | "writes" | "logs" | "related" | "status" | "omitted" | "source"
  >;
  readonly kind: Kind;
  readonly given: KubeObject;
  readonly latest: KubeObject & { status?: unknown };
  readonly children: readonly KubeObject[];
}

const MOST_RELATED = 200;
const MOST_CHANGES = 200;

/** The record of a run that has ended. */
export function recordOf(trace: Trace, account: Account, redactor: Redactor): RunRecord {
  const { facts, kind, given, latest } = account;
  const { name, namespace } = facts.run.object;
  const copier = new Copier(trace, redactor, new Snapshots(redactor, [name, namespace]));
  const object = copier.object(kind, given);
  const status = isJsonObject(latest.status) && copier.field(kind, latest.status, ["status"]);
  const writes = trace.writes.map((write) => copier.write(write));
  const related = relatedOf(trace, account.children);
  const omitted = {
    ...trace.omitted,
    ...(related.length > MOST_RELATED && { related: related.length - MOST_RELATED }),
  };
  const hasLine = facts.outcome === "waiting" || facts.outcome === "failed" || facts.outcome === "stalled";
  return {
    ...facts,
    started: trace.started.time,
    duration: rounded(facts.duration),
    queuedFor: rounded(facts.queuedFor),
    object,
    clock: [...trace.clock],
    reads: trace.reads.map((read) => copier.read(read)),
    writes,
    logs: trace.logs.map(({ at, level, message, fields, source }) => ({
      at: rounded(at),
      level,
      message: safeText(message, redactor, 4096),
      ...(fields && { fields: copier.snapshots.of(fields, []) as JsonObject }),
      ...(source && { source }),
    })),
    events: serialize(facts.events, redactor) as RunRecord["events"],
    related: related.slice(0, MOST_RELATED).map((entry) => copier.related(entry)),
    ...(status !== false && { status: status as Snapshot }),
    ...(Object.keys(omitted).length > 0 && { omitted }),
    ...(hasLine && trace.last && { source: trace.last }),
  };
}

interface Relation {
  readonly relation: Related["relation"];
  readonly ref: ObjectRef;
  readonly object: KubeObject | undefined;
}

function relatedOf(trace: Trace, children: readonly KubeObject[]): Relation[] {
  const related = new Map<string, Relation>();
  const add = (relation: Relation["relation"], ref: ObjectRef, object: unknown): unknown =>
    related.set(`${ref.apiVersion} ${ref.kind} ${ref.namespace} ${ref.name}`, {
      relation,
      ref,
      object: object as KubeObject,
    });
  for (const { call, place, objects, error } of trace.reads) {
    const { kind, namespace, name = "" } = place;
    if (call === "get" && !error)
      add("read", { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name }, objects[0]);
  }
  for (const child of children) {
    const { namespace, name } = child.metadata;
    add("child", { apiVersion: child.apiVersion, kind: child.kind, namespace, name }, child);
  }
  return [...related.values()];
}

class Copier {
  readonly snapshots: Snapshots;
  readonly #trace: Trace;
  readonly #redactor: Redactor;

  constructor(trace: Trace, redactor: Redactor, snapshots: Snapshots) {
    this.snapshots = snapshots;
    this.#trace = trace;
    this.#redactor = redactor;
  }

  object(kind: Kind, object: unknown): Snapshot {
    return this.field(kind, withoutBookkeeping(object), []) as Snapshot;
  }

  field(kind: Kind, value: unknown, path: readonly (string | number)[]): unknown {
    return this.snapshots.of(value, sensitiveFieldsOf(kind), path);
  }

  read(read: Trace["reads"][number]): RecordedRead {
    const { call, place, labels, fields, served, objects, omitted } = read;
    return {
      call,
      target: this.#target(place),
      ...(labels && { labels: this.snapshots.name(labels) }),
      ...(fields && { fields: this.snapshots.name(fields) }),
      objects: objects.map((object) => this.object(place.kind, object)),
      ...(omitted ? { omitted } : undefined),
      ...(served !== undefined && { served }),
      ...this.#call(read),
    };
  }

  write(write: Trace["writes"][number]): RecordedWrite {
    const { call, verb, place, outcome, effect, body, result } = write;
    const { kind } = place;
    const changes = changesOf(write);
    return {
      call,
      verb,
      target: { name: "", ...this.#target(place) },
      outcome,
      ...(effect && { effect }),
      ...(changes && {
        changes: changes.slice(0, MOST_CHANGES).map((change) => ({
          path: change.path.map((step) => (typeof step === "string" ? this.snapshots.name(step) : step)),
          ...("before" in change && { before: this.field(kind, change.before, change.path) }),
          ...("after" in change && { after: this.field(kind, change.after, change.path) }),
        })),
      }),
      ...(changes && changes.length > MOST_CHANGES && { omitted: changes.length - MOST_CHANGES }),
      ...(body !== undefined && {
        body: Array.isArray(body) ? this.#operations(kind, body) : this.object(kind, body),
      }),
      ...(result !== undefined && { result: this.object(kind, result) }),
      ...this.#call({ ...write, source: this.#trace.sourceOf(write, changes) }),
    };
  }

  related({ relation, ref, object }: Relation): Related {
    const { state, message } = object ? readiness(object) : { state: "absent" as const, message: "" };
    const { apiVersion, kind, namespace, name } = ref;
    return {
      relation,
      object: { apiVersion, kind, ...(namespace && { namespace }), name: this.snapshots.name(name) },
      state,
      ...(state !== "ready" && message && { message: safeText(message, this.#redactor, 512) }),
    };
  }

  // The operations of a JSON patch, whose values are hidden by where they would go.
  #operations(kind: Kind, operations: readonly unknown[]): unknown[] {
    return operations.slice(0, MOST_CHANGES).map((operation) => {
      const { value, ...rest } = isJsonObject(operation) ? operation : { value: undefined, path: "" };
      const steps = String(rest.path).split("/").slice(1);
      const path = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
      return {
        ...(this.snapshots.of(rest, []) as JsonObject),
        ...(value !== undefined && { value: this.field(kind, value, path) }),
      };
    });
  }

  #target({ kind: { apiVersion, kind }, namespace, name, subresource }: Place): Target {
    return {
      apiVersion,
      kind,
      ...(namespace && { namespace }),
      ...(name !== undefined && { name: this.snapshots.name(name) }),
      ...(subresource && { subresource }),
    };
  }

  #call({
    started,
    ended,
    source,
    error,
  }: Pick<Trace["reads"][number], "started" | "ended" | "source" | "error">): Call {
    return {
      at: rounded(started - this.#trace.started.tick),
      duration: rounded(ended - started),
      ...(source && { source }),
      ...(error !== undefined && { error: describeError(error, this.#redactor) }),
    };
  }
}

function rounded(milliseconds: number): number {
  return Math.round(milliseconds * 10) / 10;
}
