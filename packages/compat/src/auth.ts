// The kubeconfig's credentials, in the forms of two HTTP libraries.
import { Agent, type RequestOptions } from "node:https";
import type { KubeConfig } from "@kubernetes/client-node";

/** The fields of an axios request that are set. */
export interface AxiosRequest {
  headers?: object;
  httpsAgent?: unknown;
  auth?: { username: string; password: string };
}

/** The fields of a gaxios request that are set. */
export interface GaxiosRequest {
  headers?: object;
  agent?: unknown;
}

/** Changes the request in place. */
export async function authorizeAxios(config: KubeConfig, request: AxiosRequest): Promise<void> {
  const { authorization, basic, agent } = await credentialsOf(config);
  const colon = basic?.indexOf(":") ?? -1;
  if (basic) request.auth = { username: basic.slice(0, colon), password: basic.slice(colon + 1) };
  if (authorization) setAuthorization(request, authorization);
  if (agent) request.httpsAgent = agent;
}

/** Changes the request in place. */
export async function authorizeGaxios(config: KubeConfig, request: GaxiosRequest): Promise<void> {
  const {
    basic,
    authorization = basic && `Basic ${Buffer.from(basic).toString("base64")}`,
    agent,
  } = await credentialsOf(config);
  if (authorization) setAuthorization(request, authorization);
  if (agent) request.agent = agent;
}

async function credentialsOf(config: KubeConfig) {
  const options: RequestOptions & { headers?: { Authorization?: string } } = {};
  await config.applyToHTTPSOptions(options);
  const { ca, cert, key, servername, rejectUnauthorized, auth, headers } = options;
  const needsAgent = ca ?? cert ?? servername ?? rejectUnauthorized === false;
  const agent = needsAgent ? new Agent({ ca, cert, key, servername, rejectUnauthorized }) : undefined;
  return { authorization: headers?.Authorization, basic: auth ?? undefined, agent };
}

function setAuthorization(request: { headers?: object }, value: string): void {
  // gaxios 7 has the platform's Headers, and earlier ones a plain object.
  if (request.headers instanceof Headers) request.headers.set("Authorization", value);
  else request.headers = Object.assign(request.headers ?? {}, { Authorization: value });
}
