// Asks whether the API server really reaches an operator. Each configuration has an entry that hears only of a
// labelled ConfigMap, and that the operator always refuses, so a dry run tells the whole way with nothing stored.
import type { Client } from "../client/client.ts";
import { ApiError } from "../client/errors.ts";
import { ConfigMap } from "../kinds/core.ts";
import { PROBE_LABEL, type Configuration } from "./configuration.ts";
import type { Endpoint } from "./endpoint.ts";
import { admissionReview, parseAdmission } from "./review.ts";

/** The name of the ConfigMap, which never exists. */
export const PROBE_NAME = "trimtab-webhook-probe";

/** `uncalled`: the API server knows of no such webhook. `digest` is that of the configuration which it used. */
export type ProbeResult =
  | { readonly type: "arrived"; readonly digest: string }
  | { readonly type: "uncalled" }
  | { readonly type: "failed"; readonly message: string };

/** A Pod is in its Service only some seconds after it is ready. Until then, being out of reach is no fault. */
const PATIENCE = { service: 30_000, url: 3000, uncalled: 30_000 };

/** An endpoint, in words. */
export function describeEndpoint(endpoint: Endpoint): string {
  return endpoint.type === "url" ? endpoint.url : `the Service ${endpoint.namespace}/${endpoint.name}`;
}

/** What to report of a result, once probes have been sent for `waited` milliseconds. */
export function complaintOf(result: ProbeResult, endpoint: Endpoint, waited: number): string | undefined {
  const where = describeEndpoint(endpoint);
  if (result.type === "failed" && waited > PATIENCE[endpoint.type]) {
    return `The API server cannot reach the webhooks at ${where}: ${result.message} Run \`trimtab doctor\`.`;
  }
  if (result.type !== "uncalled" || waited <= PATIENCE.uncalled) return undefined;
  return (
    `The API server does not call the webhooks at ${where}, though their probe is registered. The cluster may ` +
    "exempt the operator's namespace from webhooks. Run `trimtab doctor`."
  );
}

/** Answers the review of a probe. */
export function answerProbe(digest: string, text: string): string {
  const { uid } = parseAdmission(text);
  return admissionReview({
    uid,
    allowed: false,
    status: { code: 400, message: `The probe ${digest} arrived` },
  });
}

/** Sends one dry run. It throws what is no fault of the webhook's, such as a missing permission. */
export async function probe(
  client: Client,
  { probeLabel }: Pick<Configuration, "probeLabel">,
  options: { namespace: string; signal?: AbortSignal },
): Promise<ProbeResult> {
  try {
    const metadata = { name: PROBE_NAME, labels: { [PROBE_LABEL]: probeLabel } };
    await client.apply(ConfigMap, { metadata }, { ...options, dryRun: true, timeout: { seconds: 7 } });
    return { type: "uncalled" };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const digest = /The probe (\w+) arrived/.exec(error.message)?.[1];
    if (digest) return { type: "arrived", digest };
    const message = /failed calling webhook "[^"]*\.probe\.trimtab\.dev": (.*)/.exec(error.message)?.[1];
    if (message) return { type: "failed", message };
    throw error;
  }
}
