import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { Pod } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { echo, runPod, serve } from "../support/pods.ts";
import { allowedOnly, failureOf, open, openProxied } from "./fixtures.ts";

test("several connections carry their own bytes, and end when the forward is closed", async () => {
  const { client, namespace, proxy } = await openProxied();
  const server = await serve();
  await runPod(namespace, { portForward: ({ port }) => (port === 5432 ? server.port : undefined) });
  const forward = await client.portForward("db", 5432);
  const payloads = [1, 100_000, 2_000_000].map((size) => randomBytes(size));
  const answers = await Promise.all(payloads.map((payload) => echo(forward, payload)));
  expect(answers.map((answer, index) => answer.equals(payloads[index]))).toEqual([true, true, true]);
  expect(proxy.requests).toHaveLength(3);
  expect(proxy.writes).toEqual([]);
  await waitFor(() => server.sockets.size === 0);

  const idle = connect(forward.port, forward.host)
    .on("error", () => {})
    .resume();
  await waitFor(() => server.sockets.size === 1);
  await forward[Symbol.asyncDispose]();
  await waitFor(() => idle.destroyed && server.sockets.size === 0);
  await expect(echo(forward, "late")).rejects.toThrow("ECONNREFUSED");
  expect(forward.error).toBeUndefined();
});

test("a server that speaks first and hangs up is heard whole, however late the first connection is", async () => {
  const { client, namespace } = await open();
  const greeting = randomBytes(300_000);
  const server = await serve((socket) => socket.end(greeting));
  await runPod(namespace, { portForward: () => server.port });
  await using forward = await client.portForward("db", 3306);
  for (let count = 0; count < 2; count++)
    expect((await buffer(connect(forward.port, forward.host))).equals(greeting)).toBe(true);
});

test("a port that refuses, or a connection that breaks, resets the caller and says why", async () => {
  const { client, namespace, proxy } = await openProxied();
  const server = await serve();
  await runPod(namespace, { portForward: ({ port }) => (port === 5432 ? server.port : undefined) });
  await using wrong = await client.portForward("db", 1);
  await expect(echo(wrong, "hello")).rejects.toThrow("ECONNRESET");
  expect(wrong.error.message).toContain("connection refused");

  await using forward = await client.portForward("db", 5432);
  const socket = connect(forward.port, forward.host);
  socket.write("hello");
  await once(socket, "data");
  proxy.resetConnections();
  await expect(buffer(socket)).rejects.toThrow("ECONNRESET");
  expect(forward.error.message).toContain("the connection was lost");
  expect(String(await echo(forward, "again"))).toBe("again");
});

test("it closes with its signal and with its client", async () => {
  const { client, connection, namespace } = await open();
  const server = await serve();
  await runPod(namespace, { portForward: () => server.port });
  const stop = new AbortController();
  const first = await client.portForward("db", 80, { signal: stop.signal });
  const second = await client.portForward("db", 80);
  stop.abort();
  await expect(echo(first, "a")).rejects.toThrow("ECONNREFUSED");
  expect(String(await echo(second, "a"))).toBe("a");
  connection.close();
  await expect(echo(second, "a")).rejects.toThrow("ECONNREFUSED");
  await expect(client.portForward("db", 80, { signal: stop.signal })).rejects.toBe(stop.signal.reason);
});

test("a missing Pod, a missing right and a bad port fail the call itself", async () => {
  const { client, namespace } = await open();
  expect((await failureOf(client.portForward("db", 80))).reason).toBe("NotFound");
  const limited = await allowedOnly(namespace, Pod, "pods", ["get"]);
  expect((await failureOf(limited.portForward("db", 80))).message).toContain(
    '{ kind: Pod, subresource: "portforward", verbs: ["get", "create"] }',
  );
  for (const port of [0, 65_536, "postgres"])
    await expect(client.portForward("db", port as number)).rejects.toThrow("from 1 to 65535");
});
