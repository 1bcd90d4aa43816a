import { setMaxListeners } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { anySignal } from "@trimtab/core/time";
import { createCertificate } from "@trimtab/core/webhook";
import { ValidatingWebhookConfiguration } from "trimtab/kinds";
import { type ControlPlane, waitFor } from "trimtab/testing";
import { startPlane } from "../widgets.ts";
import { OperatorProcess } from "../operator-process.ts";
import { RATE, sendReviews, type Server } from "./load.ts";

const TIMEOUT = 30 * 60_000;
const TURN = 5 * RATE;

/** The milliseconds that each request took. */
export interface Latencies {
  readonly operator: number[];
  readonly bare: number[];
}

/** Sends so many reviews to an operator and to a bare server, each in its own process, after some that do not count. */
export async function measureWebhook(requests: number, warmUp: number): Promise<Latencies> {
  await using plane = await startPlane();
  const expires = Date.now() + TIMEOUT;
  const issuer = await createCertificate({ commonName: "bench", expires });
  const { cert, key } = await createCertificate({
    commonName: "bare",
    expires,
    issuer,
    hosts: ["127.0.0.1"],
  });
  const portFile = join(plane.folder, "bare-port");
  using bare = new OperatorProcess(new URL("./bare.js", import.meta.url), cert, key, portFile);
  using operator = new OperatorProcess(new URL("./operator.js", import.meta.url), plane.kubeconfig);
  const signal = anySignal([AbortSignal.timeout(TIMEOUT), bare.exited, operator.exited]);
  setMaxListeners(0, signal);
  const patience = { timeout: { seconds: 90 }, signal };

  await waitFor(() => existsSync(portFile), patience);
  const servers = {
    bare: { url: `https://127.0.0.1:${readFileSync(portFile, "utf8")}`, ca: issuer.cert },
    operator: await waitFor(() => registered(plane), patience),
  };
  for (const server of Object.values(servers)) await sendReviews(server, warmUp, signal);
  const latencies: Latencies = { operator: [], bare: [] };
  // They take turns, so that a slow spell of the machine falls on both.
  for (let left = requests; left > 0; left -= TURN) {
    for (const side of ["operator", "bare"] as const) {
      latencies[side].push(...(await sendReviews(servers[side], Math.min(left, TURN), signal)));
    }
  }
  return latencies;
}

/** The webhook as the API server knows it. */
async function registered({ client }: ControlPlane): Promise<Server | undefined> {
  const items = await client.list(ValidatingWebhookConfiguration);
  const { url, caBundle } =
    items
      .flatMap(({ webhooks = [] }) => webhooks)
      .find((it) => it.clientConfig.url?.endsWith("/validate/widget"))?.clientConfig ?? {};
  return url && caBundle ? { url, ca: Buffer.from(caBundle, "base64").toString() } : undefined;
}
