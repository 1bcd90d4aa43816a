// The API server repeats a warning with every request that earns it. The log has it once.
import { Recent } from "../collections/recent.ts";
import type { Log } from "./log.ts";

/** The server's warnings that have been logged. */
export class Warnings {
  readonly #logged = new Recent(1000);

  /** Logs a warning, unless it is among the last that were. */
  tell(text: string, log: Log): void {
    if (this.#logged.add(text)) log.warn(warningLine(text));
  }
}

/** A warning as a line of a log. */
export function warningLine(text: string): string {
  return `The API server warns: ${text}`;
}
