// Keeps what the workspace's TypeScript defines up to date, one evaluation at a time.
import { stat } from "node:fs/promises";
import { basename, dirname, relative, sep } from "node:path";
import type { Crd } from "@trimtab/crd/input";
import { isSourceFolder, isSourceModule } from "@trimtab/crd/scaffold";
import { EventEmitter, Location, RelativePattern, Uri, workspace } from "vscode";
import type { Kinds } from "../kinds.ts";
import { rangeOf } from "../range.ts";
import { evaluate } from "./evaluate.ts";
import { FolderWatch } from "./folder-watch.ts";
import { place, Problems } from "./problems.ts";
import { isInside } from "./projects.ts";
import { savedSites, siteOf } from "./sites.ts";

const SETTLE_MS = 150;
const MOST_FILES = 5000;

/** What is known of a module that calls `defineResource`. */
export interface Module {
  readonly project: string;
  /** From the last evaluation that succeeded. */
  readonly crds: readonly Crd[];
  readonly imports: readonly string[];
  readonly error: string | undefined;
}

/** The paths of a project's own modules. */
export async function sourcesOf(project: string): Promise<string[]> {
  const pattern = new RelativePattern(Uri.file(project), "**/*.{ts,mts}");
  const files = await workspace.findFiles(pattern, "**/node_modules/**", MOST_FILES);
  return files.map(({ fsPath }) => fsPath).filter((file) => isSourceOf(project, file));
}

/** The modules of all projects. It runs the user's code, so it is made only in a trusted workspace. */
export class Modules {
  readonly #kinds: Kinds;
  readonly #known = new Map<string, Module>();
  readonly #stale = new Set<string>();
  readonly #problems = new Problems();
  readonly #folders = new FolderWatch((path) => void this.touch(path));
  /** When each file that matters last changed. Two watchers report most changes. */
  readonly #times = new Map<string, number>();
  readonly #lifetime = new AbortController();
  readonly #changed = new EventEmitter<string>();
  /** Gives the path of a module that was evaluated, or is gone. */
  readonly onDidChange = this.#changed.event;
  #projects: readonly string[] = [];
  #turn: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(kinds: Kinds) {
    this.#kinds = kinds;
  }

  /** Evaluates everything anew, as after an install. */
  async reset(projects: readonly string[]): Promise<void> {
    this.#projects = projects;
    const sources = await Promise.all(projects.map(sourcesOf));
    this.#schedule([...this.#known.keys(), ...sources.flat()]);
  }

  /** Notes that a file or a folder was saved, made or deleted. */
  async touch(path: string): Promise<void> {
    const isCode = /\.([cm]?[jt]s|json)$/.test(path);
    const affected = [...this.#known].filter(
      ([file, { project, imports, error }]) =>
        [file, ...imports].some((it) => it === path || it.startsWith(path + sep)) ||
        // The cure of a broken module may be a file that it could not import.
        (error !== undefined && isCode && isInside(project, path)),
    );
    const files = [...(this.#projectOf(path) ? [path] : []), ...affected.map(([file]) => file)];
    if (files.length === 0) return;
    const time = (await stat(path).catch(() => undefined))?.ctimeMs;
    if (time === undefined) this.#times.delete(path);
    else if (this.#times.get(path) === time) return;
    else this.#times.set(path, time);
    this.#schedule(files);
  }

  /** What was last found. */
  get(file: string): Module | undefined {
    return this.#known.get(file);
  }

  /** Evaluates a module next, and waits for that. */
  async fresh(file: string): Promise<Module | undefined> {
    await (this.#turn = this.#turn.then(() => this.#update(file)));
    return this.get(file);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#lifetime.abort();
    this.#folders.follow([]);
    this.#problems.dispose();
    this.#changed.dispose();
  }

  #projectOf(file: string): string | undefined {
    return this.#projects.find((project) => isSourceOf(project, file));
  }

  #schedule(files: readonly string[]): void {
    if (files.length === 0) return;
    for (const file of files) this.#stale.add(file);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#drain(), SETTLE_MS);
  }

  // Each takes its own turn, so a command waits for one evaluation and not for all.
  async #drain(): Promise<void> {
    for (const file of this.#stale) {
      await (this.#turn = this.#turn.then(() => (this.#stale.has(file) ? this.#update(file) : undefined)));
    }
  }

  async #update(file: string): Promise<void> {
    this.#stale.delete(file);
    const { signal } = this.#lifetime;
    const [project, before, uri] = [this.#projectOf(file), this.#known.get(file), Uri.file(file)];
    const sites = project === undefined ? [] : await savedSites(file);
    if (project === undefined || sites?.length === 0) {
      if (!this.#known.delete(file)) return;
      this.#kinds.set(uri, []);
      this.#problems.set(file, undefined);
      return this.#changed.fire(file);
    }
    const { crds, imports, error } = await evaluate(project, file, signal);
    const placed = error && (await place(file, error));
    if (signal.aborted) return;
    // Manifests keep their completion while the module is broken.
    this.#known.set(file, {
      project,
      imports,
      error: error?.message,
      crds: error ? (before?.crds ?? []) : crds,
    });
    this.#problems.set(file, placed);
    // Built code, such as a linked Trimtab's, is replaced whole while it is rebuilt.
    const loaded = [...this.#known].flatMap(([path, it]) => [path, ...it.imports]);
    this.#folders.follow(loaded.filter((path) => !path.split(sep).includes("dist")));
    if (!error) {
      const defined = crds.flatMap((crd) => {
        const site = siteOf(crd, sites ?? []);
        return site ? [{ crd, site }] : [];
      });
      this.#kinds.set(
        uri,
        defined.map(({ crd, site }) => ({
          crd,
          locate: (version, path) => new Location(uri, rangeOf(site.locate(path, version))),
        })),
      );
    }
    this.#changed.fire(file);
  }
}

function isSourceOf(project: string, file: string): boolean {
  const folders = relative(project, dirname(file)).split(sep);
  return isInside(project, file) && isSourceModule(basename(file)) && folders.every(isSourceFolder);
}
