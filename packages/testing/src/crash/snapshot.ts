// What a scenario has left in the cluster.
import { type Kind, type KubeObject, type Operator, readiness } from "@trimtab/core";
import { type AdminApi, objectPath, StatusError } from "../plane/admin-api.ts";
import type { ProxiedRequest } from "../proxy/request.ts";

/** The objects of one namespace at one moment, and the user's state outside the cluster. */
export interface Snapshot {
  readonly namespace: string;
  readonly objects: readonly KubeObject[];
  readonly outside: unknown;
  /** The state after the step before. */
  readonly previous?: Snapshot | undefined;
  /** The objects as a crash in this step left them. */
  readonly atCrash?: Snapshot | undefined;
}

/** The kinds that matter in one namespace: those that the operator declares, and any other that it writes there. */
export class Collections {
  readonly #api: AdminApi;
  readonly #namespace: string;
  /** By group and plural, so that two versions of a kind are listed once. */
  readonly #paths = new Map<string, string>();

  constructor(api: AdminApi, namespace: string, operator: Operator) {
    this.#api = api;
    this.#namespace = namespace;
    const kinds: Kind[] = operator.controllers.flatMap(({ kind, owns, writes }) => [
      kind,
      ...owns,
      ...writes,
    ]);
    for (const kind of kinds) {
      this.#paths.set(`${kind.group}/${kind.plural}`, objectPath(kind, "", namespace).slice(0, -1));
    }
  }

  include({ group, resource, namespace, path }: ProxiedRequest): void {
    if (namespace !== this.#namespace || this.#paths.has(`${group}/${resource}`)) return;
    const [root] = path.split(`/namespaces/${namespace}/`);
    this.#paths.set(`${group}/${resource}`, `${root}/namespaces/${namespace}/${resource}`);
  }

  /** A cluster-scoped object counts if its metadata names the namespace, as a child's does. */
  async list(signal: AbortSignal): Promise<KubeObject[]> {
    const lists = await Promise.all([...this.#paths.values()].map((path) => this.#list(path, signal)));
    return lists.flat().filter(({ metadata }) => JSON.stringify(metadata).includes(this.#namespace));
  }

  async #list(path: string, signal: AbortSignal): Promise<KubeObject[]> {
    try {
      const list = await this.#api.send<KubeObject & { items: KubeObject[] }>("GET", path, { signal });
      const type = { apiVersion: list.apiVersion, kind: list.kind.replace(/List$/, "") };
      return list.items.map((item) => ({ ...item, ...type }));
    } catch (error) {
      // An optional kind may not be served, and a review can only be created.
      if (error instanceof StatusError && [404, 405].includes(error.status)) return [];
      throw error;
    }
  }
}

/** Whether a Job has yet to end. */
export function isOpenJob(object: KubeObject): boolean {
  return object.kind === "Job" && readiness(object).state === "progressing";
}

/** An object whose owners are all gone, which the garbage collector has yet to delete. */
export function findGarbage(objects: readonly KubeObject[], kinds: readonly Kind[]): KubeObject | undefined {
  const uids = new Set(objects.map(({ metadata }) => metadata.uid));
  return objects.find(
    ({ metadata: { ownerReferences = [], deletionTimestamp } }) =>
      !deletionTimestamp &&
      ownerReferences.length > 0 &&
      ownerReferences.every((owner) => !uids.has(owner.uid) && kinds.some(({ kind }) => kind === owner.kind)),
  );
}
