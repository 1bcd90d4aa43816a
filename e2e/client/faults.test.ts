import { execFile } from "node:child_process";
import { getEventListeners } from "node:events";
import { promisify } from "node:util";
import { ConfigMap } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { failureOf, open, openProxied } from "./fixtures.ts";

const a = { metadata: { name: "a" } };
// With no version, the server first waits for its cache to catch up with etcd, and gives up after 3 s.
const query = { fieldSelector: "metadata.name=a", resourceVersion: "0" };

describe.each([
  ["HTTP/2", false],
  ["HTTP/1.1", true],
])("over %s", (_, http1) => {
  async function setUp(internals = {}) {
    const opened = await openProxied({ http1 }, internals);
    const watch = async (signal?: AbortSignal) => {
      const request = { verb: "watch", kind: ConfigMap, namespace: opened.namespace, query, signal } as const;
      return (await opened.connection.watch(request))[Symbol.asyncIterator]();
    };
    return { ...opened, watch };
  }

  test("calls share one connection", async () => {
    const { client, proxy } = await setUp();
    await client.create(ConfigMap, a);
    for (let count = 0; count < 5; count++) await client.get(ConfigMap, "a");
    const routes = new Set(
      proxy.requests.map(({ connection, httpVersion }) => `${connection} ${httpVersion}`),
    );
    expect([...routes]).toEqual([expect.stringMatching(http1 ? / 1.1$/ : / 2.0$/)]);
  });

  test("with 150 watches open, writes go through and every watch hears of them", async () => {
    // The first watch must still be open once the last is, however long that takes.
    const { client, watch, proxy } = await setUp({ longestHttp1Watch: 600_000 });
    const { signal } = new AbortController();
    // Over HTTP/1.1 each is a TLS handshake. On busy cores, 150 at once can outlast the 10 s that a connection gets.
    const length = http1 ? 30 : 150;
    const watches = [];
    while (watches.length < 150)
      watches.push(...(await Promise.all(Array.from({ length }, () => watch(signal)))));
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    await client.create(ConfigMap, a, { signal });
    for (const events of watches) expect((await events.next()).value.type).toBe("ADDED");

    await Promise.all(watches.map((events) => events.return!()));
    expect(getEventListeners(signal, "abort")).toHaveLength(0);
    await waitFor(() => proxy.requests.every(({ open }) => !open));
  });

  test("a read is retried through resets and 5xx, unless it says not to", async () => {
    const { client, connection, namespace, proxy } = await setUp();
    await client.create(ConfigMap, a);
    for (const fault of [{ reset: true }, { reset: "connection" }, { status: 503 }] as const) {
      proxy.inject({ ...fault, times: 1 });
    }
    expect(await client.get(ConfigMap, "a")).toMatchObject(a);
    expect(proxy.requests.filter(({ verb }) => verb === "get")).toHaveLength(4);

    proxy.inject({ status: 429, retryAfter: { seconds: 7 }, times: 1 });
    const error = await failureOf(
      connection.send({ verb: "list", kind: ConfigMap, namespace, retry: false }),
    );
    expect(error).toMatchObject({ code: 429, retryAfter: 7000, transient: true });
  });

  test("a write waits as Retry-After says, unless that is past its deadline", async () => {
    const { client, proxy } = await setUp();
    proxy.inject({ status: 429, retryAfter: { seconds: 1 }, times: 1 });
    await client.create(ConfigMap, a);
    const [first, second] = proxy.writes;
    expect(second!.time - first!.time).toBeGreaterThanOrEqual(990);

    proxy.inject({ status: 429, retryAfter: { minutes: 5 } });
    expect(await failureOf(client.delete(ConfigMap, "a"))).toMatchObject({ code: 429, retryAfter: 300_000 });
  });

  test("a write whose reply is lost, or is a 5xx, is not sent again", async () => {
    const { client, proxy } = await setUp();
    proxy.inject({ loseReply: true, times: 1 });
    const error = await failureOf(client.create(ConfigMap, a));
    expect(error).toMatchObject({ code: undefined, reason: "Unreachable", transient: true });
    expect(error.message).toContain("may have carried it out");
    proxy.inject({ status: 504, retryAfter: { seconds: 1 }, times: 1 });
    expect(await failureOf(client.delete(ConfigMap, "a"))).toMatchObject({ code: 504, transient: true });
    expect(proxy.writes).toHaveLength(2);
    expect(await client.get(ConfigMap, "a")).toMatchObject(a);
  });

  test("an unreachable server is named, and a write that never left waits for it", async () => {
    const { client, proxy } = await setUp();
    const outage = proxy.refuseConnections();
    const writing = client.create(ConfigMap, a);
    const error = await failureOf(client.get(ConfigMap, "a", { timeout: { seconds: 1 } }));
    expect(error).toMatchObject({ code: undefined, reason: "Unreachable", transient: true });
    expect(error.message).toContain(`${proxy.url} is unreachable (connect ECONNREFUSED`);
    await outage.clear();
    expect(await writing).toMatchObject(a);
  });

  test("a call that times out leaves its connection, and the next takes a new one", async () => {
    const { client, proxy } = await setUp();
    await client.create(ConfigMap, a);
    proxy.silenceConnections();
    const error = await failureOf(client.get(ConfigMap, "a", { timeout: { milliseconds: 200 } }));
    expect(error).toMatchObject({ code: undefined, reason: "Timeout", transient: true });
    // A write is not sent twice, so on the silent connection it would fail.
    expect(await client.patch(ConfigMap, "a", { data: { x: "1" } })).toMatchObject(a);
  });

  test("one call's timeout does not break another that is under way", async () => {
    const { client, proxy } = await setUp();
    const hold = proxy.inject({ hold: "requests" });
    const writing = client.create(ConfigMap, a);
    await waitFor(() => hold.hits === 1);
    await failureOf(client.get(ConfigMap, "a", { timeout: { milliseconds: 100 } }));
    hold.clear();
    expect(await writing).toMatchObject(a);
  });

  test("an aborted call or watch rejects with the signal's reason", async () => {
    const { client, proxy, watch } = await setUp();
    const controller = new AbortController();
    const { signal } = controller;
    const events = await watch(signal);
    const silence = proxy.inject({ silence: true });
    const outcomes = Promise.allSettled([events.next(), client.get(ConfigMap, "a", { signal })]);
    await waitFor(() => silence.hits === 1);
    controller.abort("enough");
    expect(await outcomes).toEqual(Array(2).fill({ status: "rejected", reason: "enough" }));
    await expect(client.get(ConfigMap, "a", { signal })).rejects.toBe("enough");
    await waitFor(() => proxy.requests.every(({ open }) => !open));
  });

  test("a watch ends when it is closed, and throws when it breaks or expires", async () => {
    const { proxy, watch } = await setUp();
    const closed = await watch();
    proxy.closeWatches();
    expect((await closed.next()).done).toBe(true);

    const expired = await watch();
    proxy.closeWatches({ status: 410 });
    expect(await failureOf(expired.next())).toMatchObject({ code: 410, reason: "Expired", transient: false });

    const broken = await watch();
    proxy.resetConnections();
    expect(await failureOf(broken.next())).toMatchObject({ code: undefined, reason: "Unreachable" });
  });

  test("a list whose second page has expired starts again, and is whole", async () => {
    const { client, proxy } = await setUp();
    for (const name of "abc") await client.create(ConfigMap, { metadata: { name, labels: { ours: "" } } });
    const expiry = proxy.inject({ match: ({ query }) => "continue" in query, status: 410, times: 1 });
    const listed = await client.list(ConfigMap, { labels: "ours", pageSize: 2 });
    expect(listed.map(({ metadata }) => metadata.name)).toEqual([..."abc"]);
    expect(expiry.hits).toBe(1);
  });

  test("an open watch keeps the process alive, and an idle connection does not", async () => {
    const { proxy, namespace, direct } = await setUp();
    const source = `
      import { createClient } from "@trimtab/core";
      import { ConfigMap } from "@trimtab/core/kinds";
      const client = await createClient({ kubeconfig: process.argv[1] });
      const options = { namespace: process.argv[2], fields: "metadata.name=a" };
      await client.list(ConfigMap, options);
      for await (const { type } of client.watch(ConfigMap, options)) { console.log(type); break; }
      setTimeout(() => console.log("lingering"), 10_000).unref();`;
    const args = ["--import=tsx", "--input-type=module", "-e", source, proxy.kubeconfig, namespace];
    const running = promisify(execFile)(process.execPath, args, {
      cwd: import.meta.dirname,
      timeout: 60_000,
    });
    await Promise.race([
      running,
      waitFor(() => proxy.requests.some(({ verb, status }) => verb === "watch" && status), {
        timeout: { seconds: 60 },
      }),
    ]);
    await direct.create(ConfigMap, a);
    expect(await running).toMatchObject({ stdout: "ADDED\n", stderr: "" });
  });
});

test("pings reveal a silent HTTP/2 connection: its watch throws, and its read moves to a new one", async () => {
  const { client, connection, namespace, proxy } = await openProxied({}, { pingInterval: 400 });
  const events = (await connection.watch({ verb: "watch", kind: ConfigMap, namespace, query }))[
    Symbol.asyncIterator
  ]();
  await client.create(ConfigMap, a);
  await events.next();
  proxy.silenceConnections();
  const [error, object] = await Promise.all([failureOf(events.next()), client.get(ConfigMap, "a")]);
  expect(error).toMatchObject({
    reason: "Unreachable",
    message: expect.stringContaining("answered no ping"),
  });
  expect(object).toMatchObject(a);
});

test("over HTTP/1.1 a watch is kept short, and one that outlasts its own timeout is dead", async () => {
  const { connection, namespace, proxy, direct } = await openProxied({ http1: true });
  // The server's end of the watch waits behind a held event, so it cannot arrive before the silence begins.
  await direct.create(ConfigMap, a);
  proxy.inject({ hold: "events" });
  const watch = (timeoutSeconds: string) =>
    connection.watch({ verb: "watch", kind: ConfigMap, namespace, query: { timeoutSeconds, ...query } });
  await watch("600");
  expect(proxy.requests[0]!.query).toMatchObject({ timeoutSeconds: "20", ...query });
  const events = await watch("2");
  proxy.silenceConnections();
  expect(await failureOf(events[Symbol.asyncIterator]().next())).toMatchObject({ reason: "Timeout" });
});

test("the real server takes writes beside 250 watches, and more requests at once than a connection holds", async () => {
  const { client, connection, namespace } = await open();
  const request = { verb: "watch", kind: ConfigMap, namespace, query } as const;
  const watches = await Promise.all(Array.from({ length: 250 }, () => connection.watch(request)));
  const created = await client.create(ConfigMap, a);
  for (const events of watches)
    expect((await events[Symbol.asyncIterator]().next()).value.object).toEqual(created);
  const read = await Promise.all(Array.from({ length: 1000 }, () => client.get(ConfigMap, "a")));
  expect(read).toEqual(Array(1000).fill(created));
});

test("pings keep a quiet watch alive for as long as they are answered", async () => {
  const { connection, namespace } = await openProxied({}, { pingInterval: 400 });
  const events = await connection.watch({
    verb: "watch",
    kind: ConfigMap,
    namespace,
    query: { ...query, timeoutSeconds: "2" },
  });
  expect((await events[Symbol.asyncIterator]().next()).done).toBe(true);
});

test("a watch that nobody reads holds up no other, and loses nothing", async () => {
  const { client, connection, namespace } = await open();
  const watch = async () =>
    (await connection.watch({ verb: "watch", kind: ConfigMap, namespace, query }))[Symbol.asyncIterator]();
  const [unread, read] = [await watch(), await watch()];
  const marks = [..."abcdef"];
  for (const mark of marks) {
    await client.apply(ConfigMap, { ...a, data: { mark, filler: "x".repeat(500_000) } });
    expect((await read.next()).value.object.data.mark).toBe(mark);
  }
  for (const mark of marks) expect((await unread.next()).value.object.data.mark).toBe(mark);
});
