// `ctx.apply`: carries out what ownership.ts and write-plan.ts decide for one child, anew after each lost race.
import { describeObject } from "@trimtab/protocol/record";
import { placeVia } from "../cache/key.ts";
import { Contention } from "../client/contention.ts";
import { ApiError, isAbsence, isConflict, isFailedTest } from "../client/errors.ts";
import { editGuarded } from "../client/guarded-edit.ts";
import type { Edit } from "../json/diff.ts";
import { clone, extended } from "../json/value.ts";
import type { KubeBody, KubeObject } from "../resource/kind.ts";
import { childAt, claimantOf, isCachedChild } from "./cached.ts";
import type { Declaration } from "./declaration.ts";
import { isAbandoned, nameTaken } from "./name-taken.ts";
import { checkOwnerStays } from "./owner-finalizer.ts";
import type { OwnerRun } from "./owner-run.ts";
import { patchVersion } from "./patch-version.ts";
import { callsForRecreation, checkCreatable, isImmutability, makeRoom } from "./recreate.ts";
import { byOwner, controllerOf, withAnnotations } from "./rules/marks.ts";
import { claimOn, OURS_TO } from "./rules/ownership.ts";
import { aftermath, asSent, nextWrite, type Situation } from "./rules/write-plan.ts";

/**
 * Makes a child what is declared, and returns a copy of the live one. A dry run meets the same refusals, and
 * changes nothing.
 */
export async function converge(run: OwnerRun, child: Declaration, dryRun: boolean): Promise<KubeObject> {
  const { lookup } = run;
  const { kind, name, namespace, standIn } = child;
  const read = (): Promise<KubeObject | undefined> => run.clients.running.get(kind, name, { namespace });
  const contention = new Contention(run.signal);
  // A new object's children are made unseen, at one request each. Later, a missing one is looked for first.
  let unseen = run.stage === "first";
  let live = childAt(run, kind, child.key) ?? (unseen || standIn ? undefined : await read());

  for (; ; unseen = false) {
    try {
      if (!live) return standIn ?? (await create(run, child, { unseen, dryRun }));
      const claimant = claimantOf(run);
      const found = claimOn(live, claimant);
      // What `ctx.client.apply` has made for another object looks so too.
      const claim = found === "stripped" && child.isConfined ? "unclaimed" : found;
      const isOurs = OURS_TO.apply.includes(claim);
      if (isOurs || (child.options.adopt && (await isAbandoned(run, live, claim)))) {
        if (!isOurs) run.observer.adopting(placeVia(run.cluster.name, child.place));
        if (child.wasMissed && !child.options.once && !dryRun)
          live = await reveal(run, { child, live, claim, claimant });
        const fingerprint = run.state.fingerprints?.get(placeVia(run.cluster.name, child.place));
        const updated = await update(run, { child, live, claim, claimant, fingerprint }, dryRun);
        if (updated) return updated;
        live = undefined;
      } else {
        const taken = nameTaken(child, live, claim, run.cluster.name);
        // Reading it subscribes, so the owner runs again when the name comes free.
        if (isSameVersion(await lookup.get(kind, name, { namespace }), live)) throw taken;
        await contention.lost(taken);
        live = await read();
      }
    } catch (error) {
      const isRace = isConflict(error) || isOtherObject(error);
      if (!isRace && !(live && (isFailedTest(error) || isAbsence(error)))) throw error;
      await contention.lost(error);
      const judged = live;
      live = await read();
      if (!isRace && isSameVersion(live, judged)) throw error;
    }
  }
}

/** Makes a child that is absent. It conflicts with one that is not. */
export async function create(
  run: OwnerRun,
  child: Declaration,
  { unseen, dryRun }: { unseen: boolean; dryRun: boolean },
): Promise<KubeObject> {
  if (!unseen && !dryRun) {
    await run.beforeCreate(placeVia(run.cluster.name, child.place));
    await checkOwnerStays(run);
  }
  const body = withCopies(run, asSent(child.body, claimantOf(run)));
  // No object has version 1, so that apply creates or conflicts, and never takes over.
  const metadata = extended(body.metadata, { resourceVersion: "1" });
  return run.clients.running.apply(
    child.kind,
    { ...body, metadata },
    { force: true, dryRun, "~origin": child.origin },
  );
}

// The body may hold a new password in place of the one that the handler did not find. So the child only gets its
// marks, and the run is repeated with it in the list.
async function reveal(run: OwnerRun, situation: Situation<Declaration>): Promise<KubeObject> {
  const { child, live } = situation;
  const marked = await update(
    run,
    { ...situation, child: { ...child, options: { ...child.options, once: true } } },
    false,
  );
  // A webhook that strips the marks must not have this repeated without end.
  if (!isCachedChild(run, child.kind, child.key)) return marked ?? live;
  const named = describeObject({ ...child.kind, namespace: child.namespace, name: child.name });
  throw run.dependencies.repeat("TakingUp", `${named} is being taken up as a child`);
}

// Gives `undefined` if the child was deleted, to be made again.
async function update(
  run: OwnerRun,
  start: Situation<Declaration>,
  dryRun: boolean,
): Promise<KubeObject | undefined> {
  const { child } = start;
  const { kind, name, namespace, origin } = child;
  let situation = start;
  let write = nextWrite(situation);
  run.observer.comparing(kind, start.live, child.body);
  if (write.type === "none" || (dryRun && child.options.once)) {
    const place = { kind, namespace, name, cluster: run.cluster.name };
    if (!dryRun) run.observer.skipped(origin, "apply", place, start.live);
    return clone(start.live);
  }
  const attaches =
    byOwner(start.live) !== run.state.uid || (controllerOf(child.body) && !controllerOf(start.live));
  if (attaches && !dryRun) await checkOwnerStays(run);

  const client = run.clients.running;
  for (; write.type !== "none"; write = nextWrite(situation)) {
    const { live, prepared = [] } = situation;
    if (write.type === "patch") {
      const patched = dryRun ? live : await prepare(run, child, live, write.edits);
      situation = { ...situation, live: patched, prepared: [...prepared, write.rule], refusal: undefined };
      continue;
    }
    try {
      const body = withCopies(run, write.body, live);
      const options = { force: true, "~origin": origin };
      const rehearse = (): Promise<KubeObject> => client.apply(kind, body, { ...options, dryRun: true });
      if (dryRun) return await rehearse();
      await run.beforeWrite({ verb: "apply", kind, live, rehearse });
      return await finish(run, situation, await client.apply(kind, body, options));
    } catch (error) {
      if (!isRefusal(error)) throw error;
      situation = { ...situation, refusal: error.causes };
      if (nextWrite(situation).type === "patch") continue;
      // A dry run has left out the patches that clear the way, so the body alone can be tried.
      if (dryRun && prepared.length > 0 && !isImmutability(error))
        await checkCreatable(run, child).catch(unlessItsOwn);
      else if (!(await callsForRecreation(run, child, error))) throw error;
      if (dryRun) break;
      await makeRoom(run, child, live);
      return undefined;
    }
  }
  return clone(situation.live);
}

async function prepare(
  run: OwnerRun,
  { kind, origin }: Declaration,
  live: KubeObject,
  edits: readonly Edit[],
): Promise<KubeObject> {
  const rehearse = (): Promise<KubeObject> => patchVersion(run, { kind, origin, dryRun: true }, live, edits);
  // Most of these only change who owns what.
  if (edits.some(({ path }) => path[0] !== "metadata"))
    await run.beforeWrite({ verb: "apply", kind, live, rehearse });
  return patchVersion(run, { kind, origin }, live, edits);
}

async function finish(
  run: OwnerRun,
  situation: Situation<Declaration>,
  applied: KubeObject,
): Promise<KubeObject> {
  const { child } = situation;
  const { edits, fingerprint, note } = aftermath(situation, applied);
  let live = applied;
  // The child is as declared, and the next write catches up on these.
  if (edits.length > 0) live = (await patchVersion(run, child, live, edits).catch(unlessOutrun)) ?? live;
  if (note) live = (await writeNote(run, child, live, note).catch(unlessOutrun)) ?? live;
  if (fingerprint)
    (run.state.fingerprints ??= new Map()).set(placeVia(run.cluster.name, child.place), fingerprint);
  else run.state.fingerprints?.delete(placeVia(run.cluster.name, child.place));
  return live;
}

function writeNote(
  { clients, signal }: OwnerRun,
  { kind, name, namespace, origin }: Declaration,
  live: KubeObject,
  note: Edit,
): Promise<KubeObject | undefined> {
  return editGuarded(live, {
    plan: () => [note],
    send: (patch) => clients.running.patch(kind, name, patch, { type: "json", namespace, "~origin": origin }),
    reread: () => clients.running.get(kind, name, { namespace }),
    signal,
  });
}

function unlessOutrun(error: unknown): undefined {
  if (!isConflict(error) && !isFailedTest(error) && !isAbsence(error)) throw error;
}

// The mark is no part of the hash, and so never the reason for a write.
function withCopies<T extends KubeBody>({ observer }: OwnerRun, body: T, live?: KubeObject): T {
  return withAnnotations(body, observer.copiesIn(body, live));
}

function isSameVersion(left: KubeObject | undefined, right: KubeObject | undefined): boolean {
  return left?.metadata.resourceVersion === right?.metadata.resourceVersion;
}

// Two ports of a Service with one nodePort are found only by the allocator, which answers 500.
function isRefusal(error: unknown): error is ApiError {
  if (!(error instanceof ApiError) || isOtherObject(error)) return false;
  return error.reason === "Invalid" || (error.code === 500 && error.message.includes("duplicate nodePort"));
}

// A Service that exists is in the way of its own double.
function unlessItsOwn(error: unknown): void {
  if (!(error instanceof ApiError) || !error.message.includes("already allocated")) throw error;
}

function isOtherObject(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    (error.reason === "AlreadyExists" || error.causes.some(({ field }) => field === "metadata.uid"))
  );
}
