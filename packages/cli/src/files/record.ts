import { existsSync, statSync } from "node:fs";
import type { RunRecord } from "@trimtab/protocol/record";
import {
  LARGEST_PLAN_BYTES,
  LARGEST_RECORD_BYTES,
  loadRecord,
  loadSaved,
  SavedFileError,
  type Saved,
} from "@trimtab/protocol";
import { Failure } from "../failure.ts";
import { nameOf, readBytes } from "./bytes.ts";

/** Whether an argument names a file, and not a run or an object. */
export function isFileName(text: string): boolean {
  if (/^-$|^\.{0,2}[\\/]|\.json$/i.test(text)) return true;
  return existsSync(text) && !statSync(text).isDirectory();
}

/** The saved record in a file, or on standard input for `-`. */
export function readRecordFile(path: string): Promise<RunRecord> {
  return read(path, LARGEST_RECORD_BYTES, loadRecord);
}

/** As `readRecordFile`, for a file that may be a record or a plan. */
export function readSavedFile(path: string): Promise<Saved> {
  return read(path, LARGEST_PLAN_BYTES, loadSaved);
}

async function read<T>(path: string, limit: number, load: (bytes: Uint8Array) => T): Promise<T> {
  const bytes = await readBytes(path, limit);
  try {
    return load(bytes);
  } catch (error) {
    throw error instanceof SavedFileError ? new Failure(`${nameOf(path)}: ${error.message}`) : error;
  }
}
