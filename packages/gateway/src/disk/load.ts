// Reads a history file into a store, a piece at a time, so that neither the event loop nor memory is taken up.
import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import type { Entry } from "@trimtab/protocol/messages";
import type { Birth } from "../store/lives.ts";
import type { Store } from "../store/store.ts";
import { decodeLine, FORMAT, formatOf } from "./format.ts";

const PIECE = 256 * 1024;
const NEWLINE = 10;

/** How much of a file could be read. */
export interface Loaded {
  /** The length of its sound beginning. It is 0 if there is no file, or no heading. */
  readonly length: number;
  /** Whether a whole line was wrong. A last line that is cut off is no damage, but what a kill leaves. */
  readonly isDamaged: boolean;
}

/** Restores what a file holds, up to its first damage. It rejects for a file that must be left as it is. */
export async function loadHistory(path: string, store: Store): Promise<Loaded> {
  const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
  const file = await open(path, flags).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (!file) return { length: 0, isDamaged: false };
  const births: Birth[] = [];
  let length = 0;
  try {
    const stats = await file.stat();
    if (!stats.isFile() || stats.uid !== (process.getuid?.() ?? stats.uid))
      throw new Error("it is not a file of this user's");
    const restore = restorer(store, births);
    for await (const lines of linesOf(file)) {
      for (const line of lines) {
        if (!(length === 0 ? isHeading(line) : restore(line))) return { length, isDamaged: true };
        length += line.length + 1;
      }
    }
    return { length, isDamaged: false };
  } finally {
    store.history.lives.inherit(births, store.history.seq);
    store.endRestoring(Date.now());
    await file.close();
  }
}

function isHeading(line: Buffer): boolean {
  const format = formatOf(line);
  if (format !== undefined && format > FORMAT)
    throw new Error(`a later Trimtab wrote it, in format ${format}, and this one reads format ${FORMAT}`);
  return format !== undefined;
}

/** Makes the function that takes in one line, and says whether it was sound. */
function restorer(store: Store, births: Birth[]): (line: Buffer) => boolean {
  const { history } = store;
  let run: string | undefined;
  function restore({ tag, json }: { tag: string; json: Buffer }): boolean {
    if (tag === "life") births.push(JSON.parse(json.toString()) as Birth);
    if (tag === "record" && run !== undefined) {
      const summary = history.summary(run);
      if (summary) history.addRecord(summary.source, run, json);
    }
    run = undefined;
    if (tag !== "entry") return true;
    const text = json.toString();
    const entry = JSON.parse(text) as Entry;
    if (!(entry.seq > history.seq)) return false;
    store.restore(entry, text);
    if (entry.type === "run-ended") run = entry.run.id;
    return true;
  }
  return (line) => {
    const decoded = decodeLine(line);
    try {
      return decoded !== undefined && restore(decoded);
    } catch {
      return false;
    }
  };
}

/** The whole lines of each piece, without their newlines. As bytes, since records are kept so and never parsed. */
async function* linesOf(file: FileHandle): AsyncGenerator<Buffer[]> {
  let begun: Buffer[] = [];
  const pieces = file.createReadStream({ highWaterMark: PIECE, autoClose: false });
  for await (const piece of pieces as AsyncIterable<Buffer>) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = piece.indexOf(NEWLINE); end >= 0; end = piece.indexOf(NEWLINE, start)) {
      const line = piece.subarray(start, end);
      lines.push(begun.length > 0 ? Buffer.concat([...begun, line]) : line);
      begun = [];
      start = end + 1;
    }
    begun.push(piece.subarray(start));
    yield lines;
  }
}
