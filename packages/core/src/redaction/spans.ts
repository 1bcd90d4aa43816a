import { REDACTED } from "@trimtab/protocol/record";

/** A part of a text: from its first character, to the one after its last. */
export type Span = readonly [start: number, end: number];

/** The text with a mark in place of each span. Spans that overlap share one. */
export function blankOut(text: string, spans: readonly Span[]): string {
  if (spans.length === 0) return text;
  let result = "";
  let copied = 0;
  for (const [start, end] of spans.toSorted(([left], [right]) => left - right)) {
    if (start >= copied) result += text.slice(copied, start) + REDACTED;
    copied = Math.max(copied, end);
  }
  return result + text.slice(copied);
}
