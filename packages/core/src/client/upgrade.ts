import type { WebSocket } from "ws";
import type { Signal } from "../time/signal.ts";
import type { Deadline } from "./deadline.ts";

/** What a request does in place of reading an answer. */
export interface Upgrade {
  readonly protocol: string;
  /** Encoded already, since a key may repeat. */
  readonly query: string;
  /** Called at most once. What it gives is the answer's body. It may keep the socket. */
  talk(upgraded: Upgraded): Promise<object>;
}

/** A websocket that has just opened. */
export interface Upgraded {
  /** It is paused, so that no message is missed. */
  readonly socket: WebSocket;
  readonly deadline: Deadline;
  /** Aborts when the client is closed. */
  readonly closing: Signal;
}
