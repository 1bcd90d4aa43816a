import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** The repository. */
export const root = join(import.meta.dirname, "../..");

/** A folder in which "trimtab" is the built package, as it is for a user. It lasts as long as the test file. */
export function emptyProject(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "trimtab-import-")));
  afterAll(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/trimtab"));
  return folder;
}
