// Diagnostics about an earlier text of a file, which stay on their lines while it is edited.
import { Diagnostic, Disposable, languages, type TextDocument, Uri, workspace } from "vscode";
import { followRange, type Snapshot } from "./snapshots.ts";

const DELAY_MS = 100;

/** A diagnostic, and the text that its range is in. */
export interface Underline {
  readonly file: string;
  readonly snapshot: Snapshot;
  readonly diagnostic: Diagnostic;
}

/** One collection of them. */
export class Underlines {
  readonly #collection;
  readonly #subscriptions: Disposable;
  #underlines: readonly Underline[] = [];
  #drawn = new Map<string, string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(name: string) {
    this.#collection = languages.createDiagnosticCollection(name);
    const edited = ({ uri }: TextDocument) => {
      if (!this.#drawn.has(uri.fsPath)) return;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.set(this.#underlines), DELAY_MS);
    };
    this.#subscriptions = Disposable.from(
      this.#collection,
      workspace.onDidChangeTextDocument(({ document }) => edited(document)),
      workspace.onDidCloseTextDocument(edited),
    );
  }

  /** Replaces them all. */
  set(underlines: readonly Underline[]): void {
    const before = this.#drawn;
    this.#underlines = underlines;
    this.#drawn = new Map();
    for (const file of new Set([...before.keys(), ...underlines.map(({ file }) => file)])) {
      const diagnostics = underlines.filter((it) => it.file === file).map(moved);
      const drawing = JSON.stringify(diagnostics);
      if (diagnostics.length > 0) this.#drawn.set(file, drawing);
      // VS Code takes even the same diagnostics for a change, and then cancels an open request for fixes.
      if (drawing !== before.get(file)) this.#collection.set(Uri.file(file), diagnostics);
    }
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#subscriptions.dispose();
  }
}

function moved({ file, snapshot, diagnostic: { range, message, severity } }: Underline): Diagnostic {
  const diagnostic = new Diagnostic(followRange(file, snapshot, range), message, severity);
  return Object.assign(diagnostic, { source: "trimtab" });
}
