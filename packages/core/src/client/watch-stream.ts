// The events of one open watch. They are read only as fast as they are taken, so a slow consumer slows
// the server down and nothing piles up here.

import { isJsonObject } from "../json/value.ts";
import type { Deadline } from "./deadline.ts";
import { statusError } from "./diagnosis.ts";
import { ApiError } from "./errors.ts";
import { LineSplitter } from "./lines.ts";
import type { ApiRequest, WatchEvent } from "./request.ts";
import { readStatus } from "./status.ts";
import { type HttpResponse, NetworkError } from "./transport/http.ts";
import { parseJson, stampType } from "./wire.ts";

const EVENT_TYPES = new Set<unknown>(["ADDED", "MODIFIED", "DELETED", "BOOKMARK"]);
// A proxy may answer our pings for a server that is gone. A watch that outlasts its own timeout shows that.
const TIMEOUT_GRACE_SECONDS = 5;

/** An accepted watch, and its ties to the connection. */
export interface OpenWatch {
  readonly request: ApiRequest;
  readonly response: HttpResponse;
  readonly deadline: Deadline;
  /** The most bytes in one event. */
  readonly limit: number;
  /** What to throw when the stream breaks or the deadline ends it. */
  explain(failure: NetworkError): unknown;
  /** Called when the watch is over, perhaps more than once. */
  release(): void;
}

/** The watch as an iterable. Leaving it closes the stream, even before the first event or during a wait. */
export function watchEvents(watch: OpenWatch): AsyncIterable<WatchEvent> {
  let left = false;
  const close = (): void => {
    watch.deadline.end("closed");
    watch.release();
  };
  const events = (async function* () {
    try {
      yield* read(watch);
    } catch (error) {
      if (!left) throw error instanceof NetworkError ? watch.explain(error) : error;
    } finally {
      close();
    }
  })();
  const iterator: AsyncIterator<WatchEvent> = {
    next: () => events.next(),
    return() {
      left = true;
      close();
      return events.return();
    },
  };
  return { [Symbol.asyncIterator]: () => iterator };
}

async function* read({ request, response, deadline, limit }: OpenWatch): AsyncGenerator<WatchEvent, void> {
  const seconds = Number(request.query?.timeoutSeconds);
  const silenceLimit =
    response.silenceLimit ?? (seconds ? (seconds + TIMEOUT_GRACE_SECONDS) * 1000 : undefined);
  const chunks = response.body[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  const splitter = new LineSplitter(limit);
  const stopIfEnded = (): void => {
    if (deadline.ending) throw new NetworkError("the watch was ended", true);
  };
  for (;;) {
    stopIfEnded();
    deadline.restartTimer(silenceLimit);
    // The response knows better than the stream what went wrong, if anything did.
    const chunk = (await chunks.next().catch(() => undefined))?.value;
    deadline.restartTimer(undefined);
    if (!chunk) break;
    for (const line of splitter.push(chunk)) {
      stopIfEnded();
      yield parseEvent(request, line);
    }
    if (splitter.overflowed) {
      const problem = `an event is longer than ${limit} bytes.`;
      throw new ApiError(request, problem, { code: response.status, reason: "ResponseTooLarge" });
    }
  }
  stopIfEnded();
  const failure = response.failure();
  if (failure) throw failure;
  if (splitter.unfinished) throw new NetworkError("the last event was cut short", true);
}

function parseEvent(request: ApiRequest, line: string): WatchEvent {
  const event = parseJson(line);
  if (isJsonObject(event) && isJsonObject(event.object)) {
    const { type, object } = event;
    if (type === "ERROR") {
      const code = typeof object.code === "number" ? object.code : 500;
      throw statusError(request, readStatus(request, { code, body: object }));
    }
    if (EVENT_TYPES.has(type) && isJsonObject(object.metadata)) {
      stampType(request, object);
      return event as unknown as WatchEvent;
    }
  }
  throw new NetworkError("it sent a line that is no watch event", true);
}
