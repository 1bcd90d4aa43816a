// A waiting run ends at the write that waits, so it may never come to a child that was deleted. And if it did, it
// would make the new version of it, beside the old Pods. So the child is put back as it was, before the handler runs.
import { keyOf, placeOf, placeVia } from "../../cache/key.ts";
import type { Change } from "../../cache/overlay.ts";
import type { View } from "../../cache/view.ts";
import { cachedChildrenOf, ownedKindsOf } from "../../children/cached.ts";
import { checkOwnerStays } from "../../children/owner-finalizer.ts";
import type { OwnerRun } from "../../children/owner-run.ts";
import { appliedPart } from "../../children/rules/field-ownership.ts";
import { byOwner, ownerKeyOf } from "../../children/rules/marks.ts";
import { ApiError, isConflict } from "../../client/errors.ts";
import { Recent } from "../../collections/recent.ts";
import type { Loop } from "../../controller/loop.ts";
import { VIA_ANNOTATION } from "../../definition/identity.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";
import { hasPods } from "./workloads.ts";

/** A child as it was last seen. */
export interface LostChild {
  readonly kind: Kind;
  readonly child: KubeObject;
  readonly cluster?: string | undefined;
}

const MOST_DELETIONS = 1000;

/** The children that someone else has deleted since their owner's last run. */
export class LostChildren {
  readonly #loop: Loop;
  readonly #byOwner = new Map<string, Map<string, LostChild>>();
  readonly #deletedByUs = new Recent(MOST_DELETIONS);

  constructor(loop: Loop) {
    this.#loop = loop;
  }

  noteChange({ kind, cluster }: View, { key, previous: child, current }: Change<unknown>): void {
    const { host, isRunning, selection } = this.#loop;
    const owner = current || !isRunning ? undefined : ownerKeyOf(child, host.identity);
    if (!child || owner === undefined || !isWorthRepair(child)) return;
    if (selection.matching.get(owner)?.metadata.uid !== byOwner(child)) return;
    // Two clusters may be the same one.
    if (child.metadata.annotations?.[VIA_ANNOTATION] !== cluster) return;
    if (!this.#deletedByUs.add(child.metadata.uid)) return;
    const lost = this.#byOwner.get(owner) ?? new Map<string, LostChild>();
    this.#byOwner.set(owner, lost.set(placeVia(cluster, placeOf(kind, key)), { kind, child, cluster }));
  }

  /** A run deletes a child, so its end will be no loss. */
  expect(child: KubeObject): void {
    this.#deletedByUs.add(child.metadata.uid);
  }

  of(owner: string): LostChild[] {
    return [...(this.#byOwner.get(owner)?.values() ?? [])];
  }

  /** Forgets some of an owner's, or all. */
  forget(owner: string, some: readonly LostChild[] = this.of(owner)): void {
    const lost = this.#byOwner.get(owner);
    const forgotten = new Set(some);
    for (const [place, entry] of lost ?? []) if (forgotten.has(entry)) lost?.delete(place);
    if (lost?.size === 0) this.#byOwner.delete(owner);
  }
}

/** The children that could be put back if they were deleted now, by `placeOf`. */
export function repairable(run: OwnerRun): Map<string, LostChild> {
  const found = new Map<string, LostChild>();
  for (const kind of ownedKindsOf(run)) {
    for (const { object: child, view } of cachedChildrenOf(run, kind))
      if (!view.metadataOnly && isWorthRepair(child)) found.set(placeOf(kind, keyOf(child)), { kind, child });
  }
  return found;
}

/** Says whether all of them are there again. If not, only the handler can make them. */
export async function putBack(run: OwnerRun, absent: readonly LostChild[]): Promise<boolean> {
  if (absent.length > 0) await checkOwnerStays(run);
  for (const { kind, child } of absent) {
    const body = appliedPart(child, run.identity.fieldManager);
    // A Pod may belong to a moment, such as one member's first start.
    if (!body || child.kind === "Pod") return false;
    // No object has version 1, so this creates or conflicts.
    const metadata = { ...body.metadata, resourceVersion: "1" };
    try {
      await run.clients.running.apply(kind, { ...body, metadata }, { "~origin": { call: "apply" } });
    } catch (error) {
      if (!(error instanceof ApiError) || error.transient) throw error;
      // Another manager may have taken a field that it cannot do without.
      if (!isConflict(error)) return false;
    }
  }
  return true;
}

// A task must not be done twice.
function isWorthRepair(child: KubeObject): boolean {
  return child.kind === "Pod" ? hasPods(child) : child.kind !== "Job";
}
