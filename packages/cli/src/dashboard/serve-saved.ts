import { startGateway, type GatewayServer } from "@trimtab/gateway/server";
import type { Saved } from "@trimtab/protocol";
import { PLAN_VIEW, runView } from "@trimtab/protocol/links";
import type { RunRecord } from "@trimtab/protocol/record";

/** Starts a gateway on loopback that has no operator. It gives the view that shows the file, and what to call it. */
export async function serveSaved(
  saved: Saved,
): Promise<{ server: GatewayServer; view: string; what: string }> {
  if ("record" in saved) {
    const { id } = saved.record.run;
    return { server: await serveRecord(saved.record), view: runView(id), what: `run ${id}` };
  }
  const server = await startGateway({ port: 0, plan: JSON.stringify(saved.plan) });
  return { server, view: PLAN_VIEW, what: `the plan for ${saved.plan.operator}` };
}

async function serveRecord(record: RunRecord): Promise<GatewayServer> {
  const { run, handler, causes, attempt, queuedFor, started, duration } = record;
  const { outcome, reason, message, error, next } = record;
  const writes = record.writes.filter((write) => write.outcome === "written").length;
  // Nothing else will be published, so nothing needs to make room.
  const server = await startGateway({ port: 0, historyBytes: Number.MAX_SAFE_INTEGER });
  server.publish({ type: "run-started", time: started, run, handler, causes, attempt, queuedFor });
  const end = { run, outcome, reason, message, error, next, duration, writes, record };
  server.publish({ type: "run-ended", time: started + duration, clusterFault: false, ...end });
  return server;
}
