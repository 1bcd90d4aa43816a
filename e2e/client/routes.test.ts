import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { type AddressInfo, connect, createServer, type Server } from "node:net";
import type { Duplex } from "node:stream";
import { ConfigMap } from "@trimtab/core/kinds";
import { expect, onTestFinished, test } from "vitest";
import { plane } from "../support/plane.ts";
import { runPod } from "../support/pods.ts";
import { failureOf, folder, kubeconfigFor, open } from "./fixtures.ts";

const { host, hostname, port } = new URL(plane.url);
const through = async (cluster: object) =>
  (await open({ kubeconfig: kubeconfigFor({ token: plane.token }, cluster) })).client;

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function joinToPlane(socket: Duplex): void {
  const upstream = connect(Number(port), hostname);
  socket.on("error", () => upstream.destroy());
  upstream.on("error", () => socket.destroy());
  socket.pipe(upstream).pipe(socket);
}

test("an exec goes through the proxy too", async () => {
  let tunnels = 0;
  const proxy = createHttpServer().on("connect", (_request, socket) => {
    tunnels++;
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    joinToPlane(socket);
  });
  const client = await through({ "proxy-url": `http://${await listen(proxy)}` });
  await runPod(client.namespace, { exec: () => ({ stdout: "ok" }) });
  expect([(await client.exec("db", ["id"])).stdout, tunnels]).toEqual(["ok", 1]);
});

test("an HTTP proxy carries the connection, and a wrong password for it is not shown", async () => {
  const targets: unknown[] = [];
  const proxy = createHttpServer().on("connect", ({ url, headers }, socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("me:p@ss")}`)
      return void socket.end("HTTP/1.1 407 No\r\n\r\n");
    targets.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    joinToPlane(socket);
  });
  const address = await listen(proxy);
  const client = await through({ "proxy-url": `http://me:p%40ss@${address}` });
  await client.create(ConfigMap, { metadata: { name: "a" } });
  expect(await client.get(ConfigMap, "a")).toBeDefined();
  expect(targets).toEqual([host]);

  const refused = await through({ "proxy-url": `http://me:mistyped@${address}` });
  const { message } = await failureOf(refused.get(ConfigMap, "a"));
  expect(message).toMatch(/through the proxy .*user name and password/);
  expect(message).not.toContain("mistyped");
});

test("a SOCKS5 proxy carries the connection", async () => {
  const heard: Buffer[] = [];
  const proxy = createServer(async (socket) => {
    for (const reply of [
      [5, 2],
      [1, 0],
      [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
    ]) {
      heard.push((await once(socket, "data"))[0]);
      socket.write(Buffer.from(reply));
    }
    joinToPlane(socket);
  });
  const client = await through({ "proxy-url": `socks5://me:pw@${await listen(proxy)}` });
  expect(await client.get(ConfigMap, "a")).toBeUndefined();
  expect(heard[1]!.toString()).toBe("\x01\x02me\x02pw");
  expect(heard[2]!.subarray(5, -2).toString()).toBe(hostname);
  expect(String(heard[2]!.readUInt16BE(heard[2]!.length - 2))).toBe(port);
});

test("the server's certificate is checked against the authority and tls-server-name", async () => {
  expect(await (await through({ "tls-server-name": "localhost" })).get(ConfigMap, "a")).toBeUndefined();
  const misnamed = await failureOf(
    (await through({ "tls-server-name": "other.invalid" })).get(ConfigMap, "a"),
  );
  expect(misnamed.message).toContain("tls-server-name");

  const noAuthority = { "certificate-authority-data": undefined };
  const untrusted = await failureOf((await through(noAuthority)).get(ConfigMap, "a"));
  expect(untrusted).toMatchObject({
    reason: "Unreachable",
    message: expect.stringContaining("certificate-authority"),
  });
  const unchecked = await through({ ...noAuthority, "insecure-skip-tls-verify": true });
  expect(await unchecked.get(ConfigMap, "a")).toBeUndefined();
});

test("kubectl proxy is reached over plain HTTP, under a path, and is sent no token", async () => {
  const args = [
    "proxy",
    "--port=0",
    "--api-prefix=/k8s/one/",
    `--kubeconfig=${plane.kubeconfig}`,
    `--cache-dir=${folder()}`,
  ];
  const kubectl = spawn(plane.binaries.kubectl, args, { env: {} });
  onTestFinished(() => void kubectl.kill());
  const [address] = /127\.0\.0\.1:\d+/.exec(String((await once(kubectl.stdout, "data"))[0]))!;
  // kubectl would pass this token on in place of its own, and the server would reject it.
  const kubeconfig = kubeconfigFor({ token: "wrong" }, { server: `http://${address}/k8s/one/` });
  const { client } = await open({ kubeconfig });
  const object = await client.create(ConfigMap, { metadata: { name: "a" } });
  const events = client.watch(ConfigMap, { fields: "metadata.name=a" })[Symbol.asyncIterator]();
  expect((await events.next()).value).toEqual({ type: "ADDED", object });
});
