import { existsSync, statSync } from "node:fs";
import type { RunRecord } from "@trimtab/protocol/record";
import { LARGEST_RECORD_BYTES, loadRecord, RecordFileError } from "@trimtab/protocol";
import { Failure } from "../failure.ts";
import { nameOf, readBytes } from "./bytes.ts";

/** Whether an argument names a file, and not a run or an object. */
export function isFileName(text: string): boolean {
  if (/^-$|^\.{0,2}[\\/]|\.json$/i.test(text)) return true;
  return existsSync(text) && !statSync(text).isDirectory();
}

/** The saved record in a file, or on standard input for `-`. */
export async function readRecordFile(path: string): Promise<RunRecord> {
  const bytes = await readBytes(path, LARGEST_RECORD_BYTES);
  try {
    return loadRecord(bytes);
  } catch (error) {
    throw error instanceof RecordFileError ? new Failure(`${nameOf(path)}: ${error.message}`) : error;
  }
}
