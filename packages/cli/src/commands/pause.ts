import { NO_REASON, pauseFor } from "@trimtab/core/pause";
import { type Command, InvalidArgumentError } from "commander";
import { addObjectArguments, changePause, type ChangeOptions } from "../pause/change.ts";

const EXAMPLES = `
It exits with 1 if no operator acknowledges the pause in time. The annotation then stays.

Examples:
  trimtab pause website/hello
  trimtab pause db orders -n shop --reason "restoring by hand"`;

/** `trimtab pause`. */
export function define(command: Command): void {
  command
    .description(
      "Set the annotation trimtab.dev/paused, so that no Trimtab operator runs or finalizes an object.",
    )
    .option("--reason <text>", "why, for whoever finds it paused", parseReason)
    .addHelpText("after", EXAMPLES)
    .action((first: string, second: string | undefined, options: ChangeOptions & { reason?: string }) =>
      changePause([first, second], options.reason ?? NO_REASON, options),
    );
  addObjectArguments(command);
}

function parseReason(text: string): string {
  try {
    return pauseFor(text);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}
