// The test kit's node starts one Pod at a time, with two requests, and every contender would wait for it alike.
// This one starts each Pod at once, with one.
import { Pod } from "trimtab/kinds";
import { latestVersion, patch, pathOf, watchAll } from "../api-server.ts";
import type { Stage } from "../comparison/stage.ts";

const READY = { status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] } };

/** Marks each new Pod as ready, until the stage is closed. */
export async function startNode(stage: Stage): Promise<void> {
  const { plane, signal } = stage;
  const pods = pathOf(Pod);
  const from = await latestVersion(plane, pods, signal);
  const follow = async (): Promise<void> => {
    for await (const { metadata, status } of watchAll<Pod>(plane, pods, from, signal)) {
      if (status?.phase === "Pending") stage.rely(patch(stage, `${pods}/${metadata.name}/status`, READY));
    }
  };
  stage.rely(follow());
}
