import { generateKeyPairSync, randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LOCAL_PLANE_EXTENSION } from "@trimtab/core/client";
import { stringify } from "yaml";
import { createAuthority, issueCertificate, type KeyPair } from "./certificates.ts";

/**
 * There are three authorities, so that a user's certificate opens neither etcd nor the front proxy's
 * power to speak for anyone.
 */
const AUTHORITIES = { "cluster-ca": "server", "etcd-ca": "etcd", "front-proxy-ca": "front-proxy" } as const;

type PairName = keyof typeof AUTHORITIES | (typeof AUTHORITIES)[keyof typeof AUTHORITIES];

/** The bearer tokens of one run. */
export interface Tokens {
  readonly admin: string;
  readonly controllers: string;
}

/** Writes one run's keys, certificates and tokens into its private folder. */
export async function writeCredentials(folder: string): Promise<Tokens> {
  const write = (name: string, content: string) =>
    writeFileSync(join(folder, name), content, { mode: 0o600 });
  for (const [authorityName, name] of Object.entries(AUTHORITIES)) {
    const authority = await createAuthority(`trimtab-${authorityName}`);
    const leaf = await issueCertificate(authority, { username: `trimtab-${name}` });
    write(`${authorityName}.crt`, authority.cert);
    write(`${authorityName}.key`, authority.key);
    write(`${name}.crt`, leaf.cert);
    write(`${name}.key`, leaf.key);
  }
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  write("service-accounts.key", privateKey.export({ type: "sec1", format: "pem" }).toString());

  const tokens = { admin: randomBytes(32).toString("hex"), controllers: randomBytes(32).toString("hex") };
  const rows = Object.entries(tokens).map(([user, token]) => `${token},${user},${user},system:masters\n`);
  write("tokens.csv", rows.join(""));
  return tokens;
}

/** Reads one of the pairs that {@link writeCredentials} wrote. */
export function readKeyPair(folder: string, name: PairName): KeyPair {
  return {
    cert: readFileSync(join(folder, `${name}.crt`), "utf8"),
    key: readFileSync(join(folder, `${name}.key`), "utf8"),
  };
}

/** Writes a self-contained kubeconfig into a plane's folder, and returns its path. */
export function writeKubeconfig(
  folder: string,
  {
    url,
    user,
    namespace = "default",
  }: { url: string; user: { token: string } | KeyPair; namespace?: string },
): string {
  const name = "trimtab";
  const ca = btoa(readKeyPair(folder, "cluster-ca").cert);
  const extensions = [{ name: LOCAL_PLANE_EXTENSION, extension: { loopback: true } }];
  const credential =
    "token" in user
      ? user
      : { "client-certificate-data": btoa(user.cert), "client-key-data": btoa(user.key) };
  return saveKubeconfig(folder, {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: { server: url, "certificate-authority-data": ca, extensions } }],
    users: [{ name, user: credential }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    "current-context": name,
  });
}

/** Saves a kubeconfig under a fresh name in a plane's folder, and returns its path. */
export function saveKubeconfig(folder: string, config: object): string {
  const path = join(folder, `kubeconfig-${randomBytes(4).toString("hex")}.yaml`);
  writeFileSync(path, stringify(config, { lineWidth: 0 }), { mode: 0o600 });
  return path;
}
