// Kubernetes' protocol for a command. The first byte of each message names a channel, and only a Status on the
// error channel says how the command ended: a socket that closes without one says nothing.
import { isJsonObject } from "../../json/value.ts";
import { ApiError } from "../errors.ts";
import type { ApiRequest } from "../request.ts";
import { cleaner } from "../status.ts";
import type { Upgrade, Upgraded } from "../upgrade.ts";
import { parseJson } from "../wire.ts";
import type { ExecResult } from "./options.ts";

const [STDIN, STDOUT, STDERR, STATUS, CLOSE] = [0, 1, 2, 3, 255];
const STDIN_CHUNK = 32 * 1024;
const LONGEST_STATUS = 256 * 1024;
const IN_DOUBT = "The command may have run, and may still be running.";

interface Session {
  readonly stdin: Buffer | undefined;
  readonly maxOutput: number;
}

/** The websocket of one command. */
export function execUpgrade(request: ApiRequest, query: string, session: Session): Upgrade {
  // Only version 5 can end stdin. But the API server translates it, and then reports a node that it has lost as a
  // success. Version 4 goes to the node untouched.
  const protocol = session.stdin ? "v5.channel.k8s.io" : "v4.channel.k8s.io";
  return { protocol, query, talk: (upgraded) => talk(request, upgraded, session) };
}

function talk(request: ApiRequest, { socket, deadline }: Upgraded, { stdin, maxOutput }: Session) {
  return new Promise<ExecResult>((resolve, reject) => {
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    let status = Buffer.alloc(0);
    let room = maxOutput;
    const fail = (reason: string, problem: string): void => {
      // One Pod's trouble is no fault of the cluster's.
      reject(new ApiError(request, problem, { reason, transient: false }));
      socket.terminate();
    };
    const finish = (ending: unknown): void => {
      if (!isJsonObject(ending)) return;
      const exitCode = exitCodeOf(ending);
      if (exitCode === undefined) return fail("ExecFailed", complaintOf(request, ending.message));
      resolve({ exitCode, stdout: textOf(stdout), stderr: textOf(stderr) });
      socket.terminate();
    };

    socket.on("message", (message: Buffer) => {
      const [channel, data] = [message[0], message.subarray(1)];
      if (data.length === 0) return;
      if (channel === STATUS) {
        status = Buffer.concat([status, data]);
        if (status.length > LONGEST_STATUS)
          fail("InvalidResponse", `its exit status is too long. ${IN_DOUBT}`);
        else finish(parseJson(status.toString()));
      } else if (channel === STDOUT || channel === STDERR) {
        room -= data.length;
        if (room >= 0) return void (channel === STDOUT ? stdout : stderr).push(Buffer.from(data));
        const fix = "Have it write less, or raise maxOutput. It may still be running.";
        fail("OutputTooLarge", `the command wrote more than ${maxOutput} bytes. ${fix}`);
      }
    });
    socket.on("close", () =>
      fail("Disconnected", `the connection ended before the exit status came. ${IN_DOUBT}`),
    );
    deadline.onEnd(() => {
      const fix = "It may still be running. If it needs longer, raise the timeout.";
      fail("Timeout", `the command did not end within ${deadline.timeout / 1000} s. ${fix}`);
    });

    if (stdin) {
      for (let at = 0; at < stdin.length; at += STDIN_CHUNK)
        socket.send(Buffer.concat([Buffer.of(STDIN), stdin.subarray(at, at + STDIN_CHUNK)]));
      socket.send(Buffer.of(CLOSE, STDIN));
    }
    socket.resume();
  });
}

function exitCodeOf({ status, reason, details }: Record<string, unknown>): number | undefined {
  if (status === "Success") return 0;
  const causes: unknown = reason === "NonZeroExitCode" && isJsonObject(details) && details.causes;
  const cause = Array.isArray(causes) && causes.filter(isJsonObject).find((it) => it.reason === "ExitCode");
  const code = Number(cause && cause.message);
  return Number.isInteger(code) && code !== 0 ? code : undefined;
}

// The API server may quote the URL that it asked the node for, with the arguments in it.
function complaintOf(request: ApiRequest, message: unknown): string {
  const said = typeof message === "string" ? message.replace(/\?command=[^\s"]*/g, "") : undefined;
  return `${cleaner(request, undefined)(said)?.replace(/\.$/, "") ?? "the node gave no exit code"}.`;
}

function textOf(chunks: readonly Buffer[]): string {
  return Buffer.concat(chunks).toString();
}
