import type { Channel } from "../client/request.ts";
import type { KubeObject } from "../resource/kind.ts";
import { Watcher, type WatchSink, type WatchTarget } from "./watcher.ts";

/**
 * Tells of each version of one object, or `undefined` if there is none. Returns the function that ends this.
 * It is for those who also ask by themselves, so its faults are theirs to find.
 */
export function watchOne(
  channel: Channel,
  { name, ...target }: Omit<WatchTarget, "query"> & { name: string },
  seen: (object: KubeObject | undefined) => void,
): () => void {
  const query = { fieldSelector: `metadata.name=${name}` };
  const sink: WatchSink = {
    listed: ([object]) => seen(object),
    event({ type, object }) {
      if (type !== "BOOKMARK") seen(type === "DELETED" ? undefined : object);
    },
  };
  const watcher = new Watcher(channel, { ...target, query }, sink);
  void watcher.run();
  return () => watcher.stop();
}
