// npm's `prepare`. npm runs it twice in one install, since the examples link to the root, and three times in an
// install from git. All but the first find the build in turbo's cache.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build, root } from "./workspace.js";

const command = process.env.npm_command;

// `npx trimtab` in the checkout runs `prepare` each time, and must not pull dist/ from under a running operator.
if (command === "exec" && existsSync(join(root, "dist/cli.js"))) process.exit();
// turbo restores a build over whatever is there, and another build's chunks must not be packed.
if (command === "pack" || command === "publish") rmSync(join(root, "dist"), { recursive: true, force: true });
if (!build()) process.exit(1);
