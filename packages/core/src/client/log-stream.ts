import { LineSplitter } from "./lines.ts";
import { chunksOf, type OpenStream, stopIfEnded } from "./stream.ts";

const LONGEST_LINE = 1024 * 1024;

/** The lines of one open log. A line that is too long is cut, so that it cannot hide the ones after it. */
export async function* logLines(stream: OpenStream): AsyncGenerator<string, void> {
  // A container that is followed may have nothing to say for days.
  const silenceLimit = stream.request.query?.follow ? undefined : stream.deadline.timeout;
  const splitter = new LineSplitter(LONGEST_LINE, "cut");
  for await (const chunk of chunksOf(stream, silenceLimit)) {
    for (const line of splitter.push(chunk)) {
      stopIfEnded(stream);
      yield line;
    }
  }
  if (splitter.unfinished) yield splitter.take();
}
