// What one run has done, as it happened. Nothing here is redacted yet: a run may read a Secret after it has met
// a copy of one of its values, so that waits for the run's end.
import type {
  FieldChange,
  RecordedKind,
  RecordedLog,
  RecordedRead,
  RecordedWrite,
  SourceLine,
} from "@trimtab/protocol/record";
import { keyFor, kindId, placeOf, placeVia } from "../cache/key.ts";
import { authorsOf, changesBetween } from "../cache/managed-fields.ts";
import type { ApiRequest, Origin } from "../client/request.ts";
import type { Edit } from "../json/diff.ts";
import { clone, isJsonObject, valueAt } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import type { Clock } from "../time/clock.ts";
import { COPIES_ANNOTATION } from "./copies.ts";
import { withoutBookkeeping } from "./snapshot.ts";
import { throwerOf } from "./source.ts";

/** What a call named. */
export type Place = Pick<ApiRequest, "kind" | "namespace" | "name" | "subresource" | "cluster">;

interface Entry {
  readonly place: Place;
  readonly started: number;
  readonly source?: SourceLine | undefined;
  readonly error?: unknown;
}

type TracedKind = Omit<RecordedKind, "error"> & { readonly error?: Error };

/** A read. Its objects must not change afterwards. */
export interface TracedRead extends Entry, Pick<RecordedRead, "call" | "labels" | "fields" | "served"> {
  readonly objects: readonly unknown[];
  readonly omitted?: number;
}

/** A write. `before` is the cache's own, with its managedFields. */
export interface TracedWrite extends Entry, Origin, Pick<RecordedWrite, "verb" | "outcome" | "effect"> {
  readonly before?: KubeObject | undefined;
  readonly result?: unknown;
  /** The field manager that it was sent as. */
  readonly manager?: string | undefined;
  /** What `changesOf` has found. The log, the record and a diagnosis may each ask. */
  changes?: readonly FieldChange[] | undefined;
}

type Timed<T> = T & { readonly ended: number };

const LIMITS = { clock: 1000, reads: 500, writes: 500, logs: 200 };
// Annotations that only tell of the write itself.
const OF_THE_APPLY: readonly unknown[] = ["trimtab.dev/applied", COPIES_ANNOTATION];
/** The most objects that are kept of one list. */
export const MOST_LISTED = 100;

/** The notes of one run. */
export class Trace {
  readonly clock: number[] = [];
  readonly reads: Timed<TracedRead>[] = [];
  readonly writes: Timed<TracedWrite>[] = [];
  readonly logs: RecordedLog[] = [];
  /** What discovery has said last of each kind. */
  kinds: Map<string, TracedKind> | undefined;
  omitted: Partial<Record<keyof typeof LIMITS, number>> | undefined;
  /** On the monotonic clock, and in milliseconds since 1970. */
  readonly started: { readonly tick: number; readonly time: number };
  /** The line of the `ctx` call that is being made right now. */
  caller: SourceLine | undefined;
  /** The line that the handler was last seen at, and in the end the one that ended the run. */
  last: SourceLine | undefined;
  /** The lines that set each field of the status. */
  readonly statusSources = new Map<string, SourceLine | undefined>();
  readonly #time: Clock;
  #blamed: Map<unknown, SourceLine> | undefined;
  #adopted: Set<string> | undefined;

  constructor(time: Clock) {
    this.#time = time;
    this.started = { tick: time.now(), time: Date.now() };
  }

  noteTime(time: number): void {
    if (this.#hasRoom("clock")) this.clock.push(time);
  }

  noteRead(read: TracedRead): void {
    if (!this.#hasRoom("reads")) return;
    const omitted = (read.omitted ?? 0) + Math.max(0, read.objects.length - MOST_LISTED);
    const objects = read.objects.slice(0, MOST_LISTED);
    this.reads.push(Object.assign(read, { objects, omitted, ended: this.#time.now() }));
  }

  noteWrite(write: TracedWrite): void {
    // The runtime's own few come last, and say the most.
    const closing = write.outcome === "written" && (write.call === "status" || write.call === "finalizer");
    if (this.#hasRoom("writes", closing ? 10 : 0))
      this.writes.push(Object.assign(write, { ended: this.#time.now() }));
  }

  /** A failure keeps what was found before it. */
  noteKind(kind: TracedKind): void {
    const id = `${kind.cluster} ${kindId(kind)}`;
    const earlier = (this.kinds ??= new Map<string, TracedKind>()).get(id);
    if (earlier || this.kinds.size < LIMITS.reads)
      this.kinds.set(id, kind.error ? { ...earlier, ...kind } : kind);
  }

  /** Notes that an object, as `placeVia` names it, was not ours when `ctx.apply` found it. */
  noteAdoption(place: string): void {
    (this.#adopted ??= new Set()).add(place);
  }

  isAdopting({ call, place: { kind, namespace, name = "", cluster } }: TracedWrite): boolean {
    return (
      call === "apply" &&
      this.#adopted?.has(placeVia(cluster, placeOf(kind, keyFor(namespace, name)))) === true
    );
  }

  noteLog(
    { level, message, fields }: Pick<RecordedLog, "level" | "message" | "fields">,
    source = this.caller,
  ): void {
    const at = this.#time.now() - this.started.tick;
    if (this.#hasRoom("logs")) this.logs.push({ at, level, message, fields, source });
  }

  /** The stack of an error from a `ctx` call is the runtime's, so the call's line is noted for it. */
  blame(error: unknown, source: SourceLine | undefined): void {
    this.#blamed ??= new Map();
    if (source && this.#blamed.size < LIMITS.writes) this.#blamed.set(error, source);
  }

  /** The line of the `ctx` call that failed with an error. */
  blamed(error: unknown): SourceLine | undefined {
    return this.#blamed?.get(error);
  }

  noteThrown(error: unknown): void {
    this.last = this.blamed(error) ?? throwerOf(error);
  }

  /** The line behind a write, or behind one of its changes. */
  sourceOf(write: TracedWrite, changes: readonly FieldChange[] = []): SourceLine | undefined {
    if (write.call !== "status" || write.source) return write.source;
    if (write.outcome !== "written") return [...this.statusSources.values()].find(Boolean);
    for (const change of changes) {
      const field = statusFieldsOf(change).find((name) => this.statusSources.get(name));
      if (field !== undefined) return this.statusSources.get(field);
    }
    return undefined;
  }

  #hasRoom(list: keyof typeof LIMITS, extra = 0): boolean {
    if (this[list].length < LIMITS[list] + extra) return true;
    this.omitted ??= {};
    this.omitted[list] = (this.omitted[list] ?? 0) + 1;
    return false;
  }
}

/** A copy of an answer that goes to the handler, which may change it. */
export function retain(object: unknown): unknown {
  return clone(withoutBookkeeping(object));
}

/** What an update changed, if the earlier version is known. */
export function changesOf(write: TracedWrite): readonly FieldChange[] | undefined {
  return (write.changes ??= findChanges(write));
}

function findChanges(write: TracedWrite): FieldChange[] | undefined {
  const { before, result, effect, place, call, verb, manager } = write;
  if (effect !== "updated" || !before || !isJsonObject(result) || result.kind !== before.kind)
    return undefined;
  // The cache's version may be behind, most often in a status that someone else keeps.
  const compared = place.subresource === "status" ? statusOnly : withoutBookkeeping;
  const mayWriteStatus = place.subresource === "status" || call === "client" || call === "patch";
  const earlier = compared(before);
  const stored = result as unknown as KubeObject;
  // An apply owns what it changes, so a field that only others own was changed by them. In a list, it may have moved.
  const isOfOthers = (edit: Edit): boolean => {
    if (call !== "apply" || verb !== "apply" || edit.path.some((step) => typeof step === "number"))
      return false;
    const authors = authorsOf(stored, [edit]);
    return authors.length > 0 && authors.every((author) => author !== manager);
  };
  return changesBetween(earlier, compared(stored))
    .filter(({ path }) => (path[0] !== "status" || mayWriteStatus) && !OF_THE_APPLY.includes(path[2]))
    .filter((edit) => !isOfOthers(edit))
    .map((edit) => {
      const { path } = edit;
      if (edit.op === "add") return { path, after: edit.value };
      const before = valueAt(earlier, path);
      return edit.op === "remove" ? { path, before } : { path, before, after: edit.value };
    });
}

function statusOnly({ status }: KubeObject & { status?: unknown }): KubeObject {
  return (status === undefined ? {} : { status }) as unknown as KubeObject;
}

function statusFieldsOf({ path, after }: FieldChange): string[] {
  return path.length > 1 ? [String(path[1])] : Object.keys(isJsonObject(after) ? after : {});
}
