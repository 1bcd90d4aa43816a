// Tells which saves matter.
import { once } from "node:events";
import { dirname, relative, sep } from "node:path";
import { watch, type FSWatcher } from "chokidar";
import { tell } from "../terminal/output.ts";

// An editor saves in several steps, and "save all" saves several files.
const SETTLE = 40;
const MOST_DEPTH = 8;
const CODE = /\.([cm]?[jt]s|json)$/;
const DATA = /\.ya?ml$/;

/** What has been saved. */
export interface Saves {
  readonly code: boolean;
  readonly samples: boolean;
}

/** The files of a project, and those beyond it that its operator imports. */
export class ProjectFiles {
  /** While the code is broken, the cure may be a file that it could not import. */
  isBroken = false;
  readonly ready: Promise<unknown>;
  readonly #root: string;
  readonly #imported = new Set<string>();
  readonly #watcher: FSWatcher;
  #timer: NodeJS.Timeout | undefined;

  constructor(root: string, samples: string, onSave: (saves: Saves) => void) {
    this.#root = root;
    const ignored = (path: string): boolean =>
      !this.#imported.has(path) &&
      relative(root, path)
        .split(sep)
        .some((name) => /^(node_modules|dist|test|\.[^.].*)$/.test(name));
    this.#watcher = watch(root, {
      ignored,
      ignoreInitial: true,
      depth: MOST_DEPTH,
      followSymlinks: false,
      ignorePermissionErrors: true,
    });
    let saves = { code: false, samples: false };
    this.#watcher.on("all", (_event, path) => {
      const isSample = dirname(path) === samples;
      // Such as samples/invalid, which is for tests.
      if (!isSample && path.startsWith(samples + sep) && !this.#imported.has(path)) return;
      // YAML is read and not imported, as a layer of defaults is.
      const isCode =
        this.#imported.has(path) || (!isSample && (DATA.test(path) || (this.isBroken && CODE.test(path))));
      if (!isSample && !isCode) return;
      saves = { code: saves.code || isCode, samples: saves.samples || isSample };
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        onSave(saves);
        saves = { code: false, samples: false };
      }, SETTLE);
    });
    this.#watcher.on("error", (error) => tell([`Some saves will not be noticed: ${String(error)}`]));
    this.ready = once(this.#watcher, "ready").catch(() => undefined);
  }

  /** Notes a module that the operator imports. */
  follow(file: string): void {
    // Built code, such as a linked Trimtab's, is replaced whole while it is rebuilt.
    if (this.#imported.has(file) || relative(this.#root, file).split(sep).includes("dist")) return;
    this.#imported.add(file);
    this.#watcher.add(file);
  }

  close(): Promise<void> {
    clearTimeout(this.#timer);
    return this.#watcher.close();
  }
}
