// An object's children. A healthy watch has them already, and the server is asked only where there is none.
import { describeWay, type RootCause } from "@trimtab/protocol/record";
import { cachedChildrenOf, claimantOf, type Owner } from "../../children/cached.ts";
import { inventoryOf } from "../../children/inventory.ts";
import { claimOn, OURS_TO } from "../../children/rules/ownership.ts";
import type { Loop } from "../../controller/loop.ts";
import { OWNER_UID_LABEL } from "../../definition/identity.ts";
import { learnSecrets } from "../../record/secrets.ts";
import type { Kind, KubeObject } from "../../resource/kind.ts";
import { isReady } from "../../resource/readiness.ts";
import type { OpenCase } from "./case.ts";
import { at, type Chain } from "./finding.ts";
import { unread } from "./reader.ts";

/** The children that could be found, and what stood in the way of the others. */
export interface Family {
  readonly children: readonly KubeObject[];
  readonly gaps: readonly RootCause[];
}

/** The children of an object of a loop, in the operator's own cluster. The redactor learns their secrets. */
export async function familyOf(
  on: OpenCase,
  { host }: Loop,
  object: KubeObject,
  chain: Chain,
): Promise<Family> {
  const owner: Owner = { ...host, subject: { latest: object } };
  const { cache } = host.cluster;
  const children = new Map<string, KubeObject>();
  const gaps: RootCause[] = [];
  const gather = async (
    name: string,
    find: () => Promise<Kind | undefined>,
    namespaces: readonly string[],
  ): Promise<void> => {
    try {
      const kind = await find();
      if (!kind) return;
      for (const child of await childrenIn(on, owner, kind, namespaces)) {
        learnSecrets(on.redactor, kind, child);
        children.set(child.metadata.uid, child);
      }
    } catch (error) {
      gaps.push(unread(chain, `Its children of kind ${name}`, error));
    }
  };
  const { namespace } = object.metadata;
  // Anyone can label a namespace, so one that we cannot read is no gap in the children of all others.
  const placesOf = (kind: Kind): readonly string[] =>
    cache.followsNamespaces && namespace && kind.scope !== "Cluster"
      ? [namespace]
      : cache.of(kind).namespaces;
  await Promise.all([
    ...host.definition.owns.map((kind) => gather(kind.kind, () => Promise.resolve(kind), placesOf(kind))),
    ...inventoryOf(owner)
      .filter(({ cluster }) => cluster === undefined)
      .map((entry) => gather(entry.kind, () => on.reader.kindOf(entry), [entry.namespace ?? ""])),
  ]);
  const elsewhere = new Set(
    isSettled(object) ? [] : inventoryOf(owner).flatMap(({ cluster }) => cluster ?? []),
  );
  for (const cluster of elsewhere)
    gaps.push(
      at(chain, {
        message: `Its children${describeWay(cluster)} were not looked at, since that takes other credentials.`,
      }),
    );
  return { children: [...children.values()].sort(byName), gaps };
}

/** Whether an object is ready. A kind's `readyWhen` is the user's code, and may throw. */
export function isSettled(object: KubeObject): boolean {
  try {
    return isReady(object);
  } catch {
    return false;
  }
}

async function childrenIn(
  { reader }: OpenCase,
  owner: Owner,
  kind: Kind,
  namespaces: readonly string[],
): Promise<KubeObject[]> {
  const view = owner.cluster.cache.of(kind).childrenIfWatched;
  const unwatched = namespaces.filter((it) => !view?.isCurrent(it));
  const labels = { [OWNER_UID_LABEL]: owner.subject.latest.metadata.uid };
  const listed = await Promise.all(unwatched.map((namespace) => reader.list(kind, namespace, { labels })));
  const cached = (view ? cachedChildrenOf(owner, kind) : [])
    .filter(({ object }) => view?.isCurrent(object.metadata.namespace ?? ""))
    .map(async ({ object, view: { metadataOnly } }) =>
      metadataOnly && !isSettled(object)
        ? ((await reader.get(kind, object.metadata.name, object.metadata.namespace)) ?? [])
        : object,
    );
  const isChild = (object: KubeObject): boolean => OURS_TO.list.includes(claimOn(object, claimantOf(owner)));
  return [...(await Promise.all(cached)).flat(), ...listed.flat().filter(isChild)];
}

function byName(left: KubeObject, right: KubeObject): number {
  return left.kind.localeCompare(right.kind) || left.metadata.name.localeCompare(right.metadata.name);
}
