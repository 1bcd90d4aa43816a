import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Failure } from "../failure.ts";

/** Creates all of the files, with their folders, or none. It never overwrites. */
export function createFiles(files: readonly (readonly [path: string, content: string | Uint8Array])[]): void {
  const created: string[] = [];
  for (const [path, content] of files) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { flag: "wx" });
      created.push(path);
    } catch (error) {
      for (const earlier of created) rmSync(earlier);
      const { code, syscall, message } = error as NodeJS.ErrnoException;
      throw code === "EEXIST" && syscall === "open"
        ? new Failure(`${path} exists already, so nothing was written. Choose another name, or delete it.`)
        : new Failure(`Cannot write ${path}: ${message}`);
    }
  }
}
