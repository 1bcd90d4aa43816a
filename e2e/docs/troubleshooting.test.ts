import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { root } from "./pages.ts";

test("each message that troubleshooting lists is one that the product has", () => {
  const page = readFileSync(join(root, "docs/guides/troubleshooting.md"), "utf8");
  const listed = [...page.matchAll(/^\| `([^`]+)`/gm)].map(([, words]) => words);
  const code = readdirSync(join(root, "dist"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".js") && !file.startsWith("dashboard"))
    .map((file) => readFileSync(join(root, "dist", file), "utf8"))
    .join("\n");
  expect(listed.length).toBeGreaterThan(20);
  expect(listed.filter((words) => !code.includes(words))).toEqual([]);
});
