// Only the process that started a plane can restart its servers. Others ask it to, through this.
import { createServer } from "node:https";
import { listenOnStablePort } from "../process/port.ts";
import { readKeyPair } from "./credentials.ts";
import { loopbackUrl } from "./flags.ts";
import type { Servers } from "./servers.ts";

/** What can be asked of a plane's owner. */
export type Command = "restartApiServer" | "restartControllers" | "compactEtcd";

/** Runs commands, one at a time, for callers that hold the admin token. */
export async function serveRemoteControl(
  folder: string,
  token: string,
  servers: Servers,
): Promise<{ url: string; close(): void }> {
  const commands: readonly Command[] = ["restartApiServer", "restartControllers", "compactEtcd"];
  let previous = Promise.resolve();
  const server = createServer(readKeyPair(folder, "server"), (request, response) => {
    const answer = (status: number, body = "") =>
      void response.writeHead(status, { connection: "close" }).end(body);
    if (request.headers.authorization !== `Bearer ${token}`) return answer(401);
    const command = commands.find((name) => request.method === "POST" && request.url === `/${name}`);
    if (!command) return answer(404);
    previous = previous
      .then(() => servers[command]())
      .then(
        () => answer(200),
        (error) => answer(500, String(error)),
      );
  });
  return {
    url: loopbackUrl(await listenOnStablePort(server)),
    close: () => server.close().closeAllConnections(),
  };
}
