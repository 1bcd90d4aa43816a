import { combine } from "../events/instrument.ts";
import type { EventStream } from "../events/stream.ts";
import type { Plugin, PluginHost } from "./plugin.ts";

/** The plugins of one start. They stop in the reverse order. */
export class Plugins {
  readonly #events: EventStream;
  readonly #started: Plugin[] = [];
  readonly #subscriptions: (() => void)[] = [];

  constructor(events: EventStream) {
    this.#events = events;
  }

  /** If one throws, those before it still need `stop`. */
  async start(
    plugins: readonly Plugin[],
    operator: Pick<PluginHost, "name" | "controllers" | "act" | "~explain">,
  ): Promise<void> {
    const events = this.#events;
    for (const plugin of plugins) {
      await plugin.start({
        ...operator,
        subscribe: (listener, options) => {
          const unsubscribe = events.subscribe(listener, options);
          this.#subscriptions.push(unsubscribe);
          return unsubscribe;
        },
        "~instrument": (instrument) => {
          events.instrument = events.instrument ? combine(events.instrument, instrument) : instrument;
        },
        log: events.log(),
      });
      this.#started.unshift(plugin);
    }
  }

  async stop(): Promise<void> {
    for (const plugin of this.#started.splice(0)) {
      try {
        await plugin.stop?.();
      } catch (error) {
        this.#events.log().error(`The ${plugin.name} plugin failed to stop`, { error });
      }
    }
    for (const unsubscribe of this.#subscriptions.splice(0)) unsubscribe();
  }
}
