// What is put right after each reconcile, for the children that the handler did not apply as well.
import { keyOf, placeOf } from "../cache/key.ts";
import type { Client } from "../client/client.ts";
import { editGuarded } from "../client/guarded-edit.ts";
import { hasChildren } from "../definition/definition.ts";
import { claimsAnnotationOf } from "../definition/identity.ts";
import type { Edit } from "../json/diff.ts";
import { hasFinalizer, removeFinalizerEdits } from "../resource/metadata-edits.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import { cachedChildrenOf, claimantOf, isBehind, isUnserved, listLive, ownedKindsOf } from "./cached.ts";
import type { Creations } from "./creations.ts";
import { inventoryOf } from "./inventory.ts";
import { restoreNotes } from "./notes.ts";
import { hasDeferredTtl, releaseJob } from "./once-job.ts";
import { addOwnerFinalizer, checkOwnerStays, retiredBy } from "./owner-finalizer.ts";
import type { OwnerRun } from "./owner-run.ts";
import { onlyVersion } from "./patch-version.ts";
import { isCollected } from "./rules/inventory.ts";
import { markEdits } from "./rules/mark-edits.ts";
import { isKept, isUnreferenced } from "./rules/marks.ts";
import { claimOn } from "./rules/ownership.ts";
import { graceOf, isLoose } from "./rules/restored.ts";
import type { RunTimeKinds } from "./run-time-kinds.ts";

/**
 * Takes up the children that a restore or an earlier owner left, and keeps the owner's finalizer on for just as long
 * as a child needs it. `declared` says that the run has declared such a child, which may not exist yet. Gives the
 * milliseconds after which there is more to do, if there is.
 */
export async function tidy(
  run: OwnerRun,
  applied: ReadonlySet<string>,
  declared: boolean,
  { creations, kinds }: { creations: Pick<Creations, "saw">; kinds: RunTimeKinds },
): Promise<number | undefined> {
  const { subject, definition, identity } = run;
  let isNeeded = declared;
  let again: number | undefined;
  for (const kind of ownedKindsOf(run)) {
    for (const { object, claim, view } of cachedChildrenOf(run, kind)) {
      creations.saw(object);
      const client = (): Client => run.clients.for({ call: "finalizer" });
      if (definition.takeOver.finalizers.length > 0) await retireFinalizers(run, client(), kind, object);
      if (claim !== "child" || view.metadataOnly || object.metadata.deletionTimestamp) continue;
      if (hasDeferredTtl(object))
        await releaseJob(run, { kind, origin: { call: "finalizer" } }, object, applied);
      if (isUnreferenced(object, subject.latest)) {
        if (!isNeeded) await addOwnerFinalizer(run);
        isNeeded = true;
      }
      if (applied.has(placeOf(kind, keyOf(object))) || !isLoose(object, subject.latest)) continue;
      const grace = graceOf(run, object);
      if (grace > 0) again = Math.min(grace, again ?? Infinity);
      else await takeUp(run, client(), kind, object);
    }
  }
  const hadInventory = inventoryOf(run).length > 0;
  if (hadInventory) await kinds.dropEmpty();
  if (run.home !== run) return again;
  await restoreNotes(run);
  isNeeded ||=
    hadInventory && inventoryOf(run).some((entry) => !isCollected(entry, run.ref.object.namespace));
  // What it still holds may be known only from its claims, so it must not go before those are released.
  isNeeded ||= subject.latest.metadata.annotations?.[claimsAnnotationOf(identity)] !== undefined;
  const mayRelease = !isNeeded && !definition.handlers.finalize && hasChildren(definition);
  if (mayRelease && hasFinalizer(subject.latest, identity.finalizer) && !(await mayHaveUnseen(run))) {
    await subject.edit("running", (owner) =>
      owner.metadata.deletionTimestamp ? [] : removeFinalizerEdits(owner, identity.finalizer),
    );
  }
  return again;
}

/** Takes an earlier operator's finalizers off a child. Nobody else will. */
export async function retireFinalizers(
  run: OwnerRun,
  client: Client,
  kind: Kind,
  child: KubeObject,
): Promise<void> {
  await edit(run, client, kind, child, (live) => removeFinalizerEdits(live, ...retiredBy(run)));
}

async function takeUp(run: OwnerRun, client: Client, kind: Kind, child: KubeObject): Promise<void> {
  await checkOwnerStays(run);
  await edit(run, client, kind, child, (live) => {
    const claimant = claimantOf(run);
    const isOurs = claimOn(live, claimant) === "child" && isLoose(live, claimant.owner);
    return isOurs
      ? [...markEdits(live, claimant, { keep: isKept(live), isSure: true }), onlyVersion(live)]
      : [];
  });
}

async function mayHaveUnseen(run: OwnerRun): Promise<boolean> {
  const { subject } = run;
  const { owns } = run.definition;
  if (owns.some((kind) => isBehind(run, kind) || isUnserved(run, kind))) return true;
  if (!run.state.unsure) return false;
  const lists = await Promise.all(owns.map((kind) => listLive(run, run.clients.running, kind)));
  return lists
    .flat()
    .some((child) => isUnreferenced(child, subject.latest) && !child.metadata.deletionTimestamp);
}

function edit(
  { cluster }: OwnerRun,
  client: Client,
  kind: Kind,
  child: KubeObject,
  plan: (live: KubeObject) => Edit[],
): Promise<unknown> {
  const { name, namespace } = child.metadata;
  return editGuarded(child, {
    plan,
    send: (patch) => client.patch(kind, name, patch, { type: "json", namespace }),
    reread: () => client.get(kind, name, { namespace }),
    signal: cluster.closing,
  });
}
