// A run's requests all name it as their caller, which is how the cluster's middleware knows what to do with them.
import type { OwnerRun, Phase } from "../children/owner-run.ts";
import type { Client } from "../client/client.ts";
import type { ApiRequest, Caller, Observer, Origin } from "../client/request.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { RunHooks } from "./hooks.ts";
import type { Lifetime } from "./lifetime.ts";
import type { RunObserver } from "./observer.ts";

/** What a run's clients have in common, whatever their cluster. */
interface Sender extends Pick<OwnerRun, "identity" | "ref" | "state"> {
  readonly lifetime: Lifetime;
  readonly observer: RunObserver;
  /** They are made after the clients. */
  readonly hooks: readonly RunHooks[];
}

/** The clients of one run in one cluster. Each is made when it is first needed, and most runs need none. */
export class RunClients {
  readonly #run: Sender;
  readonly #cluster: Cluster;
  readonly #callers: Record<Phase, Caller>;
  #running: Client | undefined;
  #closing: Client | undefined;

  constructor(run: Sender, cluster: Cluster) {
    const { ref, state: writer, lifetime, observer } = run;
    const checkOpen = ({ verb, kind }: ApiRequest): void => lifetime.checkOpen(`A ${verb} of ${kind.kind}`);
    this.#run = run;
    this.#cluster = cluster;
    this.#callers = {
      running: { writer, run: ref.id, observer, signal: lifetime.signal, ended: lifetime.ended, checkOpen },
      closing: { writer, run: ref.id, observer, signal: cluster.closing },
    };
  }

  /** It refuses calls once the run has ended. A write is recorded only if it names its `~origin`. */
  get running(): Client {
    return (this.#running ??= this.for(undefined));
  }

  /** For what the runtime does after the handler. It works until the operator stops. */
  get closing(): Client {
    return (this.#closing ??= this.for(undefined, "closing"));
  }

  /** A client to hand on, whose requests all have one origin. */
  for(origin: Origin | undefined, phase: Phase = "running"): Client {
    const { identity, ref } = this.#run;
    const caller = this.#callers[phase];
    return this.#cluster.client({
      fieldManager: identity.fieldManager,
      namespace: ref.object.namespace,
      caller: origin?.call === "client" ? { ...caller, observer: this.#askingFeatures() } : caller,
      origin,
    });
  }

  // The runtime's own writes ask through `beforeWrite`, which knows more.
  #askingFeatures(): Observer {
    const { observer, hooks } = this.#run;
    return {
      learn: (kind, body) => observer.learn(kind, body),
      warn: (text, origin) => observer.warn(text, origin),
      record: async (request, next, cached) => {
        for (const feature of hooks) if (feature.requesting) await feature.requesting(request);
        return observer.record(request, next, cached);
      },
    };
  }
}

/** What the parts that read and write need of their run. */
export interface RunAccess extends Pick<OwnerRun, "definition" | "cluster" | "ref" | "signal"> {
  readonly clients: RunClients;
  readonly dependencies: OwnerRun["dependencies"];
  readonly observer: RunObserver;
}
