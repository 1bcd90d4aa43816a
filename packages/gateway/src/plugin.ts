import type { Plugin } from "@trimtab/core";
import { announceGateway } from "@trimtab/protocol/announce";
import { keepToken, type KeptToken } from "@trimtab/protocol/kept-token";
import { checkOptions, type GatewayOptions } from "./options.ts";
import { type GatewayServer, startGateway } from "./server/server.ts";

/**
 * A plugin that keeps an operator's recent runs and streams them to the CLI, the dashboard and the editor. It
 * listens on loopback, always wants a token, and is read-only unless `actions` is set.
 */
export function gateway(options: GatewayOptions = {}): Plugin {
  checkOptions(options);
  let server: GatewayServer | undefined;
  let kept: KeptToken | undefined;
  let withdraw: (() => void) | undefined;
  return {
    name: "gateway",
    async start(host) {
      if (server) throw new Error("This gateway already serves an operator. Call gateway() once for each.");
      const { actions, ...rest } = options;
      // Where it cannot be kept, the server makes one up, and the announcement below fails and says why.
      kept = options.token ? undefined : await keepToken(host.name).catch(() => undefined);
      server = await startGateway({
        ...rest,
        token: options.token ?? kept?.token,
        act: actions ? (action) => host.act(action) : undefined,
      }).catch(async (error: unknown) => {
        await kept?.release();
        throw error;
      });
      const { url, token, publish } = server;
      let failure: Error | undefined;
      withdraw = await announceGateway({ operator: host.name, url, token }).catch(
        (error: Error) => void (failure = error),
      );
      host.log.info(`The gateway listens on ${url}. For its dashboard, run: npx trimtab open`);
      if (failure) {
        // As on a container's read-only file system, where a token that was given is all that a client needs.
        const fix = options.token
          ? "Reach it with --url and --token."
          : "Give gateway() a token, or none can connect.";
        host.log[options.token ? "debug" : "warn"](`Local clients cannot find the gateway. ${fix}`, {
          error: failure,
        });
      }
      host.subscribe(publish);
    },
    async stop() {
      try {
        withdraw?.();
      } finally {
        await server?.close();
        await kept?.release();
        server = withdraw = kept = undefined;
      }
    },
  };
}
