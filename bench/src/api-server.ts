// Benchmarks observe through plain HTTPS, so that no figure rests on the code that is being measured.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { createInterface } from "node:readline";
import { json, text } from "node:stream/consumers";
import type { Kind } from "trimtab";
import type { ControlPlane } from "trimtab/testing";

// The API server writes these itself, from time to time.
const HOUSEKEEPING =
  /resource="(leases|apiservices|flowschemas|prioritylevelconfigurations|ipaddresses|servicecidrs)"/;
// It reads many more, so only reads of these are counted.
const OPERATORS_KINDS = /resource="(widgets|configmaps|secrets|events)"/;

/** Requests that the API server has answered, refused ones too. Watches and discovery are left out. */
export interface RequestCounts {
  readonly requests: number;
  readonly writes: number;
  /** Of the writes. */
  readonly refused: number;
}

interface Versioned {
  readonly metadata: { resourceVersion: string };
}

interface Call {
  /** With a body, POST by default. A PATCH is a merge patch. */
  readonly method?: "GET" | "POST" | "PATCH" | "DELETE";
  readonly body?: object;
  readonly signal: AbortSignal;
}

/** The path of a kind's objects in the namespace `default`. */
export function pathOf({ group, apiVersion, plural }: Kind): string {
  return `/${group ? "apis" : "api"}/${apiVersion}/namespaces/default/${plural}`;
}

/** Sends a request, and resolves once the answer begins. */
export async function open(
  plane: ControlPlane,
  path: string,
  { body, method = body ? "POST" : "GET", signal }: Call,
): Promise<IncomingMessage> {
  const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
  const headers = { authorization: `Bearer ${plane.token}`, "content-type": type };
  const outgoing = request(plane.url + path, { method, headers, ca: plane.ca, signal });
  outgoing.on("error", () => {}).end(body && JSON.stringify(body));
  const [response] = (await once(outgoing, "response")) as [IncomingMessage];
  if ((response.statusCode ?? 500) >= 300) throw new Error(`${path} answered: ${await text(response)}`);
  return response;
}

/** Does something `count` times, 16 at a time. */
export async function sideBySide(count: number, act: (index: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const doRest = async (): Promise<void> => {
    while (next < count) await act(next++);
  };
  await Promise.all(Array.from({ length: 16 }, doRest));
}

/** Sends a merge patch, and waits for the whole answer. */
export function patch(
  { plane, signal }: { plane: ControlPlane; signal: AbortSignal },
  path: string,
  body: object,
): Promise<unknown> {
  return open(plane, path, { method: "PATCH", body, signal }).then(json);
}

/** Creates objects, side by side. */
export function createAll(
  plane: ControlPlane,
  path: string,
  { count, signal }: { count: number; signal: AbortSignal },
  bodyOf: (index: number) => object,
): Promise<void> {
  return sideBySide(count, async (index) =>
    once((await open(plane, path, { body: bodyOf(index), signal })).resume(), "end"),
  );
}

/** The objects at a path, a page at a time. */
export async function* listAll<T>(plane: ControlPlane, path: string, signal: AbortSignal): AsyncIterable<T> {
  let token: string | undefined = "";
  while (token !== undefined) {
    const answer = await open(plane, `${path}?limit=2000&continue=${encodeURIComponent(token)}`, { signal });
    const page = (await json(answer)) as { items: T[]; metadata: { continue?: string } };
    yield* page.items;
    token = page.metadata.continue || undefined;
  }
}

/** The resourceVersion from which a watch sees all that happens at a path from now on. */
export async function latestVersion(plane: ControlPlane, path: string, signal: AbortSignal): Promise<string> {
  const list = await json(await open(plane, `${path}?limit=1`, { signal }));
  return (list as Versioned).metadata.resourceVersion;
}

/** Each version of each object at a path after `from`. */
export async function* watchAll<T extends Versioned>(
  plane: ControlPlane,
  path: string,
  from: string,
  signal: AbortSignal,
): AsyncIterable<T> {
  // The server drops a watch that falls behind, as one may on a busy machine.
  for (;;) {
    const watch = await open(plane, `${path}?watch=true&resourceVersion=${from}`, { signal });
    try {
      for await (const line of createInterface({ input: watch })) {
        const { type, object } = JSON.parse(line) as { type: string; object: T };
        if (type === "ERROR") throw new Error(`The benchmark's watch failed: ${line}`);
        from = object.metadata.resourceVersion;
        yield object;
      }
    } finally {
      watch.on("error", () => {}).destroy();
    }
  }
}

/** What the API server has served so far, by its own metrics. */
export async function countRequests(plane: ControlPlane, signal: AbortSignal): Promise<RequestCounts> {
  const metrics = await text(await open(plane, "/metrics", { signal }));
  let [reads, writes, refused] = [0, 0, 0];
  for (const line of metrics.split("\n")) {
    if (!line.startsWith("apiserver_request_total{") || line.includes('verb="WATCH"')) continue;
    const count = Number(line.split(" ").at(-1));
    if (/verb="(GET|LIST)"/.test(line)) reads += OPERATORS_KINDS.test(line) ? count : 0;
    else if (!HOUSEKEEPING.test(line)) {
      writes += count;
      refused += line.includes('code="2') ? 0 : count;
    }
  }
  return { requests: reads + writes, writes, refused };
}
