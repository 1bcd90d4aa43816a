import type { RefusalCode, ServerMessage } from "@trimtab/protocol/messages";
import type { WebSocket } from "ws";
import { LIMITS } from "./limits.ts";

const CLOSE_CODES: Record<RefusalCode, number> = {
  stopping: 1001,
  protocol: 1002,
  malformed: 1007,
  token: 1008,
  "too-slow": 1008,
  "too-frequent": 1008,
  "too-large": 1009,
  "too-many-clients": 1013,
  "no-way": 1014,
  "not-allowed": 1008,
};

// How long a peer that was refused gets to read why.
const CLOSE_TIMEOUT = 1000;

/** One socket, with the limits that hold before and after it has shown a token. */
export class Peer {
  /** Hears each message that is JSON and within the limits. */
  onMessage: (value: unknown) => void = () => {};
  /** Called when something that was sent has left this process. */
  onSent: () => void = () => {};
  readonly closed: Promise<void>;
  readonly #socket: WebSocket;
  #allowance: number = LIMITS.burst;
  #lastHeard = performance.now();

  constructor(socket: WebSocket) {
    this.#socket = socket;
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    // For a frame that is broken or huge, `ws` has sent the close code that says so.
    socket.on("error", () => this.#dropSoon());
    socket.on("ping", () => this.#admit());
    socket.on("pong", () => this.#admit());
    socket.on("message", (data: Buffer, isBinary) => {
      if (this.#admit()) this.#receive(data, isBinary);
    });
  }

  get open(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  /** Whether it has read enough of what was sent to be sent more. */
  get ready(): boolean {
    return this.open && this.#socket.bufferedAmount < LIMITS.unsentBytes;
  }

  send(message: ServerMessage | string): void {
    if (!this.open) return;
    this.#socket.send(typeof message === "string" ? message : JSON.stringify(message), this.onSent);
  }

  /** Says why, and closes. */
  refuse(code: RefusalCode, message: string, more?: object): void {
    if (!this.open) return;
    this.send({ type: "refused", code, message, ...more });
    this.#socket.close(CLOSE_CODES[code], code);
    this.#dropSoon();
  }

  /** Shows that the gateway lives, and drops a peer that has not shown the same. */
  heartbeat(): void {
    if (performance.now() - this.#lastHeard > LIMITS.silenceTimeout) return this.#socket.terminate();
    if (!this.open) return;
    this.#socket.ping();
    this.send({ type: "heartbeat" });
  }

  #admit(): boolean {
    const now = performance.now();
    const earned = ((now - this.#lastHeard) / 1000) * LIMITS.messagesASecond;
    this.#allowance = Math.min(LIMITS.burst, this.#allowance + earned) - 1;
    this.#lastHeard = now;
    if (this.#allowance < 0) {
      this.refuse("too-frequent", `Too many messages. Send at most ${LIMITS.messagesASecond} a second.`);
    }
    // A flood that goes on after its refusal is no longer read.
    if (this.#allowance < -LIMITS.burst) this.#socket.pause();
    return this.open;
  }

  #receive(data: Buffer, isBinary: boolean) {
    if (data.length > LIMITS.messageBytes) {
      return this.refuse(
        "too-large",
        `A message has ${data.length} bytes. The most is ${LIMITS.messageBytes}.`,
      );
    }
    if (isBinary) return this.refuse("malformed", "A message is binary. Send JSON in text frames.");
    let value: unknown;
    try {
      value = JSON.parse(data.toString());
    } catch {
      return this.refuse("malformed", "A message is not JSON. Send one JSON object in each frame.");
    }
    this.onMessage(value);
  }

  #dropSoon() {
    const timer = setTimeout(() => this.#socket.terminate(), CLOSE_TIMEOUT);
    void this.closed.then(() => clearTimeout(timer));
  }
}
