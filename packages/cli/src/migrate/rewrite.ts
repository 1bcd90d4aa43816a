// Has the API server store objects anew. No value passes through this process, so none can be rounded or lost.
import { ApiError, type Client, type Kind, type KubeObject } from "@trimtab/core";
import { isAbsence } from "@trimtab/core/client";

const MOST_CONFLICTS = 10;

/** What a pass keeps of each object. */
export interface Listed {
  readonly name: string;
  readonly namespace: string | undefined;
  readonly resourceVersion: string;
  /** Whether its `managedFields` name a version that is no longer served. */
  readonly hasRetiredManagers: boolean;
}

/** What became of an object. `unchanged`: it was stored in the storage version already. */
export type Outcome = "rewritten" | "unchanged" | "gone";

/** The objects of one kind. */
export class Rewriter {
  readonly #client: Client;
  readonly #kind: Kind;
  readonly #served: readonly string[];

  /** `served` has the `apiVersion` of each version that is served. */
  constructor(client: Client, kind: Kind, served: readonly string[]) {
    this.#client = client;
    this.#kind = kind;
    this.#served = served;
  }

  /** All are listed before any is written, since a list expires sooner than a long migration ends. */
  async list(pageSize: number, signal: AbortSignal): Promise<Listed[]> {
    const listed: Listed[] = [];
    for await (const { items } of this.#client.pages(this.#kind, { allNamespaces: true, pageSize, signal })) {
      for (const object of items) {
        const { name, namespace, resourceVersion } = object.metadata;
        listed.push({ name, namespace, resourceVersion, hasRetiredManagers: !!this.#withoutRetired(object) });
      }
    }
    return listed;
  }

  /** Stores one object in the storage version. */
  async rewrite(object: Listed, signal: AbortSignal): Promise<Outcome> {
    const { name, namespace } = object;
    const options = { namespace, signal };
    for (let conflicts = 0; ; conflicts++) {
      try {
        const live = object.hasRetiredManagers
          ? await this.#client.get(this.#kind, name, options)
          : undefined;
        const managedFields = live && this.#withoutRetired(live);
        // The server encodes the object after an empty patch too, and writes it if the bytes differ.
        const patch = managedFields
          ? { metadata: { resourceVersion: live.metadata.resourceVersion, managedFields } }
          : {};
        const { metadata } = await this.#client.patch(this.#kind, name, patch, {
          ...options,
          fieldValidation: "Ignore",
        });
        return metadata.resourceVersion === object.resourceVersion ? "unchanged" : "rewritten";
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (isAbsence(error)) return "gone";
        if (error.code !== 409 || conflicts === MOST_CONFLICTS) throw error;
      }
    }
  }

  // Server-side apply converts an object to the version of each of its managers, and fails once one is removed.
  #withoutRetired({ metadata }: KubeObject): object[] | undefined {
    const all = (metadata.managedFields ?? []) as readonly { apiVersion?: string }[];
    const kept = all.filter(({ apiVersion = "" }) => this.#served.includes(apiVersion));
    if (kept.length === all.length) return undefined;
    // The server takes an empty list for no change, and one empty entry for none.
    return kept.length > 0 ? kept : [{}];
  }
}
