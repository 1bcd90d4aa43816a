// Where to look for what a scenario has left in one cluster. It goes by the requests that were seen, and never by an
// owner's inventory, since a child that is missing from that is the very fault to find.
import { setMaxListeners } from "node:events";
import type { Kind, KubeObject } from "@trimtab/core";
import { type AdminApi, objectPath, StatusError } from "../plane/admin-api.ts";
import type { ProxiedRequest } from "../proxy/request.ts";

/** The kinds that matter to one namespace: those that the operator declares, and any other that it writes for it. */
export class Collections {
  readonly #api: AdminApi;
  readonly #namespace: string;
  /** By group, plural and namespace, so that two versions of a kind are listed once. */
  readonly #paths = new Map<string, string>();

  constructor(api: AdminApi, namespace: string, kinds: readonly Kind[]) {
    this.#api = api;
    this.#namespace = namespace;
    for (const kind of kinds) {
      const key = keyOf(kind.group, kind.plural, kind.scope === "Cluster" ? undefined : namespace);
      this.#paths.set(key, objectPath(kind, "", namespace).slice(0, -1));
    }
  }

  /** Says whether a write is for this namespace. One into another is if it names this one, as a child's marks do. */
  include({ group, resource, namespace, path, body }: ProxiedRequest): boolean {
    const key = keyOf(group, resource, namespace);
    if (resource === undefined || this.#paths.has(key)) return true;
    if (namespace && !JSON.stringify([namespace, body]).includes(this.#namespace)) return false;
    const root = path.split("/", group ? 4 : 3).join("/");
    this.#paths.set(key, `${root}${namespace ? `/namespaces/${namespace}` : ""}/${resource}`);
    return true;
  }

  /** An object outside the namespace counts if its metadata names the namespace, as a child's does. */
  async list(signal: AbortSignal): Promise<KubeObject[]> {
    // Each request listens, and Node takes more than ten listeners for a leak.
    setMaxListeners(0, signal);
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

function keyOf(group: string | undefined, plural: string | undefined, namespace: string | undefined): string {
  return `${group}/${plural}/${namespace ?? ""}`;
}
