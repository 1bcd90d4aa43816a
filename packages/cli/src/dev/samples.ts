// Applies the manifests in a project's samples folder.
import { readdir, readFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { Client, Kind } from "@trimtab/core";
import { hasLargeInteger } from "@trimtab/core/json";
import * as builtIn from "@trimtab/core/kinds";
import { readObjects } from "@trimtab/crd/input";
import { styled, tell } from "../terminal/output.ts";
import type { Outline } from "./messages.ts";

type Manifest = Readonly<Record<string, unknown>>;

/** One folder of samples. */
export class Samples {
  readonly #folder: string;
  readonly #client: Client;
  readonly #applied = new Map<string, Buffer>();

  constructor(folder: string, client: Client) {
    this.#folder = folder;
    this.#client = client;
  }

  /** Applies the files that are new, have changed or were refused. So a reload undoes no edit made with kubectl. */
  async apply(outline: Outline): Promise<void> {
    const names = await readdir(this.#folder).catch(() => []);
    for (const name of names.filter((file) => /^[^.].*\.(ya?ml|json)$/.test(file)).sort()) {
      const path = join(this.#folder, name);
      try {
        const content = await readFile(path);
        if (this.#applied.get(name)?.equals(content)) continue;
        let isWhole = true;
        for (const { value } of readObjects(content)) {
          const awaited = await this.#awaitedModule(value, outline);
          if (awaited === undefined) await this.#applyObject(value, outline);
          else tell([styled("dim", `${relative(".", path)} waits until the operator loads ${awaited}.`)]);
          isWhole &&= awaited === undefined;
        }
        if (isWhole) this.#applied.set(name, content);
      } catch (error) {
        const { message, line } = error as Error & { line?: number };
        tell([
          styled("yellow", `${relative(".", path)}${line ? `:${line}` : ""} was not applied: `),
          message,
        ]);
      }
    }
  }

  /** What the project wants said once it runs. */
  async notes(): Promise<string[]> {
    const text = await readFile(join(this.#folder, "NOTES.txt"), "utf8").catch(() => undefined);
    return text === undefined ? [] : [...text.trimEnd().split(/\r?\n/), ""];
  }

  /** A new resource's sample is saved before the operator that uses it. Then this names the kind and its module. */
  async #awaitedModule({ apiVersion, kind }: Manifest, outline: Outline): Promise<string | undefined> {
    if (typeof apiVersion !== "string" || typeof kind !== "string") return undefined;
    const group = apiVersion.slice(0, apiVersion.indexOf("/") + 1);
    // A kind that the operator has in another version is a slip, and no reload would mend it.
    const isKnown = outline.kinds.some((it) => it.kind === kind && it.apiVersion.startsWith(group));
    if (isKnown || kindOf({ apiVersion, kind }, outline)) return undefined;
    const [{ moduleDefining }, { readProject }] = await Promise.all([
      import("@trimtab/crd/scaffold"),
      import("../scaffold/carry-out.ts"),
    ]);
    try {
      const module = moduleDefining(readProject(dirname(this.#folder)).sources, apiVersion, kind);
      return module && `${kind}, from ${module}`;
    } catch {
      // Resources are added only to a project of the usual layout.
      return undefined;
    }
  }

  async #applyObject(object: Manifest, outline: Outline): Promise<void> {
    const kind = kindOf(object, outline);
    if (!kind) {
      throw new Error(
        `${String(object.kind)} (${String(object.apiVersion)}) is neither built in nor a kind of the operator's. Check its spelling, or apply it with kubectl.`,
      );
    }
    if (hasLargeInteger(object)) {
      throw new Error(
        "It has an integer above 2^53, which JavaScript would round. Apply it with kubectl, or if it is text, put it in quotes.",
      );
    }
    const { namespace = outline.namespaces[0] } = (object.metadata ?? {}) as { namespace?: string };
    // Under kubectl's name, so that its later applies of the same file replace these fields.
    await this.#client.apply(kind, object, { namespace, fieldManager: "kubectl", force: true });
  }
}

function kindOf(object: Manifest, { kinds }: Outline): Kind | undefined {
  const known: Kind[] = [...kinds, ...Object.values(builtIn)];
  return known.find(({ apiVersion, kind }) => apiVersion === object.apiVersion && kind === object.kind);
}
