// Reads kubeconfig files. @kubernetes/client-node could, but takes half a second to import and drops
// several standard keys.

import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { formatPath } from "@trimtab/protocol/record";
import { decodeText } from "@trimtab/protocol/text";
import { z } from "zod";
import { codeOf, messageOf } from "../errors.ts";

// Tools write `null` and "" for what they leave out.
const optional = <T extends z.ZodType>(schema: T) =>
  schema
    .nullish()
    .transform((value) => value || undefined)
    .optional();
const text = optional(z.string());
const flag = optional(z.boolean());

const execSchema = z.object({
  apiVersion: text,
  command: z.string(),
  args: optional(z.array(z.coerce.string())),
  env: optional(z.array(z.object({ name: z.string(), value: z.coerce.string() }))),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: text,
});

const clusterSchema = z.object({
  server: text,
  "certificate-authority": text,
  "certificate-authority-data": text,
  "insecure-skip-tls-verify": flag,
  "tls-server-name": text,
  "proxy-url": text,
  "disable-compression": flag,
  extensions: optional(z.array(z.object({ name: z.string(), extension: z.unknown().optional() }))),
});

const userSchema = z.object({
  "client-certificate": text,
  "client-certificate-data": text,
  "client-key": text,
  "client-key-data": text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  as: text,
  "as-uid": text,
  "as-groups": optional(z.array(z.string())),
  "as-user-extra": optional(z.record(z.string(), z.array(z.string()))),
  exec: optional(execSchema),
  "auth-provider": optional(
    z.object({ name: z.string(), config: optional(z.record(z.string(), z.unknown())) }),
  ),
});

const contextSchema = z.object({ cluster: text, user: text, namespace: text });
const name = z.coerce.string();

const kubeconfigSchema = z.object({
  "current-context": optional(name),
  clusters: optional(z.array(z.object({ name, cluster: optional(clusterSchema) }))),
  users: optional(z.array(z.object({ name, user: optional(userSchema) }))),
  contexts: optional(z.array(z.object({ name, context: optional(contextSchema) }))),
});

/** A kubeconfig, with the keys of its file. */
export type Kubeconfig = z.output<typeof kubeconfigSchema>;
/** A kubeconfig's entry for a server. */
export type ClusterEntry = z.output<typeof clusterSchema>;
/** A kubeconfig's entry for an identity. */
export type UserEntry = z.output<typeof userSchema>;
/** A program that prints credentials. */
export type ExecEntry = z.output<typeof execSchema>;

/** Reads one file, and makes the paths in it absolute. Gives `undefined` if there is no such file. */
export async function readKubeconfig(path: string): Promise<Kubeconfig | undefined> {
  let source: string;
  try {
    source = decodeText(await readFile(path));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new Error(`Cannot read the kubeconfig ${path}: ${messageOf(error)}.`, { cause: error });
  }
  const kubeconfig = await parseKubeconfig(source, `The kubeconfig ${path}`, { plain: false });
  const locate = (file: string | undefined): string | undefined => file && resolve(dirname(path), file);
  for (const { cluster } of kubeconfig.clusters ?? []) {
    if (cluster) cluster["certificate-authority"] = locate(cluster["certificate-authority"]);
  }
  for (const { user } of kubeconfig.users ?? []) {
    if (!user) continue;
    for (const key of ["client-certificate", "client-key", "tokenFile"] as const)
      user[key] = locate(user[key]);
    // A bare command is looked for on PATH.
    if (user.exec && /[/\\]/.test(user.exec.command))
      user.exec.command = resolve(dirname(path), user.exec.command);
  }
  return kubeconfig;
}

/** `plain` refuses aliases and keys that are not strings, with which a short text can take long to read. */
export async function parseKubeconfig(
  source: string,
  subject: string,
  { plain }: { plain: boolean },
): Promise<Kubeconfig> {
  // A Pod has no kubeconfig, and need not load these.
  const [{ parseDocument, visit }, { quietly }] = await Promise.all([
    import("yaml"),
    import("@trimtab/yaml"),
  ]);
  // The parser's messages quote the line, which may hold a credential.
  const refusal = (fix: string) => new Error(`${subject} is not valid YAML. ${fix}.`);
  const attempt = <T>(step: () => T, fix: string): T => {
    try {
      return quietly(step);
    } catch {
      throw refusal(fix);
    }
  };
  // To kubectl, a repeated key is no error here.
  const options = { merge: true, uniqueKeys: false, stringKeys: plain, logLevel: "error" } as const;
  const document = attempt(() => parseDocument(source, options), "Nest it less deeply");
  const [error] = document.errors;
  if (error?.code === "MULTIPLE_DOCS") throw refusal('Make it one document, with no "---" after its start');
  if (error) throw refusal(`Correct line ${error.linePos?.[0].line}`);
  if (plain) {
    // The parser's own limit on aliases does not count those under a merge key.
    const aliases: unknown[] = [];
    attempt(() => visit(document, { Alias: (_, alias) => void aliases.push(alias) }), "Nest it less deeply");
    if (aliases.length > 0)
      throw new Error(`${subject} may not use YAML aliases. Write out, or quote, what begins with "*".`);
  }
  const value: unknown = attempt(
    (): unknown => document.toJS({ maxAliasCount: 10_000 }),
    'Quote any value that begins with "*"',
  );
  return checkKubeconfig(value ?? {}, subject);
}

/** Checks the shape of a kubeconfig. `subject` names it in the error. */
export function checkKubeconfig(value: unknown, subject: string): Kubeconfig {
  const { data, error } = kubeconfigSchema.safeParse(value);
  if (data) return data;
  const issues = error.issues.map(({ path, message }) => {
    const field = formatPath(path.filter((step) => typeof step !== "symbol"));
    return `${field || "the top level"} (${message})`;
  });
  throw new Error(`${subject} is malformed. Correct ${issues.slice(0, 3).join(", ")}.`);
}

/** Merges as kubectl does: the first to set the current context, or to use a name, wins. */
export function mergeKubeconfigs(all: readonly Kubeconfig[]): Kubeconfig {
  return {
    "current-context": all.map((each) => each["current-context"]).find(Boolean),
    clusters: all.flatMap((each) => each.clusters ?? []),
    users: all.flatMap((each) => each.users ?? []),
    contexts: all.flatMap((each) => each.contexts ?? []),
  };
}
