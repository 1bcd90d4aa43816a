import { token, type Code } from "./code.ts";

// What RE2 and JavaScript read alike. A pattern that escapes a slash is left out, because a literal could
// not tell it from one that does not.
const ESCAPE = String.raw`\\(?:[dDwWstnr]|x[\dA-Fa-f]{2}|[!-.:-@[-\x60{-~])`;
const PIECE = new RegExp(
  String.raw`${ESCAPE}|\[(?!\^?\])(?:${ESCAPE}|(?!\[:|[\\\]])[ -~])+\]|\(\?:|(?!\(\?|[\\[])[ -~]`,
  "gy",
);

const LONGEST = 10_000;

/** An RE2 pattern as a JavaScript literal of the same text, if that means the same. */
export function regexLiteral(pattern: string): Code | undefined {
  if (pattern === "" || pattern.length > LONGEST) return undefined;
  const pieces = pattern.match(PIECE) ?? [];
  if (pieces.join("") !== pattern) return undefined;
  const source = pieces.map((piece) => (piece === "/" ? "\\/" : piece)).join("");
  try {
    new RegExp(source);
  } catch {
    return undefined;
  }
  // TypeScript refuses a class such as \w at the end of a range, which both engines take.
  const isOddRange = pieces.some((piece) => /^\[.*(\\[dws]-[^\]]|[^\\[]-\\[dws])/i.test(piece));
  return isOddRange ? undefined : token(`/${source}/`);
}
