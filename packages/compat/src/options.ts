import type { Plugin, Selector } from "@trimtab/core";

/** Where an operator's lines go. Each is one string. */
export interface OperatorLogger {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** What only Trimtab's class takes, after the logger. */
export interface OperatorOptions {
  /** Its name in the dashboard, and its field manager. By default the class's name, in lower case. */
  readonly name?: string;
  /** By default a read-only gateway on a free port of loopback. `[]` opens no port. */
  readonly plugins?: readonly Plugin[];
}

/** Narrows a watch. An object that stops matching arrives as `Deleted`. */
export interface WatchOptions extends Selector {
  readonly namespace?: string | undefined;
}
