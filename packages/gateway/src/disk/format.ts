// A history file is a heading, and then lines of the form `CHECKSUM TAG JSON`. docs/reference/stored-data.md has it.
import { crc32 } from "node:zlib";

/** Rises only with a change that an earlier release would misread. Lines with a new tag do not raise it. */
export const FORMAT = 1;

/** The file's name in its folder. */
export const FILE_NAME = "history.log";

/** The first line. */
export const HEADING = Buffer.from(`trimtab-history ${FORMAT}\n`);

/** What a line holds. A record belongs to the entry before it. */
export type Tag = "life" | "entry" | "record";

const CHECKSUM = 8;
const NEWLINE = Buffer.from("\n");

/** The format that a first line names, if it is a heading. */
export function formatOf(line: Buffer): number | undefined {
  const [, format] = /^trimtab-history (\d+)$/.exec(line.toString("latin1", 0, 64)) ?? [];
  return format === undefined ? undefined : Number(format);
}

/** The parts of one line. The checksum is of the JSON. */
export function encodeLine(tag: Tag, json: string | Buffer): Buffer[] {
  const head = `${crc32(json).toString(16).padStart(CHECKSUM, "0")} ${tag} `;
  return typeof json === "string" ? [Buffer.from(`${head}${json}\n`)] : [Buffer.from(head), json, NEWLINE];
}

/** What a line holds, given without its newline, unless it is damaged. */
export function decodeLine(line: Buffer): { tag: string; json: Buffer } | undefined {
  const [head, checksum = "", tag = ""] =
    /^([\da-f]{8}) ([a-z]+) /.exec(line.toString("latin1", 0, 32)) ?? [];
  if (!head) return undefined;
  const json = line.subarray(head.length);
  return crc32(json) === parseInt(checksum, 16) ? { tag, json } : undefined;
}
