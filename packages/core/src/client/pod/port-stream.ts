// One TCP connection to a Pod, over a websocket. Channel 0 has the data and channel 1 the node's complaints, and
// each begins with the port's number in two bytes.
import { Duplex } from "node:stream";
import type { WebSocket } from "ws";

const [DATA, ERROR] = [0, 1];
const PORT_BYTES = 2;
const LONGEST_COMPLAINT = 1000;
// What `ws` reports when the other side has gone without a closing message.
const ABNORMAL = 1006;

/** Each side is read only as fast as the other takes it. It emits `complaint` with the node's words for a failure. */
export class PortStream extends Duplex {
  readonly #socket: WebSocket;

  constructor(socket: WebSocket) {
    super();
    this.#socket = socket;
    const greeted = new Set<number | undefined>();
    socket.on("message", (message: Buffer) => {
      const [channel] = message;
      const data = message.subarray(greeted.has(channel) ? 1 : 1 + PORT_BYTES);
      greeted.add(channel);
      if (data.length === 0) return;
      if (channel === DATA && !this.push(data)) socket.pause();
      if (channel !== ERROR) return;
      const complaint = data.toString("utf8", 0, LONGEST_COMPLAINT);
      this.emit("complaint", complaint);
      this.destroy(new Error(complaint));
    });
    socket.on("close", (code) => {
      if (code === ABNORMAL && !this.writableEnded) this.destroy(new Error("the connection was lost"));
      else this.push(null);
    });
    socket.resume();
  }

  /** Whether the Pod has yet to close it. */
  get isOpen(): boolean {
    return !this.destroyed && this.#socket.readyState === this.#socket.OPEN;
  }

  override _read(): void {
    this.#socket.resume();
  }

  // A message that cannot be sent means a socket that is closing, and its end says why.
  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#socket.send(Buffer.concat([Buffer.of(DATA), chunk]), () => done());
  }

  override _final(done: () => void): void {
    this.#socket.close(1000);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#socket.terminate();
    done(error);
  }
}
