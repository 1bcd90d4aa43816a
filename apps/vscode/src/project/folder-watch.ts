// VS Code's watcher sees nothing beyond the workspace, and on Linux misses folders that were made with their parent.
import { watch, type FSWatcher } from "node:fs";
import { dirname, join } from "node:path";

const MOST_FOLDERS = 200;

/** Watches the folders of some files. */
export class FolderWatch {
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #onChange: (path: string) => void;

  constructor(onChange: (path: string) => void) {
    this.#onChange = onChange;
  }

  /** Replaces the files. */
  follow(files: readonly string[]): void {
    const folders = new Set([...new Set(files.map((file) => dirname(file)))].slice(0, MOST_FOLDERS));
    for (const [folder, watcher] of this.#watchers) {
      if (folders.delete(folder)) continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
    for (const folder of folders) {
      try {
        const watcher = watch(folder, (_event, name) => this.#onChange(join(folder, name ?? "")));
        watcher.on("error", () => this.#watchers.delete(folder));
        this.#watchers.set(folder, watcher);
      } catch {
        // It is gone, or the system has no watches left. VS Code's own watcher remains.
      }
    }
  }
}
