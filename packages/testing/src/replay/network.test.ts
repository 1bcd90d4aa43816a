import { createSocket } from "node:dgram";
import { lookup, promises } from "node:dns";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import tls from "node:tls";
import { promisify } from "node:util";
import { defineController } from "@trimtab/core";
import { ConfigMap } from "@trimtab/core/kinds";
import { expect, onTestFinished, test, vi } from "vitest";
import { given } from "./given.ts";
import { replay } from "./replay.ts";

const host = "127.0.0.1";
const replaying = (work, options = {}) =>
  replay(defineController(ConfigMap, { reconcile: async () => void (await work()) }), {
    object: given(ConfigMap, { metadata: { name: "a" } }),
    ...options,
  });

async function serve(create = http.createServer) {
  const heard = [];
  const server = create((request, response) => (heard.push(request.url), response.end("ok"))).listen(0, host);
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  onTestFinished(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  await once(server, "listening");
  const { port } = server.address();
  return { heard, sockets, port, url: `http://${host}:${port}` };
}

const blocked = { gaps: [{ type: "network" }] };
const get = async (url) => once((await once(http.get(url), "response"))[0].resume(), "end");

test.each(
  Object.entries({
    fetch: ({ url }) => fetch(url),
    http: ({ url }) => get(url),
    net: ({ port }) => once(net.connect(port, host).end("hello"), "connect"),
    tls: ({ port }) => once(tls.connect({ port, host }), "secureConnect"),
    http2: ({ url }) => once(http2.connect(url), "connect"),
    "dns.lookup": () => promisify(lookup)("localhost"),
    "a DNS resolver": ({ port }) => {
      const resolver = new promises.Resolver({ timeout: 100, tries: 1 });
      resolver.setServers([`${host}:${port}`]);
      return resolver.resolve4("localhost");
    },
    udp: async ({ port }) => createSocket("udp4").unref().send("hello", port, host),
  }),
)("%s is blocked, and reported even if the handler catches it", async (_name, reach) => {
  const server = await serve();
  await expect(replaying(() => reach(server).catch(() => undefined))).rejects.toMatchObject(blocked);
  await get(`${server.url}/after`);
  expect([server.heard, server.sockets.length]).toEqual([["/after"], 1]);
});

test("connections that are already open carry nothing of the handler's", async () => {
  const [first, second] = [await serve(), await serve(http2.createServer)];
  const session = http2.connect(second.url);
  const socket = net.connect(first.port, host);
  await Promise.all([once(socket, "connect"), once(session, "connect")]);
  onTestFinished(() => session.destroy());
  const useAll = (path) => [
    async () => (await fetch(first.url + path)).text(),
    () => get(first.url + path),
    () => once(session.request({ ":path": path }).resume(), "end"),
  ];

  for (const use of useAll("/before")) await use();
  for (const use of [...useAll("/handler"), () => socket.write("GET /raw HTTP/1.0\r\n\r\n")]) {
    await expect(replaying(use)).rejects.toMatchObject(blocked);
  }
  for (const use of useAll("/after")) await use();
  expect([...first.heard, ...second.heard]).toEqual([
    "/before",
    "/before",
    "/after",
    "/after",
    "/before",
    "/after",
  ]);
});

test("other code keeps the network meanwhile, and work that the handler left behind does not", async () => {
  const { url, heard } = await serve();
  const steps = new EventTarget();
  let leftover;
  const running = replaying(() => {
    leftover = once(steps, "late").then(() => fetch(`${url}/late`));
    steps.dispatchEvent(new Event("begun"));
    return once(steps, "go");
  });
  await once(steps, "begun");
  await fetch(`${url}/other`);
  steps.dispatchEvent(new Event("go"));
  expect((await running).outcome).toBe("ready");
  steps.dispatchEvent(new Event("late"));

  await expect(leftover).rejects.toThrow("fetch failed");
  expect(heard).toEqual(["/other"]);
});

test("a stub of fetch answers, and network: true lets calls out", async () => {
  const { url, heard } = await serve();
  expect((await replaying(() => fetch(`${url}/allowed`), { network: true })).outcome).toBe("ready");
  vi.stubGlobal("fetch", async () => new Response("stub"));
  onTestFinished(() => void vi.unstubAllGlobals());
  expect((await replaying(() => fetch(`${url}/stubbed`))).outcome).toBe("ready");
  expect(heard).toEqual(["/allowed"]);
});
