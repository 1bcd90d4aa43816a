// Judges a run by what is in the cluster and in the journals. It uses nothing of the runtime's: not its cache, its
// labels, its events or its client.
import type { ObjectOf } from "@trimtab/core";
import type { ConfigMap } from "@trimtab/core/kinds";
import { FAR, FOREIGN, FOREIGN_CONDITION, type Item, NEAR } from "./item.ts";
import type { Entry } from "./journal.ts";
import type { Marks } from "./users.ts";

/** What is stored. */
export interface Cluster {
  readonly items: readonly ObjectOf<typeof Item>[];
  readonly configMaps: readonly ConfigMap[];
}

/** A promise that was broken. */
export interface Violation {
  readonly rule:
    | "converged"
    | "no orphan"
    | "cleaned up"
    | "foreign fields"
    | "one at a time"
    | "quiet"
    | "on time"
    | "alive"
    | "flat";
  readonly detail: string;
}

/** What is still to be done. It is a violation only if it stays so. */
export function checkState({ items, configMaps }: Cluster): Violation[] {
  const found: Violation[] = [];
  const unclaimed = new Map(
    configMaps.map((each) => [`${each.metadata.namespace}/${each.metadata.name}`, each]),
  );
  for (const { metadata, spec, status } of items) {
    const { name, uid, generation, finalizers = [], deletionTimestamp } = metadata;
    const unconverged = (detail: string) => found.push({ rule: "converged", detail: `${name} ${detail}` });
    if (deletionTimestamp) {
      if (finalizers.join() !== FOREIGN) unconverged(`is still held by ${finalizers.join(", ")}`);
      // The garbage collector takes those once the foreign finalizer is off.
      for (const [place, child] of unclaimed)
        if (child.metadata.ownerReferences?.[0]?.uid === uid) unclaimed.delete(place);
      continue;
    }
    const ready = status?.conditions?.find(({ type }) => type === "Ready");
    if (
      status?.value !== spec.value ||
      status.observedGeneration !== generation ||
      ready?.status !== "True"
    ) {
      unconverged(`at generation ${generation} has the status ${JSON.stringify(status)}`);
    }
    if (!finalizers.some((each) => each !== FOREIGN)) unconverged("has no finalizer");
    const near = Array.from({ length: spec.children }, (_, index) => `${NEAR}/${name}-${index}`);
    for (const place of spec.far ? [...near, `${FAR}/${name}`] : near) {
      const child = unclaimed.get(place);
      unclaimed.delete(place);
      if (child?.data?.value !== spec.value) unconverged(`has ${child ? "a wrong" : "no"} child ${place}`);
      else if (near.includes(place) && child.metadata.ownerReferences?.[0]?.uid !== uid)
        unconverged(`does not own ${place}`);
    }
  }
  return [
    ...found,
    ...[...unclaimed.keys()].map((place): Violation => ({
      rule: "no orphan",
      detail: `${place} is nobody's`,
    })),
  ];
}

/** Others' fields must be where they put them. */
export function checkMarks({ items, configMaps }: Cluster, marks: Marks): Violation[] {
  const byUid = new Map(items.map((item) => [item.metadata.uid, item]));
  const children = new Map(configMaps.map(({ metadata }) => [metadata.uid, metadata]));
  const lost: string[] = [];
  for (const [uid, { metadata, status }] of byUid) {
    if (marks.annotations.has(uid) && !metadata.annotations?.[FOREIGN])
      lost.push(`the annotation of ${metadata.name}`);
    const hasCondition = status?.conditions?.some(({ type }) => type === FOREIGN_CONDITION);
    if (marks.conditions.has(uid) && !hasCondition) lost.push(`the condition of ${metadata.name}`);
  }
  for (const uid of marks.finalizers)
    if (!byUid.get(uid)?.metadata.finalizers?.includes(FOREIGN)) lost.push(`the finalizer of ${uid}`);
  for (const [child, uid] of marks.labels) {
    const owner = byUid.get(uid)?.metadata;
    if (owner && !owner.deletionTimestamp && !children.get(child)?.labels?.[FOREIGN])
      lost.push(`the label of ${owner.name}-0`);
  }
  return lost.map((what) => ({ rule: "foreign fields", detail: `${what} was lost` }));
}

/** Nothing leaked, no process died by itself, and no two processes ran one object at once. */
export function checkJournal(journal: readonly Entry[], { items }: Cluster): Violation[] {
  const found: Violation[] = [];
  /** By the object's uid. */
  const running = new Map<string, { process: string; run: number }[]>();
  const acquired = new Map<string, string>();
  const frozen = new Set<string>();
  const leave = (uid: string, isOver: (run: { process: string; run: number }) => boolean) => {
    const others = running.get(uid)?.filter((run) => !isOver(run)) ?? [];
    if (others.length > 0) running.set(uid, others);
    else running.delete(uid);
  };

  for (const entry of journal) {
    const { process } = entry;
    if (entry.what === "crashed") found.push({ rule: "alive", detail: `${process} exited by itself` });
    if (entry.what === "frozen" || entry.what === "killed" || entry.what === "crashed") {
      // A process that cannot run is not live, and no Lease can end the runs that it is in the middle of.
      frozen.add(process);
      for (const uid of [...running.keys()]) leave(uid, (run) => run.process === process);
    }
    if (entry.what === "thawed") frozen.delete(process);
    if (entry.what === "begin" && entry.acquires) acquired.set(entry.uid, process);
    if (entry.what === "release") acquired.delete(entry.uid);
    if (entry.what === "end") leave(entry.uid, (run) => run.process === process && run.run === entry.run);
    // A signal takes a moment to arrive.
    if (entry.what === "begin" && !frozen.has(process)) {
      const others = running.get(entry.uid) ?? [];
      for (const other of others)
        found.push({
          rule: "one at a time",
          detail: `${process} ran ${entry.uid} while ${other.process} did`,
        });
      running.set(entry.uid, [...others, entry]);
    }
  }
  for (const { metadata } of items) if (!metadata.deletionTimestamp) acquired.delete(metadata.uid);
  for (const [uid, process] of acquired)
    found.push({ rule: "cleaned up", detail: `what ${process} acquired for ${uid} was never released` });
  return found;
}
