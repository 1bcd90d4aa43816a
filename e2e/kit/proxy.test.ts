import { once } from "node:events";
import { createClient } from "@trimtab/core";
import { ConfigMap } from "@trimtab/core/kinds";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Caller } from "./caller.ts";

async function setUp(http1: boolean) {
  const namespace = await plane.namespace();
  const proxy = await startFaultProxy(plane, { http1 });
  const caller = new Caller(proxy.url, http1);
  onTestFinished(async () => {
    await proxy.stop();
    caller[Symbol.dispose]();
  });
  const path = `/api/v1/namespaces/${namespace}/configmaps`;
  return {
    ...{ namespace, proxy, caller, path },
    create: (name: string) => caller.send(path, { metadata: { name } }),
    createDirectly: (name: string) => plane.client.create(ConfigMap, { metadata: { name } }, { namespace }),
    stored: (name: string) => plane.client.get(ConfigMap, name, { namespace }),
  };
}

describe.each([
  { httpVersion: "2.0", http1: false },
  { httpVersion: "1.1", http1: true },
])("over HTTP $httpVersion", ({ httpVersion, http1 }) => {
  test("requests are passed on and logged", async () => {
    const { namespace, proxy, caller, path, create } = await setUp(http1);
    await create("a");
    const accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
    expect((await caller.send(`${path}?limit=5`, undefined, { accept })).json.items).toHaveLength(1);

    expect(proxy.requests).toMatchObject([
      { verb: "create", resource: "configmaps", namespace, name: "a", status: 201, httpVersion },
      { verb: "list", query: { limit: "5" }, metadataOnly: true, status: 200 },
    ]);
    expect(proxy.writes).toMatchObject([{ body: { metadata: { name: "a" } } }]);
    proxy.clearLog();
    expect([...proxy.requests, ...proxy.writes]).toEqual([]);
  });

  test("the server sees the caller's own identity", async () => {
    const account = await plane.serviceAccount();
    const certified = await plane.clientCertificate({ username: "tester", groups: ["red"] });
    for (const [{ kubeconfig }, identity] of [
      [account, account.username],
      [certified, /tester[^]*red/],
    ] as const) {
      await using proxy = await startFaultProxy(plane, { kubeconfig, http1 });
      expect(await plane.kubectl(["auth", "whoami"], proxy)).toMatch(identity);
      expect(proxy.writes).toHaveLength(1);
    }
    const { caller, path } = await setUp(http1);
    expect((await caller.send(path, undefined, { authorization: "", "x-remote-user": "admin" })).status).toBe(
      401,
    );
  });

  test("a status is given as often as asked, and only to what matches", async () => {
    const { proxy, create } = await setUp(http1);
    const fault = proxy.inject({ match: { name: "a" }, times: 2, status: 429, retryAfter: { seconds: 3 } });

    expect(await create("a")).toMatchObject({
      headers: { "retry-after": "3" },
      json: { reason: "TooManyRequests" },
    });
    expect([await create("b"), await create("a"), await create("a")].map(({ status }) => status)).toEqual([
      201, 429, 201,
    ]);
    expect(fault.hits).toBe(2);
  });

  test("a reset write never lands, and one whose reply is lost does", async () => {
    const { proxy, create, stored } = await setUp(http1);
    proxy.inject({ match: { name: "a" }, reset: true });
    proxy.inject({ match: { name: "b" }, loseReply: true });
    proxy.inject({ match: { name: "c" }, reset: "connection" });

    for (const name of ["a", "b", "c"]) await expect(create(name)).rejects.toThrow();
    expect([await stored("a"), await stored("b"), await stored("c")].map(Boolean)).toEqual([
      false,
      true,
      false,
    ]);
  });

  test("a silenced request stays unanswered while others pass", async () => {
    const { proxy, create } = await setUp(http1);
    const fault = proxy.inject({ match: { name: "a" }, silence: true });
    create("a").catch(() => {});
    await waitFor(() => fault.hits === 1);
    await create("b");

    expect(proxy.requests.map(({ status }) => status)).toEqual([undefined, 201]);
    expect(proxy.requests[0]?.open).toBe(true);
  });

  test("lag delays requests and events", async () => {
    const { proxy, caller, path, create } = await setUp(http1);
    const watch = await caller.watch(path);
    proxy.inject({ lag: { milliseconds: 150 } });
    const start = Date.now();
    await create("a");
    await waitFor(() => watch.seen.length === 1);

    expect(Date.now() - start).toBeGreaterThanOrEqual(290);
  });

  test("held requests reach the server in order once cleared", async () => {
    const { proxy, create, stored } = await setUp(http1);
    const hold = proxy.inject({ hold: "requests" });
    const answers = [];
    for (const name of ["a", "b", "c", "d"]) {
      answers.push(create(name));
      await waitFor(() => hold.hits === answers.length);
    }
    expect(await stored("a")).toBeUndefined();
    hold.clear();

    const versions = (await Promise.all(answers)).map(({ json }) => Number(json.metadata.resourceVersion));
    expect(versions).toEqual(versions.toSorted((a, b) => a - b));
  });

  test("a held reply counts once the write has landed", async () => {
    const { proxy, create, stored } = await setUp(http1);
    const hold = proxy.inject({ hold: "replies", times: 1 });
    const answer = create("a");
    await waitFor(() => hold.hits === 1);
    expect(await stored("a")).toBeDefined();
    await create("b");
    expect(proxy.requests[0]?.status).toBeUndefined();
    hold.clear();

    expect((await answer).status).toBe(201);
  });

  test("the events of an open watch are held, and then delivered in order", async () => {
    const { proxy, caller, path, create } = await setUp(http1);
    const watch = await caller.watch(path);
    const hold = proxy.inject({ match: { resource: "configmaps" }, hold: "events" });
    for (const name of ["a", "b"]) await create(name);
    await waitFor(() => hold.hits === 2);
    expect(watch.seen).toEqual([]);
    hold.clear();
    await create("c");

    await waitFor(() => watch.seen.length === 3);
    expect(watch.seen).toEqual(["a", "b", "c"]);
  });

  test("watches can be closed or expired, as they open or later", async () => {
    const { proxy, caller, path } = await setUp(http1);
    proxy.inject({ closeWatch: true, times: 1 });
    proxy.inject({ match: { verb: "watch" }, status: 410, times: 1 });
    const watches = [await caller.watch(path), await caller.watch(path), await caller.watch(path)];
    expect(proxy.closeWatches({ match: { resource: "pods" } })).toBe(0);
    expect(proxy.closeWatches()).toBe(1);
    watches.push(await caller.watch(path));
    proxy.closeWatches({ status: 410 });

    await waitFor(() => watches.every(({ ended }) => ended));
    expect(watches.map(({ status, seen }) => [status, ...seen])).toEqual([
      [200],
      [200, 410],
      [200],
      [200, 410],
    ]);
  });

  test("a before hook gets in ahead of the request, and its error is not lost", async () => {
    const { proxy, create, createDirectly } = await setUp(http1);
    const fault = proxy.inject({ match: { verb: "create" }, before: ({ name }) => createDirectly(name!) });

    expect((await create("a")).status).toBe(409);
    await create("a");
    expect(() => fault.clear()).toThrow("already exists");
  });

  test("connections can be reset, and refused for a while", async () => {
    const { proxy, caller, path, create } = await setUp(http1);
    const watch = await caller.watch(path);
    proxy.resetConnections();
    await waitFor(() => watch.ended && !proxy.requests[0]?.open);

    const refusal = proxy.refuseConnections();
    await expect(create("a")).rejects.toThrow("ECONNREFUSED");
    await refusal.clear();
    expect((await create("a")).status).toBe(201);
  });
});

test("a silent connection answers not even a ping, while a new one works", async () => {
  const { proxy, caller, path } = await setUp(false);
  await caller.send(path);
  const silence = proxy.silenceConnections();
  let answered = false;
  caller.session.ping((error) => (answered = !error));

  using another = new Caller(proxy.url, false);
  expect((await another.send(path)).status).toBe(200);
  expect(answered).toBe(false);
  silence.clear();
  await waitFor(() => answered);
});

test("silence can take in new connections too", async () => {
  const { proxy, caller } = await setUp(false);
  const silence = proxy.silenceConnections({ includeNew: true });
  let connected = false;
  const connecting = once(caller.session, "connect").then(() => (connected = true));

  await plane.kubectl(["get", "--raw", "/version"]);
  expect(connected).toBe(false);
  silence.clear();
  await connecting;
});

test("a kubeconfig of another cluster is refused", async () => {
  await using first = await startFaultProxy(plane);
  await expect(startFaultProxy(plane, { kubeconfig: first.kubeconfig })).rejects.toThrow(
    "names no cluster at",
  );
});

test("a caller who leaves before the request is passed on leaves no error behind", async () => {
  const { namespace, proxy } = await setUp(false);
  await using client = await createClient({ kubeconfig: proxy.kubeconfig });
  const leaving = new AbortController();
  const passedOn = new Promise((resolve) => {
    proxy.inject({
      times: 1,
      before: async (request) => {
        leaving.abort(new Error("Left"));
        resolve(await waitFor(() => !request.open));
      },
    });
  });
  await expect(client.list(ConfigMap, { namespace, signal: leaving.signal })).rejects.toThrow("Left");
  await passedOn;
  expect(await client.get(ConfigMap, "absent", { namespace })).toBeUndefined();
});
