// The API server fetches a log from the kubelet of the Pod's Node. Here that Node's address is a server of the test's.
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { Node, Pod } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { plane } from "../support/plane.ts";
import { allowedOnly, failureOf, open, openProxied } from "./fixtures.ts";

const handlers = new Map<string, (response: ServerResponse, url: URL) => void>();
const { cert, key } = await plane.clientCertificate({ username: "kubelet" });
const kubelet = createServer({ cert, key }, (request, response) => {
  const url = new URL(request.url!, "https://127.0.0.1");
  handlers.get(url.pathname.split("/")[2]!)!(response, url);
});
await once(kubelet.listen(0, "127.0.0.1"), "listening");

const { name: nodeName } = (
  await plane.client.create(Node, {
    metadata: { generateName: "logs-" },
    // Keeps other tests' DaemonSets away.
    spec: { taints: [{ key: "example.com/logs", effect: "NoSchedule" }] },
    status: {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: (kubelet.address() as AddressInfo).port } },
    },
  })
).metadata;

afterAll(async () => {
  await plane.client.delete(Node, nodeName);
  kubelet.close().closeAllConnections();
});

async function podIn(namespace: string, handler: Parameters<typeof handlers.set>[1], names = ["main"]) {
  handlers.set(namespace, handler);
  const containers = names.map((name) => ({ name, image: name }));
  await plane.client.create(Pod, { metadata: { name: "a", namespace }, spec: { nodeName, containers } });
}

async function all(lines: AsyncIterable<string>): Promise<string[]> {
  const found = [];
  for await (const line of lines) found.push(line);
  return found;
}

test("a log is read under a Role for pods/log alone, with empty, long and unfinished lines", async () => {
  const namespace = await plane.namespace();
  await podIn(namespace, (response) => response.end(`één 🌊\n\n${"x".repeat(3_000_000)}\nlast`));
  const client = await allowedOnly(namespace, Pod, "pods/log", ["get"]);

  const [first, empty, long, ...rest] = await all(client.logs("a"));
  expect([first, empty, ...rest]).toEqual(["één 🌊", "", "last"]);
  expect([long?.length, long?.slice(-2)]).toEqual([2 ** 20 + 1, "x…"]);
  expect(await failureOf(all(client.logs("absent")))).toMatchObject({ reason: "NotFound" });
});

test("the options reach the kubelet, and bad ones are refused", async () => {
  const { client, namespace } = await open();
  const echo = (response: ServerResponse, { pathname, searchParams }: URL) =>
    response.end(
      JSON.stringify({ container: pathname.split("/").pop(), ...Object.fromEntries(searchParams) }),
    );
  await podIn(namespace, echo, ["main", "side"]);
  const asked = async (options: object) => JSON.parse((await all(client.logs("a", options)))[0]!);

  expect(await asked({ container: "side", tail: 0, since: { minutes: 2 }, previous: true })).toMatchObject({
    container: "side",
    tailLines: "0",
    sinceSeconds: "120",
    previous: "true",
  });
  const since = new Date("2026-01-02T03:04:05.678Z");
  expect(await asked({ container: "main", since, timestamps: true, follow: true })).toMatchObject({
    sinceTime: "2026-01-02T03:04:05Z",
    timestamps: "true",
    follow: "true",
  });
  expect((await failureOf(asked({}))).message).toContain("choose one of: [main side]");
  await expect(asked({ tail: -1 })).rejects.toThrow("tail must be");
  await expect(asked({ since: new Date("never") })).rejects.toThrow("invalid Date");
  await expect(asked({ tailLines: 1 })).rejects.toThrow("Use tail");
});

test("a Pod on no Node has an empty log", async () => {
  const { client } = await open();
  await client.create(Pod, { metadata: { name: "a" }, spec: { containers: [{ name: "a", image: "a" }] } });
  expect(await all(client.logs("a"))).toEqual([]);
});

describe.each([
  ["HTTP/2", false],
  ["HTTP/1.1", true],
])("over %s", (_name, http1) => {
  async function opened(options: object) {
    const { client, namespace, proxy } = await openProxied({ http1 });
    let source!: ServerResponse;
    await podIn(namespace, (response) => (source = response).write("first\nsec"));
    const lines = client.logs("a", options)[Symbol.asyncIterator]();
    expect((await lines.next()).value).toBe("first");
    return { lines, source, proxy };
  }

  test("a followed log gives each line as it comes, and ends with the container", async () => {
    const { lines, source } = await opened({ follow: true });
    source.write("ond\n");
    expect((await lines.next()).value).toBe("second");
    source.end();
    expect((await lines.next()).done).toBe(true);
  });

  test("leaving the loop, or the signal, closes it all the way to the kubelet", async () => {
    const left = await opened({ follow: true });
    await left.lines.return?.();
    await waitFor(() => left.source.closed);

    const abort = new AbortController();
    const aborted = await opened({ follow: true, signal: abort.signal });
    const waiting = aborted.lines.next();
    abort.abort(new Error("enough"));
    await expect(waiting).rejects.toThrow("enough");
    await waitFor(() => aborted.source.closed);
  });

  test("a broken connection is an error, and not the log's end", async () => {
    const { lines, proxy } = await opened({ follow: true });
    proxy.resetConnections();
    expect(await failureOf(lines.next())).toMatchObject({ reason: "Unreachable" });
  });
});

test("silence ends a log, unless it is followed", async () => {
  const { client, namespace } = await open();
  const sources: ServerResponse[] = [];
  await podIn(namespace, (response) => sources.push(response) && response.write("first\n"));
  // The timeout also limits the opening, so the clock stands still until the kubelet has both requests.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const timeout = { seconds: 2 };
  const followed = client.logs("a", { follow: true, timeout })[Symbol.asyncIterator]();
  expect((await followed.next()).value).toBe("first");
  const [next, failure] = [followed.next(), failureOf(all(client.logs("a", { timeout })))];
  await once(kubelet, "request");
  await vi.advanceTimersByTimeAsync(2000);

  expect(await failure).toMatchObject({ reason: "Timeout" });
  sources[0]!.end("second\n");
  expect((await next).value).toBe("second");
  expect((await followed.next()).done).toBe(true);
});
