import type { ExecResult } from "@trimtab/core";
import { checkOptionNames, isJsonObject } from "@trimtab/core/json";

/** A command that a Pod is asked to run. */
export interface SimulatedExec {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  readonly argv: readonly string[];
  /** All of it, as UTF-8. It is empty if there was none. */
  readonly stdin: string;
  /** Aborts when the caller has gone. */
  readonly signal: AbortSignal;
  /** Breaks the connection with no exit status, as a node that goes down does. */
  readonly disconnect: () => void;
}

/** A connection to a Pod's port. */
export interface SimulatedConnection {
  readonly namespace: string;
  readonly pod: string;
  readonly port: number;
}

type Answer<T> = T | undefined | Promise<T | undefined>;

/** How the Pods of one namespace answer. */
export interface PodHandlers {
  /** By default the exit code is 0 and the output empty. What it throws is a command that could not be started. */
  readonly exec?: (call: SimulatedExec) => Answer<Partial<ExecResult>> | void | Promise<void>;
  /** Gives the port on 127.0.0.1 of the test's server that stands in for the Pod's, or `undefined` to refuse. */
  readonly portForward?: (call: SimulatedConnection) => Answer<number>;
}

/** Throws for handlers that make no sense. */
export function checkHandlers(namespace: unknown, handlers: unknown): void {
  const isHandler = (value: unknown): boolean => value === undefined || typeof value === "function";
  if (typeof namespace !== "string" || !isJsonObject(handlers) || !Object.values(handlers).every(isHandler)) {
    throw new TypeError(
      'simulatePods takes a namespace and functions, as in simulatePods(namespace, { exec: () => ({ stdout: "ok" }) }).',
    );
  }
  checkOptionNames(handlers, { exec: true, portForward: true }, "simulatePods");
}
