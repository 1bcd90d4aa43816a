import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { projectFolderOf } from "./entry.ts";

test("a project is the nearest folder with a package.json, or with the entry in its src", () => {
  const root = mkdtempSync(join(tmpdir(), "trimtab-entry-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "shop"));
  writeFileSync(join(root, "package.json"), "{}");
  expect(projectFolderOf(join(root, "lib/operator.ts"))).toBe(root);
  expect(projectFolderOf(join(root, "shop/src/ops/operator.ts"))).toBe(join(root, "shop"));
});
