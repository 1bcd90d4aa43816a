// The CRDs that a file held at the last commit.
import { execFile } from "node:child_process";
import { basename, dirname } from "node:path";
import type { Crd } from "@trimtab/crd/input";
import { Disposable, EventEmitter, RelativePattern, type TextDocument, Uri, window, workspace } from "vscode";

const GIT_TIMEOUT_MS = 10_000;
const LARGEST_BLOB_BYTES = 16 * 2 ** 20;

interface Version {
  readonly blob: string | undefined;
  readonly crds: readonly Crd[];
}

/** Asks git, in the background. A repository's settings can run programs, so only in a trusted workspace. */
export class Committed {
  readonly #versions = new Map<TextDocument, Version>();
  readonly #watchers = new Map<string, Disposable>();
  readonly #changed = new EventEmitter<TextDocument>();
  readonly #stop = new AbortController();
  readonly #subscriptions = Disposable.from(
    this.#changed,
    workspace.onDidCloseTextDocument((document) => this.#versions.delete(document)),
    workspace.onDidGrantWorkspaceTrust(() => this.#refreshAll()),
    // For a repository that is new, or keeps no log.
    window.onDidChangeWindowState(({ focused }) => focused && this.#refreshAll()),
  );
  readonly onDidChange = this.#changed.event;

  /** What is known so far. An event follows if git says otherwise. */
  of(document: TextDocument): readonly Crd[] {
    const known = this.#versions.get(document);
    if (known) return known.crds;
    this.#versions.set(document, { blob: undefined, crds: [] });
    void this.#refresh(document);
    return [];
  }

  dispose(): void {
    this.#stop.abort();
    Disposable.from(this.#subscriptions, ...this.#watchers.values()).dispose();
  }

  #refreshAll(): void {
    for (const document of this.#versions.keys()) void this.#refresh(document);
  }

  async #refresh(document: TextDocument): Promise<void> {
    if (!workspace.isTrusted || document.uri.scheme !== "file") return;
    const { fsPath } = document.uri;
    const git = (...args: string[]) => this.#git(dirname(fsPath), args);
    const answer = await git(
      "rev-parse",
      "--absolute-git-dir",
      "--verify",
      "--quiet",
      `HEAD:./${basename(fsPath)}`,
    );
    const [repository, blob = ""] = answer.toString().split("\n");
    if (repository) this.#watch(repository);
    if (blob === this.#versions.get(document)?.blob) return;
    const { readTolerantly } = await import("@trimtab/crd/review");
    const crds = blob
      ? readTolerantly(await git("cat-file", "blob", blob)).crds.map(({ value }) => value)
      : [];
    if (!this.#versions.has(document)) return;
    this.#versions.set(document, { blob, crds });
    this.#changed.fire(document);
  }

  // Each commit, checkout and reset adds a line to this log.
  #watch(repository: string): void {
    if (this.#watchers.has(repository) || this.#stop.signal.aborted) return;
    const watcher = workspace.createFileSystemWatcher(
      new RelativePattern(Uri.joinPath(Uri.file(repository), "logs"), "HEAD"),
    );
    watcher.onDidChange(() => this.#refreshAll());
    watcher.onDidCreate(() => this.#refreshAll());
    this.#watchers.set(repository, watcher);
  }

  // With no git, no repository or no such file in it, there is nothing to compare with, and that is no fault.
  #git(cwd: string, args: readonly string[]): Promise<Buffer> {
    const limits = { timeout: GIT_TIMEOUT_MS, maxBuffer: LARGEST_BLOB_BYTES, signal: this.#stop.signal };
    return new Promise((resolve) => {
      execFile("git", args, { cwd, encoding: "buffer", ...limits }, (_error, output) => resolve(output));
    });
  }
}
