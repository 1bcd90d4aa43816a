// Underlines what is wrong in open YAML documents, and offers to mend it.
import { isDeepStrictEqual } from "node:util";
import type { Finding } from "@trimtab/crd/finding";
import type { Review } from "@trimtab/crd/review";
import {
  CodeAction,
  CodeActionKind,
  type CodeActionProvider,
  Diagnostic,
  DiagnosticSeverity,
  Disposable,
  languages,
  type Range,
  type TextDocument,
  workspace,
  WorkspaceEdit,
} from "vscode";
import { inert } from "../inert.ts";
import type { Kinds } from "../kinds.ts";
import { rangeOf } from "../range.ts";
import { Committed } from "./committed.ts";
import type { Definitions } from "./definitions.ts";
import { CRD_KIND, isChartTemplate, isYaml, readingOf } from "./documents.ts";
import type { Kustomizations } from "./kustomizations.ts";

// A short file is checked between two keys. A long one would hold up completion, so it waits for a pause.
const DELAY_MS = 20;
const LONG_DELAY_MS = 300;
const LONG_FILE_LINES = 2000;
const MOST_FIXED_AT_ONCE = 10;

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  note: DiagnosticSeverity.Hint,
};

/** Checks a document when it, the known kinds, a kustomization or the last commit change. */
export class Diagnostics implements CodeActionProvider {
  readonly #kinds: Kinds;
  readonly #definitions: Definitions;
  readonly #kustomizations: Kustomizations;
  readonly #committed = new Committed();
  readonly #collection = languages.createDiagnosticCollection("trimtab-yaml");
  readonly #timers = new Map<TextDocument, NodeJS.Timeout>();
  readonly #edited = new WeakSet<TextDocument>();
  readonly #reviews = new WeakMap<TextDocument, { version: number; reviews: readonly Review[] }>();
  readonly #subscriptions: Disposable;

  constructor(kinds: Kinds, definitions: Definitions, kustomizations: Kustomizations) {
    this.#kinds = kinds;
    this.#definitions = definitions;
    this.#kustomizations = kustomizations;
    const checkAll = () => workspace.textDocuments.forEach((document) => this.#schedule(document));
    const edited = (document: TextDocument) => {
      this.#edited.add(document);
      clearTimeout(this.#timers.get(document));
      this.#timers.delete(document);
      this.#schedule(document);
    };
    this.#subscriptions = Disposable.from(
      this.#collection,
      this.#committed,
      this.#committed.onDidChange((document) => this.#schedule(document)),
      kinds.onDidChange(checkAll),
      kustomizations.onDidChange(checkAll),
      workspace.onDidOpenTextDocument(edited),
      workspace.onDidChangeTextDocument(
        ({ document, contentChanges }) => contentChanges.length > 0 && edited(document),
      ),
      workspace.onDidCloseTextDocument(({ uri }) => this.#collection.delete(uri)),
    );
    workspace.textDocuments.forEach(edited);
  }

  async provideCodeActions(document: TextDocument, range: Range): Promise<CodeAction[]> {
    const { version, reviews = [] } = this.#reviews.get(document) ?? {};
    const here = reviews.filter(({ finding }) => rangeOf(finding).intersection(range));
    if (here.length === 0) return [];
    const { fixesFor } = await import("@trimtab/crd/fix");
    if (version !== document.version) return [];
    return here.slice(0, MOST_FIXED_AT_ONCE).flatMap(({ finding, object }) =>
      (object ? fixesFor(finding, object, document.getText()) : []).map(({ title, span, text }, index) => {
        const action = new CodeAction(inert(title), CodeActionKind.QuickFix);
        action.edit = new WorkspaceEdit();
        action.edit.replace(document.uri, rangeOf(span), text);
        action.diagnostics = [diagnosticOf(finding, document)];
        action.isPreferred = index === 0 && text !== "";
        return action;
      }),
    );
  }

  dispose(): void {
    this.#subscriptions.dispose();
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #schedule(document: TextDocument): void {
    if (this.#timers.has(document) || !isYaml(document)) return;
    const check = () => {
      this.#timers.delete(document);
      this.#check(document).catch(console.error);
    };
    this.#timers.set(
      document,
      setTimeout(check, document.lineCount > LONG_FILE_LINES ? LONG_DELAY_MS : DELAY_MS),
    );
  }

  async #check(document: TextDocument): Promise<void> {
    if (!isYaml(document)) return;
    const { version } = document;
    if (this.#edited.delete(document)) await this.#definitions.update(document);
    const reviews = await this.#review(document);
    if (version !== document.version || !isYaml(document)) return;
    const last = this.#collection.has(document.uri) ? this.#reviews.get(document) : undefined;
    const [before, now] = [last?.reviews, reviews].map((each) => each?.map(({ finding }) => finding));
    this.#reviews.set(document, { version, reviews });
    // VS Code takes even the same diagnostics for a change, and then cancels an open request for fixes.
    if (last?.version === version && isDeepStrictEqual(before, now)) return;
    const diagnostics = reviews.map(({ finding }) => diagnosticOf(finding, document));
    this.#collection.set(document.uri, diagnostics);
  }

  async #review(document: TextDocument): Promise<Review[]> {
    const text = document.getText();
    const crds = this.#kinds.all().map(({ crd }) => crd);
    const mayHoldCrd = text.includes(CRD_KIND);
    const groups = [...new Set(crds.map(({ spec }) => `${spec.group}/`))];
    if ((!mayHoldCrd && !groups.some((group) => text.includes(group))) || isChartTemplate(document))
      return [];
    const { reviewFile } = await import("@trimtab/crd/review");
    const file = workspace.asRelativePath(document.uri, false);
    const committed = mayHoldCrd ? this.#committed.of(document) : [];
    const isPatch = this.#kustomizations.isPatch(document.uri);
    return reviewFile(await readingOf(document), { file, crds, committed, isPatch });
  }
}

function diagnosticOf(finding: Finding, document: TextDocument): Diagnostic {
  const at = document.validateRange(rangeOf(finding));
  // A syntax error has only a start.
  const range = at.isEmpty ? at.with({ end: document.lineAt(at.start).range.end }) : at;
  const diagnostic = new Diagnostic(range, finding.message, SEVERITIES[finding.severity]);
  diagnostic.source = "trimtab";
  diagnostic.code = finding.code;
  return diagnostic;
}
