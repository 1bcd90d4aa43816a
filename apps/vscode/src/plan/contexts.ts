// The contexts to choose from. Only their names and addresses are read: the project's command does the connecting.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { decodeText } from "@trimtab/protocol/text";
import { quietly } from "@trimtab/yaml";
import { parse } from "yaml";
import * as z from "zod/mini";

/** One context of a kubeconfig. */
export interface Context {
  readonly name: string;
  readonly server: string | undefined;
  readonly isCurrent: boolean;
}

const name = z.coerce.string();
const kubeconfigSchema = z.object({
  "current-context": z.nullish(name),
  contexts: z.nullish(
    z.array(z.object({ name, context: z.nullish(z.object({ cluster: z.nullish(name) })) })),
  ),
  clusters: z.nullish(z.array(z.object({ name, cluster: z.nullish(z.object({ server: z.nullish(name) })) }))),
});

/** The files that kubectl would read, unless one is `chosen`. */
export function kubeconfigFiles(chosen: string | undefined): string[] {
  if (chosen) return [chosen];
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  return listed.length > 0 ? listed : [join(homedir(), ".kube", "config")];
}

/** The contexts of these files, the current one first. As with kubectl, the first to use a name wins. */
export function contextsIn(files: readonly string[]): Context[] {
  const all = files.filter(existsSync).map(read);
  const current = all.map((each) => each["current-context"]).find(Boolean);
  const clusters = all.flatMap((each) => each.clusters ?? []);
  const contexts = new Map<string, Context>();
  for (const { name, context } of all.flatMap((each) => each.contexts ?? [])) {
    const address = clusters.find((each) => each.name === context?.cluster)?.cluster?.server;
    // An address may hold a password.
    const server = address?.replace(/\/\/[^/]*@/, "//");
    if (!contexts.has(name)) contexts.set(name, { name, server, isCurrent: name === current });
  }
  return [...contexts.values()].sort((a, b) => Number(b.isCurrent) - Number(a.isCurrent));
}

function read(file: string): z.output<typeof kubeconfigSchema> {
  try {
    const text = decodeText(readFileSync(file));
    return kubeconfigSchema.parse(
      quietly((): unknown => parse(text, { merge: true, uniqueKeys: false, logLevel: "error" })) ?? {},
    );
  } catch {
    // The parser's messages quote the line, which may hold a credential.
    throw new Error(
      `${file} cannot be read as a kubeconfig. \`kubectl config view\` says what is wrong with it.`,
    );
  }
}
