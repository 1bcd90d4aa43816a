// What is put right after each reconcile, for the children that the handler did not apply as well.
import { keyOf, placeOf } from "../cache/key.ts";
import type { Client } from "../client/client.ts";
import { editGuarded } from "../client/guarded-edit.ts";
import type { Edit } from "../json/diff.ts";
import { holds, removeFinalizerEdits } from "../resource/finalizer.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import type { ApplyHost } from "./apply.ts";
import type { Environment } from "./environment.ts";
import { claimsAnnotationOf } from "./hold-claims.ts";
import { claimantOf, kinOf } from "./kin.ts";
import { markEdits } from "./mark-edits.ts";
import { isKept } from "./marks.ts";
import { restoreNotes } from "./notes.ts";
import { hasDeferredTtl, releaseJob } from "./once-job.ts";
import { checkOwnerStays, holdOwner, retiredBy } from "./owner-finalizer.ts";
import { claimOn } from "./ownership.ts";
import { onlyVersion } from "./patch.ts";
import { graceOf, isLoose } from "./restored.ts";
import { isBehind, isUnreferenced, isUnserved, listLive } from "./unreferenced.ts";

/**
 * Takes up the children that a restore or an earlier owner left, and keeps the owner's finalizer on for just as long
 * as a child needs it. `declared` says that the run has declared such a child, which may not exist yet. Gives the
 * milliseconds after which there is more to do, if there is.
 */
export async function tidy(
  host: ApplyHost,
  applied: ReadonlySet<string>,
  declared: boolean,
): Promise<number | undefined> {
  const { scope, subject } = host;
  const { definition, identity } = scope.env;
  let isNeeded = declared;
  let again: number | undefined;
  for (const kind of definition.owns) {
    for (const { object, claim, view } of kinOf(host, kind)) {
      const client = (): Client => scope.clientFor({ call: "finalizer" });
      if (definition.takeOver.finalizers.length > 0)
        await retireFinalizers(scope.env, client(), kind, object);
      if (claim !== "child" || view.metadataOnly || object.metadata.deletionTimestamp) continue;
      if (hasDeferredTtl(object)) await releaseJob(host, { kind, client: client() }, object, applied);
      if (isUnreferenced(object, subject.latest)) {
        if (!isNeeded) await holdOwner(host);
        isNeeded = true;
      }
      if (applied.has(placeOf(kind, keyOf(object))) || !isLoose(object, subject.latest)) continue;
      const grace = graceOf(host, object);
      if (grace > 0) again = Math.min(grace, again ?? Infinity);
      else await takeUp(host, client(), kind, object);
    }
  }
  await restoreNotes(host);
  // What it still holds may be known only from its claims, so it must not go before those are released.
  isNeeded ||= subject.latest.metadata.annotations?.[claimsAnnotationOf(identity)] !== undefined;
  const mayRelease = !isNeeded && !definition.handlers.finalize && definition.owns.length > 0;
  if (mayRelease && holds(subject.latest, identity.finalizer) && !(await mayHaveUnseen(host))) {
    await subject.edit("running", (owner) =>
      owner.metadata.deletionTimestamp ? [] : removeFinalizerEdits(owner, identity.finalizer),
    );
  }
  return again;
}

/** Takes an earlier operator's finalizers off a child. Nobody else will. */
export async function retireFinalizers(
  env: Environment,
  client: Client,
  kind: Kind,
  child: KubeObject,
): Promise<void> {
  await edit(env, client, kind, child, (live) => removeFinalizerEdits(live, ...retiredBy(env)));
}

async function takeUp(host: ApplyHost, client: Client, kind: Kind, child: KubeObject): Promise<void> {
  await checkOwnerStays(host);
  await edit(host.scope.env, client, kind, child, (live) => {
    const claimant = claimantOf(host);
    const isOurs = claimOn(live, claimant) === "child" && isLoose(live, claimant.owner);
    return isOurs
      ? [...markEdits(live, claimant, { keep: isKept(live), isSure: true }), onlyVersion(live)]
      : [];
  });
}

async function mayHaveUnseen(host: ApplyHost): Promise<boolean> {
  const { scope, subject } = host;
  const { owns } = scope.env.definition;
  if (owns.some((kind) => isBehind(host, kind) || isUnserved(host, kind))) return true;
  if (!scope.memory.unsure) return false;
  const lists = await Promise.all(owns.map((kind) => listLive(host, scope.client, kind)));
  return lists
    .flat()
    .some((child) => isUnreferenced(child, subject.latest) && !child.metadata.deletionTimestamp);
}

function edit(
  { closing: signal }: Environment,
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
    signal,
  });
}
