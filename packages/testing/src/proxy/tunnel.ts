// A request that the server has upgraded, as it does an exec or a port-forward. From then on only bytes pass.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";

const LONGEST_HELD = 80 * 1024 ** 2;

/** Tells the caller of the upgrade, and passes on what it sends. */
export function openTunnel(reply: IncomingMessage, caller: Duplex): void {
  const headers = Object.entries(reply.headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
  caller.write(`HTTP/1.1 101 Switching Protocols\r\n${headers.join("")}\r\n`);
  caller.pipe(reply.socket);
}

/** All that the server sends, once it has ended. For an exec, that is when the command has. */
export async function drainTunnel({ socket }: IncomingMessage, signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  socket.on("data", (chunk: Buffer) => {
    if ((size += chunk.length) <= LONGEST_HELD) chunks.push(chunk);
    else socket.destroy(new Error("The reply is too long to hold."));
  });
  await once(socket, "end", { signal });
  return Buffer.concat(chunks);
}
