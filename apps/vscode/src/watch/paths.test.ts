import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findSource } from "./paths.ts";

const top = realpathSync(mkdtempSync(join(tmpdir(), "trimtab-paths-")));
afterAll(() => rmSync(top, { recursive: true }));
for (const file of ["a/src/main.ts", "a/main.ts", "a/node_modules/x/y.js", "b/src/main.ts", "out/side.ts"]) {
  mkdirSync(dirname(join(top, file)), { recursive: true });
  writeFileSync(join(top, file), "");
}
const [a, b, link] = ["a", "b", "link"].map((name) => join(top, name));
symlinkSync(a, link);

test("a file of the workspace is found, also when the workspace is a link", () => {
  expect(findSource(join(a, "src/main.ts"), [link], false)).toBe(join(link, "src/main.ts"));
});

test("a moved file is found by its ending, only where that is allowed", () => {
  expect(findSource("/app/src/main.ts", [a], true)).toBe(join(a, "src/main.ts"));
  expect(findSource("C:\\app\\src\\main.ts", [a], true)).toBe(join(a, "src/main.ts"));
  expect(findSource(join(b, "src/main.ts"), [a], false)).toBeUndefined();
});

test("it does not guess, and never leaves the workspace", () => {
  expect(findSource("/app/src/main.ts", [a, b], true)).toBeUndefined();
  for (const file of [
    "/app/main.ts",
    "/app/node_modules/x/y.js",
    "/../out/side.ts",
    join(top, "out/side.ts"),
  ]) {
    expect(findSource(file, [a], true), file).toBeUndefined();
  }
});
