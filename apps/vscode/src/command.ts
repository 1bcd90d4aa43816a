import { CancellationError, commands, type Disposable, window } from "vscode";
import { inert } from "./inert.ts";

/** Registers `trimtab.NAME`. What it throws is one notification, and a dismissed question none. */
export function registerCommand<Argument>(
  name: string,
  action: (argument?: Argument) => Promise<void>,
): Disposable {
  return commands.registerCommand(`trimtab.${name}`, async (argument?: Argument) => {
    try {
      await action(argument);
    } catch (error) {
      if (!(error instanceof CancellationError))
        void window.showErrorMessage(inert((error as Error).message));
    }
  });
}

/** An answer, unless the question was dismissed. That ends the command quietly. */
export function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new CancellationError();
  return answer;
}
