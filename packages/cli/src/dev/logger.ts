import type { Logger, LogLevel } from "@trimtab/core";
import { formatForTerminal } from "@trimtab/core/terminal";
import { wantsColour } from "../terminal/output.ts";

const MOST_REMEMBERED = 1000;

/** Lines for people. An object's retries that fail the same way are told once, or they would scroll all else away. */
export function quietLogger(write = (text: string): unknown => process.stdout.write(text)): Logger {
  const failures = new Map<unknown, unknown>();
  const at = (level: LogLevel) => (fields: Record<string, unknown>, message: string) => {
    const { controller, object, error } = fields;
    const subject = `${String(controller)} ${String(object)}`;
    const failure = message.startsWith("Failed") && (error as { message?: unknown } | undefined)?.message;
    if (failure && failures.get(subject) === failure) return;
    if (failures.size === MOST_REMEMBERED) failures.clear();
    if (failure) failures.set(subject, failure);
    else if (/^(Reconciled|Waiting|Stalled|Finalized)/.test(message)) failures.delete(subject);
    write(formatForTerminal({ level, message, fields }, new Date(), wantsColour(process.stdout)));
  };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
