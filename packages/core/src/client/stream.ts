// An answer that is read while it arrives: a watch or a log. It is read only as fast as it is taken, so a
// slow consumer slows the server down and nothing piles up here.

import type { Deadline } from "./deadline.ts";
import type { ApiRequest } from "./request.ts";
import { type HttpResponse, NetworkError } from "./transport/http.ts";

/** An accepted request, and its ties to the connection. */
export interface OpenStream {
  readonly request: ApiRequest;
  readonly response: HttpResponse;
  readonly deadline: Deadline;
  /** What to throw when the stream breaks or the deadline ends it. */
  explain(failure: NetworkError): unknown;
  /** Called when the stream is over, perhaps more than once. */
  release(): void;
}

/** What is read from a stream, as an iterable. Leaving it closes the stream, even before the first item or during a wait. */
export function iterate<T>(stream: OpenStream, source: AsyncIterable<T>): AsyncIterable<T> {
  let left = false;
  const close = (): void => {
    stream.deadline.end("closed");
    stream.release();
  };
  const items = (async function* () {
    try {
      yield* source;
    } catch (error) {
      if (!left) throw error instanceof NetworkError ? stream.explain(error) : error;
    } finally {
      close();
    }
  })();
  const iterator: AsyncIterator<T> = {
    next: () => items.next(),
    return() {
      left = true;
      close();
      return items.return();
    },
  };
  return { [Symbol.asyncIterator]: () => iterator };
}

/** The body's chunks. Throws if it is cut short, or if one takes more than `silenceLimit` milliseconds to come. */
export async function* chunksOf(stream: OpenStream, silenceLimit?: number): AsyncGenerator<Buffer, void> {
  const { response, deadline } = stream;
  const chunks = response.body[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  for (;;) {
    stopIfEnded(stream);
    deadline.restartTimer(silenceLimit);
    // The response knows better than the stream what went wrong, if anything did.
    const chunk = (await chunks.next().catch(() => undefined))?.value;
    deadline.restartTimer(undefined);
    if (!chunk) break;
    yield chunk;
  }
  stopIfEnded(stream);
  const failure = response.failure();
  if (failure) throw failure;
}

/** Keeps what has already arrived from being given out after an abort. */
export function stopIfEnded({ deadline }: OpenStream): void {
  if (deadline.ending) throw new NetworkError("the call was ended", true);
}
