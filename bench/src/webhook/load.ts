// An open loop: each request leaves on time whether or not the last was answered, so a stall counts against all
// the requests that it holds up.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Widget } from "../widget.js";

/** Requests a second. */
export const RATE = 200;

/** A server, and the authority that signed its certificate. */
export interface Server {
  readonly url: string;
  readonly ca: string;
}

/** Sends reviews over kept connections, as the API server does. Gives the milliseconds from when each was due. */
export async function sendReviews(
  { url, ca }: Server,
  count: number,
  signal: AbortSignal,
): Promise<number[]> {
  // Without a limit, one stall becomes a storm of handshakes. A request that waits for a socket is timed all the same.
  const agent = new Agent({ ca, keepAlive: true, maxSockets: 16 });
  const answers: Promise<number>[] = [];
  const start = performance.now();
  try {
    for (let index = 0; index < count; index++) {
      const due = start + (index * 1000) / RATE;
      if (due > performance.now()) await sleep(due - performance.now(), undefined, { signal });
      // A timer can also fire early.
      const from = Math.min(due, performance.now());
      const answer = review(url, agent, signal).then(() => performance.now() - from);
      // A failure is reported below, once all have been sent.
      answer.catch(() => {});
      answers.push(answer);
    }
    return await Promise.all(answers);
  } finally {
    agent.destroy();
  }
}

async function review(url: string, agent: Agent, signal: AbortSignal): Promise<void> {
  const uid = randomUUID();
  const metadata = { name: "widget", namespace: "default" };
  const object = {
    apiVersion: Widget.apiVersion,
    kind: Widget.kind,
    metadata,
    spec: { payload: "x".repeat(1024) },
  };
  const body = JSON.stringify({
    apiVersion: "admission.k8s.io/v1",
    kind: "AdmissionReview",
    request: { uid, operation: "CREATE", ...metadata, userInfo: { username: "bench" }, object },
  });
  const outgoing = request(url, {
    method: "POST",
    agent,
    signal,
    headers: { "content-type": "application/json" },
  });
  outgoing.on("error", () => {}).end(body);
  const [incoming] = (await once(outgoing, "response")) as [IncomingMessage];
  const answer = (await json(incoming)) as { response?: { uid?: string; allowed?: boolean } };
  if (answer.response?.uid !== uid || answer.response.allowed !== true) {
    throw new Error(`${url} answered ${JSON.stringify(answer)}`);
  }
}
