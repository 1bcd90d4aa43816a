// `ctx.apply`: makes one child what its owner declares, without taking what is somebody else's.
import { describeObject } from "@trimtab/protocol/record";
import { parseKey } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import { Contention, isConflict, isFailedTest } from "../client/contention.ts";
import { ApiError, isAbsence } from "../client/errors.ts";
import { clone } from "../json/value.ts";
import { addFinalizerEdits, holds } from "../resource/finalizer.ts";
import type { KubeBody, KubeObject, ObjectMeta } from "../resource/object.ts";
import { isApplied } from "./applied.ts";
import type { Declaration } from "./declaration.ts";
import { detach } from "./keep.ts";
import { leaving, withoutLeft } from "./leave.ts";
import type { Lookup } from "./lookup.ts";
import { remarking } from "./once.ts";
import { Interruption, TerminalError } from "./outcome.ts";
import { canReference, claimOn, type Claim } from "./ownership.ts";
import { callsForRecreation, makeRoom } from "./recreate.ts";
import type { Scope } from "./scope.ts";
import type { Subject } from "./subject.ts";

/** What applying needs of a run. */
export interface ApplyHost {
  readonly scope: Scope;
  readonly subject: Subject;
  readonly lookup: Lookup;
  /** `first` when no run can have made a child yet. */
  readonly stage: "first" | "later" | "finalizing";
}

/**
 * Applies a child if that would change anything, and returns a copy of the live one. A dry run meets the same
 * refusals, and changes nothing.
 */
export async function applyChild(host: ApplyHost, child: Declaration, dryRun = false): Promise<KubeObject> {
  const live = await converge(host, child, dryRun);
  return child.options.keep && !dryRun ? detach(host.scope, child, live) : live;
}

async function converge(host: ApplyHost, child: Declaration, dryRun: boolean): Promise<KubeObject> {
  const { scope, subject, lookup } = host;
  const { kind, name, namespace, body, options } = child;
  const { identity, cache } = scope.env;
  const read = (): Promise<KubeObject | undefined> => scope.client.get(kind, name, { namespace });

  if (!dryRun && !options.keep && !canReference(subject.latest, namespace)) await holdOwner(host);
  const contention = new Contention(scope.signal);
  // A new object's children are made unseen, at one request each. Later, a missing one is looked for first.
  let unseen = host.stage === "first";
  let live = cache.of(kind).children().get(child.key) ?? (unseen ? undefined : await read());

  for (;;) {
    const claim = live && claimOn(live, subject.latest, identity, (key) => isOwnerGone(scope, key));
    if (live && claim && claim.type !== "ours" && !(options.adopt && claim.type !== "other")) {
      // Reading it subscribes, so the owner runs again when the name comes free.
      const subscribed = await lookup.get(kind, name, { namespace });
      if (subscribed?.metadata.resourceVersion === live.metadata.resourceVersion)
        throw nameTaken(child, claim);
      await contention.lost(nameTaken(child, claim));
      live = await read();
      continue;
    }
    const write = writeFor(host, child, { live, isOurs: claim?.type === "ours", dryRun });
    if (!write && live) {
      scope.learn(kind, live);
      if (!dryRun) scope.skipped(child.origin, "apply", { kind, namespace, name }, live);
      return clone(live);
    }
    try {
      const refers = (object?: KubeBody): boolean =>
        object?.metadata?.ownerReferences?.some(({ uid }) => uid === scope.memory.uid) ?? false;
      const attaches = live ? refers(body) && !refers(live) : !unseen;
      if (attaches && !dryRun && host.stage !== "finalizing") await checkOwnerStays(subject);
      // No object has version 1, so that apply creates or conflicts, and never takes over.
      if (!write || !live) return await send(child, body, { resourceVersion: "1" }, dryRun);
      try {
        return await write();
      } catch (error) {
        if (isOtherObject(error) || !(await callsForRecreation(scope, child, error))) throw error;
        if (dryRun) return live;
        await makeRoom(host, child, live);
        live = undefined;
      }
    } catch (error) {
      const vanished = options.once && live && (isFailedTest(error) || isAbsence(error));
      if (!isConflict(error) && !isOtherObject(error) && !vanished) throw error;
      await contention.lost(error);
      live = await read();
    }
    unseen = false;
  }
}

// The write that an existing object needs, if any.
function writeFor(
  { scope, subject }: ApplyHost,
  child: Declaration,
  { live, isOurs, dryRun }: { live: KubeObject | undefined; isOurs: boolean; dryRun: boolean },
): (() => Promise<KubeObject>) | undefined {
  if (!live) return undefined;
  const { body, options } = child;
  const { fieldManager } = scope.env.identity;
  if (options.once) return dryRun ? undefined : remarking(scope, subject.latest, child, live);
  if (isOurs && isApplied(withoutLeft(body, options.leave), live, fieldManager)) return undefined;
  const { uid, resourceVersion } = live.metadata;
  const sent = options.leave ? leaving(body, options.leave, live, fieldManager) : body;
  return () => send(child, sent, isOurs ? { uid } : { uid, resourceVersion }, dryRun);
}

function send(
  { kind, client }: Declaration,
  body: KubeBody,
  precondition: Partial<ObjectMeta>,
  dryRun: boolean,
): Promise<KubeObject> {
  const metadata = { ...body.metadata, ...precondition };
  return client.apply(kind, { ...body, metadata }, { force: true, dryRun });
}

function isOwnerGone({ env }: Scope, key: string): boolean {
  const view = env.cache.of(env.definition.kind).everything();
  return view.stateOf(parseKey(key).namespace ?? EVERYWHERE) === "synced" && !view.get(key);
}

// The garbage collector cannot remove this child, so its owner must wait for us.
async function holdOwner({ scope, subject }: ApplyHost): Promise<void> {
  const { finalizer } = scope.env.identity;
  await subject.edit("running", (owner) => addFinalizerEdits(owner, finalizer));
  if (!holds(subject.latest, finalizer)) throw beingDeleted();
}

// A child can vanish, or be orphaned, because its owner is going, and the child's watch can say so first.
async function checkOwnerStays(subject: Subject): Promise<void> {
  if ((await subject.refresh()).metadata.deletionTimestamp) throw beingDeleted();
}

/** Ends a run that found its object to be on the way out. The deletion's own event starts the next. */
export function beingDeleted(): Interruption {
  return new Interruption("cancelled", "Deleting", "The object's deletion began during the run");
}

function isOtherObject(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    (error.reason === "AlreadyExists" || error.causes.some(({ field }) => field === "metadata.uid"))
  );
}

function nameTaken({ kind, namespace, name }: Declaration, claim: Claim): Error {
  const child = describeObject({ ...kind, namespace, name });
  const adopt = "or apply it with { adopt: true } to take it over";
  if (claim.type === "predecessor" && claim.leaving) {
    return new Interruption(
      "waiting",
      "NameTaken",
      `${child} belongs to an object that was deleted, and is being removed`,
    );
  }
  const advice =
    claim.type === "other"
      ? `belongs to ${claim.holder}. Choose another name, or delete it`
      : claim.type === "predecessor"
        ? `was left by an object that was deleted. Delete it, ${adopt}`
        : `was not made by this operator. Choose another name, delete it, ${adopt}`;
  return new TerminalError(`${child} already exists, and ${advice}.`, { reason: "NameTaken" });
}
