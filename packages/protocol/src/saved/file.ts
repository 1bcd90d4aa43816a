// A record as a file. Users keep these files for good, so every later release must open what this one saves.
import { printable, type RunRecord, formatPath } from "../record/index.ts";
import { runRecordSchema } from "../schema/record.ts";
import { decodeText } from "../text.ts";

const FORMAT = "trimtab-record";
const VERSION = 1;
const DEEPEST = 200;

/** The most that `loadRecord` takes. A caller with a file can refuse a larger one before reading it. */
export const LARGEST_RECORD_BYTES = 32 * 1024 * 1024;

type Problem = "not-a-record" | "newer-version" | "damaged" | "too-large";

/** Why a file cannot be opened as a record. Its message can be printed as it is. */
export class RecordFileError extends Error {
  override readonly name = "RecordFileError";
  readonly problem: Problem;

  constructor(problem: Problem, message: string) {
    super(printable(message));
    this.problem = problem;
  }
}

/** The text of a record's file. */
export function saveRecord(record: RunRecord): string {
  const file = { format: FORMAT, version: VERSION, record };
  const indented = JSON.stringify(file, undefined, 2);
  // Indenting deep objects can multiply their size, and a file must stay one that can be opened.
  const text = indented.length * 3 < LARGEST_RECORD_BYTES ? indented : JSON.stringify(file);
  // JSON leaves these as they are, and `cat` would hand them to a terminal.
  return `${printable(text)}\n`;
}

/**
 * The record in a file, which may be UTF-8, or UTF-16 with a byte order mark.
 *
 * @throws RecordFileError
 */
export function loadRecord(content: string | Uint8Array): RunRecord {
  if (content.length > LARGEST_RECORD_BYTES) {
    throw new RecordFileError("too-large", "The file is larger than 32 MiB, the limit for a record.");
  }
  const file = parse((typeof content === "string" ? content : decode(content)).trim());
  if (typeof file !== "object" || file === null || !("format" in file) || file.format !== FORMAT) {
    throw notARecord(`it is JSON, but lacks "format": "${FORMAT}"`);
  }
  const { version, record } = file as { version?: unknown; record?: unknown };
  if (typeof version !== "number" || !Number.isInteger(version) || version < 1) {
    throw damaged("its version is not a whole number of 1 or more");
  }
  if (version > VERSION) {
    throw new RecordFileError(
      "newer-version",
      `The record has format version ${version}, from a newer Trimtab. This one reads up to version ${VERSION}. Upgrade Trimtab.`,
    );
  }
  const issue = runRecordSchema.safeParse(record).error?.issues[0];
  if (issue) {
    const path = issue.path.map((step) => (typeof step === "number" ? step : String(step).slice(0, 100)));
    const wanted = issue.code === "invalid_type" ? `is not of type ${issue.expected}` : "is not valid";
    throw damaged(`${formatPath(["record", ...path])} is missing or ${wanted}`);
  }
  // The schema's own copy would lose the fields that a later release has added.
  return record as RunRecord;
}

function decode(bytes: Uint8Array): string {
  try {
    return decodeText(bytes);
  } catch {
    const problem = "it is not UTF-8, or UTF-16 with a byte order mark";
    throw claimsToBeRecord(new TextDecoder().decode(bytes.subarray(0, 200)))
      ? damaged(problem)
      : notARecord(problem, "Give a file that was saved from a run, in UTF-8");
  }
}

function parse(text: string): unknown {
  if (text === "") throw notARecord("it is empty");
  if (isTooDeep(text)) {
    throw new RecordFileError(
      "too-large",
      `The file nests deeper than ${DEEPEST} levels, the limit for a record.`,
    );
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own words may quote the file, which could be anything, such as a kubeconfig.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    throw claimsToBeRecord(text)
      ? damaged(`its JSON is cut short or malformed${where}`)
      : notARecord("it is not JSON");
  }
}

function isTooDeep(text: string): boolean {
  let depth = 0;
  let isQuoted = false;
  for (let index = 0; index < text.length && depth <= DEEPEST; index++) {
    const character = text[index];
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if (character === "}" || character === "]") depth--;
  }
  return depth > DEEPEST;
}

function claimsToBeRecord(text: string): boolean {
  return text.slice(0, 200).includes(FORMAT);
}

function notARecord(why: string, fix = "Give a file that was saved from a run"): RecordFileError {
  return new RecordFileError("not-a-record", `The file is not a Trimtab record: ${why}. ${fix}.`);
}

function damaged(why: string): RecordFileError {
  return new RecordFileError(
    "damaged",
    `The record is damaged: ${why}. Undo the edit, or save the run again.`,
  );
}
