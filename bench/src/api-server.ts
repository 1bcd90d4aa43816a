// Benchmarks observe through plain HTTPS, so that no figure rests on the code that is being measured.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { json, text } from "node:stream/consumers";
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

interface Call {
  /** With a body, POST by default. A PATCH is a merge patch. */
  readonly method?: "GET" | "POST" | "PATCH";
  readonly body?: object;
  readonly signal: AbortSignal;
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

/** Creates objects, 16 at a time. */
export async function createAll(
  plane: ControlPlane,
  path: string,
  { count, signal }: { count: number; signal: AbortSignal },
  bodyOf: (index: number) => object,
): Promise<void> {
  let next = 0;
  const createRest = async (): Promise<void> => {
    while (next < count)
      await once((await open(plane, path, { body: bodyOf(next++), signal })).resume(), "end");
  };
  await Promise.all(Array.from({ length: 16 }, createRest));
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
