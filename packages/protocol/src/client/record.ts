import type { RunRecord } from "../record/index.ts";
import { GatewayError } from "./error.ts";
import type { OperatorClient } from "./merge/client.ts";

/** The record of a run, or nothing if the gateway knows no such run. It rejects if the record was evicted. */
export async function recordOfRun(client: OperatorClient, id: string): Promise<RunRecord | undefined> {
  const { record, summary } = await client.ask("run", { id });
  if (record || !summary) return record;
  throw new GatewayError(
    "not-found",
    `The gateway no longer has the record of run ${id}: newer runs took its room.`,
  );
}
