// Words from a cluster, made safe for the parts of VS Code that read markup in plain strings.
import { oneLine } from "@trimtab/protocol/wording";
import { inert } from "../inert.ts";

const LONGEST = 300;

/** One short line, for a tree's row. */
export function brief(text: string): string {
  return oneLine(text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text);
}

/** One short line with no icon or link, for a status bar item, a quick pick or a notification. */
export function briefAndInert(text: string): string {
  return inert(brief(text));
}
