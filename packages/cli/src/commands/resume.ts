import type { Command } from "commander";
import { addObjectArguments, changePause, type ChangeOptions } from "../pause/change.ts";

const EXAMPLES = `
It exits with 1 if no operator acknowledges that in time. The annotation is then gone all the same.

Examples:
  trimtab resume website/hello
  trimtab resume db orders -n shop`;

/** `trimtab resume`. */
export function define(command: Command): void {
  command
    .description("Remove the annotation trimtab.dev/paused, so that an object is run again.")
    .addHelpText("after", EXAMPLES)
    .action((first: string, second: string | undefined, options: ChangeOptions) =>
      changePause([first, second], undefined, options),
    );
  addObjectArguments(command);
}
