import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The folder of the Trimtab package that is running: a checkout, or an installed copy. */
export function packageFolder(): string {
  return dirname(createRequire(import.meta.url).resolve("trimtab/package.json"));
}
