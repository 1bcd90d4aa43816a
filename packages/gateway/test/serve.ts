import { once } from "node:events";
import { GatewayClient } from "@trimtab/protocol";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { startGateway } from "../src/server/server.ts";
import { started } from "./events.ts";

/** A gateway on a free port, whose operator has started. It and its clients end with the test. */
export async function serve(options = {}) {
  const server = await startGateway({ port: 0, token: "right", ...options });
  onTestFinished(() => server.close());
  server.publish(started());
  const self = {
    ...server,
    port: Number(new URL(server.url).port),
    publish: (...events) => events.flat(2).forEach(server.publish),
    client(address = { url: server.url, token: server.token }) {
      const client = new GatewayClient({ address, WebSocket });
      onTestFinished(() => client.close());
      return client;
    },
    /** A bare socket, which has said nothing. */
    async socket(socketOptions = {}) {
      const socket = new WebSocket(`${server.url}/socket`, socketOptions);
      onTestFinished(() => socket.terminate());
      const heard = [];
      socket.on("message", (data) => heard.push(JSON.parse(data)));
      const closed = new Promise((resolve) => socket.on("close", resolve));
      await once(socket, "open");
      const send = (message) => socket.send(JSON.stringify(message));
      return { socket, heard, closed, send };
    },
    async greeted() {
      const peer = await self.socket();
      peer.send({ type: "hello", protocol: 1, token: server.token });
      await expect.poll(() => peer.heard).not.toEqual([]);
      return peer;
    },
  };
  return self;
}

/** Follows history, and resolves to the lists that are heard once the past has come. */
export function follow(client, options = {}) {
  const heard = { entries: [], gaps: [] };
  return new Promise((resolve, reject) => {
    client.follow({
      ...options,
      onEntries: (entries) => heard.entries.push(...entries),
      onGap: (gap) => heard.gaps.push(gap),
      onCurrent: () => resolve(heard),
      onError: reject,
    });
  });
}
