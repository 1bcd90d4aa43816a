/** ` Did you mean "x"?` for the choice that the word is most likely a slip for, or nothing. */
export function didYouMean(word: string, choices: readonly string[]): string {
  let [best, least] = ["", Math.min(3, Math.floor(word.length / 3)) + 1];
  for (const choice of choices) {
    if (Math.abs(choice.length - word.length) >= least || word.length > 100) continue;
    const edits = distance(word.toLowerCase(), choice.toLowerCase());
    if (edits < least) [best, least] = [choice, edits];
  }
  return best ? ` Did you mean ${JSON.stringify(best)}?` : "";
}

/** The edits between two words, where swapping neighbours is one. */
function distance(from: string, to: string): number {
  let earlier: number[] = [];
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const row = [line + 1];
    for (let column = 0; column < to.length; column++) {
      const swapped = from[line] === to[column - 1] && from[line - 1] === to[column];
      row.push(
        Math.min(
          (above[column] ?? 0) + (from[line] === to[column] ? 0 : 1),
          (above[column + 1] ?? 0) + 1,
          (row[column] ?? 0) + 1,
          swapped ? (earlier[column - 1] ?? 0) + 1 : Infinity,
        ),
      );
    }
    [earlier, above] = [above, row];
  }
  return above[to.length] ?? 0;
}

/** The choice that `didYouMean` put at the end of a message. */
export function suggestionIn(message: string): string | undefined {
  const [, quoted] = / Did you mean ("(?:[^"\\]|\\.)*")\?$/.exec(message) ?? [];
  return quoted === undefined ? undefined : (JSON.parse(quoted) as string);
}
