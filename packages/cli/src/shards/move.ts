// Changes objects' shard label, and nothing else about them.
import { ApiError, type Client, type Kind } from "@trimtab/core";
import { isAbsence } from "@trimtab/core/client";
import { labelOfShard, SHARD_LABEL } from "@trimtab/core/description";
import { forEachAtOnce } from "../cluster/at-once.ts";
import type { Move } from "./plan.ts";

const AT_ONCE = 8;
const MOST_REFUSALS = 50;

/** What became of the moves. Those in no count were not tried. */
export interface Moved {
  moved: number;
  /** Deleted since it was listed, and perhaps made again. */
  gone: number;
  readonly refusals: string[];
}

/** Makes the moves. It goes on after a refusal, and stops after 50. */
export async function moveAll(
  client: Client,
  kind: Kind,
  moves: readonly Move[],
  onProgress: (done: number) => void = () => undefined,
): Promise<Moved> {
  const result: Moved = { moved: 0, gone: 0, refusals: [] };
  await forEachAtOnce(moves, AT_ONCE, async ({ object, to }) => {
    if (result.refusals.length >= MOST_REFUSALS) return;
    const { name, namespace, uid } = object;
    // The server refuses to change a uid, so a namesake is left alone.
    const patch = { metadata: { uid, labels: { [SHARD_LABEL]: labelOfShard(to) ?? null } } };
    try {
      await client.patch(kind, name, patch, { namespace, fieldValidation: "Ignore" });
      result.moved++;
    } catch (error) {
      if (!(error instanceof ApiError) || error.code === undefined) throw error;
      if (isGone(error)) result.gone++;
      else result.refusals.push(error.message);
    }
    onProgress(result.moved + result.gone + result.refusals.length);
  });
  return result;
}

function isGone(error: ApiError): boolean {
  return isAbsence(error) || error.causes.some(({ field }) => field === "metadata.uid");
}
