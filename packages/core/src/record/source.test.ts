import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";

const PROGRAM = `import { callerOf, throwerOf } from ${JSON.stringify(join(import.meta.dirname, "source.ts"))};
interface Erased { lines: number }
function entry(): unknown {
  return callerOf(entry);
}
const called = entry();
console.log(JSON.stringify([called, throwerOf(new Error("x"))]));
`;

test.each([
  ["a bundle with a map beside it", "linked", []],
  ["a bundle with an inline map", "inline", []],
  ["a bundle that Node maps itself", "linked", ["--enable-source-maps"]],
  ["tsx", undefined, ["--import", "tsx"]],
])("lines point into the TypeScript under %s", (_how, sourcemap, flags) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "trimtab source ")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "operator.mts");
  const outfile = join(folder, "dist/operator.mjs");
  writeFileSync(file, PROGRAM);
  if (sourcemap)
    buildSync({ entryPoints: [file], outfile, sourcemap, bundle: true, platform: "node", format: "esm" });
  const output = execFileSync(process.execPath, [...flags, sourcemap ? outfile : file], { encoding: "utf8" });
  expect(JSON.parse(output)).toMatchObject([
    { file, line: 6 },
    { file, line: 7 },
  ]);
});

test.each([
  ["a map whose sources are no URLs", "webpack://my app/", []],
  ["frozen intrinsics", undefined, ["--frozen-intrinsics", "--no-warnings"]],
])("asking for a line does not throw with %s", (_how, prefix, flags) => {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-source-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [file, outfile] = [join(folder, "operator.mts"), join(folder, "operator.mjs")];
  writeFileSync(file, PROGRAM);
  buildSync({ entryPoints: [file], outfile, sourcemap: true, bundle: true, platform: "node", format: "esm" });
  const map = JSON.parse(readFileSync(`${outfile}.map`, "utf8"));
  map.sources = map.sources.map((source) => `${prefix ?? ""}${source}`);
  writeFileSync(`${outfile}.map`, JSON.stringify(map));
  expect(JSON.parse(execFileSync(process.execPath, [...flags, outfile], { encoding: "utf8" }))).toHaveLength(
    2,
  );
});
