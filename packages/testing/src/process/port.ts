import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:net";

/** The only address that the kit listens on. */
export const LOOPBACK = "127.0.0.1";

/**
 * Listens on a free port below the range that kernels hand to outgoing connections. One of those could
 * otherwise take the port while its server restarts.
 */
export async function listenOnStablePort(server: Server): Promise<number> {
  for (let attempt = 1; ; attempt++) {
    const port = randomInt(20_000, 32_000);
    try {
      await once(server.listen(port, LOOPBACK), "listening");
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE" || attempt === 100) throw error;
    }
  }
}

/** A port that was free just now. Someone else may still take it first, so its user must retry. */
export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnStablePort(server);
  await once(server.close(), "close");
  return port;
}
