// A command that evaluates the user's module shares its process with whatever that module does.
import { Console } from "node:console";

/** Keeps what the module logs out of the command's result, which may be piped into kubectl. */
export function logToStandardError(): void {
  globalThis.console = new Console(process.stderr);
}

/** Ends the process once all is written, though the module has left a timer or a connection open. */
export async function exitWhenWritten(): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((resolve) => stream.write("", resolve));
  }
  process.exit();
}
