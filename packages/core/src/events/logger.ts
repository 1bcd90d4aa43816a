// Where log lines go: to the user's logger, to a terminal for people, or out as JSON.
import { styleText } from "node:util";
import { LOG_LEVELS, type LogLevel, printable } from "@trimtab/protocol/record";
import { extended, isJsonObject } from "../json/value.ts";
import { type LogLine, logLineOf } from "./log-lines.ts";
import { boundedOutput } from "./output.ts";
import type { ToLog } from "./stream.ts";

/** A logger of your own, called as pino and bunyan are: the fields first, then the message. */
export type Logger = Record<LogLevel, (fields: Record<string, unknown>, message: string) => void>;

const COLOURS = { debug: "gray", info: "green", warn: "yellow", error: "red" } as const;

/** Readable lines when standard output is a terminal, and JSON lines otherwise. */
export async function defaultLogger(): Promise<Logger> {
  if (!process.stdout.isTTY) {
    const { pino } = await import("pino");
    const formatters = { level: (level: string) => ({ level }) };
    const options = { level: "debug", base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters };
    const output = boundedOutput(process.stdout, (lines) =>
      logger.warn({ lines }, `${lines} lines of the log were dropped, because nobody read standard output`),
    );
    const logger: Logger = pino(options, output);
    return logger;
  }
  const colour = process.stdout.hasColors();
  const at = (level: LogLevel) => (fields: LogLine["fields"], message: string) => {
    process.stdout.write(formatForTerminal({ level, message, fields }, new Date(), colour));
  };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

/** Writes the events of `level` and above to a logger. */
export function logTo(logger: Logger, level: LogLevel): ToLog {
  const shown = new Set(LOG_LEVELS.slice(LOG_LEVELS.indexOf(level)));
  return (event, more) => {
    if (event.type === "run-started" && level !== "debug") return;
    const line = logLineOf(event);
    if (!line || !shown.has(line.level)) return;
    logger[line.level](more ? extended(line.fields, more()) : line.fields, line.message);
  };
}

/** One entry for people. Further lines are indented, so that no text can pass for an entry of its own. */
export function formatForTerminal({ level, message, fields }: LogLine, time: Date, colour: boolean): string {
  const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
    colour ? styleText(style, text, { validateStream: false }) : text;
  const { object, controller: _controller, run: _run, ...rest } = fields;
  const stack =
    isJsonObject(rest.error) && typeof rest.error.stack === "string" ? rest.error.stack : undefined;
  const repeatsMessage = isJsonObject(rest.error) && message.includes(String(rest.error.message));
  const details = Object.entries(rest)
    .filter(([key]) => key !== "error" || !repeatsMessage)
    .map(([key, value]) => ` ${key}=${JSON.stringify(value)}`);
  const frames = stack?.split("\n").filter((line) => /^\s+at /.test(line)) ?? [];

  return [
    paint("gray", time.toTimeString().slice(0, 8)),
    ` ${paint(COLOURS[level], level.toUpperCase().padEnd(5))} `,
    typeof object === "string" ? `${paint("cyan", plain(object))}  ` : "",
    plain(message),
    paint("gray", plain(details.join("") + frames.map((frame) => `\n${frame.trim()}`).join(""))),
    "\n",
  ].join("");
}

// Text from the cluster must not move the cursor, recolour the terminal or reverse the line.
function plain(text: string): string {
  return printable(text).replaceAll("\n", "\n    ");
}
