// What the HTTP/2 and the HTTP/1.1 transport have in common.

import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import type { WebSocket } from "ws";
import type { Deadline } from "../deadline.ts";
import { codeOf, messageOf } from "../errors.ts";

/** A request, without the headers that all of a connection's requests share. */
export interface HttpRequest {
  readonly method: string;
  /** With its query, and without the path of the server's URL. */
  readonly path: string;
  readonly accept: string;
  /** Whether the answer may be compressed. */
  readonly gzip?: boolean;
  readonly contentType?: string;
  readonly body?: string;
  /** Set when the answer may go on for long, and so must stay out of the way of other requests. */
  readonly stream?: "watch" | "log";
  /** Asks for a websocket with this subprotocol. */
  readonly protocol?: string;
}

/** Headers by their lower-case names. */
export type Headers = Record<string, string | string[]>;

/** An answer whose body is still arriving. Ending the deadline destroys the body. */
export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
  /** Once the body is over: what cut it short, if anything did. */
  failure(): NetworkError | undefined;
  /** For a watch that no ping guards: after so many milliseconds of silence it is dead. */
  readonly silenceLimit?: number;
  /** With the status 101. */
  readonly socket?: WebSocket;
}

/** A request that got no whole answer. */
export class NetworkError extends Error {
  /** `false` only when the server cannot have acted on the request. */
  readonly sent: boolean;
  readonly code: string | undefined;

  constructor(cause: unknown, sent: boolean) {
    super(messageOf(cause));
    this.sent = sent;
    this.code = codeOf(cause);
  }
}

/** Sends requests over one protocol. */
export interface Sender {
  send(request: HttpRequest, headers: Headers, deadline: Deadline): Promise<HttpResponse>;
}
