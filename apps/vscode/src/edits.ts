// Where a line has gone since a text was edited. Lines count from 0.

interface Window {
  start: number;
  end: number;
}

/** The line of `after` that `line` of `before` has become. One that is gone is followed to where it was. */
export function followLine(before: readonly string[], after: readonly string[], line: number): number {
  if (line >= before.length) return line;
  const [old, now] = [before.map((text) => text.trim()), after.map((text) => text.trim())];
  const [from, to] = [
    { start: 0, end: old.length },
    { start: 0, end: now.length },
  ];
  // As in a patience diff, both windows narrow to the lines between those that are certainly the same.
  for (;;) {
    for (; to.start < to.end && old[from.start] === now[to.start]; from.start++, to.start++)
      if (from.start === line) return to.start;
    for (; to.start < to.end && old[from.end - 1] === now[to.end - 1]; from.end--, to.end--)
      if (from.end - 1 === line) return to.end - 1;
    const [inOld, inNow] = [uniqueLines(old, from), uniqueLines(now, to)];
    const [anchor] = [...inOld]
      .flatMap(([text, was]) => (inNow.has(text) ? { was, is: inNow.get(text) ?? 0 } : []))
      .sort((a, b) => Math.abs(a.was - line) - Math.abs(b.was - line));
    if (!anchor) return Math.min(likest(old[line] ?? "", now, to), now.length - 1);
    if (anchor.was === line) return anchor.is;
    if (anchor.was < line) [from.start, to.start] = [anchor.was + 1, anchor.is + 1];
    else [from.end, to.end] = [anchor.was, anchor.is];
  }
}

function uniqueLines(lines: readonly string[], { start, end }: Window): Map<string, number> {
  const [places, seen] = [new Map<string, number>(), new Set([""])];
  for (const [offset, text] of lines.slice(start, end).entries()) {
    if (seen.has(text)) places.delete(text);
    else places.set(text, start + offset);
    seen.add(text);
  }
  return places;
}

/** The line that shares the most of its beginning and its end with `text`. */
function likest(text: string, lines: readonly string[], { start, end }: Window): number {
  let best = { line: start, score: 0 };
  for (const [offset, other] of lines.slice(start, end).entries()) {
    let [head, tail] = [0, 0];
    while (head < text.length && text[head] === other[head]) head++;
    while (tail < text.length && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
    if (head + tail > best.score) best = { line: start + offset, score: head + tail };
  }
  return best.line;
}
