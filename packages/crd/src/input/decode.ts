import { InputError } from "@trimtab/yaml";

/**
 * The text of a file in UTF-8, or in UTF-16 as Windows PowerShell's `>` saves it.
 *
 * @throws InputError
 */
export function decode(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lines = new TextDecoder(encoding)
      .decode(bytes)
      .split("\uFFFD", 1)
      .join("")
      .split(/\r\n?|\n/);
    throw new InputError(`It is not valid ${encoding.toUpperCase()}. Save it as UTF-8`, {
      line: lines.length,
      column: (lines.at(-1)?.length ?? 0) + 1,
    });
  }
}

// With no byte order mark, YAML's own rule holds: the first character is ASCII.
function encodingOf([first, second, third, fourth]: Uint8Array): string {
  if ((first === 0 && second === 0) || (third === 0 && fourth === 0)) {
    throw new InputError("It is UTF-32, or no text at all. Save it as UTF-8", undefined);
  }
  if (first === 0x1f && second === 0x8b) throw new InputError("It is compressed. Unpack it first", undefined);
  if ((first === 0xff && second === 0xfe) || second === 0) return "utf-16le";
  return (first === 0xfe && second === 0xff) || first === 0 ? "utf-16be" : "utf-8";
}
