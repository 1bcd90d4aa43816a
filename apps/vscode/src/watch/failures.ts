// Failing objects as diagnostics on the lines that threw. They are made from state, so recovery clears them.
import type { ObjectState } from "@trimtab/protocol";
import { printable, type SourceLine } from "@trimtab/protocol/record";
import { describeCount, describeState } from "@trimtab/protocol/wording";
import { Diagnostic, DiagnosticSeverity, Disposable, languages, Range, type Uri } from "vscode";
import type { Link, Session } from "./session.ts";

const MOST_LINES = 100;
// VS Code ends a range with its line.
const LINE_END = 10_000;

interface Failure {
  readonly source: SourceLine;
  readonly message: string;
}

/** Keeps one diagnostic on each line at which objects are failing. */
export function showFailures(session: Session): Disposable {
  const collection = languages.createDiagnosticCollection("trimtab-runs");
  let shown = "[]";
  const listener = session.onDidChange(() => {
    const failures = session.live ? failuresOf(session.live) : [];
    // Setting them again would undo how VS Code has moved them along with the user's edits.
    if (JSON.stringify(failures) === shown) return;
    shown = JSON.stringify(failures);
    collection.clear();
    collection.set(
      failures.flatMap((failure): [Uri, Diagnostic[]][] => {
        const uri = session.fileOf(failure.source);
        return uri ? [[uri, [diagnosticOf(failure, uri)]]] : [];
      }),
    );
  });
  return Disposable.from(collection, listener);
}

function failuresOf({ mirror, fleet }: Link): Failure[] {
  const lines = new Map<string, { source: SourceLine; first: ObjectState; others: number }>();
  for (const state of (mirror.operator?.controllers ?? []).flatMap(({ name }) =>
    fleet.standing(name, "failing"),
  )) {
    const source = state.last?.source;
    if (!source) continue;
    const key = `${source.file}:${source.line}`;
    const known = lines.get(key);
    // The same object speaks for a line each time, whichever ran last.
    const first = known && known.first.object.uid < state.object.uid ? known.first : state;
    lines.set(key, { source, first, others: known ? known.others + 1 : 0 });
  }
  return [...lines.values()].slice(0, MOST_LINES).map(({ source, first, others }) => ({
    source,
    message:
      describeState(first) +
      (others > 0 ? `\nThe same line fails for ${describeCount(others, "other object")}.` : ""),
  }));
}

function diagnosticOf({ source, message }: Failure, uri: Uri): Diagnostic {
  const line = Math.max(0, source.line - 1);
  const range = new Range(line, Math.max(0, source.column - 1), line, LINE_END);
  const origin =
    uri.fsPath === source.file ? "" : `\nThe operator's own copy is ${source.file}, and may differ.`;
  const diagnostic = new Diagnostic(range, printable(message + origin), DiagnosticSeverity.Error);
  diagnostic.source = "trimtab";
  return diagnostic;
}
