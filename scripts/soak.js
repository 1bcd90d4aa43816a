// `npm run soak`.
import { install } from "./workspace.js";

if (!install()) process.exit(1);
(await import("tsx/esm/api")).register();
await import("../soak/src/main.ts");
