// How the commands that check files show what they found.
import type { Finding } from "@trimtab/crd/finding";
import { describeCount } from "@trimtab/protocol/wording";
import { InputFailure } from "../files/input.ts";
import { type Line, print, printJson, type Style, styled, tell } from "../terminal/output.ts";

const STYLES: Record<Finding["severity"], Style> = { error: "red", warning: "yellow", note: "cyan" };
// A file within its limits can have half a million findings, each with a path of many long names.
const MOST_CHARACTERS = 10_000_000;

/**
 * Prints findings by file and place, as lines or as one JSON list, and makes the exit code 1 if any is an error.
 * `passed` says what it means that none is, such as "2 CRDs are valid".
 */
export function reportFindings(
  findings: readonly Finding[],
  options: { json?: boolean; passed: string },
): void {
  const files = [...new Set(findings.map(({ file }) => file))];
  const order = new Map(files.map((file, index) => [file, index]));
  const rank = ({ file }: Finding) => order.get(file) ?? 0;
  const sorted = findings.toSorted((a, b) => rank(a) - rank(b) || a.line - b.line || a.column - b.column);
  const listed = shortened(sorted);
  const failed = findings.some(({ severity }) => severity === "error");
  if (failed) process.exitCode = 1;
  if (options.json) return printJson(listed.map(({ atKey, ...finding }) => finding));

  print(listed.map(findingLine));
  const counts = Object.keys(STYLES).flatMap((severity) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    return length === 0 ? [] : describeCount(length, severity);
  });
  const sentences = [failed ? "" : options.passed, counts.join(", ")].filter((text) => text !== "");
  tell([styled(failed ? "red" : "green", `${sentences.join(". ")}.`)]);
}

function shortened(findings: readonly Finding[]): readonly Finding[] {
  let characters = 0;
  const count = findings.findIndex(
    ({ message, path }) => (characters += message.length + path.join().length) > MOST_CHARACTERS,
  );
  const first = findings[count];
  if (!first) return findings;
  const message = `${findings.length - count} more findings are not listed.`;
  return [...findings.slice(0, count), { ...first, severity: "note", code: "too-many", path: [], message }];
}

/** A finding in the form that editors and CI systems make a link of. */
export function findingLine({ file, line, column, severity, message, code }: Finding): Line {
  return [
    styled("bold", `${file}:${line}:${column}: `),
    styled(STYLES[severity], `${severity}: `),
    message,
    styled("dim", ` [${code}]`),
  ];
}

/** The finding for a file that could not be read as objects, so that `--json` holds it too. Throws any other error. */
export function unreadable(error: unknown): Finding {
  if (!(error instanceof InputFailure)) throw error;
  const { line = 1, column = 1, message } = error.cause;
  const place = { file: error.file, line, column, end: { line, column } };
  return { ...place, severity: "error", code: "unreadable", path: [], message: `${message}.` };
}
