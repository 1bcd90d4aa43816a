// `ctx.get` and `ctx.list`: reads from the cache, each of which runs the object again when its answer changes.
import { EVERYWHERE } from "../cache/key.ts";
import type { Fallback, Reads } from "../cache/reads.ts";
import type { View } from "../cache/view.ts";
import type { Client } from "../client/client.ts";
import { formatFields, formatLabels } from "../client/selector.ts";
import type { InNamespace, ListOptions } from "../definition/context.ts";
import { checkDeclared, namespaceFor } from "../definition/declared.ts";
import { TerminalError } from "../definition/outcome.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Signal } from "../time/signal.ts";
import type { RunAccess } from "./clients.ts";

/** One run's reads. What they return is the cache's own, and must be copied before a user sees it. */
export class Lookup implements Fallback {
  /** Whether the run has listed a kind, or has asked for an object that is absent. */
  mayBeIncomplete = false;
  /** They outlive the run. */
  readonly subscriptions: Reads;
  readonly #run: RunAccess;

  constructor(run: RunAccess, reads: Reads) {
    this.#run = run;
    this.subscriptions = reads;
  }

  get client(): Client {
    return this.#run.clients.running;
  }

  get signal(): Signal {
    return this.#run.signal;
  }

  foundUnserved(kind: Kind): void {
    this.#run.dependencies.foundUnserved(kind);
  }

  async get(kind: Kind, name: string, options: InNamespace = {}): Promise<KubeObject | undefined> {
    const { cluster, dependencies, observer } = this.#run;
    checkDeclared(this.#run, kind, "reads");
    if (typeof name !== "string" || name === "" || name.includes("/")) {
      throw new TerminalError(`${JSON.stringify(name)} cannot be the name of a ${kind.kind}.`, {
        reason: "InvalidName",
      });
    }
    const namespace = namespaceFor(this.#run, kind, options.namespace);
    dependencies.onNamespace(namespace);
    const [object] = await observer.read(
      { call: "get", place: { kind, namespace, name, cluster: cluster.name } },
      async () => {
        const found = await this.subscriptions.get(kind, namespace, name, this);
        if (!found) this.mayBeIncomplete = true;
        return found ? [found] : [];
      },
    );
    return object;
  }

  async list(kind: Kind, options: ListOptions = {}): Promise<readonly KubeObject[]> {
    const { ref, cluster, dependencies, observer } = this.#run;
    checkDeclared(this.#run, kind, "reads");
    const everywhere = kind.scope === "Cluster" || options.allNamespaces;
    const namespace = everywhere ? undefined : options.namespace || ref.object.namespace;
    if (kind.scope !== "Cluster") dependencies.onNamespace(namespace ?? EVERYWHERE);
    const selector = { labels: formatLabels(options.labels), fields: formatFields(options.fields) };
    return observer.read(
      { call: "list", place: { kind, namespace, cluster: cluster.name }, ...selector },
      async () => {
        const objects = await this.subscriptions.list(kind, namespace, selector, this);
        this.mayBeIncomplete = true;
        return objects;
      },
    );
  }

  /** The whole object behind one that a watch of metadata has shown, unless it is gone by now. */
  bodyOf(view: View, key: string): Promise<KubeObject | undefined> {
    return this.subscriptions.bodyOf(view, key, this);
  }
}
