// Compares what a namespace holds with what the model expects. No I/O.
import { isDeepStrictEqual } from "node:util";
import type { Condition, KubeObject } from "@trimtab/core";
import { CHILDREN, type Field } from "./children.ts";
import type { ChildModel, SiteModel } from "./model.ts";
import { readAt, withValue } from "./place.ts";

/** An owner, and the objects that have the names of its possible children. */
export interface Snapshot {
  readonly owner: KubeObject & { status?: { observedGeneration?: number; conditions?: Condition[] } };
  readonly children: ReadonlyMap<string, KubeObject>;
}

/** What tells a child from one that was made in its place. */
export interface Identity {
  readonly uid: string;
  readonly password: unknown;
}

/** A promise that is not kept. */
export interface Violation {
  readonly invariant: "declared" | "dropped" | "intact" | "owned" | "ready" | "quiet";
  readonly detail: string;
}

// What the server fills in inside a field. It also leaves out an empty `value`, and picks a `nodePort`.
const DEFAULTS: Record<string, unknown> = {
  value: "",
  apiVersion: "v1",
  protocol: "TCP",
  scheme: "HTTP",
  defaultMode: 0o644,
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
};

/** The identity of a live child. */
export function identityOf(child: KubeObject): Identity {
  return { uid: child.metadata.uid, password: readAt(child, ["data", "password"]) };
}

/** All that is wrong in one namespace. `identities` has those of the children that have been seen before. */
export function* violationsIn(
  { owner, children }: Snapshot,
  site: SiteModel,
  identities: ReadonlyMap<string, Identity>,
): Generator<Violation> {
  yield* ofOwner(owner, site);
  for (const name of Object.keys(CHILDREN)) {
    const [live, child, identity] = [children.get(name), site.children[name], identities.get(name)];
    if (!child) {
      yield* differences("dropped", name, live && "present", undefined);
      continue;
    }
    if (identity) yield* differences("intact", name, live && identityOf(live), identity);
    yield* differences("declared", name, live && "present", "present");
    if (!live) continue;
    const controller = live.metadata.ownerReferences?.find((reference) => reference.controller);
    yield* differences("owned", `the controller of ${name}`, controller?.uid, owner.metadata.uid);
    yield* ofFields(live, child);
  }
}

function* ofOwner({ metadata, status }: Snapshot["owner"], site: SiteModel): Generator<Violation> {
  const condition = (wanted: string) => status?.conditions?.find(({ type }) => type === wanted);
  const ready = condition("Ready");
  yield* differences("ready", `Ready (${ready?.reason}: ${ready?.message})`, ready?.status, "True");
  yield* differences("ready", "observedGeneration", status?.observedGeneration, metadata.generation);
  yield* differences("declared", "our condition", condition("Note")?.message, site.message);
  yield* differences("intact", "their condition", condition("Remark")?.message, site.remark);
}

function* ofFields(live: KubeObject, { declared, foreign }: ChildModel): Generator<Violation> {
  const { name } = live.metadata;
  for (const [id, field] of Object.entries(CHILDREN[name]!.fields)) {
    const invariant = id in declared ? "declared" : id in foreign ? "intact" : "dropped";
    const wanted = withValue({}, field.place, declared[id] ?? foreign[id] ?? field.fallback);
    yield* differences(invariant, `${id} of ${name}`, valueOf(live, field), valueOf(wanted, field));
  }
}

function valueOf(object: object, { place }: Field): unknown {
  const json = JSON.stringify(readAt(object, place), (key, value: unknown) =>
    key === "nodePort" || DEFAULTS[key] === value ? undefined : value,
  );
  return json && JSON.parse(json);
}

function differences(
  invariant: Violation["invariant"],
  what: string,
  seen: unknown,
  wanted: unknown,
): Violation[] {
  if (isDeepStrictEqual(seen, wanted)) return [];
  const show = (value: unknown) => JSON.stringify(value) ?? "absent";
  return [{ invariant, detail: `${what} is ${show(seen)}, and should be ${show(wanted)}` }];
}
