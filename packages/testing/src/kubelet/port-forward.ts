// A forwarded connection on the simulated node, which leads to a server of the test's.
import { once } from "node:events";
import { connect } from "node:net";
import type { WebSocket } from "ws";
import { LOOPBACK } from "../process/port.ts";
import type { PodHandlers, SimulatedConnection } from "./handlers.ts";

const [DATA, ERROR] = [0, 1];

/** Never rejects. */
export async function answerPortForward(
  { portForward }: PodHandlers,
  call: SimulatedConnection,
  socket: WebSocket,
): Promise<void> {
  const send = (channel: number, data: Buffer) =>
    new Promise((resolve) => socket.send(Buffer.concat([Buffer.of(channel), data]), resolve));
  socket.pause();
  for (const channel of [DATA, ERROR]) void send(channel, Buffer.of(call.port & 0xff, call.port >> 8));
  try {
    if (!portForward)
      throw new Error("the test gave plane.simulatePods no portForward handler for this namespace");
    const port = await portForward(call);
    if (port === undefined) throw new Error("connection refused");
    if (socket.readyState !== socket.OPEN) return;
    const server = connect({ host: LOOPBACK, port, noDelay: true });
    socket.on("close", () => server.end());
    socket.on("message", (message: Buffer) => {
      if (message[0] === DATA && server.writable && !server.write(message.subarray(1))) socket.pause();
    });
    server.on("drain", () => socket.resume());
    await once(server, "connect");
    socket.resume();
    for await (const chunk of server) if (await send(DATA, chunk as Buffer)) break;
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    await send(ERROR, Buffer.from(`error forwarding port ${call.port} to pod ${call.pod}: ${why}`));
  }
  socket.resume();
  socket.close(1000);
}
