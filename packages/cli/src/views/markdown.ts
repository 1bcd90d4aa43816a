// Text from a cluster in GitHub's Markdown. A backslash is not enough there, because mentions, references to issues
// and emoji are found after the escapes are read. Only code is left alone.
import { oneLine } from "@trimtab/protocol/wording";

const PLAIN = /^[("']*([\p{L}\p{N}]+([./'-][\p{L}\p{N}]+)*|[→…{}])[)"']*$/u;
const LINKED = /www\.|gh-\d|\b[\da-f]{7,40}\b/i;

/** One line of prose. Each word that could be markup, a link or a mention becomes code. */
export function markdownText(text: string): string {
  const words = oneLine(text)
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => {
      const [, core = "", stop = ""] = /^(.+?)([.,;:]?)$/su.exec(word) ?? [];
      return (PLAIN.test(core) && !LINKED.test(core) ? core : markdownCode(core)) + stop;
    });
  // At the start of a line, this would begin a numbered list.
  return words.join(" ").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** One line as inline code. */
export function markdownCode(text: string): string {
  const ticks = ticksAround(text, 1);
  const space = text.includes("`") ? " " : "";
  return ticks + space + oneLine(text) + space + ticks;
}

/** Lines as a block of code, which none of them can end. */
export function markdownBlock(language: string, lines: readonly string[]): string[] {
  const fence = ticksAround(lines.join("\n"), 3);
  return [fence + language, ...lines.map(oneLine), fence];
}

function ticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}
