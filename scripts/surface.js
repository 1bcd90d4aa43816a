// `npm run surface` writes the reports of the public surface anew, after a change to it that is meant.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root, setUp } from "./workspace.js";

if (!setUp()) process.exit(1);
const { reports } = await import("./surface/reports.js");
for (const [path, text] of Object.entries(await reports())) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
  console.log(`Wrote ${path}`);
}
