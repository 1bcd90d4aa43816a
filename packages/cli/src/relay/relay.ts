// A gateway on loopback that leads to every Pod of a deployed operator. It merges nothing: its clients do.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Pod } from "@trimtab/core/kinds";
import { startGateway } from "@trimtab/gateway/server";
import type { GatewayAddress, Roster } from "@trimtab/protocol";
import { type ClusterOptions, connectCluster, locateCluster, orFailure } from "../cluster/connect.ts";
import { dialPod } from "./dial.ts";
import { type Deployed, findDeployed, listPods } from "./find.ts";
import { rosterOf } from "./pods.ts";
import { describeLack } from "./rights.ts";
import { ExpectedShards } from "./shards.ts";

/** A relay that listens. */
export interface Relay extends GatewayAddress {
  close(): Promise<void>;
}

// A few Pods are listed this often, so that nobody needs the right to watch them.
const POLL_INTERVAL = 1000;

/** Finds the operator, and follows its Pods until it is closed. */
export async function startRelay(cluster: ClusterOptions, wanted: Partial<Deployed>): Promise<Relay> {
  const { context, place } = await locateCluster(cluster);
  const client = await connectCluster(cluster);
  const ended = new AbortController();
  try {
    const deployed = await orFailure(
      findDeployed(client, wanted, { context: context ?? place, home: client.namespace }),
    );
    let pods: Pod[] = await orFailure(listPods(client, deployed));
    const expected = new ExpectedShards(client, deployed);
    let shards = await orFailure(expected.list(rosterOf(pods)));
    const dial = (uid: string, signal: AbortSignal) =>
      dialPod(
        client,
        pods.find(({ metadata }) => metadata.uid === uid),
        signal,
      );
    const server = await startGateway({ port: 0, dial });
    const follow = async (signal: AbortSignal): Promise<void> => {
      let told: Roster | undefined;
      let problem: string | undefined;
      while (!signal.aborted) {
        const roster = { ...deployed, context: context ?? place, pods: rosterOf(pods), shards, problem };
        if (!isDeepStrictEqual(roster, told)) server.setRoster((told = roster));
        try {
          await sleep(POLL_INTERVAL, undefined, { signal });
          pods = await listPods(client, deployed, signal);
          shards = await expected.list(rosterOf(pods), signal);
          problem = undefined;
        } catch (error) {
          problem = describeLack(error, "list", deployed.namespace) ?? (error as Error).message;
        }
      }
    };
    const following = follow(ended.signal);
    return {
      url: server.url,
      token: server.token,
      async close() {
        ended.abort();
        await Promise.all([following, server.close()]);
        client.close();
      },
    };
  } catch (error) {
    client.close();
    throw error;
  }
}
