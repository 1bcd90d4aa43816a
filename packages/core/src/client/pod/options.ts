// What `exec` and `portForward` take and give.
import type { Duration } from "../../time/duration.ts";
import type { CallOptions } from "../options.ts";

/** A Pod, or its name. */
export type PodOrName =
  string | { readonly metadata: { readonly name: string; readonly namespace?: string | undefined } };

/** The options of `exec`. */
export interface ExecOptions extends CallOptions {
  /** It may be left out for a Pod with one container, or a Pod object that names a default one. */
  readonly container?: string;
  /** What the command reads, up to 16 MiB. Unlike the arguments, it goes into no record and no audit log. */
  readonly stdin?: string | Uint8Array;
  /** The time until the command must have ended: 30 s by default. */
  readonly timeout?: Duration;
  /** The most bytes of stdout and stderr together: 1 MiB by default, and at most 64 MiB. More is an error. */
  readonly maxOutput?: number;
  /** Gives the result for any exit code. By default one other than 0 throws an `ExecError`. */
  readonly allowFailure?: boolean;
}

/** How a command ended. Its output is read as UTF-8. */
export interface ExecResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The options of `portForward`. */
export interface PortForwardOptions extends CallOptions {
  /** The time to open each connection to the Pod: 30 s by default. */
  readonly timeout?: Duration;
}

/** A port on this machine's loopback that leads to a Pod's. */
export interface PortForward extends AsyncDisposable {
  readonly host: "127.0.0.1";
  readonly port: number;
  /** Why a connection through it last failed. Whoever had connected sees only a reset. */
  readonly error: Error | undefined;
  /** Stops listening, and ends the connections. */
  close(): void;
}
