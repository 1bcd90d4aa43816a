// The parser holds a whole document as tokens and as nodes, which takes from 10 to 700 times the size of its
// text. So what it will take is added up token by token, and a document is refused before the heap runs out.
import { CST } from "yaml";

/** The most that reading one text may take. In a heap of 1 GB, that leaves room for a text that was read before. */
export const MAX_BYTES = 640e6;

/** What stays of each value once its document has been read. */
export const BYTES_PER_VALUE = 500;

// Measured in Node 20, each in the text where it takes the most. A token not named here takes 100.
const BYTES: Partial<Record<CST.TokenType, number>> = {
  "flow-map-start": 1500,
  "flow-seq-start": 1500,
  "seq-item-ind": 900,
  "explicit-key-ind": 900,
  "map-value-ind": 900,
  comma: 800,
  alias: 900,
  anchor: 400,
};

/** An upper estimate of the heap that a token takes. `isText` is for a plain scalar and the body of a block. */
export function bytesOf(lexeme: string, isText: boolean): number {
  const type = isText ? "scalar" : CST.tokenType(lexeme);
  let bytes = (type && BYTES[type]) ?? 100;
  if (type === "newline") return bytes;
  // A scalar is split into its lines, and one in quotes may be built up a character at a time.
  for (let at = lexeme.indexOf("\n"); at >= 0; at = lexeme.indexOf("\n", at + 1)) bytes += 200;
  return type?.endsWith("quoted-scalar") ? bytes + 32 * lexeme.length : bytes;
}
