// `ctx.get` and `ctx.list`, and the checks that every call which names a kind goes through.
import { kindId } from "../cache/key.ts";
import type { Reads } from "../cache/reads.ts";
import { EVERYWHERE, type View } from "../cache/view.ts";
import { formatLabels } from "../client/selector.ts";
import type { TracedRead } from "../record/trace.ts";
import type { Kind } from "../resource/kind.ts";
import type { KubeObject } from "../resource/object.ts";
import type { InNamespace, ListOptions } from "./context.ts";
import { TerminalError } from "./outcome.ts";
import type { Scope } from "./scope.ts";

/** Refuses a kind that is not in one of the controller's lists. TypeScript has said so already. */
export function checkDeclared(
  { env: { definition } }: Scope,
  kind: Kind,
  list: "owns" | "reads" | "writes",
): void {
  const { owns, reads, writes } = definition;
  const declared = list === "reads" ? [definition.kind, ...owns, ...reads, ...writes] : definition[list];
  if (typeof kind?.kind !== "string") {
    throw new TerminalError('The first argument must be a kind, such as ConfigMap from "trimtab/kinds".', {
      reason: "UndeclaredKind",
    });
  }
  if (declared.some((candidate) => candidate === kind || kindId(candidate) === kindId(kind))) return;
  throw new TerminalError(
    `${kind.kind} (${kind.apiVersion}) is not declared: add it to the ${definition.name} controller's ${list}.`,
    { reason: "UndeclaredKind" },
  );
}

/** The namespace that a call means, for one object. */
export function namespaceFor(scope: Scope, kind: Kind, given: string | undefined): string | undefined {
  if (kind.scope === "Cluster") return undefined;
  const namespace = given || scope.ref.object.namespace;
  if (namespace) return namespace;
  throw new TerminalError(
    `A ${kind.kind} lives in a namespace, and a ${scope.ref.object.kind} has none to lend it. Name the namespace.`,
    { reason: "NamespaceMissing" },
  );
}

/** One run's reads. What they return is the cache's own, and must be copied before a user sees it. */
export class Lookup {
  /** Whether the run has listed a kind, or has asked for an object that is absent. */
  mayBeIncomplete = false;
  readonly #scope: Scope;
  readonly #reads: Reads;

  constructor(scope: Scope, reads: Reads) {
    this.#scope = scope;
    this.#reads = reads;
  }

  async get(kind: Kind, name: string, options: InNamespace = {}): Promise<KubeObject | undefined> {
    checkDeclared(this.#scope, kind, "reads");
    if (typeof name !== "string" || name === "" || name.includes("/")) {
      throw new TerminalError(`${JSON.stringify(name)} cannot be the name of a ${kind.kind}.`, {
        reason: "InvalidName",
      });
    }
    const namespace = namespaceFor(this.#scope, kind, options.namespace);
    this.#scope.dependOnNamespace(namespace);
    const [object] = await this.#note({ call: "get", place: { kind, namespace, name } }, async () => {
      const found = await this.#reads.get(kind, namespace, name, this.#scope);
      return found ? [found] : [];
    });
    return object;
  }

  async list(kind: Kind, options: ListOptions = {}): Promise<KubeObject[]> {
    checkDeclared(this.#scope, kind, "reads");
    const everywhere = kind.scope === "Cluster" || options.allNamespaces;
    const namespace = everywhere ? undefined : options.namespace || this.#scope.ref.object.namespace;
    if (kind.scope !== "Cluster") this.#scope.dependOnNamespace(namespace ?? EVERYWHERE);
    const { labels = {} } = options;
    return this.#note({ call: "list", place: { kind, namespace }, labels: formatLabels(labels) }, () =>
      this.#reads.list(kind, namespace, labels, this.#scope),
    );
  }

  /** The whole object behind one that a watch of metadata has shown, unless it is gone by now. */
  bodyOf(view: View, key: string): Promise<KubeObject | undefined> {
    return this.#reads.bodyOf(view, key, this.#scope);
  }

  async #note(
    question: Pick<TracedRead, "call" | "place" | "labels">,
    read: () => Promise<KubeObject[]>,
  ): Promise<KubeObject[]> {
    const { trace, env } = this.#scope;
    const entry = { ...question, source: trace?.caller, started: env.clock.now() };
    try {
      const objects = await read();
      if (question.call === "list" || objects.length === 0) this.mayBeIncomplete = true;
      for (const object of objects) this.#scope.learn(question.place.kind, object);
      trace?.noteRead({ ...entry, objects });
      return objects;
    } catch (error) {
      trace?.noteRead({ ...entry, objects: [], error });
      throw error;
    }
  }
}
