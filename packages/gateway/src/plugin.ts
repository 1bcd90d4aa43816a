import type { Plugin } from "@trimtab/core";
import { announceGateway } from "@trimtab/protocol/announce";
import { checkOptions, type GatewayOptions } from "./options.ts";
import { type GatewayServer, startGateway } from "./server/server.ts";

/**
 * A plugin that keeps an operator's recent runs and streams them to the CLI, the dashboard and the editor. It
 * listens on loopback, always wants a token, and is read-only unless `actions` is set.
 */
export function gateway(options: GatewayOptions = {}): Plugin {
  checkOptions(options);
  let server: GatewayServer | undefined;
  let withdraw: (() => void) | undefined;
  return {
    name: "gateway",
    async start(host) {
      if (server) throw new Error("This gateway already serves an operator. Call gateway() once for each.");
      const { actions, ...rest } = options;
      server = await startGateway({ ...rest, act: actions ? (action) => host.act(action) : undefined });
      const { url, token, publish } = server;
      let failure: Error | undefined;
      withdraw = await announceGateway({ operator: host.name, url, token }).catch(
        (error: Error) => void (failure = error),
      );
      host.log.info(`The gateway listens on ${url}`);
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
        server = withdraw = undefined;
      }
    },
  };
}
