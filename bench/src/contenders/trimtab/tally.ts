import { writeSync } from "node:fs";

/** Adds a byte to a file that the benchmark has opened, and whose length it takes for the number of runs. */
export function countRun(): void {
  writeSync(3, ".");
}
