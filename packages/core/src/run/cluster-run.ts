// A run as it looks from another cluster, or from its own with a tenant's rights. The code for children and for reads
// works on this just as on the run itself, which is what gives `ctx.cluster` the same guarantees.
import type { RunRef } from "@trimtab/protocol/record";
import { Children } from "../children/children.ts";
import type { IntendedWrite, OwnerRun } from "../children/owner-run.ts";
import { seenVia } from "../children/rules/marks.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { GetOptions } from "../definition/context.ts";
import type { Interruption } from "../definition/outcome.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import { RunClients } from "./clients.ts";
import type { Dependencies } from "./dependencies.ts";
import type { RunHooks } from "./hooks.ts";
import type { Lifetime } from "./lifetime.ts";
import { Lookup } from "./lookup.ts";
import type { RunObserver } from "./observer.ts";

/** The run in the operator's own cluster. */
export interface HomeRun extends OwnerRun {
  readonly lifetime: Lifetime;
  readonly observer: RunObserver;
  readonly dependencies: Dependencies;
  readonly lookup: Lookup;
  readonly children: Children;
  readonly hooks: readonly RunHooks[];
  readonly effects: { timer?: number };
  get(kind: Kind, name: string, options: GetOptions<unknown>): Promise<KubeObject | undefined>;
}

type Part<TName extends keyof HomeRun> = HomeRun[TName];

/** The part of a run that is in one of its other clusters. */
export class ClusterRun implements OwnerRun {
  readonly home: HomeRun;
  readonly cluster: Cluster;
  readonly definition: Part<"definition">;
  readonly identity: Part<"identity">;
  readonly controllers: Part<"controllers">;
  readonly ref: RunRef;
  readonly state: Part<"state">;
  readonly stage: Part<"stage">;
  readonly signal: Part<"signal">;
  readonly lifetime: Part<"lifetime">;
  readonly observer: Part<"observer">;
  readonly subject: OwnerRun["subject"];
  readonly dependencies: OwnerRun["dependencies"];
  readonly clients: RunClients;
  readonly lookup: Lookup;
  readonly children: Children;
  readonly protect: () => Promise<void>;

  constructor(home: HomeRun, cluster: Cluster, protect: () => Promise<void>) {
    const { subject } = home;
    this.home = home;
    this.cluster = cluster;
    this.protect = protect;
    this.definition = home.definition;
    this.identity = home.identity;
    this.controllers = home.controllers;
    this.ref = home.ref;
    this.state = home.state;
    this.stage = home.stage;
    this.signal = home.signal;
    this.lifetime = home.lifetime;
    this.observer = home.observer;
    this.subject = {
      get latest(): KubeObject {
        return seenVia(subject.latest, cluster.name);
      },
      refresh: () => subject.refresh(),
      edit: (phase, plan) => subject.edit(phase, plan),
    };
    this.dependencies = new ClusterDependencies(this, home.dependencies);
    this.clients = new RunClients(home, cluster);
    this.lookup = new Lookup(this, home.lookup.subscriptions.of(cluster.cache));
    this.children = new Children(this);
  }

  get everywhere(): readonly OwnerRun[] {
    return this.home.everywhere;
  }

  beforeCreate(place: string): Promise<void> {
    return this.home.beforeCreate(place);
  }

  beforeWrite(write: IntendedWrite): Promise<void> {
    return this.home.beforeWrite({ ...write, cluster: this.cluster.name });
  }
}

// Optional kinds and the operator's namespaces are matters of its own cluster. What is in a run's way holds for all of it.
class ClusterDependencies {
  readonly #run: ClusterRun;
  readonly #shared: Dependencies;

  constructor(run: ClusterRun, shared: Dependencies) {
    this.#run = run;
    this.#shared = shared;
  }

  get outdated(): boolean {
    return this.#shared.outdated;
  }

  get unanswered(): Interruption | undefined {
    return this.#shared.unanswered;
  }

  get obstruction(): Interruption | undefined {
    return this.#shared.obstruction;
  }

  set obstruction(obstruction: Interruption | undefined) {
    this.#shared.obstruction = obstruction;
  }

  isAbsent = (): boolean => false;
  foundAbsent = (): boolean => false;
  onNamespace = (): void => undefined;

  foundUnserved(kind: Kind): void {
    throw (this.#shared.unanswered ??= this.#run.children.kinds.notServed(kind));
  }

  onObject(kind: Kind, key: string): void {
    this.#shared.onObject(kind, key);
  }

  repeat(reason: string, message: string): Interruption {
    return this.#shared.repeat(reason, message);
  }
}
