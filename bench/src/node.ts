// The Node that is measured. The benchmarks measure the one that users run, and their tests the one that runs them.
import { join } from "node:path";
import { ensureCondaPrefix } from "../../e2e/support/conda.ts";

// That of the base of `trimtab image`, and of a new project's Dockerfile.
const IMAGE_VERSION = 24;
let program = process.execPath;

/** The program that runs whatever is measured. */
export function measuredNode(): string {
  return program;
}

/** Measures from now on with the Node that an operator's image has, and installs it if need be. */
export async function measureOnImageNode(): Promise<void> {
  program = join(await ensureCondaPrefix(`node${IMAGE_VERSION}`, [`nodejs=${IMAGE_VERSION}`]), "bin/node");
}
