// `ctx.patch`: the smallest edit of an object that is somebody else's.
import { describeObject } from "@trimtab/protocol/record";
import { patchVersion } from "../children/patch-version.ts";
import { foldStringData } from "../children/rules/applied.ts";
import { Contention } from "../client/contention.ts";
import { ApiError, isConflict, isFailedTest } from "../client/errors.ts";
import type { InNamespace } from "../definition/context.ts";
import { checkDeclared, namespaceFor } from "../definition/declared.ts";
import { diff, mergePatch } from "../json/diff.ts";
import { clone, toWire } from "../json/value.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { RunParts } from "./parts.ts";

/** A merge patch, or a function that edits a draft. */
export type Alteration = object | ((draft: KubeObject) => unknown);

/** Reads the object, so that a later change runs the handler again, and sends what differs. */
export async function patchObject(
  run: RunParts,
  { kind, name, change }: { kind: Kind; name: string; change: Alteration },
  options: InNamespace = {},
): Promise<KubeObject> {
  const { clients, lookup, observer } = run;
  checkDeclared(run, kind, "writes");
  const namespace = namespaceFor(run, kind, options.namespace);
  const origin = observer.origin("patch");
  const contention = new Contention(run.signal);
  let live = await lookup.get(kind, name, { namespace });
  for (;;) {
    if (!live) {
      throw new Error(
        `${describeObject({ ...kind, namespace, name })} cannot be patched, because it does not exist. To wait ` +
          `for it, read it with ctx.get first. To make it, use ctx.apply.`,
      );
    }
    const wanted = altered(live, change);
    observer.learnWanted(kind, wanted, typeof change === "function" ? undefined : toWire(change));
    const edits = diff(live, wanted);
    if (edits.length === 0) {
      observer.skipped(origin, "patch", { kind, namespace, name }, live);
      return clone(live);
    }
    const judged = live;
    const send = (dryRun: boolean): Promise<KubeObject> =>
      patchVersion(run, { kind, origin, dryRun }, judged, edits);
    try {
      await run.beforeWrite({ verb: "patch", kind, live, rehearse: () => send(true) });
      return await send(false);
    } catch (error) {
      if (!isConflict(error) && !isFailedTest(error) && !(error instanceof ApiError && error.code === 404))
        throw error;
      await contention.lost(error);
      const version: string = live.metadata.resourceVersion;
      live = await clients.running.get(kind, name, { namespace });
      if (live?.metadata.resourceVersion === version && !isConflict(error)) throw error;
    }
  }
}

function altered(live: KubeObject, change: Alteration): KubeObject {
  let wanted: KubeObject;
  if (typeof change === "function") {
    const draft = clone(live);
    if (change(draft) instanceof Promise) {
      throw new TypeError(
        "The function given to ctx.patch cannot be async. Await what it needs before the call.",
      );
    }
    wanted = toWire(draft);
  } else {
    wanted = { ...(mergePatch(live, toWire(change)) as KubeObject) };
  }
  foldStringData(wanted);
  return wanted;
}
