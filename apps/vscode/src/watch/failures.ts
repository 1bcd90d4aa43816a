// Failing objects, crashes and failed loads as diagnostics on the lines that threw. They are made from state, so
// recovery clears them.
import type { ObjectState } from "@trimtab/protocol";
import { LOAD_FAULT } from "@trimtab/protocol/messages";
import { printable, type SourceLine } from "@trimtab/protocol/record";
import { describeCount, describeCrash, describeState } from "@trimtab/protocol/wording";
import { Diagnostic, DiagnosticSeverity, Disposable } from "vscode";
import { type Underline, Underlines } from "../underlines.ts";
import { crashOf, failingNow, whyNotLoaded } from "./health.ts";
import { type Blame, type Link, rangeAt, type Session } from "./session.ts";

const MOST_LINES = 100;

interface Failure extends Blame {
  readonly message: string;
  readonly severity?: DiagnosticSeverity;
}

/** Keeps one diagnostic on each line at which something fails. */
export function showFailures(session: Session): Disposable {
  const underlines = new Underlines("trimtab-runs");
  let shown = "";
  const listener = session.onDidChange(() => {
    const link = session.shown;
    const failures = link ? [...loadFailureOf(link), ...crashesOf(link), ...runFailuresOf(link)] : [];
    const outline = JSON.stringify([
      failures,
      link?.mirror.operator?.instance,
      link?.mirror.faults.get(LOAD_FAULT),
    ]);
    if (outline === shown) return;
    shown = outline;
    underlines.set(failures.flatMap((failure) => underlineOf(session, failure)));
  });
  return Disposable.from(underlines, listener);
}

function loadFailureOf({ mirror }: Link): Failure[] {
  const { source, error } = mirror.faults.get(LOAD_FAULT) ?? {};
  if (!source || !error) return [];
  return [{ source, isOfLoad: true, message: `The last save did not load: ${whyNotLoaded(error)}` }];
}

function crashesOf({ mirror }: Link): Failure[] {
  return mirror.replicas.flatMap((replica) => {
    const { pod } = replica;
    const crash = crashOf(replica);
    // A Pod comes back with the code that crashed, and a local operator with its mend.
    if (!crash?.source || (crash.isOver && pod === undefined)) return [];
    const who = pod === undefined ? "The operator" : `Pod ${pod}`;
    const why = describeCrash({ ...crash, source: undefined });
    return {
      source: crash.source,
      message: `${who} crashed${crash.isOver ? ", and has started again" : ""}: ${why}`,
      severity: crash.isOver ? DiagnosticSeverity.Warning : DiagnosticSeverity.Error,
    };
  });
}

function runFailuresOf(link: Link): Failure[] {
  const lines = new Map<string, { source: SourceLine; first: ObjectState; others: number }>();
  for (const state of failingNow(link)) {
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
      describeState(first, link.client.now()) +
      (others > 0 ? `\nThe same line fails for ${describeCount(others, "other object")}.` : ""),
  }));
}

function underlineOf(session: Session, failure: Failure): Underline[] {
  const { source, message, severity } = failure;
  const file = session.fileOf(source)?.fsPath;
  if (file === undefined) return [];
  const origin = file === source.file ? "" : `\nThe operator's own copy is ${source.file}, and may differ.`;
  const diagnostic = new Diagnostic(rangeAt(source), printable(message + origin), severity);
  return [{ file, snapshot: session.snapshotFor(failure, file), diagnostic }];
}
