import { WebSocket } from "ws";
import { type GatewayClientOptions, GatewayError, OperatorClient } from "../client/index.ts";
import { findGateways, type LocalGateway } from "./announce.ts";

/** Connects to a gateway or a relay from Node. A local one is found again after it restarts, by its name and folder. */
export function connect(address: GatewayClientOptions["address"] | LocalGateway): OperatorClient {
  return new OperatorClient({ address: "pid" in address ? () => findAgain(address) : address, WebSocket });
}

/** Where a local gateway is now. It rejects with a `GatewayError` if its operator is not running. */
export async function findAgain({ operator, cwd, url }: LocalGateway): Promise<LocalGateway> {
  const namesakes = (await findGateways()).filter(
    (other) => other.operator === operator && other.cwd === cwd,
  );
  const found = namesakes.find((other) => other.url === url) ?? namesakes[0];
  if (found) return found;
  throw new GatewayError("unreachable", `The operator ${operator} is not running. Start it again in ${cwd}.`);
}
