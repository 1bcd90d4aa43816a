// What the workspace's kustomizations say of the files that they list.
import type { Reading } from "@trimtab/crd/review";
import { EventEmitter, Uri } from "vscode";

interface Listed {
  readonly patches: ReadonlySet<string>;
  readonly resources: ReadonlySet<string>;
}

/** Whether kustomize reads a file of this name. */
export function isKustomization({ path }: Uri): boolean {
  return /\/(kustomization\.ya?ml|Kustomization)$/.test(path);
}

/** The files that each kustomization lists. */
export class Kustomizations {
  readonly #files = new Map<string, Listed>();
  readonly #changed = new EventEmitter<void>();
  readonly onDidChange = this.#changed.event;

  /** Those that are known, as the strings of their URIs. */
  get keys(): string[] {
    return [...this.#files.keys()];
  }

  /** Takes what a kustomization holds. While it cannot be read, what it last listed stands. */
  async set(uri: Uri, reading: Reading): Promise<void> {
    if (reading.isPartial) return;
    const { patches, resources } = (await import("@trimtab/crd/review")).listedIn(reading);
    const resolve = (paths: readonly string[]) =>
      new Set(paths.map((path) => Uri.joinPath(uri, "..", path).toString()));
    this.#files.set(uri.toString(), { patches: resolve(patches), resources: resolve(resources) });
    this.#changed.fire();
  }

  remove(uri: Uri): void {
    if (this.#files.delete(uri.toString())) this.#changed.fire();
  }

  /** Whether a file is listed as a patch or as whole objects. Of one that none lists, nothing is known. */
  isPatch(uri: Uri): boolean | undefined {
    const [all, key] = [[...this.#files.values()], uri.toString()];
    if (all.some(({ patches }) => patches.has(key))) return true;
    return all.some(({ resources }) => resources.has(key)) ? false : undefined;
  }

  dispose(): void {
    this.#changed.dispose();
  }
}
