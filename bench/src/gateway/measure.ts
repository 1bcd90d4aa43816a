import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { anySignal } from "@trimtab/core/time";
import { connect, findGateways } from "@trimtab/protocol/node";
import { waitFor } from "trimtab/testing";
import { allReady, createWidgets, startPlane } from "../widgets.ts";
import { OperatorProcess, type Usage } from "../operator-process.ts";

const OPERATOR = new URL("./operator.js", import.meta.url);
const TIMEOUT = 30 * 60_000;

/** What to run. */
export interface Trial {
  readonly objects: number;
  /** Whether the operator has a gateway, with this process as a client of everything. */
  readonly watched: boolean;
  /** How many runs the objects make between them, a multiple of ten. Without it, each runs once. */
  readonly runs?: number;
}

/** Runs the operator on a backlog in a fresh control plane, and gives what it has used when a client has seen it all. */
export async function measureGateway({ objects, watched, runs = 0 }: Trial): Promise<Usage> {
  const deadline = AbortSignal.timeout(TIMEOUT);
  setMaxListeners(0, deadline);
  await using plane = await startPlane();
  const resourceVersion = await createWidgets(plane, objects, deadline);
  // It goes with the control plane.
  const folder = join(plane.folder, "gateways");
  using operator = new OperatorProcess(OPERATOR, plane.kubeconfig, watched ? folder : "", `${runs}`);
  const signal = anySignal([deadline, operator.exited]);
  const patience = { timeout: { milliseconds: TIMEOUT }, signal };

  const local = watched ? await waitFor(async () => (await findGateways(folder))[0], patience) : undefined;
  const client = local && connect({ url: local.url, token: local.token });
  try {
    const mirror = client?.mirror();
    let heard = 0;
    client?.follow({ recent: 1000, onEntries: (entries) => (heard = entries.at(-1)?.seq ?? heard) });

    await allReady(plane, objects, resourceVersion, signal);
    if (client && mirror) {
      const ended = () => [...mirror.objects.values()].reduce((sum, object) => sum + object.runs, 0);
      await waitFor(() => ended() >= Math.max(objects, runs), patience);
      const { entries } = await client.ask("history", { limit: 1 });
      await waitFor(() => heard >= (entries[0]?.seq ?? Infinity), patience);
    }
    return await operator.usage();
  } finally {
    client?.close();
  }
}
