// The types of what a handler is given. The behaviour is in the files that each member is named after.
import type { Client } from "../client/client.ts";
import type { MergePatch } from "../client/options.ts";
import type {
  ExecOptions,
  ExecResult,
  PodOrName,
  PortForward,
  PortForwardOptions,
} from "../client/pod/options.ts";
import type { FieldSelector, LabelSelector } from "../client/selector.ts";
import type { Log } from "../events/log.ts";
import type { BodyOf, Kind, ObjectOf } from "../resource/kind.ts";
import type { StatusFields } from "../resource/status-edits.ts";
import type { Duration } from "../time/duration.ts";
import type { FoundKind, Manifest } from "./any-kind.ts";
import type { ClusterChoice } from "./cluster-name.ts";
import type { DesiredObject, DesiredState } from "./desired-state.ts";
import type { CheckedFields } from "./field-paths.ts";
import type { Wait } from "./outcome.ts";

type Id<K extends Kind> = K extends Kind ? `${K["apiVersion"]}/${K["kind"]}` : never;

/** `K` if the controller declares it, and otherwise a sentence for the compiler to show. */
export type Declared<K extends Kind, TDeclared extends Kind, TList extends string> = [Id<K>] extends [
  Id<TDeclared>,
]
  ? K
  : `${K["kind"]} is not declared: add it to the controller's ${TList}`;

/** A condition to set, or, with a `status` of `null`, to remove. */
export type ConditionInput =
  | { type: string; status: "True" | "False" | "Unknown"; reason: string; message?: string }
  | { type: string; status: null };

/** Where an object is. */
export interface InNamespace {
  /** By default the namespace of the object being reconciled. */
  readonly namespace?: string | undefined;
}

/** Which objects to list. */
export interface ListOptions extends InNamespace {
  /** Lists in every namespace that the operator works in. It is the default for a cluster-scoped object. */
  readonly allNamespaces?: boolean;
  readonly labels?: LabelSelector;
  /**
   * Selects by any field, such as `{ "spec.clusterRef": name }`, through an index that is built on first use. A path
   * through a list matches if any item does. While it is in use, the operator keeps every object of the kind whole.
   */
  readonly fields?: FieldSelector;
}

/** How a child is treated. */
export interface ApplyOptions {
  /** Takes over an object that already has this name, if it has no owner or its owner is gone. */
  readonly adopt?: boolean;
  /**
   * The child is never pruned and outlives its owner. By default only PersistentVolumeClaims and Namespaces are, and
   * CRDs and PersistentVolumes unless `owns` names them.
   */
  readonly keep?: boolean;
  /** The child is created if it is absent, and never overwritten. Use it for a generated password. */
  readonly once?: boolean;
  /** Deletes the child and makes it again when a field that cannot change must change. A StatefulSet's Pods and volumes stay. */
  readonly recreate?: boolean;
  /** Fields that are set at creation and then left to someone else, such as `["spec.replicas"]`. */
  readonly leave?: readonly string[];
  /** Replaces a workload's Pods when a ConfigMap or a Secret that they use changes. Those kinds must be declared. */
  readonly roll?: boolean;
  /**
   * Lets it be outside its owner's namespace, though the controller owns `anyKind` or it is a plain manifest. Whoever
   * decides what is applied then has the operator's rights.
   */
  readonly anywhere?: boolean;
}

/** How a child with a generated name is treated. */
export type CreateOptions = Pick<ApplyOptions, "keep" | "anywhere">;

/** How an object is read. */
export interface GetOptions<THold = boolean> extends InNamespace {
  /**
   * Keeps the object from being deleted until this one is finalized, or is ready without holding it. Its kind
   * must be in `writes`, and the controller must have a `finalize`.
   */
  readonly hold?: THold;
}

/** Narrows a prune. */
export interface PruneOptions<K extends Kind = Kind> {
  readonly kinds?: readonly K[];
  readonly labels?: LabelSelector;
}

/**
 * One run's view of the cluster. It refuses to be used once the run has ended. A function of your own names
 * the kinds that it needs, such as `Context<typeof Website, typeof ConfigMap>`, and takes any context that has them.
 */
export type Context<
  TKind extends Kind = Kind,
  TOwns extends Kind = never,
  TReads extends Kind = never,
  TWrites extends Kind = never,
> = Calls<TKind, TOwns, TReads, TWrites> & {
  /** Keeps a context from passing for one with more kinds. It has no value at run time. */
  readonly "~declares"?: (owns: TOwns, reads: TOwns | TReads | TWrites, writes: TWrites) => void;
};

/** What `ctx.cluster` gives. It takes any kind, since the controller's lists speak of the operator's own rights. */
export interface ClusterContext extends Pick<
  Calls<Kind, Kind, Kind, Kind>,
  "list" | "apply" | "applyAll" | "prune" | "children" | "delete" | "kindOf" | "client"
> {
  /** Reads an object, or `undefined` if there is none. When the answer changes, this object runs again. */
  get<K extends Kind>(kind: K, name: string, options?: InNamespace): Promise<ObjectOf<K> | undefined>;
}

interface Calls<TKind extends Kind, TOwns extends Kind, TReads extends Kind, TWrites extends Kind> {
  /** Reads an object, or `undefined` if there is none. When the answer changes, this object runs again. */
  get<K extends Kind>(
    kind: Declared<K, TKind | TOwns | TReads | TWrites, "reads">,
    name: string,
    options?: GetOptions<
      Declared<K, TWrites, "writes"> extends string ? Declared<K, TWrites, "writes"> : boolean
    >,
  ): Promise<ObjectOf<K> | undefined>;

  /** Reads objects, sorted by namespace and name. When the answer changes, this object runs again. */
  list<K extends Kind, TFields = unknown>(
    kind: Declared<K, TKind | TOwns | TReads | TWrites, "reads">,
    options?: ListOptions & { readonly fields?: TFields & CheckedFields<NoInfer<ObjectOf<K>>, TFields> },
  ): Promise<ObjectOf<K>[]>;

  /**
   * Declares a child by server-side apply, and returns the live child. Fills in `apiVersion`, `kind`, the
   * namespace and the owner. Sends nothing when nothing would change.
   */
  apply<K extends Kind>(
    kind: Declared<K, TOwns, "owns">,
    body: BodyOf<K>,
    options?: ApplyOptions,
  ): Promise<ObjectOf<K>>;

  /**
   * Applies a whole model, and returns the live children in its order. What would change is tried out first, so
   * an object that the server refuses changes none. Optional kinds that are not served are left out.
   */
  applyAll<K extends TOwns>(
    model: DesiredState<K>,
    policy?: (object: DesiredObject<K>) => ApplyOptions | undefined,
  ): Promise<ObjectOf<K>[]>;
  /**
   * Applies plain manifests, or YAML with any number of them. CRDs and Namespaces go first. If a kind is not served,
   * the rest is applied, and the run waits.
   */
  applyAll(
    manifests: string | readonly Manifest[],
    policy?: (object: DesiredObject) => ApplyOptions | undefined,
  ): Promise<ObjectOf<FoundKind>[]>;

  /** The kind that a manifest names. If it is not served, the run waits, and the object runs again when it is. */
  kindOf(manifest: Manifest): Promise<FoundKind>;

  /**
   * Another cluster, by the kubeconfig in a Secret, or this one with the rights of a service account. The controller
   * needs the option `clusters`. Children there are removed before this object goes.
   */
  cluster(choice: ClusterChoice): Promise<ClusterContext>;

  /**
   * Makes a new child, named after its `metadata.generateName`, and returns it. It is never pruned. If a run that did
   * not end well has made the same child already, that one is returned.
   */
  create<K extends Kind>(
    kind: Declared<K, TOwns, "owns">,
    body: BodyOf<K>,
    options?: CreateOptions,
  ): Promise<ObjectOf<K>>;

  /** Whether the cluster serves a kind that is `optional`. When the answer changes, this object runs again. */
  isServed<K extends Kind>(kind: Declared<K, TKind | TOwns | TReads | TWrites, "reads">): boolean;

  /** Deletes this object's children that this run has not applied, except those that are kept or were made by `create`. */
  prune(options?: PruneOptions<TOwns>): Promise<void>;

  /** This object's children of one kind, in any namespace. */
  children<K extends Kind>(kind: Declared<K, TOwns, "owns">): Promise<ObjectOf<K>[]>;

  /**
   * Deletes one child, even a kept one, and says whether it is gone. If it lingers, this object runs again
   * when it goes. An object of that name that is not this object's child is left alone, and is not gone.
   */
  delete<K extends Kind>(
    kind: Declared<K, TOwns, "owns">,
    name: string,
    options?: InNamespace,
  ): Promise<boolean>;

  /**
   * Edits an existing object without owning it, and returns it. The change is a merge patch, or a function
   * that edits a draft and may be called again after a conflict. Sends nothing when nothing would change.
   */
  patch<K extends Kind>(
    kind: Declared<K, TWrites, "writes">,
    name: string,
    change: MergePatch<BodyOf<K>> | ((draft: ObjectOf<K>) => void),
    options?: InNamespace,
  ): Promise<ObjectOf<K>>;

  /**
   * Runs a command in a Pod, with no shell, and waits for its end. An exit code other than 0 throws an `ExecError`.
   * The operator needs the rule `{ kind: Pod, subresource: "exec", verbs: ["get", "create"] }`.
   */
  exec(pod: PodOrName, argv: readonly string[], options?: ExecOptions): Promise<ExecResult>;

  /**
   * Opens a port on loopback that leads to a Pod's, until it is closed or the run ends. The operator needs the rule
   * `{ kind: Pod, subresource: "portforward", verbs: ["get", "create"] }`.
   */
  portForward(pod: PodOrName, port: number, options?: PortForwardOptions): Promise<PortForward>;

  /** Replaces each field given, keeps the rest and removes on `null`. Written once, when the run ends. */
  setStatus(fields: StatusFields<TKind>): void;

  /** Like `setStatus`, but writes now: for an outside id that must not be lost. */
  saveStatus(fields: StatusFields<TKind>): Promise<void>;

  /** Sets a condition of your own. Written when the run ends. */
  setCondition(condition: ConditionInput): void;

  /**
   * Return this to say "not ready yet, and nothing is wrong". The object runs again when a child or
   * something that it read changes, and also after `retryAfter`, if given.
   */
  wait(reason: string, message: string, options?: { retryAfter?: Duration }): Wait;

  /** Runs this object again after a while. The earliest call in a run wins, and a restart forgets it. */
  requeueAfter(duration: Duration): void;

  /** The time. Use it in place of `new Date()`, so that a run depends only on its context. */
  now(): Date;

  /** Records a Kubernetes Event on the object when the run ends. Repeats are folded into one. */
  event(reason: string, message: string, options?: { type?: "Normal" | "Warning" }): void;

  /** This run's log. */
  readonly log: Log;

  /** Aborted when the run times out, the object goes away or the operator gives up draining. */
  readonly signal: AbortSignal;

  /** True in `trimtab plan`, where nothing is stored. Leave out calls to anything outside the cluster then. */
  readonly dryRun: boolean;

  /** The uncached client, for any kind. Its reads are no subscriptions; its writes are read back. */
  readonly client: Client;
}
