import type { Plugin } from "@trimtab/core";
import { DEFAULT_PORT, HISTORY_VARIABLE, POD_UID_VARIABLE } from "@trimtab/protocol/messages";
import { hostGateway } from "./host.ts";
import { checkOptions, type GatewayOptions } from "./options.ts";
import type { GatewayServer } from "./server/server.ts";

/**
 * A plugin that keeps an operator's recent runs and streams them to the CLI, the dashboard and the editor. It
 * listens on loopback, always wants a token, and is read-only unless `actions` is set.
 */
export function gateway(options: GatewayOptions = {}): Plugin {
  checkOptions(options);
  let server: GatewayServer | undefined;
  return {
    name: "gateway",
    "~port": options.port ?? DEFAULT_PORT,
    "~pauses": Boolean(options.actions),
    "~explains": true,
    async start(host) {
      if (server) throw new Error("This gateway already serves an operator. Call gateway() once for each.");
      const { actions, ...rest } = options;
      server = await hostGateway(
        host.name,
        {
          ...rest,
          act: actions ? (action) => host.act(action) : undefined,
          explain: (inquiry) => host["~explain"](inquiry),
          podUid: process.env[POD_UID_VARIABLE],
          historyFolder: process.env[HISTORY_VARIABLE],
        },
        host.log,
      );
      host.log.info(`The gateway listens on ${server.url}. For its dashboard, run: npx trimtab open`);
      host.subscribe(server.publish, { "~trusted": true });
    },
    async stop() {
      const stopping = server;
      server = undefined;
      await stopping?.close();
    },
  };
}
