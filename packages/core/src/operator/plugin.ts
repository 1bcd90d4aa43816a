import type { Action, Explanation, Inquiry } from "@trimtab/protocol/record";
import type { Controller } from "../definition/definition.ts";
import type { Instrument } from "../events/instrument.ts";
import type { Log } from "../events/log.ts";
import type { EventListener, SubscribeOptions } from "../events/stream.ts";

/** What a plugin is given. */
export interface PluginHost {
  /** The operator's name. */
  readonly name: string;
  readonly controllers: readonly Controller[];
  /**
   * Hears every event from now on. Returns the function that ends this. A listener that throws is removed. With
   * `details: false` it does not by itself cause records, changed paths or `ignored` events to be worked out.
   */
  subscribe(listener: EventListener, options?: SubscribeOptions): () => void;
  /** @internal For Trimtab's own plugins. */
  "~instrument"(instrument: Instrument): void;
  /** @internal Reads the cluster, and says why an object is as it is. Gives nothing if there is no such controller. */
  "~explain"(inquiry: Inquiry): Promise<Explanation | undefined>;
  /**
   * Runs one object, or sets or removes the annotation that pauses it. Says whether the controller has it. If so, an
   * `action-ended` event follows, with the error if it could not be done.
   */
  act(action: Action): boolean;
  readonly log: Log;
}

/** Something that runs beside an operator and watches its events. */
export interface Plugin {
  readonly name: string;
  /** @internal The port that it serves, for `trimtab manifests`. */
  readonly "~port"?: number;
  /** @internal The address that it serves that port on, if not all. */
  readonly "~host"?: string | undefined;
  /**
   * @internal For `trimtab dev`: the same plugin on loopback, unless its options name a host. It takes the port
   * that they name, or else the first of `sparePorts` that is free, and tells `served` its URL.
   */
  "~local"?(sparePorts: readonly number[], served: (url: string) => void): Plugin;
  /** @internal Whether it pauses objects, for which the operator must be allowed to patch them. */
  readonly "~pauses"?: boolean;
  /** @internal Whether it asks for explanations, for which the operator must be allowed to read below its workloads. */
  readonly "~explains"?: boolean;
  /** Called before the first event. If it throws, the operator does not start. */
  start(host: PluginHost): void | Promise<void>;
  /** Called after the last event. */
  stop?(): void | Promise<void>;
}
