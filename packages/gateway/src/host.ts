// A gateway that this user's clients can find, and whose token outlasts a restart.
import { join } from "node:path";
import type { Log } from "@trimtab/core";
import { announceGateway } from "@trimtab/protocol/announce";
import { keepToken } from "@trimtab/protocol/kept-token";
import { Actions } from "./actions.ts";
import { type GatewayServer, type ServerOptions, startGateway } from "./server/server.ts";

/** Starts and announces the gateway of the operator with this name. */
export async function hostGateway(
  operator: string,
  options: ServerOptions,
  log: Pick<Log, "debug" | "warn">,
): Promise<GatewayServer> {
  // Where it cannot be kept, the server makes one up, and the announcement below fails and says why.
  const kept = options.token ? undefined : await keepToken(operator).catch(() => undefined);
  const actions = new Actions();
  const act = options.act && actions.awaiting(options.act);
  const token = options.token ?? kept?.token;
  // One process may run several operators, which all find the same folder in its environment.
  const historyFolder = options.historyFolder && join(options.historyFolder, operator);
  const warn = (message: string) => log.warn(message);
  const server = await startGateway({ ...options, act, token, historyFolder, warn }).catch(
    async (error: unknown) => {
      await kept?.release();
      throw error;
    },
  );
  const withdraw = await announceGateway({ operator, url: server.url, token: server.token }).catch(
    (error: unknown) => {
      // As on a container's read-only file system, where the Pod's uid or a given token is all that a client needs.
      const fix = options.podUid
        ? "Reach it with --context."
        : options.token
          ? "Reach it with --url and --token."
          : "Give gateway() a token, or none can connect.";
      log[options.token || options.podUid ? "debug" : "warn"](
        `Local clients cannot find the gateway. ${fix}`,
        { error },
      );
      return undefined;
    },
  );
  return {
    ...server,
    publish(event) {
      server.publish(event);
      actions.hear(event);
    },
    async close() {
      try {
        withdraw?.();
      } finally {
        await server.close();
        await kept?.release();
      }
    },
  };
}
