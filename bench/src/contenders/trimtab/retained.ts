import { measureRetained } from "../../usage.js";

/** Answers SIGUSR2 with a line that says how much more a collection leaves than it does now. */
export function reportRetained(): void {
  const before = measureRetained();
  process.on("SIGUSR2", () => console.log(`retained ${measureRetained() - before} bytes`));
}
