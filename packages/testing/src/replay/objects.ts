// The objects of one server in a replay: those of the record as they were before the run, and those given by hand.
import type { Kind, KubeObject } from "@trimtab/core";
import { kindId } from "@trimtab/core/client";
import { isResource } from "@trimtab/core/description";
import { clone, type JsonObject, setAt, valueAt } from "@trimtab/core/json";
import { type Identity, isKept, markAsChild, ownerKeyOf, seenVia } from "@trimtab/core/replay";
import { timestamp } from "@trimtab/core/time";
import type { FieldChange, RunRecord, Snapshot, Target } from "@trimtab/protocol";
import type { Given } from "./given.ts";
import { filledIn } from "./marks.ts";
import { placeOf } from "./recording.ts";

/** What the objects are made from. */
export interface Sources {
  readonly record: RunRecord | undefined;
  /** The recorded object, or the one given by hand. */
  readonly subject: Snapshot;
  /** For another cluster, which does not hold the object: the same as the operator's own cluster has it. */
  readonly owner: KubeObject | undefined;
  readonly kind: Kind;
  readonly objects: readonly Given[];
  readonly children: readonly Given[];
  readonly identity: Identity;
  /** The field managers in the controller's `takeOver`. */
  readonly formerManagers: readonly string[];
}

/** Names a stored object. */
export function targetOf({ apiVersion, kind, metadata }: KubeObject): Target & { name: string } {
  return { apiVersion, kind, namespace: metadata?.namespace, name: metadata?.name };
}

/** What is known of the cluster, and what is not. */
export class Objects {
  readonly subject: KubeObject;
  /** Children of which the record has only the name, by place. */
  readonly nameOnly = new Map<string, KubeObject>();
  /** `undefined` for an object that is known to be absent. */
  readonly #known = new Map<string, KubeObject | undefined>();
  readonly #byHand = new Map<string, JsonObject>();
  /** The places, and the ids of the kinds, where the record's answers may no longer hold. */
  readonly #changed = new Set<string>();
  readonly #sources: Sources;
  #made = 0;

  constructor(sources: Sources) {
    const { record, kind, objects, children, identity, owner } = sources;
    this.#sources = sources;
    const subject = record
      ? (sources.subject as unknown as KubeObject)
      : this.#placed(kind, sources.subject, "default");
    const place = (given: Given): KubeObject[] =>
      given.bodies.map((body) => this.#placed(given.kind, body, subject.metadata.namespace ?? "default"));
    for (const object of [...objects, ...children].flatMap(place)) {
      this.#byHand.set(placeOf(targetOf(object)), { ...object });
    }
    this.subject = owner ?? (record ? this.completed(subject) : this.created(this.completed(subject)));
    if (!owner) this.#known.set(placeOf(targetOf(subject)), this.subject);
    if (record) this.#takeFrom(record);
    for (const given of [...objects, ...children]) {
      for (const body of place(given)) {
        const object =
          this.get(targetOf(body)) ?? withDefaults(given.kind, this.created(this.completed(body)));
        if (children.includes(given)) this.#mark(object, false, given.cluster);
        this.set(targetOf(body), object);
      }
    }
    const applied = { manager: identity.fieldManager, operation: "Apply", fieldsV1: {} } as const;
    const bystanders = record ? bystandersOf(record) : new Set();
    for (const [place, object] of this.#known) {
      if (bystanders.has(place) && !this.#byHand.has(place)) continue;
      // A record leaves out managedFields, by which the runtime tells a child from a copy of its labels.
      if (!object || ownerKeyOf(object, identity) === undefined) continue;
      object.metadata.managedFields = [applied];
    }
    // Of an object with no marks, the run's writes tell: an earlier operator had written what it pruned, and what
    // it could apply without adopting was a child that had been stripped.
    for (const { call, target, outcome, adopts } of record?.writes ?? []) {
      const metadata = this.get(target)?.metadata;
      if (!metadata) continue;
      if (call === "prune") metadata.managedFields ??= sources.formerManagers.map((manager) => ({ manager }));
      if (call === "apply" && outcome !== "conflict" && !adopts && !this.#byHand.has(placeOf(target)))
        metadata.managedFields ??= [applied];
    }
  }

  get(target: Target): KubeObject | undefined {
    return this.#known.get(placeOf(target));
  }

  /** Every object of a kind, in a namespace or in all. */
  list({ namespace, ...kind }: Target): KubeObject[] {
    return [...this.#known.values()].filter(
      (object): object is KubeObject =>
        object !== undefined &&
        kindId(object) === kindId(kind) &&
        [undefined, object.metadata.namespace].includes(namespace),
    );
  }

  set(target: Target, object: KubeObject | undefined): void {
    this.#known.set(placeOf(target), object);
    this.nameOnly.delete(placeOf(target));
    this.#changed.add(placeOf(target)).add(kindId(target));
  }

  /** Whether an object, or a whole kind, is known without a recorded answer. */
  knows(target: Target): boolean {
    const { record, objects, children } = this.#sources;
    if (
      !record ||
      [...objects, ...children].some(({ kind, isAll }) => isAll && kindId(kind) === kindId(target))
    )
      return true;
    return this.#known.has(placeOf(target)) && !this.nameOnly.has(placeOf(target));
  }

  /** Whether an object is known only as the owner of another, and is not of the controller's own kind. */
  isUnknownOwner(target: Target): boolean {
    if (target.kind === this.subject.kind || this.knows(target)) return false;
    return [...this.#known.values()].some((object) =>
      object?.metadata.ownerReferences?.some(
        ({ kind, name }) => kind === target.kind && name === target.name,
      ),
    );
  }

  wasGiven(target: Target): boolean {
    return this.#byHand.has(placeOf(target));
  }

  /** Whether the replay has written, or was given, an object or any of a kind. */
  isChanged(target: Target): boolean {
    return this.#changed.has(target.name === undefined ? kindId(target) : placeOf(target));
  }

  /** A copy of a recorded object, with what was given for it by hand. */
  completed(snapshot: Snapshot | KubeObject): KubeObject {
    const object = clone(snapshot) as KubeObject;
    const byHand = this.#byHand.get(placeOf(targetOf(object)));
    return byHand ? (filledIn(object, clone(byHand)) as KubeObject) : object;
  }

  /** A body with what the server gives every new object. */
  created(body: KubeObject): KubeObject {
    const stored = {
      uid: `00000000-0000-4000-8000-${String(++this.#made).padStart(12, "0")}`,
      // To the runtime, version 1 means that an object must not exist.
      resourceVersion: "2",
      creationTimestamp: timestamp(),
      ...("spec" in body && { generation: 1 }),
    };
    return { ...body, metadata: { ...stored, ...body.metadata } };
  }

  #placed(kind: Kind, body: Snapshot, namespace: string): KubeObject {
    const object = clone(body) as unknown as KubeObject;
    if (kind.scope === "Namespaced") object.metadata.namespace ??= namespace;
    return object;
  }

  // The first that the run learnt of an object is how it was before.
  #takeFrom({ reads, writes, related }: RunRecord): void {
    const note = (target: Target, snapshot: Snapshot | undefined): void => {
      if (!this.#known.has(placeOf(target)))
        this.#known.set(placeOf(target), snapshot && this.completed(snapshot));
    };
    const calls = [...reads, ...writes].filter(({ error }) => !error);
    for (const call of calls.sort((left, right) => left.at + left.duration - right.at - right.duration)) {
      if (call.target.subresource && call.target.subresource !== "status") continue;
      const target = { ...call.target, subresource: undefined };
      if ("objects" in call) {
        if (target.name && !call.omitted) note(target, call.objects[0]);
        else for (const object of call.objects) note(targetOf(object as unknown as KubeObject), object);
      } else if (call.effect === "created") note(target, undefined);
      else if (call.verb === "delete" && call.result) note(target, undeleted(call.result));
      else if (call.result)
        note(target, call.effect === "updated" ? before(call.result, call.changes) : call.result);
    }
    for (const { relation, object: target, state, message, prunable, labels } of related) {
      if (relation !== "child" || state === "absent" || this.#known.has(placeOf(target))) continue;
      const { apiVersion, kind, cluster, ...place } = target;
      const child = this.created(
        this.completed({ apiVersion, kind, metadata: { ...place, ...(labels && { labels }) } }),
      );
      // Where the record does not say, a child may have outlived the run because it is kept.
      this.#mark(child, !(prunable ?? this.#byHand.has(placeOf(target))), cluster);
      if (message === "It is being deleted") child.metadata.deletionTimestamp = timestamp();
      this.#known.set(placeOf(target), child);
      this.nameOnly.set(placeOf(target), child);
    }
  }

  #mark(child: KubeObject, keep: boolean, cluster: string | undefined): void {
    const marked = clone(child);
    markAsChild(marked, seenVia(this.subject, cluster), this.#sources.identity, keep);
    Object.assign(child.metadata, marked.metadata, {
      annotations: { ...child.metadata.annotations, ...marked.metadata.annotations },
    });
  }
}

/** The places of what the run read from the cache, and could not have pruned, whatever its labels. */
function bystandersOf({ reads, writes, related, omitted }: RunRecord): Set<string> {
  if (omitted?.related || omitted?.writes) return new Set();
  const placesRead = (...calls: string[]): string[] =>
    reads
      .flatMap(({ call, objects }) => (calls.includes(call) ? (objects as unknown as KubeObject[]) : []))
      .flatMap((object) => (isKept(object) ? [] : placeOf(targetOf(object))));
  const children = new Set([
    ...placesRead("children"),
    ...related.filter(({ relation }) => relation === "child").map(({ object }) => placeOf(object)),
    ...writes.filter(({ call }) => call !== "patch").map(({ target }) => placeOf(target)),
  ]);
  for (const { object, prunable } of related) if (prunable === false) children.delete(placeOf(object));
  return new Set(placesRead("get", "list", "children").filter((place) => !children.has(place)));
}

/** A resourceVersion some steps from another. */
export function versionFrom(version: unknown, steps: bigint): string {
  return String((typeof version === "string" && /^\d+$/.test(version) ? BigInt(version) : 3n) + steps);
}

function before(result: Snapshot, changes: readonly FieldChange[] = []): Snapshot {
  const object = clone(result);
  for (const { path, before: value, after } of changes.toReversed()) {
    const [list, index] = [valueAt(object, path.slice(0, -1)), path.at(-1)];
    if (after === undefined && Array.isArray(list) && typeof index === "number")
      list.splice(index, 0, clone(value));
    else setAt(object, path, clone(value));
  }
  const version = ["metadata", "resourceVersion"];
  if (valueAt(object, version) === valueAt(result, version)) {
    setAt(object, version, versionFrom(valueAt(result, version), -1n));
  }
  return object;
}

// The answer to the deletion of an object that lingers shows it as being deleted already.
function undeleted(result: Snapshot): Snapshot {
  const object = before(result);
  setAt(object, ["metadata", "deletionTimestamp"], undefined);
  return object;
}

// The server fills in the defaults of a CRD.
function withDefaults(kind: Kind, object: KubeObject): KubeObject {
  const parsed = isResource(kind) ? kind.parse(object) : undefined;
  return parsed?.valid ? parsed.object : object;
}
