// The tutorial's own text, so that a test runs what a reader would.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/** Hands out the page's commands in order, and its edit. */
export function readTutorial() {
  const page = readFileSync(join(import.meta.dirname, "../../docs/tutorial.md"), "utf8");
  const blocks = (language) =>
    [...page.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)\\n\`\`\``, "gm"))].map(([, text]) => text);
  const commands = blocks("sh").flatMap((text) => text.split("\n"));
  const [context, added] = blocks("diff")[0]
    .split("\n")
    .map((line) => line.slice(1));
  return {
    commands,
    /** The next command, which must begin so. */
    next(start: string): string {
      expect(commands[0]?.slice(0, start.length)).toBe(start);
      return commands.shift()!;
    },
    edit(source: string): string {
      expect(source).toContain(`${context}\n`);
      return source.replace(context, `${context}\n${added}`);
    },
  };
}
