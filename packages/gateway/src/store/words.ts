// A search by words finds what an entry holds, and also what a screen says of it.
import type { Entry } from "@trimtab/protocol/messages";
import type { ObjectRef, RunOutcome } from "@trimtab/protocol/record";
import { describeSource, entryLines, plainLine } from "@trimtab/protocol/wording";

// What lists call an object whose run ended so, where that is another word.
const STATES: Partial<Record<RunOutcome, string>> = { failed: "failing" };

/** Makes the test of whether an entry, given as JSON, has all the words of `text`. */
export function wordMatcher(text: string): (json: string) => boolean {
  const patterns = text.split(/\s+/).filter(Boolean).map(patternOf);
  if (patterns.length === 0) return () => true;
  return (json) => {
    const entry = JSON.parse(json) as Entry;
    const values = valuesOf(entry, []).join("\n");
    const missing = patterns.filter((pattern) => !pattern.test(values));
    if (missing.length === 0) return true;
    const shown = wordsFor(entry).join("\n");
    return missing.every((pattern) => pattern.test(shown));
  };
}

/** A word with a slash is a name, and a longer name is another: `shop/site-7` does not find `shop/site-70`. */
function patternOf(word: string): RegExp {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  if (!word.includes("/")) return new RegExp(literal, "i");
  const before = /^\w/.test(word) ? "(?<![\\w-])" : "";
  const after = word.endsWith("/") ? "" : "(?![\\w-]|\\.\\w)";
  return new RegExp(before + literal + after, "i");
}

/** Without the names of fields, or every run would match "reason". */
function valuesOf(value: unknown, found: unknown[]): unknown[] {
  if (typeof value !== "object" || value === null) found.push(value);
  else for (const inner of Object.values(value)) valuesOf(inner, found);
  return found;
}

function wordsFor(entry: Entry): string[] {
  const object = objectOf(entry);
  return [
    ...entryLines(entry, describeSource).map(plainLine),
    object ? `${object.kind}/${object.name}` : "",
    entry.type === "run-ended" ? (STATES[entry.outcome] ?? "") : "",
  ];
}

function objectOf(entry: Entry): ObjectRef | undefined {
  if ("run" in entry) return entry.run?.object;
  if ("admission" in entry) return entry.admission.object;
  if ("diagnosis" in entry) return entry.diagnosis.subject?.object;
  return "object" in entry ? entry.object : undefined;
}
