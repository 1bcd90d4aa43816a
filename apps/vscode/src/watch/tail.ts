// The log of runs, in the same lines as `trimtab logs`. It is a plain channel in the log language, because a
// LogOutputChannel would stamp each line with the time it arrived, which is wrong for history and after a reconnection.
import type { SubjectFilter } from "@trimtab/protocol";
import type { SourceLine } from "@trimtab/protocol/record";
import {
  describeSource,
  entryLines,
  gapLine,
  type Line,
  NEWS,
  oneLine,
  plainLine,
} from "@trimtab/protocol/wording";
import {
  Disposable,
  DocumentLink,
  languages,
  type OutputChannel,
  Range,
  type TextDocument,
  type Uri,
  window,
  workspace,
} from "vscode";
import type { Link, Session } from "./session.ts";

const RECENT = 50;
const MOST_FILES = 1000;
const LINKED_LINES = 5000;

/** What to tail. */
export interface Scope {
  readonly title: string;
  readonly filter: SubjectFilter;
}

/** The tail of one scope at a time. */
export class Tail {
  readonly #session: Session;
  readonly #subscriptions: Disposable[];
  /** The files that were printed, by the name that they were printed with. */
  readonly #files = new Map<string, Uri>();
  #channel: OutputChannel | undefined;
  #scope: Scope | undefined;
  #stop: (() => void) | undefined;
  #turn = 0;

  constructor(session: Session) {
    this.#session = session;
    this.#subscriptions = [
      session.onDidLink((link) => {
        // Another operator has other controllers and objects.
        if (link && this.#scope) this.#scope = EVERYTHING;
        void this.#follow(link);
      }),
    ];
  }

  /** Shows the log, and begins it anew unless it already follows this scope. */
  async show(scope: Scope): Promise<void> {
    const channel = (this.#channel ??= this.#open());
    channel.show(true);
    if (JSON.stringify(scope) === JSON.stringify(this.#scope)) return;
    this.#scope = scope;
    channel.clear();
    await this.#follow(this.#session.link);
  }

  dispose(): void {
    this.#turn++;
    this.#stop?.();
    Disposable.from(...this.#subscriptions).dispose();
  }

  #open(): OutputChannel {
    const channel = window.createOutputChannel("Trimtab Reconciles", "log");
    const links = languages.registerDocumentLinkProvider(
      { scheme: "output" },
      { provideDocumentLinks: (document) => this.#linksIn(document) },
    );
    this.#subscriptions.push(channel, links);
    return channel;
  }

  async #follow(link: Link | undefined) {
    const turn = ++this.#turn;
    const scope = this.#scope;
    this.#stop?.();
    this.#stop = undefined;
    if (!scope) return;
    if (!link) return this.#mark("No operator is connected. The log goes on when one is.");
    if (turn !== this.#turn) return;

    this.#mark(`Tailing ${scope.title} of ${this.#session.name}`);
    let isAway = false;
    const stopListening = link.client.onStatus(({ state }) => {
      if (state === "disconnected" && !isAway) this.#mark("Lost the operator. Waiting for it to return");
      isAway = state === "disconnected";
    });
    const stopFollowing = link.client.tail({
      filter: { ...scope.filter, types: NEWS },
      recent: RECENT,
      onEntries: (entries) =>
        this.#print(entries.flatMap((entry) => entryLines(entry, (at) => this.#place(at)))),
      onGap: (gap) => this.#print([gapLine(gap)]),
      onError: ({ message }) => this.#mark(message),
    });
    this.#stop = () => {
      stopListening();
      stopFollowing();
    };
  }

  #mark(text: string) {
    this.#print([[`--- ${text} ---`]]);
  }

  #print(lines: readonly Line[]) {
    this.#channel?.append(lines.map((line) => `${plainLine(line)}\n`).join(""));
  }

  #place(source: SourceLine): string {
    const uri = this.#session.fileOf(source);
    if (!uri) return describeSource(source);
    const file = workspace.asRelativePath(uri);
    if (this.#files.size < MOST_FILES) this.#files.set(oneLine(file), uri);
    return describeSource({ ...source, file });
  }

  #linksIn(document: TextDocument): DocumentLink[] {
    if (!document.uri.path.includes("Trimtab Reconciles")) return [];
    const links: DocumentLink[] = [];
    for (let line = Math.max(0, document.lineCount - LINKED_LINES); line < document.lineCount; line++) {
      const { text } = document.lineAt(line);
      const [start, colon] = [text.lastIndexOf("  ") + 2, text.lastIndexOf(":")];
      const target = this.#files
        .get(text.slice(start, colon))
        ?.with({ fragment: `L${text.slice(colon + 1)}` });
      if (target) links.push(new DocumentLink(new Range(line, start, line, text.length), target));
    }
    return links;
  }
}

/** The scope that leaves nothing out. */
export const EVERYTHING: Scope = { title: "everything", filter: {} };
