// Keeps the CRDs of the workspace's YAML in the index of kinds, and its kustomizations in theirs.
import { readFile, stat } from "node:fs/promises";
import type { Reading } from "@trimtab/crd/review";
import { Disposable, Location, RelativePattern, type TextDocument, Uri, window, workspace } from "vscode";
import type { DefinedKind, Kinds } from "../kinds.ts";
import { rangeOf } from "../range.ts";
import { CRD_KIND, isYaml, readingOf } from "./documents.ts";
import { isKustomization, type Kustomizations } from "./kustomizations.ts";

const MOST_FILES = 5000;
const LARGEST_FILE_BYTES = 16 * 2 ** 20;
const MOST_BYTES = 64 * 2 ** 20;
const SKIPPED = ["node_modules", "vendor", ".git"];
const FILES = "**/{*.yaml,*.yml,Kustomization}";
// Where there are too many files, these are the ones to read.
const LIKELY_FILES = ["**/{crd,crds}/**/*.{yaml,yml}", "**/*crd*.{yaml,yml}", "**/kustomization.{yaml,yml}"];

interface Entry {
  readonly kinds: readonly DefinedKind[];
  readonly bytes: number;
  readonly reading: Reading;
}

/** Follows files on disk. An open document counts in place of its file. */
export class Definitions {
  readonly #kinds: Kinds;
  readonly #kustomizations: Kustomizations;
  readonly #entries = new Map<string, Entry>();
  readonly #waiting = new Map<string, Uri>();
  readonly #subscriptions: Disposable;
  #reading = Promise.resolve();
  #hasWarned = false;

  constructor(kinds: Kinds, kustomizations: Kustomizations) {
    this.#kinds = kinds;
    this.#kustomizations = kustomizations;
    // A folder that is moved or deleted is one event, and its files get none.
    const everything = workspace.createFileSystemWatcher("**/*", false, true, false);
    const files = workspace.createFileSystemWatcher(FILES, true, false, true);
    this.#subscriptions = Disposable.from(
      everything,
      files,
      files.onDidChange((uri) => this.#enqueue([uri])),
      everything.onDidCreate((uri) => this.#created(uri)),
      everything.onDidDelete((uri) => this.#enqueue(this.#indexed(`${uri.toString()}/`))),
      // Edits that were not saved are gone, so the file counts again.
      workspace.onDidCloseTextDocument(
        ({ uri, languageId }) => languageId === "yaml" && this.#enqueue([uri]),
      ),
      workspace.onDidChangeWorkspaceFolders(() => this.scan()),
    );
  }

  /** Reads the whole workspace, or one folder of it. */
  async scan(folder?: Uri): Promise<void> {
    const find = (glob: string) =>
      workspace.findFiles(
        folder ? new RelativePattern(folder, glob) : glob,
        `**/{${SKIPPED.join()}}/**`,
        MOST_FILES + 1,
      );
    const found = await find(FILES);
    if (found.length > MOST_FILES) {
      this.#warn(`${MOST_FILES} YAML files`);
      found.unshift(...(await Promise.all(LIKELY_FILES.map(find))).flat());
    }
    const files = [...(folder ? [] : this.#indexed("")), ...found.slice(0, MOST_FILES)];
    // A patch must be known for one by the time its kind is.
    await this.#enqueue([...files.filter(isKustomization), ...files]);
  }

  /** Takes what a document holds now, saved or not. */
  async update(document: TextDocument): Promise<void> {
    if (isKustomization(document.uri))
      return this.#kustomizations.set(document.uri, await readingOf(document));
    const text = document.getText();
    if (!text.includes(CRD_KIND)) return this.#remove(document.uri);
    await this.#set(document.uri, await readingOf(document), text.length);
  }

  dispose(): void {
    this.#subscriptions.dispose();
    this.#waiting.clear();
  }

  #indexed(prefix: string): Uri[] {
    return [...this.#entries.keys(), ...this.#kustomizations.keys]
      .filter((key) => `${key}/`.startsWith(prefix))
      .map((key) => Uri.parse(key));
  }

  async #created(uri: Uri): Promise<void> {
    if (isSkipped(uri)) return;
    if (/\.ya?ml$/.test(uri.path) || isKustomization(uri)) return this.#enqueue([uri]);
    if ((await stat(uri.fsPath).catch(() => undefined))?.isDirectory()) await this.scan(uri);
  }

  // One file at a time, so that a later state of a file is never overtaken by an earlier one.
  #enqueue(uris: readonly Uri[]): Promise<void> {
    for (const uri of uris) this.#waiting.set(uri.toString(), uri);
    return (this.#reading = this.#reading.then(async () => {
      for (const [key, uri] of this.#waiting) {
        this.#waiting.delete(key);
        await this.#read(uri).catch(console.error);
      }
    }));
  }

  async #read(uri: Uri): Promise<void> {
    const content = isSkipped(uri) ? undefined : await contentOf(uri);
    const open = workspace.textDocuments.find((it) => it.uri.toString() === uri.toString() && isYaml(it));
    // VS Code keeps the document of a deleted file for as long as it likes.
    if (open && (content || open.isDirty || open.uri.scheme === "untitled")) return this.update(open);
    const mayHoldCrd = content?.includes(CRD_KIND) || content?.includes(CRD_KIND, 0, "utf16le");
    if (!content || !(mayHoldCrd || isKustomization(uri))) return this.#remove(uri);
    const { readTolerantly } = await import("@trimtab/crd/review");
    if (isKustomization(uri)) return this.#kustomizations.set(uri, readTolerantly(content));
    if (this.#hasRoom(uri, content.length)) await this.#set(uri, readTolerantly(content), content.length);
  }

  #hasRoom(uri: Uri, bytes: number): boolean {
    for (const [key, entry] of this.#entries) if (key !== uri.toString()) bytes += entry.bytes;
    if (bytes > MOST_BYTES) this.#warn(`${MOST_BYTES / 2 ** 20} MiB of CRDs`);
    return bytes <= MOST_BYTES;
  }

  async #set(uri: Uri, reading: Reading, bytes: number): Promise<void> {
    const { definitionPathOf } = await import("@trimtab/crd/assist");
    const before = this.#entries.get(uri.toString());
    if (before?.reading === reading) return;
    const kinds = reading.crds.toReversed().map((source): DefinedKind => ({
      crd: source.value,
      locate: (version, path) =>
        new Location(uri, rangeOf(source.locate(definitionPathOf(source.value, version, path), true))),
    }));
    // While a CRD cannot be read, its last good definition stands.
    const names = new Set(kinds.map(({ crd }) => crd.metadata.name));
    if (reading.isPartial && before)
      kinds.push(...before.kinds.filter(({ crd }) => !names.has(crd.metadata.name)));
    if (kinds.length === 0) return this.#remove(uri);
    this.#entries.set(uri.toString(), { kinds, bytes, reading });
    this.#kinds.set(uri, kinds);
  }

  #remove(uri: Uri): void {
    this.#kustomizations.remove(uri);
    if (this.#entries.delete(uri.toString())) this.#kinds.set(uri, []);
  }

  #warn(limit: string): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    void window.showWarningMessage(
      `Trimtab reads at most ${limit}. If a kind is not known, open the file of its CRD.`,
    );
  }
}

function isSkipped(uri: Uri): boolean {
  if (uri.scheme !== "file" || !workspace.getWorkspaceFolder(uri)) return true;
  return workspace
    .asRelativePath(uri, false)
    .split("/")
    .some((name) => SKIPPED.includes(name));
}

async function contentOf({ fsPath }: Uri): Promise<Buffer | undefined> {
  try {
    const stats = await stat(fsPath);
    return stats.isFile() && stats.size <= LARGEST_FILE_BYTES ? await readFile(fsPath) : undefined;
  } catch {
    // A file that is gone, or not ours to read, defines nothing.
    return undefined;
  }
}
