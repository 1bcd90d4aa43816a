// How the class's methods are told which object is meant.
import type { KubernetesObject } from "@kubernetes/client-node";
import type { Kind, KubeObject } from "@trimtab/core";

/** Names one version of an object. */
export interface ResourceMeta {
  name: string;
  namespace?: string;
  /** The plural and the apiVersion, as in `carts.example.com/v1`. */
  id: string;
  resourceVersion: string;
  apiVersion: string;
  kind: string;
}

/** Names an object. With no `resourceVersion`, a write goes to whichever version is stored. */
export type ResourceTarget = Omit<ResourceMeta, "resourceVersion"> & { resourceVersion?: string | undefined };

/** What an edit of finalizers starts from. A copy, since handlers change the event's own list. */
const seen = new WeakMap<ResourceTarget, KubeObject>();

/** Makes a {@link ResourceMeta} from an object, for use outside a handler. */
export class ResourceMetaImpl implements ResourceMeta {
  id: string;
  name: string;
  namespace?: string;
  resourceVersion: string;
  apiVersion: string;
  kind: string;

  /** `id` is the plural and the apiVersion, as in `carts.example.com/v1`. */
  static createWithId(id: string, object: KubernetesObject): ResourceMeta {
    return new ResourceMetaImpl(id, object);
  }

  static createWithPlural(plural: string, object: KubernetesObject): ResourceMeta {
    return new ResourceMetaImpl(`${plural}.${object?.apiVersion}`, object);
  }

  private constructor(id: string, object: KubernetesObject) {
    const {
      apiVersion,
      kind,
      metadata: { name, namespace, resourceVersion, uid, finalizers, deletionTimestamp } = {},
    } = object ?? {};
    if (!name || !resourceVersion || !apiVersion || !kind) {
      throw new TypeError(
        `Malformed event object for '${id}': it needs apiVersion, kind, metadata.name and metadata.resourceVersion. ` +
          "The items of a list may lack the first two, so add them.",
      );
    }
    this.id = id;
    this.name = name;
    this.namespace = namespace;
    this.resourceVersion = resourceVersion;
    this.apiVersion = apiVersion;
    this.kind = kind;
    if (!uid) return;
    const deleting = deletionTimestamp && String(deletionTimestamp);
    const metadata = {
      name,
      namespace,
      uid,
      resourceVersion,
      finalizers: finalizers?.slice(),
      deletionTimestamp: deleting,
    };
    seen.set(this, { apiVersion, kind, metadata });
  }
}

/** The metadata that a meta was made from, unless it was written by hand. */
export function objectBehind(meta: ResourceTarget): KubeObject | undefined {
  return seen.get(meta);
}

/** Where the object is served. */
export function kindOf({ id, apiVersion, kind, namespace }: Omit<ResourceTarget, "name">): Kind {
  if (typeof id !== "string" || !id.endsWith(`.${apiVersion}`)) {
    throw new TypeError(
      `The id ${JSON.stringify(id)} must be the plural, a dot and ${apiVersion}. Use ResourceMetaImpl.createWithPlural.`,
    );
  }
  const [version = "", group = ""] = apiVersion.split("/").reverse();
  return {
    group,
    version,
    apiVersion,
    kind,
    plural: id.slice(0, -apiVersion.length - 1),
    scope: namespace ? "Namespaced" : "Cluster",
  };
}
