// The objects that an operator's controllers are responsible for, by their metadata.
import type { Kind, Operator } from "@trimtab/core";
import { Client, type Connection } from "@trimtab/core/client";
import { describeOperator, OWNER_UID_LABEL, SHARD_LABEL } from "@trimtab/core/description";
import { Namespace } from "@trimtab/core/kinds";

/** What is kept of each object. */
export interface Charge {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly uid: string;
  /** The value of its shard label. */
  readonly label: string | undefined;
  /** Whether a Trimtab operator made it, and so gives it its owner's shard. */
  readonly isChild: boolean;
  readonly deletionTimestamp: string | undefined;
  /** Those of the operator's that it has. */
  readonly finalizers: readonly string[];
}

/** The objects of one kind. */
export interface Charges {
  readonly kind: Kind;
  readonly objects: readonly Charge[];
}

/** A client whose answers hold only metadata, so that no spec and no Secret's data is fetched. */
export function metadataClient(connection: Connection): Client {
  return new Client(connection, { metadataOnly: true });
}

/** The namespaces that an operator works in now, or `undefined` for all. */
export async function namespacesOf(
  client: Client,
  operator: Operator,
  signal?: AbortSignal,
): Promise<readonly string[] | undefined> {
  const { namespaces } = describeOperator(operator);
  if (!namespaces || !("labels" in namespaces)) return namespaces;
  const found = await client.list(Namespace, { labels: namespaces.labels, signal });
  return found.map(({ metadata }) => metadata.name);
}

/** Each object that a controller selects, or that still has its finalizer. One page is held at a time. */
export async function listCharges(
  connection: Connection,
  operator: Operator,
  options: { readonly pageSize?: number; readonly signal?: AbortSignal },
): Promise<Charges[]> {
  const client = metadataClient(connection);
  const namespaces = await namespacesOf(client, operator, options.signal);
  const all = describeOperator(operator).controllers;
  // Two versions of a kind have the same objects.
  const idOf = ({ group, plural }: Kind) => `${plural}.${group}`;
  const kinds = new Map(all.map(({ kind }) => [idOf(kind), kind]));
  const charges: Charges[] = [];
  for (const [id, kind] of kinds) {
    const controllers = all.filter((each) => idOf(each.kind) === id);
    const ours = controllers.map(({ finalizer }) => finalizer);
    const selectors = controllers.map(({ selector }) => selector);
    const takesAll = selectors.includes(undefined);
    const places =
      kind.scope === "Cluster" || !namespaces
        ? [{ allNamespaces: true }]
        : namespaces.map((namespace) => ({ namespace }));
    const objects = new Map<string, Charge>();
    // The list with no selector finds those that have stopped matching, and are still to be let go.
    for (const selector of takesAll ? [undefined] : [...selectors, undefined]) {
      for (const place of places) {
        for await (const { items } of client.pages(kind, { ...options, ...place, ...selector })) {
          for (const { metadata } of items) {
            const { name, namespace, uid, labels = {}, deletionTimestamp } = metadata;
            const finalizers = ours.filter((finalizer) => metadata.finalizers?.includes(finalizer));
            if (!takesAll && !selector && finalizers.length === 0) continue;
            const [label, isChild] = [labels[SHARD_LABEL], OWNER_UID_LABEL in labels];
            objects.set(uid, { name, namespace, uid, label, isChild, deletionTimestamp, finalizers });
          }
        }
      }
    }
    charges.push({ kind, objects: [...objects.values()] });
  }
  return charges;
}
