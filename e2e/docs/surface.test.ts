import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reports } from "../../scripts/surface/reports.js";
import { root } from "./pages.ts";

test("the exports, their types and the command's flags are as reported", { timeout: 300_000 }, async () => {
  const built = await reports();
  const advice =
    "The public surface has changed. If that is meant, and breaks no program, run: npm run surface";
  for (const [path, text] of Object.entries(built))
    expect(text, advice).toBe(readFileSync(join(root, path), "utf8"));

  // A report that had gone blind would also never differ.
  expect(built["docs/reference/types.txt"]).toMatch(
    /readonly leaseDuration\?: Duration;[^]*interface RunRecord /,
  );
  expect(built["docs/reference/cli.md"]).toMatch(/## trimtab crd generate[^]*--out <file>/);
});
