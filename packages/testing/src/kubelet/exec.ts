// A command on the simulated node: the test's handler, and the words in which a kubelet tells its end.
import { PassThrough, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type { WebSocket } from "ws";
import type { PodHandlers, SimulatedExec } from "./handlers.ts";

// As much as a real node sends at once.
const CHUNK = 32 * 1024;
const CHANNELS = { stdin: 0, stdout: 1, stderr: 2, status: 3, close: 255 };

/** Which streams the caller has asked for. */
export type Wanted = Readonly<Record<"stdin" | "stdout" | "stderr", boolean>>;

/** The streams of one command, over either protocol. */
export interface ExecStreams {
  /** It ends no sooner than the others can be written. */
  readonly stdin: Readable;
  readonly gone: AbortSignal;
  write(stream: "stdout" | "stderr" | "status", data: Buffer): void;
  end(): void;
  destroy(): void;
}

/** Never rejects. */
export async function answerExec(
  { exec }: PodHandlers,
  call: Pick<SimulatedExec, "namespace" | "pod" | "container" | "argv">,
  streams: ExecStreams,
): Promise<void> {
  let status: object;
  try {
    const stdin = await text(streams.stdin);
    if (!exec) throw new Error("The test gave plane.simulatePods no exec handler for this namespace");
    const answer = await exec({ ...call, stdin, signal: streams.gone, disconnect: () => streams.destroy() });
    for (const stream of ["stdout", "stderr"] as const) {
      const data = Buffer.from(answer?.[stream] ?? "");
      for (let at = 0; at < data.length; at += CHUNK) streams.write(stream, data.subarray(at, at + CHUNK));
    }
    status = statusOf(answer?.exitCode ?? 0);
  } catch (error) {
    const message = `error executing command in container: ${error instanceof Error ? error.message : String(error)}`;
    status = { status: "Failure", reason: "InternalError", code: 500, message };
  }
  streams.write("status", Buffer.from(JSON.stringify({ metadata: {}, ...status })));
  streams.end();
}

function statusOf(exitCode: number): object {
  if (exitCode === 0) return { status: "Success" };
  return {
    status: "Failure",
    reason: "NonZeroExitCode",
    message: `command terminated with non-zero exit code: ${exitCode}`,
    details: { causes: [{ reason: "ExitCode", message: String(exitCode) }] },
  };
}

/** For a websocket that the API server has passed on as it is. */
export function overWebSocket(socket: WebSocket, wanted: Wanted): ExecStreams {
  const stdin = new PassThrough();
  const gone = new AbortController();
  // Version 4 cannot say where stdin ends, so there the handler gets none.
  if (!wanted.stdin || !socket.protocol.startsWith("v5.")) stdin.end();
  socket.on("message", (message: Buffer) => {
    if (stdin.writableEnded) return;
    if (message[0] === CHANNELS.stdin) stdin.write(message.subarray(1));
    if (message[0] === CHANNELS.close && message[1] === CHANNELS.stdin) stdin.end();
  });
  socket.on("close", () => {
    gone.abort();
    if (!stdin.writableEnded) stdin.destroy();
  });
  socket.send(Buffer.of(CHANNELS.stdout));
  return {
    stdin,
    gone: gone.signal,
    write(stream, data) {
      if (stream === "status" || wanted[stream])
        socket.send(Buffer.concat([Buffer.of(CHANNELS[stream]), data]));
    },
    // Like a real node, it does not wait for the caller's goodbye.
    end: () => socket.ping(undefined, undefined, () => socket.terminate()),
    destroy: () => socket.terminate(),
  };
}
