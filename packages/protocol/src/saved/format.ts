// Opens the files that users save. They keep them for good, so every later release must open what this one saves.
import type * as z from "zod/mini";
import { formatPath, printable } from "../record/index.ts";
import { decodeText } from "../text.ts";

const DEEPEST = 200;

/** One kind of saved file. */
export interface Format<T> {
  /** The file's `format`, and what a message calls it. */
  readonly name: string;
  readonly noun: string;
  /** The newest that can be read. */
  readonly version: number;
  readonly largestBytes: number;
  /** What to give in place of a wrong file, and how to replace a damaged one. */
  readonly wanted: string;
  readonly again: string;
  /** Checks the whole file. */
  readonly schema: z.ZodMiniType;
  /** What a checked file holds. It is not the schema's copy, so it has the fields that a later release has added. */
  readonly contentOf: (file: object) => T;
}

type Formats = readonly Format<unknown>[];
type Problem = "wrong-format" | "newer-version" | "damaged" | "too-large";

/** Why a saved file cannot be opened. Its message can be printed as it is. */
export class SavedFileError extends Error {
  override readonly name = "SavedFileError";
  readonly problem: Problem;

  constructor(problem: Problem, message: string) {
    super(printable(message));
    this.problem = problem;
  }
}

/**
 * What a file of one of these formats holds. It may be UTF-8, or UTF-16 with a byte order mark.
 *
 * @throws SavedFileError
 */
export function load<T>(content: string | Uint8Array, formats: readonly Format<T>[]): T {
  checkSize(content, formats);
  const file = parse((typeof content === "string" ? content : decode(content, formats)).trim(), formats);
  const { format: name, version } = (file ?? {}) as { format?: unknown; version?: unknown };
  const format = formats.find((each) => each.name === name);
  if (!format) {
    const other = typeof name === "string" && /^trimtab-([a-z]{1,20})$/.exec(name)?.[1];
    const names = formats.map((each) => `"${each.name}"`).join(" or ");
    throw wrongFormat(formats, other ? `it is a ${other}` : `it is JSON, but lacks "format": ${names}`);
  }
  checkSize(content, [format]);
  if (typeof version !== "number" || !Number.isInteger(version) || version < 1) {
    throw damaged(format, "its version is not a whole number of 1 or more");
  }
  if (version > format.version) {
    throw new SavedFileError(
      "newer-version",
      `The ${format.noun} has format version ${version}, from a newer Trimtab. This one reads up to version ${format.version}. Upgrade Trimtab.`,
    );
  }
  const issue = format.schema.safeParse(file).error?.issues[0];
  if (issue) {
    const path = issue.path.map((step) => (typeof step === "number" ? step : String(step).slice(0, 100)));
    const wanted = issue.code === "invalid_type" ? `is not of type ${issue.expected}` : "is not valid";
    throw damaged(format, `${formatPath(path)} is missing or ${wanted}`);
  }
  return format.contentOf(file as object);
}

function checkSize({ length }: string | Uint8Array, formats: Formats): void {
  if (formats.some(({ largestBytes }) => length <= largestBytes)) return;
  const limits = formats.map(
    ({ largestBytes, noun }) => `${largestBytes / 2 ** 20} MiB, the limit for a ${noun}`,
  );
  throw new SavedFileError("too-large", `The file is larger than ${limits.join(", and ")}.`);
}

function decode(bytes: Uint8Array, formats: Formats): string {
  try {
    return decodeText(bytes);
  } catch {
    const problem = "it is not UTF-8, or UTF-16 with a byte order mark";
    const claimed = claimedBy(new TextDecoder().decode(bytes.subarray(0, 200)), formats);
    throw claimed ? damaged(claimed, problem) : wrongFormat(formats, problem, ", in UTF-8");
  }
}

function parse(text: string, formats: Formats): unknown {
  if (text === "") throw wrongFormat(formats, "it is empty");
  if (isTooDeep(text)) {
    throw new SavedFileError(
      "too-large",
      `The file nests deeper than ${DEEPEST} levels, the limit for a ${nounOf(formats)}.`,
    );
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own words may quote the file, which could be anything, such as a kubeconfig.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const where = position ? ` at line ${text.slice(0, Number(position)).split("\n").length}` : "";
    const claimed = claimedBy(text, formats);
    throw claimed
      ? damaged(claimed, `its JSON is cut short or malformed${where}`)
      : wrongFormat(formats, "it is not JSON");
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

function claimedBy(text: string, formats: Formats): Format<unknown> | undefined {
  return formats.find(({ name }) => text.slice(0, 200).includes(name));
}

function nounOf(formats: Formats): string {
  return formats.map(({ noun }) => noun).join(" or ");
}

function wrongFormat(formats: Formats, why: string, how = ""): SavedFileError {
  const fix = `Give ${formats.map(({ wanted }) => wanted).join(", or ")}${how}`;
  return new SavedFileError("wrong-format", `The file is not a Trimtab ${nounOf(formats)}: ${why}. ${fix}.`);
}

function damaged({ noun, again }: Format<unknown>, why: string): SavedFileError {
  return new SavedFileError("damaged", `The ${noun} is damaged: ${why}. Undo the edit, or ${again}.`);
}
