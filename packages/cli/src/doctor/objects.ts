// Objects that the operator holds up, or that no process runs.
import type { Kind } from "@trimtab/core";
import { kindId } from "@trimtab/core/client";
import { DEFAULT_SHARD, describeOperator, SHARD_LABEL } from "@trimtab/core/description";
import { pauseOf } from "@trimtab/core/pause";
import { describeSome, describeObject } from "@trimtab/protocol/record";
import { type Charge, type Charges, listCharges, metadataClient } from "../cluster/objects.ts";
import { shardOfLabel } from "../shards/names.ts";
import { type Chain, failed, type Finding, passed, type Installation, unchecked } from "./check.ts";

/** Two checks of one list of the controllers' objects. */
export function examineObjects(installation: Installation): Chain[] {
  const { connection, operator, signal } = installation;
  if (operator.controllers.length === 0) return [];
  let charges: Promise<Charges[]> | undefined;
  const checks = Object.entries({ finalizers: checkFinalizers, shards: checkShards }).map(
    ([name, check]) => ({
      name,
      run: async () => check(installation, await (charges ??= listCharges(connection, operator, { signal }))),
    }),
  );
  return [{ name: "objects", title: "Objects", checks, areIndependent: true }];
}

async function checkFinalizers(installation: Installation, charges: readonly Charges[]): Promise<Finding> {
  const { stuckAfter } = installation;
  const deleted = charges.flatMap(({ kind, objects }) =>
    objects.flatMap((object) => {
      if (!object.deletionTimestamp || object.finalizers.length === 0) return [];
      const seconds = Math.max(0, Math.floor((Date.now() - Date.parse(object.deletionTimestamp)) / 1000));
      return { kind, object, seconds };
    }),
  );
  const pausedUids = await pausedAmong(installation, deleted);
  const waiting = deleted.filter(({ object }) => !pausedUids.has(object.uid));
  const paused = deleted
    .filter(({ object }) => pausedUids.has(object.uid))
    .map(({ kind, object }) => describeObject({ ...object, kind: kind.kind }));
  const held =
    paused.length > 0 ? ` Deleted, and paused until \`trimtab resume\`: ${describeSome(paused)}.` : "";
  const stuck = waiting.filter(({ seconds }) => seconds >= stuckAfter).sort((a, b) => b.seconds - a.seconds);
  const [oldest] = stuck;
  if (!oldest) {
    const recent = waiting.length > 0 ? ` Deleted in the last ${stuckAfter} s: ${waiting.length}.` : "";
    return passed(`No object is stuck on the operator's finalizer.${recent}${held}`);
  }
  const { kind, object } = oldest;
  const named = stuck.map(
    (each) => `${describeObject({ ...each.object, kind: each.kind.kind })} (${each.seconds} s)`,
  );
  const where = object.namespace ? ` -n ${object.namespace}` : "";
  return failed(
    `Deleted, and still waiting for the operator: ${describeSome(named)}.${held}`,
    `See that it runs, and why its cleanup does not end: trimtab why ${kind.kind.toLowerCase()}/${object.name}${where}. ` +
      `Removing the finalizer ${object.finalizers.join(" and ")} by hand skips the cleanup.`,
  );
}

// The uids of the paused objects of these kinds, in these namespaces.
async function pausedAmong(
  { connection, signal }: Installation,
  objects: readonly { kind: Kind; object: Charge }[],
): Promise<Set<string>> {
  const client = metadataClient(connection);
  const places = new Map(
    objects.map(({ kind, object: { namespace } }) => [`${kindId(kind)} ${namespace}`, { kind, namespace }]),
  );
  const uids = new Set<string>();
  for (const { kind, namespace } of places.values()) {
    for await (const { items } of client.pages(kind, { namespace, signal }))
      for (const item of items) if (pauseOf(item) !== undefined) uids.add(item.metadata.uid);
  }
  return uids;
}

async function checkShards({ operator, fleet }: Installation, charges: readonly Charges[]): Promise<Finding> {
  const byLabel = new Map<string | undefined, string[]>();
  for (const { kind, objects } of charges) {
    for (const object of objects) {
      const titles = byLabel.get(object.label) ?? [];
      titles.push(describeObject({ ...object, kind: kind.kind }));
      byLabel.set(object.label, titles);
    }
  }
  const deployed = await fleet.deployed();
  const unsharded = deployed.find(({ shard }) => shard === undefined);
  const beside = deployed.find(({ shard }) => shard !== undefined);
  if (unsharded && beside) {
    return failed(
      `The Deployment ${unsharded.name} runs all objects, and ${beside.name} runs some of them too.`,
      "Delete the shards' Deployments, or apply what `trimtab manifests --shards` generates.",
    );
  }
  if (unsharded) return passed("The operator is not sharded, and runs objects whatever their label.");

  const isSharded =
    beside !== undefined ||
    describeOperator(operator).shard !== undefined ||
    (await fleet.leased()).some((shard) => shard !== DEFAULT_SHARD);
  if (!isSharded) {
    if ([...byLabel.keys()].every((label) => label === undefined)) return passed("No object names a shard.");
    return unchecked(
      `Objects have the label ${SHARD_LABEL}, and no shard's Deployment or Lease was found in ${fleet.home}. ` +
        "They are run only if the operator is not sharded.",
    );
  }
  const problems = await Promise.all(
    [...byLabel].map(async ([label, titles]) => {
      const shard = shardOfLabel(label);
      const objects = describeSome(titles, 3);
      if (!shard) return `No shard can select the label ${SHARD_LABEL}=${label}, which is on ${objects}.`;
      return (await fleet.isRunning(shard)) ? [] : `The shard ${shard} is not running, and has ${objects}.`;
    }),
  ).then((found) => found.flat().sort());
  if (problems.length === 0) return passed("Each object's shard is running.");
  const more = problems.length > 5 ? ` So it is with ${problems.length - 5} more.` : "";
  return failed(
    problems.slice(0, 5).join(" ") + more,
    "Start the shard, or move its objects with `trimtab shards spread`.",
  );
}
