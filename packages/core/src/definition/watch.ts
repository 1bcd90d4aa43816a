import type { Selector } from "../client/selector.ts";
import type { Kind, ObjectOf } from "../resource/kind.ts";
import { checkOptionNames } from "../json/option-names.ts";

/** One of a controller's objects. The namespace is by default that of the object that changed. */
export type Target = string | { readonly name: string; readonly namespace?: string | undefined };

/** Whether an update matters. `undefined` leaves it to the default. */
export type UpdateFilter<TObject> = (previous: TObject, current: TObject) => boolean | undefined;

/** How changes of a kind become runs. */
export interface WatchOptions<K extends Kind = Kind> {
  /** Narrows the watch. Every object that matches is held in memory. */
  readonly selector?: Selector;
  /** Which updates count. By default all do, as creations and deletions always do. */
  readonly when?: UpdateFilter<ObjectOf<K>>;
  /** The objects to run, or `"all"`. It is asked about the object both before and after a change. */
  map(object: ObjectOf<K>): Iterable<Target> | "all";
}

/** An entry of a controller's `watches`. */
export interface Watch extends WatchOptions {
  readonly kind: Kind;
}

/** Maps changes of another kind to a controller's objects. For an object that a run needs, `ctx.get` is simpler. */
export function watch<K extends Kind>(kind: K, options: WatchOptions<K>): Watch {
  if (typeof options?.map !== "function") {
    throw new TypeError("A watch needs a map function, which names the objects to run for a change.");
  }
  checkOptionNames(options, { selector: true, when: true, map: true }, "A watch");
  return { ...(options as unknown as WatchOptions), kind };
}
