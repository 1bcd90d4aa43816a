import { InputError } from "@trimtab/yaml";

// `{{` where a key, a value or an item begins, or an action of Go's templates anywhere on the line.
const BARE = /^[ \t-]*(?:[\w./-]+: +)?(?=\{\{)/;
const ACTION = /\{\{-? *(?:[.$]|\/\*|(?:if|else|end|range|with|include|template|define|toYaml|tpl)\b)/;

/**
 * The better error for a text that could not be read because it is a template. Valid YAML may hold `{{` too,
 * as an alert's description does, so only the line at fault and those next to it are asked.
 */
export function templateErrorIn(text: string, { line }: InputError): InputError | undefined {
  if (line === undefined) return undefined;
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/, line + 1);
  const near = [line - 1, line, line + 1].map((at) => ({
    at,
    index: BARE.exec(lines[at - 1] ?? "")?.[0].length,
  }));
  // A template that opens with a condition is at fault from there on, wherever the parser gave up.
  const opening = lines.findIndex((it) => it.startsWith("{{"));
  const { at, index = -1 } =
    opening >= 0
      ? { at: opening + 1, index: 0 }
      : (near.find((it) => it.index !== undefined) ?? { at: line, index: lines[line - 1]?.search(ACTION) });
  if (index < 0) return undefined;
  return new InputError(
    "This is a template, such as Helm's, and not yet YAML. Render it first, as with `helm template`, or put {{ … }} in quotes if it is text",
    { line: at, column: index + 1 },
  );
}

/** Whether a text that could not be read is a template, wherever in it the error is. */
export function isTemplate(text: string, error: InputError): boolean {
  return templateErrorIn(text, error) !== undefined || text.split("\n").some((line) => BARE.test(line));
}
