import { expect, test } from "vitest";
import { decodeText } from "./text.ts";

const TEXT = "a: 1\r\nb: é😀\uFFFD";
const utf16 = (text: string) => Buffer.from(text, "utf16le");

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a mark", Buffer.from(`\uFEFF${TEXT}`)],
  ["UTF-16 with a mark", utf16(`\uFEFF${TEXT}`)],
  ["big-endian UTF-16 with a mark", utf16(`\uFEFF${TEXT}`).swap16()],
])("%s is read", (_name, bytes) => expect(decodeText(bytes)).toBe(TEXT));

test.each([
  ["Latin-1", Buffer.from("a\r\nbé", "latin1"), 2, 2, "It is not valid UTF-8"],
  ["UTF-16 that is cut short", utf16("\uFEFFab").subarray(0, 5), 1, 2, "It is not valid UTF-16LE"],
  ["UTF-16 with no mark", utf16("ab"), 1, 2, "no byte order mark"],
  ["UTF-32", Uint8Array.of(0xff, 0xfe, 0, 0, 97, 0, 0, 0), 1, 1, "UTF-32"],
])("%s is refused with the place, the cause and the fix", (_name, bytes, line, column, cause) => {
  const message = expect.stringMatching(`${cause}.*\\. Save it as UTF-8$`);
  expect(() => decodeText(bytes)).toThrow(expect.objectContaining({ line, column, message }));
});
