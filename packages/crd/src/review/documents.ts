/** The lines of a text as an editor shows them. */
export function linesOf(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

/** Whether a line stands between two documents. */
export function isSeparator(line: string): boolean {
  return /^---(\s|$)/.test(line);
}

/** Each document of a text, and how many lines are above it. */
export function documentsOf(text: string): { readonly text: string; readonly above: number }[] {
  const lines = linesOf(text);
  const starts = lines.flatMap((line, index) => (index === 0 || isSeparator(line) ? index : []));
  return starts.map((above, index) => ({ above, text: lines.slice(above, starts[index + 1]).join("\n") }));
}
