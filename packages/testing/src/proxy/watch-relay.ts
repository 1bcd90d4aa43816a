import { once } from "node:events";
import { PassThrough, pipeline, type Readable, type Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Rule } from "./fault.ts";

// Beyond this many held events the proxy stops reading, and the rest wait in the server.
const HELD_LIMIT = 10_000;
const NEWLINE = 10;

interface Parcel {
  readonly bytes: Buffer;
  readonly rules: readonly Rule[];
  readonly arrived: number;
}

/** Carries a watch's events to the caller in order, each once the rules that met it on arrival let it go. */
export async function relayEvents(
  source: Readable,
  target: Writable,
  rulesNow: () => readonly Rule[],
  signal: AbortSignal,
): Promise<void> {
  const parcels = new PassThrough({ objectMode: true, highWaterMark: HELD_LIMIT / 2 });
  async function* label(): AsyncIterable<Parcel> {
    for await (const bytes of lines(source)) {
      const rules = rulesNow();
      if (!bytes.subarray(0, 20).includes("BOOKMARK")) for (const rule of rules) rule.hits++;
      yield { bytes, rules, arrived: Date.now() };
    }
  }
  pipeline(
    label(),
    parcels.on("error", () => {}),
    () => {},
  );

  for await (const { bytes, rules, arrived } of parcels as AsyncIterable<Parcel>) {
    for (const rule of rules) {
      if (rule.fault.hold === "events") await rule.released;
      const remaining = arrived + rule.lag - Date.now();
      if (remaining > 0) await sleep(remaining, undefined, { signal });
    }
    signal.throwIfAborted();
    if (!target.write(bytes)) await once(target, "drain", { signal });
  }
}

async function* lines(source: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let pieces: Buffer[] = [];
  for await (let chunk of source) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end + 1)]);
      pieces = [];
      chunk = chunk.subarray(end + 1);
    }
    if (chunk.length > 0) pieces.push(chunk);
  }
  if (pieces.length > 0) yield Buffer.concat(pieces);
}
