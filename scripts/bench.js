// `npm run bench`. The benchmarks measure the built package, so the set-up comes first.
import { setUp } from "./workspace.js";

if (!setUp()) process.exit(1);
(await import("tsx/esm/api")).register();
await import("../bench/src/main.ts");
