import type { Kind, ObjectOf } from "trimtab";
import { latestVersion, pathOf, watchAll } from "../api-server.ts";
import type { Stage } from "./stage.ts";

/** Notes where a kind stands now. The result waits until `count` of its objects have since come to be `isDone`. */
export async function expectStatuses<K extends Kind>(
  stage: Stage,
  kind: K,
  count: number,
  isDone: (object: ObjectOf<K>) => boolean,
): Promise<() => Promise<void>> {
  const { plane, signal } = stage;
  const from = await latestVersion(plane, pathOf(kind), signal);
  return async () => {
    const done = new Set<string>();
    for await (const object of watchAll<ObjectOf<K>>(plane, pathOf(kind), from, signal)) {
      stage.noteProgress();
      if (isDone(object)) done.add(object.metadata.name);
      else done.delete(object.metadata.name);
      if (done.size === count) return;
    }
  };
}
