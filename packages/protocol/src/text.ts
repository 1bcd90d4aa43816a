// Turns the bytes of every file that a user gives into text.

/** Bytes that are no text. The message names the cause and the fix. */
export class EncodingError extends Error {
  override readonly name = "EncodingError";
  readonly line: number;
  readonly column: number;

  /** `before` is the text up to the fault. */
  constructor(cause: string, before: string) {
    super(`${cause}. Save it as UTF-8`);
    const lines = before.split(/\r\n?|\n/);
    this.line = lines.length;
    this.column = (lines.at(-1)?.length ?? 0) + 1;
  }
}

const MARKS: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/**
 * The text of UTF-8, or of UTF-16 with a byte order mark, as Windows PowerShell's `>` saves it.
 *
 * @throws EncodingError
 */
export function decodeText(bytes: Uint8Array): string {
  const encoding = MARKS[bytes.subarray(0, 2).join()] ?? "utf-8";
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const [before = ""] = new TextDecoder(encoding).decode(bytes).split("\uFFFD", 1);
    throw new EncodingError(`It is not valid ${encoding.toUpperCase()}`, before);
  }
  const zero = text.indexOf("\0");
  if (zero < 0) return text;
  const cause = "It holds a zero byte, as UTF-32 does, and UTF-16 with no byte order mark";
  throw new EncodingError(cause, text.slice(0, zero));
}
