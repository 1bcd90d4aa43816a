// JSON from a cluster as TypeScript source. Whatever it holds, it stays data.
import { CUT, REDACTED } from "../record/index.ts";

const WIDTH = 100;
// Characters that do not show, or that move others. Also words that Vitest and Vite look for in a file's text
// without parsing it: `@vitest-environment x` loads a package, even from inside a string.
const UNSAFE = /[\p{C}\u2028\u2029]|@(?=vitest|jest|jsx|module-tag)|=(?<=sourceMappingURL=)|\.(?=meta\b)/giu;

/** A string literal. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(UNSAFE, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** Whether text was redacted or cut, in whole or in part. */
export function isMarked(text: string): boolean {
  return text.includes(REDACTED) || text.endsWith(CUT);
}

/** What `toEqual` should expect. Where the record hides a value, anything will do. `lead` is the rest of its line. */
export function expectation(value: unknown, indent: string, lead = ""): string {
  if (typeof value === "string") return isMarked(value) ? "expect.anything()" : quote(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "undefined";
  const inner = `${indent}  `;
  if (Array.isArray(value)) {
    if (value.at(-1) === CUT) return "expect.any(Array)";
    const items = value.map((item) => expectation(item, inner));
    return enclose("[", items, "]", indent, lead);
  }
  const members = Object.entries(value)
    .filter(([key]) => !isMarked(key))
    .map(([key, member]) => `${keyOf(key)}: ${expectation(member, inner, `${key}: `)}`);
  const object = members.length > 0 ? enclose("{ ", members, " }", indent, lead) : "{}";
  return Object.keys(value).some(isMarked) ? `expect.objectContaining(${object})` : object;
}

function enclose(
  open: string,
  items: readonly string[],
  close: string,
  indent: string,
  lead: string,
): string {
  const line = `${open}${items.join(", ")}${close}`;
  if (items.length === 0 || (!line.includes("\n") && (indent + lead + line).length < WIDTH)) return line;
  return `${open.trim()}\n${items.map((item) => `${indent}  ${item},\n`).join("")}${indent}${close.trim()}`;
}

function keyOf(key: string): string {
  // Written plainly or in quotes, this one would set the prototype.
  if (key === "__proto__") return `["__proto__"]`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : quote(key);
}
