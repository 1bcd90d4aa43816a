// Where an object has children that its controller's `owns` does not tell of: which kinds, in which namespaces of which
// clusters. It is kept in an annotation of the object, and is stored data. No I/O.
import { isRemote } from "@trimtab/protocol/record";
import { kindId } from "../../cache/key.ts";
import { isApiVersion } from "../../client/discovery.ts";
import { parseJson } from "../../client/wire.ts";
import { parseClusterName } from "../../definition/cluster-name.ts";
import { ABANDON_ANNOTATION } from "../../definition/identity.ts";
import { isJsonObject } from "../../json/value.ts";
import { groupOf, type KindName, type KubeObject } from "../../resource/kind.ts";

/** One kind in one namespace. It has no plural, since anyone who can edit the object could make that another kind's. */
export interface Entry extends KindName {
  /** Absent for the operator's own cluster and rights. */
  readonly cluster?: string | undefined;
  readonly namespace?: string | undefined;
}

/** An object's annotations may have 256 KiB in all, and an entry has about 100 characters. */
export const MOST_ENTRIES = 1000;
// Stands for the owner's namespace, so that a restore into another one takes the entry along.
const BESIDE = ".";

/** Equal for two entries that are the same. */
export function idOf(entry: Entry): string {
  return `${entry.cluster ?? ""} ${kindId(entry)} ${entry.namespace ?? ""}`;
}

/** Whether two names are of one kind, in whatever versions. */
export function isSameKind(left: KindName, right: KindName): boolean {
  return left.kind === right.kind && groupOf(left.apiVersion) === groupOf(right.apiVersion);
}

/** Each entry once, in the order in which they are stored. */
export function distinct(entries: readonly Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [idOf(entry), entry]))]
    .sort(([left], [right]) => (left < right ? -1 : 1))
    .map(([, entry]) => entry);
}

/** The entries in an annotation. What makes no sense is left out. */
export function parseInventory(text: string, home: string | undefined): Entry[] {
  const items = parseJson(text);
  return (Array.isArray(items) ? items.slice(0, MOST_ENTRIES) : []).flatMap((item): Entry[] => {
    const { cluster, apiVersion, kind, namespace: written } = isJsonObject(item) ? item : ({} as never);
    const namespace = written === BESIDE ? home : written;
    if (!isApiVersion(apiVersion) || !isWord(kind) || (namespace !== undefined && !isWord(namespace)))
      return [];
    if (cluster !== undefined && (typeof cluster !== "string" || !parseClusterName(cluster, home))) return [];
    return [{ cluster, apiVersion, kind, namespace }];
  });
}

/** The annotation for some entries, if there are any. */
export function formatInventory(entries: readonly Entry[], home: string | undefined): string | undefined {
  const items = distinct(entries).map((entry) => {
    const { cluster, apiVersion, kind, namespace } = entry;
    return { cluster, apiVersion, kind, namespace: home && isCollected(entry, home) ? BESIDE : namespace };
  });
  return items.length > 0 ? JSON.stringify(items) : undefined;
}

/** Whether the garbage collector removes an entry's children along with an owner in the namespace `home`. */
export function isCollected({ cluster, namespace }: Entry, home: string | undefined): boolean {
  return !isRemote(cluster) && (home === undefined || namespace === home);
}

/** Whether someone has said that a cluster or a kind is gone for good, so that nothing is to wait for it. */
export function isAbandoned(owner: KubeObject, name: string): boolean {
  const names = owner.metadata.annotations?.[ABANDON_ANNOTATION]?.split(",");
  return names?.some((each) => each.trim() === name) ?? false;
}

function isWord(value: unknown): value is string {
  return typeof value === "string" && /^[-A-Za-z0-9]{1,63}$/.test(value);
}
