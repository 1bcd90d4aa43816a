import { createReadStream, existsSync, statSync } from "node:fs";
import type { RunRecord } from "@trimtab/protocol/record";
import { LARGEST_RECORD_BYTES, loadRecord, RecordFileError } from "@trimtab/protocol";
import { Failure } from "../failure.ts";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "permission is denied",
};

/** Whether an argument names a file, and not a run or an object. */
export function isFileName(text: string): boolean {
  if (/^-$|^\.{0,2}[\\/]|\.json$/i.test(text)) return true;
  return existsSync(text) && !statSync(text).isDirectory();
}

/** The saved record in a file, or on standard input for `-`. */
export async function readRecordFile(path: string): Promise<RunRecord> {
  const name = path === "-" ? "standard input" : path;
  try {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of (path === "-"
      ? process.stdin
      : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      // Enough to be refused, and a pipe may have no end.
      if (size > LARGEST_RECORD_BYTES) break;
    }
    return loadRecord(Buffer.concat(chunks));
  } catch (error) {
    if (error instanceof RecordFileError) throw new Failure(`${name}: ${error.message}`);
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new Failure(`Cannot read ${name}: ${REASONS[code] ?? message}.`);
  }
}
