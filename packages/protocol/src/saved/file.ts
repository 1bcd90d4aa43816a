// Records and plans as files.
import * as z from "zod/mini";
import { PLAN_FORMAT, PLAN_VERSION, type Plan } from "../plan/plan.ts";
import { printable, type RunRecord } from "../record/index.ts";
import { runRecordSchema } from "../schema/record.ts";
import { load, type Format } from "./format.ts";
import { planSchema } from "./plan-schema.ts";

/** The most that `loadRecord` takes. A caller with a file can refuse a larger one before reading it. */
export const LARGEST_RECORD_BYTES = 32 * 1024 * 1024;
/** The most that `loadPlan` and `loadSaved` take. */
export const LARGEST_PLAN_BYTES = 256 * 1024 * 1024;

const RECORD: Format<RunRecord> = {
  name: "trimtab-record",
  noun: "record",
  version: 1,
  largestBytes: LARGEST_RECORD_BYTES,
  wanted: "a file that was saved from a run",
  again: "save the run again",
  schema: z.looseObject({ record: runRecordSchema }),
  contentOf: (file) => (file as { record: RunRecord }).record,
};

const PLAN: Format<Plan> = {
  name: PLAN_FORMAT,
  noun: "plan",
  version: PLAN_VERSION,
  largestBytes: LARGEST_PLAN_BYTES,
  wanted: "the standard output of `trimtab plan --json`",
  again: "make the plan again",
  schema: planSchema,
  contentOf: (file) => file as Plan,
};

/** What a saved file holds. */
export type Saved = { readonly record: RunRecord } | { readonly plan: Plan };

/** The text of a record's file. */
export function saveRecord(record: RunRecord): string {
  const file = { format: RECORD.name, version: RECORD.version, record };
  const indented = JSON.stringify(file, undefined, 2);
  // Indenting deep objects can multiply their size, and a file must stay one that can be opened.
  const text = indented.length * 3 < LARGEST_RECORD_BYTES ? indented : JSON.stringify(file);
  // JSON leaves these as they are, and `cat` would hand them to a terminal.
  return `${printable(text)}\n`;
}

/**
 * The record in a file, which may be UTF-8, or UTF-16 with a byte order mark.
 *
 * @throws SavedFileError
 */
export function loadRecord(content: string | Uint8Array): RunRecord {
  return load(content, [RECORD]);
}

/** As `loadRecord`, for what `trimtab plan --json` printed. */
export function loadPlan(content: string | Uint8Array): Plan {
  return load(content, [PLAN]);
}

/** As `loadRecord`, for a file that may be a record or a plan. */
export function loadSaved(content: string | Uint8Array): Saved {
  return load<Saved>(content, [
    { ...RECORD, contentOf: (file) => ({ record: RECORD.contentOf(file) }) },
    { ...PLAN, contentOf: (file) => ({ plan: PLAN.contentOf(file) }) },
  ]);
}
