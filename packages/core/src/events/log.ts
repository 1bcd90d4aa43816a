import type { EventBody, LogLevel, RunRef } from "@trimtab/protocol/record";
import type { Redactor } from "../redaction/redactor.ts";

/** Writes log lines. Fields may hold anything, errors and cycles too. */
export type Log = Record<LogLevel, (message: string, fields?: object) => void>;

/** Whose lines a log writes. */
export interface LogOptions {
  readonly run?: RunRef | undefined;
  readonly redactor?: Redactor | undefined;
  readonly onLine?: ((line: EventBody & { type: "log" }) => void) | undefined;
}
