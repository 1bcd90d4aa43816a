// `ctx.apply`: makes one child what its owner declares, without taking what is somebody else's.
import { keyFor, parseKey } from "../cache/key.ts";
import { EVERYWHERE } from "../cache/view.ts";
import { Contention, isConflict } from "../client/contention.ts";
import { ApiError } from "../client/errors.ts";
import { describeObject } from "../events/log-lines.ts";
import { clone, toWire } from "../json/value.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeBody, KubeObject, ObjectMeta } from "../resource/object.ts";
import { foldStringData, isApplied } from "./applied.ts";
import type { ApplyOptions } from "./context.ts";
import { addFinalizerEdits, holds } from "../resource/finalizer.ts";
import { checkDeclared, namespaceFor, type Lookup } from "./lookup.ts";
import { checkOptionNames } from "./option-names.ts";
import { Interruption, TerminalError } from "./outcome.ts";
import { canReference, claimOn, markAsChild, type Claim } from "./ownership.ts";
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

/** A child as its owner wants it. */
export interface Declaration {
  readonly kind: Kind;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly key: string;
  readonly body: KubeBody;
  readonly options: ApplyOptions;
}

const OPTIONS: Record<keyof ApplyOptions, true> = { adopt: true, keep: true };

/** Checks and completes a body. It is copied at once, so the handler may go on to change its own. */
export function declareChild(
  { scope, subject }: ApplyHost,
  kind: Kind,
  input: KubeBody,
  options: ApplyOptions,
): Declaration {
  checkDeclared(scope, kind, "owns");
  checkOptionNames(options, OPTIONS, "ctx.apply");
  const name = input?.metadata?.name;
  if (!name)
    throw invalid(`The ${kind.kind} given to ctx.apply needs a metadata.name, by which later runs find it.`);
  if ((input.kind ?? kind.kind) !== kind.kind || (input.apiVersion ?? kind.apiVersion) !== kind.apiVersion) {
    throw invalid(
      `ctx.apply was given the kind ${kind.kind} (${kind.apiVersion}), and a body that says ` +
        `${input.kind ?? kind.kind} (${input.apiVersion ?? kind.apiVersion}). Make them agree.`,
    );
  }
  const namespace = namespaceFor(scope, kind, input.metadata?.namespace);
  if (
    !scope.env.cache
      .of(kind)
      .children()
      .covers(namespace ?? EVERYWHERE)
  ) {
    throw invalid(
      `${describeObject({ ...kind, namespace, name })} would be in a namespace that this operator does not ` +
        `watch, so it could be neither repaired nor removed. Add "${namespace}" to the operator's namespaces.`,
    );
  }
  const metadata = { ...input.metadata, namespace };
  const body = toWire({ ...input, apiVersion: kind.apiVersion, kind: kind.kind, metadata });
  foldStringData(body);
  scope.learn(kind, body);
  markAsChild(body, subject.latest, scope.env.identity, options.keep ?? false);
  return { kind, name, namespace, key: keyFor(namespace, name), body, options };
}

function invalid(message: string): TerminalError {
  return new TerminalError(message, { reason: "InvalidChild" });
}

/** Applies a child if that would change anything, and returns a copy of the live one. */
export async function applyChild(host: ApplyHost, child: Declaration): Promise<KubeObject> {
  const { scope, subject, lookup } = host;
  const { kind, name, namespace, body, options } = child;
  const { identity, cache } = scope.env;
  const read = (): Promise<KubeObject | undefined> => scope.client.get(kind, name, { namespace });
  const send = (precondition: Partial<ObjectMeta>): Promise<KubeObject> =>
    scope.client.apply(kind, { ...body, metadata: { ...body.metadata, ...precondition } }, { force: true });

  if (!options.keep && !canReference(subject.latest, namespace)) await holdOwner(host);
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
    if (live && claim?.type === "ours" && isApplied(body, live, identity.fieldManager)) {
      scope.learn(kind, live);
      scope.skipped("apply", child);
      return clone(live);
    }
    try {
      const refers = (object?: KubeBody): boolean =>
        object?.metadata?.ownerReferences?.some(({ uid }) => uid === scope.memory.uid) ?? false;
      const attaches = live ? refers(body) && !refers(live) : !unseen;
      if (attaches && host.stage !== "finalizing") await checkOwnerStays(subject);
      // No object has version 1, so that apply creates or conflicts, and never takes over.
      if (!live) return await send({ resourceVersion: "1" });
      const { uid, resourceVersion } = live.metadata;
      return await send(claim?.type === "ours" ? { uid } : { uid, resourceVersion });
    } catch (error) {
      if (!isConflict(error) && !isOtherObject(error)) throw error;
      await contention.lost(error);
      unseen = false;
      live = await read();
    }
  }
}

function isOwnerGone({ env }: Scope, key: string): boolean {
  const view = env.cache.of(env.definition.kind).everything();
  return view.isSynced(parseKey(key).namespace ?? EVERYWHERE) && !view.get(key);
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
