// Benchmarks observe through plain HTTPS, so that no figure rests on the code that is being measured.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";
import type { ControlPlane } from "trimtab/testing";

// The API server writes these itself, from time to time.
const HOUSEKEEPING = /resource="(leases|flowschemas|prioritylevelconfigurations|ipaddresses|servicecidrs)"/;

/** GETs a path, or POSTs a body to it, and resolves once the answer begins. */
export async function open(
  plane: ControlPlane,
  path: string,
  { body, signal }: { body?: object; signal: AbortSignal },
): Promise<IncomingMessage> {
  const headers = { authorization: `Bearer ${plane.token}`, "content-type": "application/json" };
  const outgoing = request(plane.url + path, {
    method: body ? "POST" : "GET",
    headers,
    ca: plane.ca,
    signal,
  });
  outgoing.on("error", () => {}).end(body && JSON.stringify(body));
  const [response] = (await once(outgoing, "response")) as [IncomingMessage];
  if ((response.statusCode ?? 500) >= 300) throw new Error(`${path} answered: ${await text(response)}`);
  return response;
}

/** How many write requests the API server has served so far, refused ones too, by its own metrics. */
export async function countWrites(plane: ControlPlane, signal: AbortSignal): Promise<number> {
  const metrics = await text(await open(plane, "/metrics", { signal }));
  return metrics
    .split("\n")
    .filter((line) => line.startsWith("apiserver_request_total{") && !HOUSEKEEPING.test(line))
    .filter((line) => !/verb="(GET|LIST|WATCH)"/.test(line))
    .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}
