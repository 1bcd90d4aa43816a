// A kubeconfig given as text is a tenant's input. It may run no program, name no file, and borrow nothing
// from this process. What is not listed here is refused, so a field that we learn to read later is too.

import { type ClusterEntry, type Kubeconfig, parseKubeconfig, type UserEntry } from "./kubeconfig.ts";

/** The text of a kubeconfig, as YAML or JSON. It may run no program and name no file. */
export interface KubeconfigText {
  readonly text: string;
}

/** How errors name it. */
export const GIVEN_TEXT = "The kubeconfig text";

const MOST_KIBIBYTES = 256;
// "apiVersion", as a Secret's `data` holds it.
const IN_BASE64 = "YXBpVmVyc2lvb";

const ALLOWED: ReadonlySet<string> = new Set<keyof ClusterEntry | keyof UserEntry>([
  "server",
  "certificate-authority-data",
  "insecure-skip-tls-verify",
  "tls-server-name",
  "proxy-url",
  "disable-compression",
  "client-certificate-data",
  "client-key-data",
  "token",
  "username",
  "password",
  "as",
  "as-uid",
  "as-groups",
  "as-user-extra",
]);

const USE_A_TOKEN = "Use a service account's token, or a client certificate";
const inline = (field: string) => `which names a file. Put its content, in base64, in "${field}-data"`;
const REASONS: Partial<Record<string, string>> = {
  exec: `which runs a program. ${USE_A_TOKEN}`,
  "auth-provider": `which can run a program or read files. ${USE_A_TOKEN}`,
  tokenFile: 'which names a file. Put the token in "token"',
  "certificate-authority": inline("certificate-authority"),
  "client-certificate": inline("client-certificate"),
  "client-key": inline("client-key"),
};

/** Whether a string is a kubeconfig itself. An error would quote it if it were taken for a path. */
export function looksLikeText(value: string): boolean {
  return /[\r\n]|^\s*\{/.test(value) || value.startsWith(IN_BASE64);
}

/** Parses the text, and throws if any entry does what text may not. */
export async function readKubeconfigText(text: unknown, env: NodeJS.ProcessEnv): Promise<Kubeconfig> {
  if (typeof text !== "string") throw new TypeError("kubeconfig.text must be a string of YAML or JSON.");
  if (Buffer.byteLength(text) > MOST_KIBIBYTES * 1024) {
    throw new Error(
      `${GIVEN_TEXT} is larger than ${MOST_KIBIBYTES} KiB. Keep one context, with "kubectl config view --minify --flatten".`,
    );
  }
  if (text.startsWith(IN_BASE64)) throw new Error(`${GIVEN_TEXT} is in base64. Decode it first.`);

  const kubeconfig = await parseKubeconfig(text, GIVEN_TEXT, { plain: true });
  for (const [index, { user = {} }] of (kubeconfig.users ?? []).entries()) {
    checkFields(user, `users[${index}].user`);
  }
  for (const [index, { cluster = {} }] of (kubeconfig.clusters ?? []).entries()) {
    // Many tools write extensions. One of them marks the local control plane, which is trusted further.
    delete cluster.extensions;
    checkFields(cluster, `clusters[${index}].cluster`);
    checkRoute(cluster, `clusters[${index}].cluster`, env);
  }
  return kubeconfig;
}

function checkFields(entry: ClusterEntry | UserEntry, path: string): void {
  for (const [field, value] of Object.entries(entry)) {
    if (value === undefined || ALLOWED.has(field)) continue;
    const reason = REASONS[field] ?? "which only a file may. Remove it";
    throw new Error(`${GIVEN_TEXT} may not set ${path}.${field}, ${reason}.`);
  }
}

function checkRoute(cluster: ClusterEntry, path: string, env: NodeJS.ProcessEnv): void {
  // A `kubectl proxy` beside the operator takes plain HTTP, and adds the operator's credentials.
  if (cluster.server?.includes("://") && URL.parse(cluster.server)?.protocol !== "https:") {
    throw new Error(`${GIVEN_TEXT} must use HTTPS. Write ${path}.server as https://HOST:PORT.`);
  }
  // Whoever runs the operator has said how it reaches other hosts.
  if (cluster["proxy-url"] && (env.HTTPS_PROXY || env.https_proxy)) {
    throw new Error(
      `${GIVEN_TEXT} may not set ${path}.proxy-url, because this process has HTTPS_PROXY. Remove the field.`,
    );
  }
}
