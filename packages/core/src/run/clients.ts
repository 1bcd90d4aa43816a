// A run's requests all name it as their caller, which is how the cluster's middleware knows what to do with them.
import type { RunRef } from "@trimtab/protocol/record";
import type { OwnerRun, Phase } from "../children/owner-run.ts";
import type { Client } from "../client/client.ts";
import type { ApiRequest, Caller, Observer, Origin } from "../client/request.ts";
import type { Dependencies } from "./dependencies.ts";
import type { RunHooks } from "./hooks.ts";
import type { ControllerHost } from "./host.ts";
import type { Lifetime } from "./lifetime.ts";
import type { RunObserver } from "./observer.ts";

/** The clients of one run. Each is made when it is first needed, and most runs need none. */
export class RunClients {
  readonly #host: ControllerHost;
  readonly #namespace: string | undefined;
  readonly #callers: Record<Phase, Caller>;
  readonly #observer: RunObserver;
  readonly #hooks: () => readonly RunHooks[];
  #running: Client | undefined;
  #closing: Client | undefined;

  constructor(
    host: ControllerHost,
    ref: RunRef,
    writer: object,
    lifetime: Lifetime,
    observer: RunObserver,
    hooks: () => readonly RunHooks[],
  ) {
    const checkOpen = ({ verb, kind }: ApiRequest): void => lifetime.checkOpen(`A ${verb} of ${kind.kind}`);
    this.#host = host;
    this.#namespace = ref.object.namespace;
    this.#observer = observer;
    this.#hooks = hooks;
    this.#callers = {
      running: { writer, run: ref.id, observer, signal: lifetime.signal, ended: lifetime.ended, checkOpen },
      closing: { writer, run: ref.id, observer, signal: host.cluster.closing },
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
    const { cluster, identity } = this.#host;
    const caller = this.#callers[phase];
    return cluster.client({
      fieldManager: identity.fieldManager,
      namespace: this.#namespace,
      caller: origin?.call === "client" ? { ...caller, observer: this.#askingFeatures() } : caller,
      origin,
    });
  }

  // The runtime's own writes ask through `beforeWrite`, which knows more.
  #askingFeatures(): Observer {
    const observer = this.#observer;
    return {
      learn: (kind, body) => observer.learn(kind, body),
      warn: (text, origin) => observer.warn(text, origin),
      record: async (request, next) => {
        for (const feature of this.#hooks()) if (feature.requesting) await feature.requesting(request);
        return observer.record(request, next);
      },
    };
  }
}

/** What the parts that read and write need of their run. */
export interface RunAccess extends Pick<OwnerRun, "definition" | "cluster" | "ref" | "signal"> {
  readonly clients: RunClients;
  readonly dependencies: Dependencies;
  readonly observer: RunObserver;
}
