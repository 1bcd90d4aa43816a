// `ctx.cluster`: the clusters that one run opens, and the end of those that its object no longer uses.
import { describeWay } from "@trimtab/protocol/record";
import { editInventory, inventoryOf } from "../children/inventory.ts";
import { addOwnerFinalizer, isOrphaning } from "../children/owner-finalizer.ts";
import { isAbandoned, isCollected } from "../children/rules/inventory.ts";
import { ApiError, messageOf } from "../client/errors.ts";
import type { Access, ClusterPool } from "../cluster/pool.ts";
import { type ClusterSource, clusterNameOf, parseClusterName, sourceOf } from "../definition/cluster-name.ts";
import { ABANDON_ANNOTATION } from "../definition/identity.ts";
import { Interruption, TerminalError } from "../definition/outcome.ts";
import { isOutOfReach } from "../events/faults.ts";
import { valueAt } from "../json/value.ts";
import { Secret } from "../kinds/core.ts";
import type { KubeObject } from "../resource/kind.ts";
import { ClusterRun, type HomeRun } from "./cluster-run.ts";

// A cluster that could not be reached at all has no watch that would tell of its return.
const LOOK_AGAIN = 10_000;

/** The other clusters of one run. */
export class OtherClusters {
  /** Those that could be opened. */
  readonly opened: ClusterRun[] = [];
  readonly #run: HomeRun;
  readonly #pool: ClusterPool;
  readonly #home: string | undefined;
  /** Those that the handler has asked for, by name. */
  readonly #wanted = new Map<string, Promise<ClusterRun>>();
  /** What kept the handler from a cluster that it asked for, though it may have caught that. */
  #unopened: { readonly name: string | undefined; readonly error: unknown } | undefined;

  constructor(run: HomeRun, pool: ClusterPool) {
    this.#run = run;
    this.#pool = pool;
    this.#home = run.ref.object.namespace;
  }

  /** Gives `undefined` for a cluster that has been abandoned, in a `finalize`. */
  async open(choice: unknown): Promise<ClusterRun | undefined> {
    const { stage, subject } = this.#run;
    let name: string | undefined;
    try {
      const source = sourceOf(choice, this.#home);
      name = clusterNameOf(source, this.#home);
      if (stage === "finalizing" && isAbandoned(subject.latest, name)) return undefined;
      const opening = this.#wanted.get(name) ?? this.#open(source, { isWanted: true });
      this.#wanted.set(name, opening);
      return await opening;
    } catch (error) {
      this.#unopened = { name, error };
      throw error;
    }
  }

  /**
   * After a reconcile that got to its end. If it has pruned, it has declared all that it wants, so its children go from
   * each cluster that it did not ask for. The Secrets of the clusters that are left stay held.
   */
  async leaveUnused(): Promise<void> {
    const run = this.#run;
    const everywhere = [run, ...this.opened].map(({ children }) => children);
    const isComplete =
      everywhere.some(({ removal }) => removal.hasPruned) &&
      ![this.#unopened, ...everywhere.map(({ hasFailed }) => hasFailed)].some(Boolean);
    const unused = this.#inInventory().filter((name) => !this.#wanted.has(name));
    const isDue = (name: string): boolean => isComplete || isAbandoned(run.subject.latest, name);
    await this.#forEach(unused.filter(isDue), async (name) => {
      await this.#clear(name);
      await editInventory(run, (entries) => entries.filter(({ cluster }) => cluster !== name));
      // The next run lets go of the connection.
      run.dependencies.outdated = true;
    });
    for (const name of this.#inInventory()) {
      const source = parseClusterName(name, this.#home);
      const isKept = source?.way === "secret" && run.definition.clusters.includes("secret");
      if (isKept && (this.#unopened || !this.#wanted.has(name))) await this.#hold(source);
    }
  }

  /** After a `finalize`. Resolves when nothing is left that the garbage collector cannot remove. */
  async leaveAll(): Promise<void> {
    const { subject, identity, children } = this.#run;
    if (isOrphaning(subject.latest, identity)) return;
    const entries = inventoryOf(this.#run).filter((entry) => !isCollected(entry, this.#home));
    await this.#forEach([...new Set(entries.flatMap(({ cluster }) => cluster ?? []))], (name) =>
      this.#clear(name),
    );
    await children.removal.clear();
  }

  /** What to add to an error of a `finalize` that one of these clusters is the cause of. */
  adviceOn(error: unknown): string | undefined {
    const unopened = error === this.#unopened?.error ? this.#unopened?.name : undefined;
    const name = error instanceof ApiError ? error.request.cluster : unopened;
    return name && `If ${name} is gone for good, annotate this object with ${ABANDON_ANNOTATION}=${name}`;
  }

  #inInventory(): string[] {
    return [...new Set(inventoryOf(this.#run).flatMap(({ cluster }) => cluster ?? []))];
  }

  // A cluster that is down keeps no other from being cleared.
  async #forEach(names: readonly string[], leave: (name: string) => Promise<void>): Promise<void> {
    let obstacle: Interruption | undefined;
    for (const name of names) {
      await leave(name).catch((error: unknown) => void (obstacle ??= this.#obstacleOf(name, error)));
    }
    if (obstacle) throw obstacle;
  }

  #obstacleOf(name: string, error: unknown): Interruption {
    const { effects, observer } = this.#run;
    const isOfCluster = error instanceof ApiError && error.request.cluster === name;
    const { outcome, reason, message } = observer.resultOf(error);
    if (outcome !== "waiting" && outcome !== "stalled" && !(isOfCluster && outcome === "failed")) throw error;
    // A rollout has ended the run, and words its wait itself.
    this.#run.signal.throwIfAborted();
    effects.timer = Math.min(LOOK_AGAIN, effects.timer ?? Infinity);
    return new Interruption(
      "waiting",
      reason,
      `Its children${describeWay(name)} have yet to be removed. ${message.replace(/\.$/, "")}. ` +
        `To leave them where they are, annotate this object with ${ABANDON_ANNOTATION}=${name}`,
    );
  }

  async #clear(name: string): Promise<void> {
    const { subject, observer } = this.#run;
    const source = parseClusterName(name, this.#home);
    if (!source || isAbandoned(subject.latest, name))
      return observer.log.warn(`Any children${describeWay(name)} stay there, as ${ABANDON_ANNOTATION} asks`);
    const { children } = await (this.#wanted.get(name) ?? this.#open(source, { isWanted: false }));
    await children.removal.clear();
  }

  async #open(source: ClusterSource, { isWanted }: { isWanted: boolean }): Promise<ClusterRun> {
    const run = this.#run;
    const { way, namespace } = source;
    const name = clusterNameOf(source, this.#home);
    if (!run.definition.clusters.includes(way)) {
      const message = `To use ${name}, give the ${run.definition.name} controller the option clusters: true.`;
      throw new TerminalError(message, { reason: "UndeclaredCluster" });
    }
    const access: Access =
      way === "secret"
        ? { name, namespace, kubeconfig: await this.#kubeconfigOf(source) }
        : { name, namespace, user: `system:serviceaccount:${namespace}:${source.name}` };
    for (const feature of run.hooks) if (feature.reaching) await feature.reaching(name);
    run.signal.throwIfAborted();

    const share = this.#pool.take(access);
    run.lookup.subscriptions.keep(share.release);
    const cluster = await share.cluster.catch((cause: unknown) => {
      const message = `The Secret ${namespace}/${source.name} has no usable kubeconfig. ${messageOf(cause)}`;
      throw new TerminalError(message, { reason: "InvalidKubeconfig", cause });
    });
    // Until the cleanup needs it, a Secret with a mistake in it can be deleted and made anew.
    let holding: Promise<void> | undefined;
    const protect = async (): Promise<void> => {
      if (way === "secret" && isWanted) await (holding ??= this.#holdOrWait(source));
    };
    if (run.definition.handlers.finalize || this.#inInventory().includes(name)) await protect();
    const opened = new ClusterRun(run, cluster, protect);
    // One kind that cannot be listed is told of by the call that needs it.
    await opened.children.kinds.sync().catch((error: unknown) => {
      if (isOutOfReach(error)) throw error;
    });
    this.opened.push(opened);
    for (const feature of run.hooks) if (feature.reached) await feature.reached(opened);
    return opened;
  }

  async #kubeconfigOf({ name, namespace, key }: ClusterSource): Promise<string> {
    const secret = await this.#run.get(Secret, name, { namespace });
    const named = `The Secret ${namespace}/${name}`;
    if (!secret)
      throw new Interruption("waiting", "SecretMissing", `${named}, with a kubeconfig, does not exist`);
    const text = valueAt(secret, ["data", key]);
    if (typeof text === "string") return Buffer.from(text, "base64").toString();
    const message = `${named} has no key "${key}". Put the kubeconfig there, or name the key that has it.`;
    throw new TerminalError(message, { reason: "InvalidKubeconfig" });
  }

  async #holdOrWait(source: ClusterSource): Promise<void> {
    if (await this.#hold(source)) return;
    const message = `The Secret ${source.namespace}/${source.name}, with a kubeconfig, is being deleted`;
    throw new Interruption("waiting", "SecretMissing", message);
  }

  async #hold({ name, namespace }: ClusterSource): Promise<KubeObject | undefined> {
    const run = this.#run;
    // A hold lasts only as long as its holder has our finalizer.
    if (run.stage !== "finalizing") await addOwnerFinalizer(run);
    return run.get(Secret, name, { namespace, hold: true });
  }
}
