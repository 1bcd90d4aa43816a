import { isJsonObject } from "../json/value.ts";
import { statusError } from "./advice.ts";
import { ApiError } from "./errors.ts";
import { LineSplitter } from "./lines.ts";
import type { ApiRequest, WatchEvent } from "./request.ts";
import { readStatus } from "./status.ts";
import { chunksOf, type OpenStream, stopIfEnded } from "./stream.ts";
import { NetworkError } from "./transport/http.ts";
import { parseJson, stampType } from "./wire.ts";

const EVENT_TYPES = new Set<unknown>(["ADDED", "MODIFIED", "DELETED", "BOOKMARK"]);
// A proxy may answer our pings for a server that is gone. A watch that outlasts its own timeout shows that.
const TIMEOUT_GRACE_SECONDS = 5;

/** The events of one open watch. `limit` is the most bytes in one. */
export async function* watchEvents(stream: OpenStream, limit: number): AsyncGenerator<WatchEvent, void> {
  const { request, response } = stream;
  const seconds = Number(request.query?.timeoutSeconds);
  const silenceLimit =
    response.silenceLimit ?? (seconds ? (seconds + TIMEOUT_GRACE_SECONDS) * 1000 : undefined);
  const splitter = new LineSplitter(limit);
  for await (const chunk of chunksOf(stream, silenceLimit)) {
    for (const line of splitter.push(chunk)) {
      stopIfEnded(stream);
      if (line) yield parseEvent(request, line);
    }
    if (splitter.overflowed) {
      const problem = `an event is longer than ${limit} bytes.`;
      throw new ApiError(request, problem, { code: response.status, reason: "ResponseTooLarge" });
    }
  }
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
