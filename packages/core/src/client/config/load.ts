// Finds the configuration, and picks from it one server and one identity.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { isatty } from "node:tty";
import { messageOf } from "../errors.ts";
import type { Route } from "../transport/dial.ts";
import { chooseProxy } from "../transport/proxy.ts";
import { followAuthority } from "./authority.ts";
import { fromClientNode, type KubeConfigLike } from "./client-node.ts";
import {
  type ClusterEntry,
  type Kubeconfig,
  mergeKubeconfigs,
  readKubeconfig,
  type UserEntry,
} from "./kubeconfig.ts";
import { GIVEN_TEXT, type KubeconfigText, looksLikeText, readKubeconfigText } from "./text.ts";

/** Which cluster to use, and as whom. */
export interface ConnectOptions {
  /**
   * A kubeconfig's path, its text, or a `KubeConfig` of @kubernetes/client-node. Text may run no program and
   * name no file. Give someone else's as `{ text }`, which is never taken for a path. By default: the files in
   * `KUBECONFIG`, else the Pod's service account, else `~/.kube/config`.
   */
  readonly kubeconfig?: string | KubeconfigText | KubeConfigLike;
  /** The kubeconfig's context to use in place of its current one. */
  readonly context?: string;
  /** How the server's audit log names this program. */
  readonly userAgent?: string;
  /** @internal Puts `~/.kube/config` before the Pod's service account, as kubectl does. */
  readonly homeFirst?: boolean;
}

/** Everything outside the options that decides the configuration. */
export interface Environment {
  readonly env: NodeJS.ProcessEnv;
  readonly home: string;
  readonly serviceAccountFolder: string;
  readonly terminal?: Terminal;
}

/** Which of the process's streams are a terminal. */
export interface Terminal {
  readonly stdin?: boolean;
  readonly stderr?: boolean;
}

/** The environment of this process. */
export function processEnvironment(): Environment {
  let home = "";
  try {
    home = homedir();
  } catch {
    // A container may run as a user with no entry in /etc/passwd.
  }
  return {
    env: process.env,
    home,
    serviceAccountFolder: "/var/run/secrets/kubernetes.io/serviceaccount",
    terminal: { stdin: isatty(0), stderr: isatty(2) },
  };
}

/** One server and one identity. */
export interface Configuration {
  readonly route: Route;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
  readonly namespace: string;
  /** The name of the kubeconfig's context. A Pod has none. */
  readonly context?: string | undefined;
  /** `pod`: we run inside the cluster. `local`: it is Trimtab's own control plane, on this machine. */
  readonly place: "pod" | "local" | "elsewhere";
}

/** The extension of a kubeconfig's cluster that marks the local control plane. A tunnel is on loopback too. */
export const LOCAL_PLANE_EXTENSION = "trimtab.dev/local-control-plane";

const IN_POD = "KUBERNETES_SERVICE_HOST";

interface Choice {
  readonly source: string;
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
  readonly namespace?: string;
  readonly context?: string;
}

/** Loads the configuration, or throws an error that says what is missing. */
export async function loadConfiguration(
  options: ConnectOptions,
  environment: Environment,
): Promise<Configuration> {
  const { source, cluster, user, context, namespace = "default" } = await choose(options, environment);
  const server = parseServer(cluster.server ?? "", source);
  const { "certificate-authority-data": caData, "certificate-authority": caFile } = cluster;
  const ca = await readPem(caData, caFile, "certificate authority");
  const route = {
    server,
    authority: ca === undefined ? undefined : followAuthority(ca, caData ? undefined : caFile),
    proxy: chooseProxy(server, cluster["proxy-url"], environment.env),
    insecure: cluster["insecure-skip-tls-verify"],
    serverName: cluster["tls-server-name"],
  };
  const isLocal = cluster.extensions?.some(({ name }) => name === LOCAL_PLANE_EXTENSION);
  return {
    route,
    cluster,
    user,
    namespace,
    context,
    place: source === IN_POD ? "pod" : isLocal ? "local" : "elsewhere",
  };
}

/** A certificate or a key, which a kubeconfig holds in base64 or names by path. */
export async function readPem(
  data: string | undefined,
  file: string | undefined,
  what: string,
): Promise<string | undefined> {
  if (!data && !file) return undefined;
  let pem = Buffer.from(data ?? "", "base64").toString();
  try {
    if (!data && file) pem = await readFile(file, "utf8");
  } catch (error) {
    throw new Error(`Cannot read the ${what}: ${messageOf(error)}. Correct its path in the kubeconfig.`, {
      cause: error,
    });
  }
  if (pem.includes("-----BEGIN ")) return pem;
  throw new Error(
    `The ${what} in ${data ? "the kubeconfig is not base64 of" : `${file} is not`} PEM text. Get a new copy of it.`,
  );
}

async function choose(
  { kubeconfig, context, homeFirst }: ConnectOptions,
  environment: Environment,
): Promise<Choice> {
  const readText = async (text: unknown) =>
    select(await readKubeconfigText(text, environment.env), context, GIVEN_TEXT);
  if (kubeconfig && typeof kubeconfig === "object" && "text" in kubeconfig) return readText(kubeconfig.text);
  if (typeof kubeconfig === "string") {
    if (looksLikeText(kubeconfig)) return readText(kubeconfig);
    const file = await readKubeconfig(kubeconfig);
    if (!file)
      throw new Error(`The kubeconfig ${JSON.stringify(kubeconfig)} does not exist. Correct the path.`);
    return select(file, context, `The kubeconfig ${kubeconfig}`);
  }
  if (kubeconfig !== undefined) return select(fromClientNode(kubeconfig), context, "The KubeConfig given");

  const { env, home } = environment;
  if (env.KUBECONFIG) {
    const read = await Promise.all(env.KUBECONFIG.split(delimiter).filter(Boolean).map(readKubeconfig));
    const files = read.filter((file) => file !== undefined);
    // Going on to the next source could reach a cluster that the user never meant.
    if (files.length === 0) {
      throw new Error(
        `No kubeconfig: KUBECONFIG is ${env.KUBECONFIG}, and no such file exists. Correct it or unset it.`,
      );
    }
    return select(mergeKubeconfigs(files), context, `The kubeconfig ${env.KUBECONFIG}`);
  }
  // A Pod has no contexts, so whoever names one means a file.
  const pod = context === undefined ? await serviceAccount(environment) : undefined;
  if (pod && !homeFirst) return pod;

  const path = join(home || "~", ".kube", "config");
  const file = await readKubeconfig(path);
  if (pod && !(file && selectsCluster(file))) return pod;
  if (file) return select(file, context, `The kubeconfig ${path}`);
  const fix =
    env.KUBERNETES_SERVICE_HOST && context === undefined
      ? "This Pod has no service account token: set automountServiceAccountToken: true in its spec."
      : "Set KUBECONFIG to a cluster's kubeconfig file, or pass the kubeconfig option.";
  throw new Error(`No kubeconfig: KUBECONFIG is not set, and ${path} does not exist. ${fix}`);
}

async function serviceAccount({ env, serviceAccountFolder }: Environment): Promise<Choice | undefined> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = join(serviceAccountFolder, "token");
  if (!host || !existsSync(tokenFile)) return undefined;
  const namespace = await readFile(join(serviceAccountFolder, "namespace"), "utf8").catch(() => "");
  return {
    source: IN_POD,
    cluster: {
      server: `https://${host.includes(":") ? `[${host}]` : host}:${port || 443}`,
      "certificate-authority": join(serviceAccountFolder, "ca.crt"),
    },
    user: { tokenFile },
    namespace: namespace.trim() || undefined,
  };
}

// kubectl passes over a file that names no cluster. One that names a missing context or cluster is an error.
function selectsCluster({ "current-context": current, contexts }: Kubeconfig): boolean {
  if (current === undefined) return false;
  const entry = contexts?.find(({ name }) => name === current);
  return !entry || entry.context?.cluster !== undefined;
}

function select(kubeconfig: Kubeconfig, wanted: string | undefined, source: string): Choice {
  const find = <T extends { name: string }>(what: string, entries: T[] = [], name: string | undefined): T => {
    const entry = entries.find((each) => each.name === name);
    if (entry) return entry;
    const problem = name === undefined ? `selects no ${what}` : `has no ${what} ${JSON.stringify(name)}`;
    const names = [...new Set(entries.map((each) => JSON.stringify(each.name)))].join(", ");
    const fix = names
      ? `Use one of ${names}`
      : `Add one with "kubectl config set-${what === "user" ? "credentials" : what}"`;
    throw new Error(`${source} ${problem}. ${fix}.`);
  };
  const { name, context = {} } = find(
    "context",
    kubeconfig.contexts,
    wanted ?? kubeconfig["current-context"],
  );
  const { cluster = {} } = find("cluster", kubeconfig.clusters, context.cluster);
  const user = context.user === undefined ? undefined : find("user", kubeconfig.users, context.user).user;
  return { source, cluster, user: user ?? {}, namespace: context.namespace, context: name };
}

function parseServer(address: string, source: string): URL {
  const url = URL.parse(address.includes("://") ? address : `https://${address}`);
  if (!url || !["https:", "http:"].includes(url.protocol)) {
    throw new Error(`${source} has no valid address for the server. Write it as https://HOST:PORT.`);
  }
  // Errors quote the address, so it keeps no password.
  return new URL(url.origin + url.pathname);
}
