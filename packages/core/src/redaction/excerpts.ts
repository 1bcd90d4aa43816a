// `JSON.parse`, `util.inspect` and many others quote only a piece of their input, and mark the cut with dots.
import { REDACTED } from "@trimtab/protocol/record";
import { SHORTEST } from "./forms.ts";
import type { Span } from "./spans.ts";

// Escaped, since one character beyond Latin-1 has Node keep a whole bundle at two bytes a character.
const ELLIPSIS = /\.{3}|\u2026/g;
const MOST_ELLIPSES = 50;
// The middle of a long value holds short words by chance.
const SHORTEST_WITHIN = 8;
// What may stand between a piece and the dots after it: a closing quote, or half an escape.
const LOOSE_END = /(?:["']|\\+[uUx]?[\da-fA-F]{0,7}|%[\da-fA-F]?)$/;
const UNEXPECTED_TOKEN = /(?<=Unexpected token ')[^]{1,2}(?=', [^]{0,44}\[redacted\])/g;

/** The pieces of values that stand next to an ellipsis. */
export function excerptsIn(text: string, forms: () => readonly string[]): Span[] {
  const ellipses = [...text.matchAll(ELLIPSIS)].slice(0, MOST_ELLIPSES);
  const known = ellipses.length > 0 ? forms() : [];
  const candidates = new Map<string, string[]>();
  const piecesAt = (room: number, spanOf: (length: number) => Span): Span[] => {
    if (room < SHORTEST) return [];
    const shortest = text.slice(...spanOf(SHORTEST));
    const holding = candidates.get(shortest) ?? known.filter((form) => form.includes(shortest));
    candidates.set(shortest, holding);
    return holding.flatMap((form) => pieceOf(form, text, room, spanOf));
  };
  return ellipses.flatMap(({ 0: dots, index }) => {
    const after = index + dots.length;
    const loose = LOOSE_END.exec(text.slice(Math.max(0, index - 12), index))?.[0].length ?? 0;
    const ends = new Set([index, index - loose]);
    const starts = /["']/.test(text.charAt(after)) ? [after, after + 1] : [after];
    return [
      ...[...ends].flatMap((end) => piecesAt(end, (length) => [end - length, end])),
      ...starts.flatMap((start) => piecesAt(text.length - start, (length) => [start, start + length])),
    ];
  });
}

/** `JSON.parse` also names one character of what it quotes. */
export function withoutUnexpectedToken(redacted: string): string {
  return redacted.replace(UNEXPECTED_TOKEN, REDACTED);
}

// The longest span, of at most `room` characters, whose text is a part of the form. The shortest is one.
function pieceOf(form: string, text: string, room: number, spanOf: (length: number) => Span): Span[] {
  const piece = (length: number): string => text.slice(...spanOf(length));
  let [longest, tooLong] = [SHORTEST, Math.min(room, form.length) + 1];
  while (tooLong - longest > 1) {
    const middle = (longest + tooLong) >> 1;
    if (form.includes(piece(middle))) longest = middle;
    else tooLong = middle;
  }
  for (let length = longest; length >= SHORTEST; length--) {
    if (length >= SHORTEST_WITHIN || form.startsWith(piece(length)) || form.endsWith(piece(length)))
      return [spanOf(length)];
  }
  return [];
}
