import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "./pages.ts";

const core = join(root, "packages/core/src");
const named = readFileSync(join(root, "docs/architecture.md"), "utf8").match(/(?<=`)[\w./-]+(?=`)/g)!;

test("every path that the architecture names exists", () => {
  const paths = named.filter((name) => name.includes("/") && !name.startsWith("trimtab/"));
  expect(paths.length).toBeGreaterThan(50);
  expect(paths.filter((path) => ![core, root].some((base) => existsSync(join(base, path))))).toEqual([]);
});

test("the architecture names every folder of the core", () => {
  const folders = readdirSync(core).filter((name) => !name.includes("."));
  expect(folders.filter((name) => !named.includes(name))).toEqual([]);
});
