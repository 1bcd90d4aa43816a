// Applies the manifests in a project's samples folder.
import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import type { Client, Kind } from "@trimtab/core";
import { hasLargeInteger } from "@trimtab/core/json";
import * as builtIn from "@trimtab/core/kinds";
import { readObjects } from "@trimtab/crd/input";
import { styled, tell } from "../terminal/output.ts";
import type { Outline } from "./messages.ts";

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
        for (const { value } of readObjects(content)) await this.#applyObject(value, outline);
        this.#applied.set(name, content);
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

  async #applyObject(
    object: Readonly<Record<string, unknown>>,
    { kinds, namespaces }: Outline,
  ): Promise<void> {
    const known: Kind[] = [...kinds, ...Object.values(builtIn)];
    const kind = known.find(
      ({ apiVersion, kind }) => apiVersion === object.apiVersion && kind === object.kind,
    );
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
    const { namespace = namespaces[0] } = (object.metadata ?? {}) as { namespace?: string };
    // Under kubectl's name, so that its later applies of the same file replace these fields.
    await this.#client.apply(kind, object, { namespace, fieldManager: "kubectl", force: true });
  }
}
