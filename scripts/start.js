// `npm start`: `trimtab dev` on the website example, after the set-up that a fresh clone needs.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root, setUp } from "./workspace.js";

if (!setUp()) process.exit(1);

const program = join(root, "dist/cli.js");
process.argv.splice(1, 1, program, "dev", join(root, "examples/website"), "--log-level=warn");
await import(pathToFileURL(program).href);
