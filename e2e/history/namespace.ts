// One owner's namespace, and what people and their tools do in it. They go around the fault proxy.
import { randomUUID } from "node:crypto";
import { ApiError, type Kind, type BodyOf, type KubeObject } from "@trimtab/core";
import { plane } from "../support/plane.ts";
import { bodyOf, CHILDREN, KINDS, TENANTS, type Values } from "./children.ts";
import { type Identity, identityOf, type Snapshot } from "./invariants.ts";
import type { SiteModel } from "./model.ts";
import { readAt, withValue } from "./place.ts";
import { Site } from "./resources.ts";

/** The name of every owner. */
export const OWNER = "site";

const { client } = plane;
const collecting = { timeout: { seconds: 60 } };

/** A namespace that has at most one owner. */
export class SiteNamespace {
  readonly name: string;
  /** By name, the children that must stay the objects that they are. */
  readonly identities = new Map<string, Identity>();
  readonly #at: { namespace: string };

  constructor(name: string) {
    this.name = name;
    this.#at = { namespace: name };
  }

  async snapshot(): Promise<Snapshot> {
    // The owner comes first, so that the children are at least as new as what it says of them.
    const owner = (await client.get(Site, OWNER, this.#at))!;
    const objects = (await Promise.all(KINDS.map((kind) => client.list(kind, this.#at)))).flat();
    const children = objects.filter(({ kind, metadata }) => CHILDREN[metadata.name]?.kind.kind === kind);
    return { owner, children: new Map(children.map((child) => [child.metadata.name, child])) };
  }

  /** Creates the owner, or brings its spec in line with the model. */
  async declare({ children, message }: SiteModel, failure?: string): Promise<void> {
    const declared = Object.entries(children)
      .filter(([name, { unseen }]) => !TENANTS.includes(name) && unseen.event !== "removed")
      .map(([name, child]) => [
        name,
        { body: bodyOf(name, child.declared, child.emptied), adopt: child.adopt },
      ]);
    const spec = { children: Object.fromEntries(declared), message, failure };
    // An apply would meet the very troubles with emptied maps that the operator is tested for.
    if (await client.get(Site, OWNER, this.#at)) await this.edit(Site, OWNER, (site) => ({ ...site, spec }));
    else await client.create(Site, { metadata: { name: OWNER }, spec }, this.#at);
  }

  /** As `kubectl edit` does. */
  async edit(kind: Kind, name: string, change: (live: KubeObject) => KubeObject, subresource?: "status") {
    const options = { ...this.#at, subresource, fieldManager: "kubectl-edit" };
    for (;;) {
      const live = (await client.get(kind, name, this.#at))!;
      try {
        return await client.update(kind, change(live), options);
      } catch (error) {
        if (!(error instanceof ApiError) || error.reason !== "Conflict") throw error;
      }
    }
  }

  /** Makes an object as an earlier operator would have. */
  async plant(name: string, values: Values, by: "create" | "apply"): Promise<void> {
    const { kind, isGenerated } = CHILDREN[name]!;
    const body = { ...bodyOf(name, values), ...(isGenerated && { data: { password: btoa(randomUUID()) } }) };
    const options = { ...this.#at, fieldManager: "earlier" };
    const made = await (by === "apply"
      ? client.apply(kind, body, options)
      : client.create(kind, body, options));
    this.identities.set(name, identityOf(made));
  }

  /** Deletes the owner with `--cascade=orphan`. */
  async orphan(): Promise<void> {
    const { children } = await this.snapshot();
    await Promise.all([...children.values()].map((child) => this.#awaitCollector(child)));
    await client.delete(Site, OWNER, { ...this.#at, propagation: "Orphan" });
    await plane.waitForAbsence(Site, OWNER, { ...this.#at, ...collecting });
  }

  /** Deletes the owner and all that has a child's name. */
  async wipe(): Promise<void> {
    await client.delete(Site, OWNER, this.#at);
    await Promise.all(
      Object.entries(CHILDREN).map(([name, { kind }]) => client.delete(kind, name, this.#at)),
    );
    this.identities.clear();
  }

  /** As Velero does: new uids, no ownerReferences and no status, and the owner last. */
  async restore({ owner, children }: Snapshot, managedFields: boolean): Promise<void> {
    const options = { ...this.#at, fieldManager: "velero" };
    const restoreOne = async (kind: Kind, saved: KubeObject): Promise<KubeObject> => {
      const made = await client.create(kind, portable(saved), options);
      const patch = { metadata: { managedFields: saved.metadata.managedFields } };
      return managedFields ? client.patch(kind, made.metadata.name, patch, options) : made;
    };
    for (const [name, saved] of children) {
      this.identities.set(name, identityOf(await restoreOne(CHILDREN[name]!.kind, saved)));
    }
    await restoreOne(Site, owner);
  }

  // The garbage collector deletes an orphan if it had not seen its reference yet. It reads each kind in order,
  // so it has seen the child once it has collected a later object of the kind.
  async #awaitCollector(child: KubeObject): Promise<void> {
    const { kind } = CHILDREN[child.metadata.name]!;
    const name = `after-${child.metadata.name}`;
    const ownerReferences = [
      { apiVersion: Site.apiVersion, kind: Site.kind, name: "none", uid: randomUUID() },
    ];
    const body = portable(child);
    const idle = readAt(body, ["spec", "replicas"]) ? withValue(body, ["spec", "replicas"], 0) : body;
    await client.create(kind, { ...idle, metadata: { name, ownerReferences } }, this.#at);
    await plane.waitForAbsence(kind, name, { ...this.#at, ...collecting });
  }
}

// Without what the server allots.
function portable(object: KubeObject): BodyOf<Kind> {
  const { name, labels, annotations, finalizers } = object.metadata;
  const body = { ...object, metadata: { name, labels, annotations, finalizers }, status: undefined };
  const allotted = ["clusterIP", "clusterIPs", "nodePort"];
  return JSON.parse(
    JSON.stringify(body, (key, value: unknown) => (allotted.includes(key) ? undefined : value)),
  );
}
