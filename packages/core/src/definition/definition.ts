import { kindId } from "../cache/key.ts";
import { formatFields, formatLabels, type Selector } from "../client/selector.ts";
import { isJsonObject } from "../json/value.ts";
import { Secret } from "../kinds/core.ts";
import { checkFinalizer } from "../resource/metadata-edits.ts";
import type { Kind, ObjectOf } from "../resource/kind.ts";
import { isResource } from "../resource/resource.ts";
import type { Backoff } from "../time/backoff.ts";
import { toMilliseconds, type Duration } from "../time/duration.ts";
import { isAnyKind } from "./any-kind.ts";
import type { ClusterWay } from "./cluster-name.ts";
import { checkConditionType } from "./conditions.ts";
import type { Context } from "./context.ts";
import { checkName } from "./identity.ts";
import { checkOptionNames } from "../json/option-names.ts";
import { requiredOf } from "./optional.ts";
import type { Wait } from "./outcome.ts";
import type { UpdateFilter, Watch } from "./watch.ts";

type DeepPartial<T> = T extends readonly (infer TItem)[]
  ? DeepPartial<TItem>[]
  : T extends object
    ? { [Key in keyof T]?: DeepPartial<T[Key]> }
    : T;

/** An object whose spec may not fit its schema: `finalize` runs for invalid objects too. */
export type MaybeInvalid<TObject> = TObject extends { spec: infer TSpec }
  ? Omit<TObject, "spec"> & { spec: DeepPartial<TSpec> }
  : TObject;

/** What a handler returns: nothing when it is done, or `ctx.wait(…)`. */
export type HandlerResult = void | Wait | Promise<void | Wait>;

/** What a controller does, and what it needs for that. */
export interface ControllerOptions<
  TKind extends Kind = Kind,
  TOwns extends Kind = Kind,
  TReads extends Kind = Kind,
  TWrites extends Kind = Kind,
> {
  /** Part of the field manager, the finalizer and the children's labels. By default the kind, in lower case. */
  readonly name?: string;
  /** The kinds of its children. With `anyKind` among them, it may also apply kinds that are known only at run time. */
  readonly owns?: readonly TOwns[];
  /** Other kinds that it reads. */
  readonly reads?: readonly TReads[];
  /** Kinds that it edits with `ctx.patch`. */
  readonly writes?: readonly TWrites[];
  /** Other kinds whose changes run its objects. Each entry is what `watch` gives. */
  readonly watches?: readonly Watch[];
  /** Lets it use `ctx.cluster`, and adds the permissions for that. Name one of the two ways to get only those for it. */
  readonly clusters?: boolean | ClusterWay;
  /** Which updates of the object, and of its children, cause a run. Creations and deletions always do. */
  readonly triggers?: {
    readonly object?: UpdateFilter<ObjectOf<NoInfer<TKind>>>;
    readonly child?: UpdateFilter<ObjectOf<NoInfer<TOwns>>>;
  };
  /** Reconciles only the objects that match. It never narrows what `ctx` can read. */
  readonly selector?: Selector;
  /** Finalizes an object that stops matching the selector. By default such an object is left as it is. */
  readonly finalizeDeselected?: boolean;
  /** The condition that reports its runs. By default Ready, on a resource whose status Trimtab manages. */
  readonly condition?: string;
  /** The finalizer's name, to go on using that of an earlier operator. */
  readonly finalizer?: string;
  /** What an earlier operator has left on the same objects and their children. */
  readonly takeOver?: {
    /** Their fields on a child become ours, so that what is not declared goes. Their children can be pruned. */
    readonly fieldManagers?: readonly string[];
    /** These are removed. For an object that is already being deleted, `finalize` runs first. */
    readonly finalizers?: readonly string[];
  };
  /** Restarts that no edit of an object's spec asked for, such as those of a new version, reach a few objects at a time. */
  readonly rollout?: {
    /** How many. The next object starts when one of them is ready again. With shards, it is for each shard. */
    readonly atOnce: number;
    /** How long they may all go without progress before a diagnosis says so. By default 5 minutes. */
    readonly progressDeadline?: Duration;
  };
  /** How many objects run at once. By default 16. */
  readonly concurrency?: number;
  /** How long a run may take. By default 2 minutes. */
  readonly timeout?: Duration;
  /** Runs each object at least this often. By default only changes cause runs. */
  readonly resync?: Duration;
  /** The delays between failed runs. By default they double from 100 ms to 5 minutes. */
  readonly backoff?: { readonly first?: Duration; readonly longest?: Duration };
  /** Brings the world in line with one object. Return when it is ready, return `ctx.wait(…)`, or throw. */
  reconcile(object: ObjectOf<TKind>, ctx: Context<TKind, TOwns, TReads, TWrites>): HandlerResult;
  /** Releases what lives outside the cluster. The object is deleted only after this returns plainly. */
  finalize?(
    object: MaybeInvalid<ObjectOf<TKind>>,
    ctx: Context<TKind, TOwns, TReads, TWrites>,
  ): HandlerResult;
}

/** A controller, ready for `createOperator`. It holds no state, so several operators can run it. */
export interface Controller {
  readonly name: string;
  readonly kind: Kind;
  readonly owns: readonly Kind[];
  readonly reads: readonly Kind[];
  readonly writes: readonly Kind[];
  readonly watches: readonly Watch[];
}

/** A controller with its defaults filled in. Times are in milliseconds. */
export interface ControllerDefinition extends Controller {
  /** Whether its option `owns` has `anyKind`. The member `owns` has only the kinds that are named. */
  readonly ownsAnyKind: boolean;
  readonly clusters: readonly ClusterWay[];
  /** The ids of the kinds that it can do without. */
  readonly optional: ReadonlySet<string>;
  readonly triggers: NonNullable<ControllerOptions["triggers"]>;
  readonly selector: Selector | undefined;
  readonly finalizeDeselected: boolean;
  /** Whether the kind's status has Trimtab's `observedGeneration` and `conditions`. */
  readonly managesStatus: boolean;
  /** Absent when runs are reported as Events. */
  readonly condition: string | undefined;
  readonly finalizer: string | undefined;
  readonly takeOver: Required<NonNullable<ControllerOptions["takeOver"]>>;
  readonly rollout: { readonly atOnce: number; readonly progressDeadline: number } | undefined;
  readonly concurrency: number;
  readonly timeout: number;
  readonly resync: number | undefined;
  readonly backoff: Backoff;
  readonly handlers: Pick<ControllerOptions, "reconcile" | "finalize">;
}

const OPTIONS: Record<keyof ControllerOptions, true> = {
  name: true,
  owns: true,
  reads: true,
  writes: true,
  watches: true,
  clusters: true,
  triggers: true,
  selector: true,
  finalizeDeselected: true,
  condition: true,
  finalizer: true,
  takeOver: true,
  rollout: true,
  concurrency: true,
  timeout: true,
  resync: true,
  backoff: true,
  reconcile: true,
  finalize: true,
};

/** Defines the controller of a kind: your own resource, a built-in kind or a third party's. */
export function defineController<
  TKind extends Kind,
  TOwns extends Kind = never,
  TReads extends Kind = never,
  TWrites extends Kind = never,
>(kind: TKind, options: ControllerOptions<TKind, TOwns, TReads, TWrites>): Controller {
  checkKinds([kind], "The first argument of defineController");
  const { name = kind.kind.toLowerCase(), concurrency = 16, condition, finalizer, rollout } = options;
  const label = `The ${name} controller`;
  checkName(name, "The controller's name");
  checkOptionNames(options, OPTIONS, label);
  if (typeof options.reconcile !== "function") throw new TypeError(`${label} needs a reconcile function.`);
  if (options.finalize !== undefined && typeof options.finalize !== "function") {
    throw new TypeError(`${label}'s finalize must be a function.`);
  }
  if (options.backoff)
    checkOptionNames(options.backoff, { first: true, longest: true }, `${label}'s backoff`);
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new TypeError(`${label}'s concurrency must be a whole number of 1 or more.`);
  }
  if (condition !== undefined) checkConditionType(condition);
  if (finalizer !== undefined) checkFinalizer(finalizer);
  if (rollout !== undefined) checkRollout(rollout, `${label}'s rollout`);

  const period = (option: string, duration: Duration): number => {
    const milliseconds = toMilliseconds(duration, `${label}'s ${option}`);
    if (milliseconds === 0) throw new TypeError(`${label}'s ${option} must be longer than zero.`);
    return milliseconds;
  };
  const { watches = [], triggers = {} } = options;
  checkOptionNames(triggers, { object: true, child: true }, `${label}'s triggers`);
  if (!Array.isArray(options.watches ?? []) || watches.some((entry) => typeof entry?.map !== "function")) {
    throw new TypeError(`${label}'s watches must be a list of what watch(Kind, { map }) gives.`);
  }
  if (requiredOf(kind) !== kind) {
    throw new TypeError(
      `${label}'s own kind cannot be optional. It waits for its CRD, and holds up no other controller.`,
    );
  }
  const named = Array.isArray(options.owns) ? options.owns.filter((it) => !isAnyKind(it)) : options.owns;
  const owns = checkKinds(named as readonly Kind[], `${label}'s owns`);
  const clusters = checkClusters(options.clusters, `${label}'s clusters`);
  const reads = checkKinds(options.reads, `${label}'s reads`);
  const writes = checkKinds(options.writes, `${label}'s writes`);
  const watched = checkKinds(
    watches.map((entry) => entry.kind),
    `${label}'s watches`,
  );
  const optional = [...owns, ...reads, ...writes, ...watched].filter((other) => requiredOf(other) !== other);

  const managesStatus = isResource(kind) && kind.managesStatus;
  const definition: ControllerDefinition = {
    name,
    kind,
    owns: owns.map(requiredOf),
    reads: reads.map(requiredOf),
    // The Secret with a kubeconfig is held.
    writes: [...new Set([...writes.map(requiredOf), ...(clusters.includes("secret") ? [Secret] : [])])],
    ownsAnyKind: owns.length < (options.owns?.length ?? 0),
    clusters,
    watches: watches.map((entry) => ({
      ...entry,
      kind: requiredOf(entry.kind),
      selector: checkSelector(entry.selector, `${label}'s watch`),
    })),
    optional: new Set(optional.map(kindId)),
    triggers,
    selector: checkSelector(options.selector, label),
    finalizeDeselected: options.finalizeDeselected ?? false,
    managesStatus,
    condition: condition ?? (managesStatus ? "Ready" : undefined),
    finalizer,
    takeOver: checkTakeOver(options, `${label}'s takeOver`),
    rollout: rollout && {
      atOnce: rollout.atOnce,
      progressDeadline: period("rollout.progressDeadline", rollout.progressDeadline ?? { minutes: 5 }),
    },
    concurrency,
    timeout: period("timeout", options.timeout ?? { minutes: 2 }),
    resync: options.resync === undefined ? undefined : period("resync", options.resync),
    backoff: {
      first: period("backoff.first", options.backoff?.first ?? { milliseconds: 100 }),
      longest: period("backoff.longest", options.backoff?.longest ?? { minutes: 5 }),
    },
    handlers: options,
  };
  return definition;
}

/** Every kind that a controller watches. */
export function kindsOf({ kind, owns, reads, writes, watches }: Controller): Kind[] {
  return [kind, ...owns, ...reads, ...writes, ...watches.map((entry) => entry.kind)];
}

/** Whether a controller can have children of any sort. */
export function hasChildren({ owns, ownsAnyKind, clusters }: ControllerDefinition): boolean {
  return owns.length > 0 || ownsAnyKind || clusters.length > 0;
}

/** The whole definition behind what `defineController` returned. */
export function definitionOf(controller: Controller): ControllerDefinition {
  if (isJsonObject(controller) && "handlers" in controller)
    return controller as unknown as ControllerDefinition;
  throw new TypeError("Each of an operator's controllers must be what defineController returned.");
}

function checkKinds(kinds: readonly Kind[] = [], what: string): readonly Kind[] {
  const given: unknown = kinds;
  if (Array.isArray(given) && given.some(isAnyKind))
    throw new TypeError(`${what} cannot be anyKind. That is only for owns, and what is owned can be read.`);
  if (Array.isArray(given) && given.every((kind) => isJsonObject(kind) && typeof kind.plural === "string"))
    return kinds;
  throw new TypeError(
    `${what} holds something that is not a kind. Kinds come from "trimtab/kinds", defineResource or ` +
      `defineKind. If it is undefined, look for modules that import each other.`,
  );
}

function checkClusters(given: unknown = false, label: string): ClusterWay[] {
  if (typeof given === "boolean") return given ? ["secret", "serviceAccount"] : [];
  if (given === "secret" || given === "serviceAccount") return [given];
  throw new TypeError(`${label} must be true, "secret" or "serviceAccount".`);
}

function checkTakeOver(
  { takeOver = {}, finalizer }: Pick<ControllerOptions, "takeOver" | "finalizer">,
  label: string,
): ControllerDefinition["takeOver"] {
  const example = '{ fieldManagers: ["manager"], finalizers: ["old.example.com/cleanup"] }';
  const isNames = (list: unknown = []): boolean =>
    Array.isArray(list) && list.every((name) => typeof name === "string" && name !== "");
  const given: unknown = takeOver;
  if (!isJsonObject(given) || !Object.values(given).every(isNames))
    throw new TypeError(`${label} must hold lists of names, such as ${example}.`);
  checkOptionNames(takeOver, { fieldManagers: true, finalizers: true }, label);
  const { fieldManagers = [], finalizers = [] } = takeOver;
  for (const name of finalizers) {
    checkFinalizer(name);
    if (name === finalizer)
      throw new TypeError(
        `${label} retires ${name}, which is also its finalizer. Name it in only one of the two.`,
      );
    if (["orphan", "foregroundDeletion"].includes(name))
      throw new TypeError(`${label} cannot retire ${name}, which is the garbage collector's. Leave it out.`);
  }
  return { fieldManagers, finalizers };
}

function checkRollout(rollout: unknown, label: string): void {
  if (isJsonObject(rollout)) checkOptionNames(rollout, { atOnce: true, progressDeadline: true }, label);
  if (isJsonObject(rollout) && Number.isInteger(rollout.atOnce) && Number(rollout.atOnce) >= 1) return;
  throw new TypeError(
    `${label} must say how many objects restart at a time, as a whole number of 1 or more: { atOnce: 2 }.`,
  );
}

function checkSelector(selector: Selector | undefined, label: string): Selector | undefined {
  if (!selector) return undefined;
  checkOptionNames(selector, { labels: true, fields: true }, `${label}'s selector`);
  return formatLabels(selector.labels ?? {}) || formatFields(selector.fields ?? {}) ? selector : undefined;
}
