// Runs a credential plugin, which is how EKS, GKE, AKS and OIDC logins hand out short-lived credentials.

import { spawn } from "node:child_process";
import { isJsonObject } from "../../json/value.ts";
import { codeOf } from "../errors.ts";
import { parseJson } from "../wire.ts";
import type { ExecEntry } from "./kubeconfig.ts";
import type { Configuration } from "./load.ts";

const LONGEST_OUTPUT = 1024 * 1024;
const COMPLAINT_SHOWN = 500;

/** What a plugin handed out. */
export interface PluginCredential {
  readonly token?: string;
  readonly cert?: string;
  readonly key?: string;
  /** In milliseconds since 1970. */
  readonly expires: number;
}

/** The surroundings of a plugin's run. */
export interface PluginLimits {
  readonly env: NodeJS.ProcessEnv;
  readonly timeout: number;
  readonly signal: AbortSignal;
}

/** Runs the plugin once. Its errors never quote what it printed to standard output. */
export async function runExecPlugin(
  exec: ExecEntry,
  configuration: Configuration,
  limits: PluginLimits,
): Promise<PluginCredential> {
  const env = {
    ...limits.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({
      apiVersion: exec.apiVersion ?? "client.authentication.k8s.io/v1",
      kind: "ExecCredential",
      spec: { interactive: false, cluster: exec.provideClusterInfo ? clusterInfo(configuration) : undefined },
    }),
  };
  const output = parseJson(await run(exec, { ...limits, env }));
  const status = isJsonObject(output) && isJsonObject(output.status) ? output.status : {};
  const [token, cert, key, expiry] = [
    "token",
    "clientCertificateData",
    "clientKeyData",
    "expirationTimestamp",
  ]
    .map((field) => status[field])
    .map((value) => (typeof value === "string" && value ? value : undefined));
  if (!token && !(cert && key)) {
    throw failure(exec, "printed no ExecCredential with a token or a certificate. Run it by hand to see why");
  }
  return { token, cert, key, expires: Date.parse(expiry ?? "") || Infinity };
}

function clusterInfo({ cluster, route }: Configuration): object {
  return {
    server: cluster.server,
    "tls-server-name": route.serverName,
    "insecure-skip-tls-verify": route.insecure,
    "certificate-authority-data": route.ca && Buffer.from(route.ca).toString("base64"),
    "proxy-url": cluster["proxy-url"],
    config: cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
  };
}

function run(exec: ExecEntry, { env, timeout, signal }: PluginLimits): Promise<string> {
  return new Promise((resolve, reject) => {
    if (exec.interactiveMode === "Always") {
      throw failure(exec, "needs a terminal (interactiveMode: Always). Use one that can run unattended");
    }
    const child = spawn(exec.command, exec.args ?? [], {
      env,
      signal,
      killSignal: "SIGKILL",
      stdio: ["ignore", "pipe", "pipe"],
    });
    let output = "";
    let complaint = "";
    const fail = (problem: string): void => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      // A process that the plugin started may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
      // A plugin in debug mode may log a token. Whatever looks like one is left out.
      const said = complaint
        .replace(/[\w+/=.~-]{32,}/g, "…")
        .trim()
        .slice(-COMPLAINT_SHOWN);
      reject(failure(exec, said ? `${problem}. It said: ${said}` : problem));
    };
    const timer = setTimeout(
      fail,
      timeout,
      `did not finish within ${timeout / 1000} s. Run it by hand: it may want a login`,
    );
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      output += chunk;
      if (output.length > LONGEST_OUTPUT) fail("printed more than 1 MiB");
    });
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      complaint = (complaint + chunk).slice(-LONGEST_OUTPUT);
    });
    child.on("error", (error) => {
      if (codeOf(error) !== "ENOENT") fail(`could not be run (${codeOf(error)})`);
      else
        fail(`is not installed. ${exec.installHint ?? "Install it, or correct its path in the kubeconfig"}`);
    });
    child.on("close", (code, killedBy) => {
      if (code !== 0) return fail(`failed (${killedBy ?? `exit code ${code}`})`);
      clearTimeout(timer);
      resolve(output);
    });
  });
}

function failure({ command }: ExecEntry, problem: string): Error {
  return new Error(`the credential plugin ${command} ${problem}`);
}
