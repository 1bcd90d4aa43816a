// The log of runs, in the same lines as `trimtab logs`. It is a plain channel in the log language, because a
// LogOutputChannel would stamp each line with the time it arrived, which is wrong for history and after a reconnection.
import type { Entry, SubjectFilter } from "@trimtab/protocol";
import { describeObject, type SourceLine } from "@trimtab/protocol/record";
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
  window,
  workspace,
} from "vscode";
import { clockOf } from "./nodes.ts";
import { Printed } from "./printed.ts";
import { type RetryCount, RetryFilter } from "./retry-filter.ts";
import type { Link, Session } from "./session.ts";

const RECENT = 50;
// After Disconnect and Connect, this many are searched for what came meanwhile.
const MOST_MISSED = 1000;
const FAULTS = ["fault-began", "fault-ended"] as const;
const MOST_FILES = 1000;
const LINKED_LINES = 5000;

/** What to tail. */
export interface Scope {
  readonly title: string;
  readonly filter: SubjectFilter;
}

/** What the channel holds. It outlasts a connection. */
interface Page {
  readonly scope: Scope;
  readonly printed: Printed;
  readonly retries: RetryFilter;
  /** The name of the operator, once one has been followed. */
  operator?: string;
}

class SourceLink extends DocumentLink {
  readonly source: SourceLine;

  constructor(range: Range, source: SourceLine) {
    super(range);
    this.source = source;
  }
}

/** The tail of one scope at a time. */
export class Tail {
  readonly #session: Session;
  readonly #subscriptions: Disposable[];
  /** The files that were printed, by the name that they were printed with. */
  readonly #files = new Map<string, string>();
  #channel: OutputChannel | undefined;
  #page: Page | undefined;
  #stops: (() => void)[] = [];

  constructor(session: Session) {
    this.#session = session;
    this.#subscriptions = [session.onDidLink((link) => this.#follow(link))];
  }

  /** Shows the log, and begins it anew unless it already follows this scope. */
  show(scope: Scope): void {
    (this.#channel ??= this.#open()).show(true);
    if (JSON.stringify(scope) === JSON.stringify(this.#page?.scope)) return;
    this.#begin(scope);
    this.#follow(this.#session.link);
  }

  dispose(): void {
    this.#stop();
    Disposable.from(...this.#subscriptions).dispose();
  }

  #open(): OutputChannel {
    const channel = window.createOutputChannel("Trimtab Reconciles", "log");
    const links = languages.registerDocumentLinkProvider(
      { scheme: "output" },
      {
        provideDocumentLinks: (document) => this.#linksIn(document),
        resolveDocumentLink: (link) => {
          const place = link instanceof SourceLink && this.#session.locate(link);
          if (place) link.target = place.uri.with({ fragment: `L${place.range.start.line + 1}` });
          return link;
        },
      },
    );
    this.#subscriptions.push(channel, links);
    return channel;
  }

  #begin(scope: Scope): Page {
    this.#channel?.clear();
    return (this.#page = { scope, printed: new Printed(), retries: new RetryFilter() });
  }

  #stop() {
    for (const stop of this.#stops.splice(0)) stop();
  }

  #follow(link: Link | undefined) {
    this.#stop();
    const page = this.#page;
    if (!page) return;
    if (!link) return this.#mark("No operator is connected. The log goes on when one is.");
    const name = link.mirror.operator?.name;
    if (name === undefined) {
      // Whose log it is decides whether the page goes on.
      this.#stops.push(link.mirror.onChange(() => link.mirror.operator && this.#follow(link)));
      return;
    }
    // Another operator has other controllers and objects.
    const own = (page.operator ?? name) === name ? page : this.#begin(EVERYTHING);
    own.operator = name;
    this.#mark(`Tailing ${own.scope.title} of ${this.#session.title}`);
    this.#listen(link, own);
  }

  #listen({ client, mirror }: Link, { scope, printed, retries }: Page) {
    const isNews = printed.newsSinceNow();
    let isCatchingUp = !printed.isEmpty;
    const print = (entries: readonly Entry[]) => {
      printed.add(entries);
      const place = (source: SourceLine) => this.#place(source);
      const items = retries.pass(entries);
      this.#print(items.flatMap((it) => (it.type === "retries" ? [countLine(it)] : entryLines(it, place))));
    };
    let isAway = false;
    this.#stops.push(
      client.onStatus(({ state }) => {
        if (state === "disconnected" && !isAway) this.#mark("Lost the operator. Waiting for it to return");
        isAway = state === "disconnected";
      }),
      client.tail({
        filter: { ...scope.filter, types: NEWS },
        recent: isCatchingUp ? MOST_MISSED : RECENT,
        onEntries: (entries) => {
          const news = entries.filter(isNews);
          if (isCatchingUp && news.length >= MOST_MISSED)
            this.#mark("Gap: more happened while the log was not connected than it can show");
          print(news);
        },
        onCurrent: () => {
          isCatchingUp = false;
          if (scope !== EVERYTHING) for (const { error } of mirror.faults.values()) this.#mark(error.message);
        },
        onGap: (gap) => this.#print([gapLine(gap)]),
        onError: ({ message }) => this.#mark(message),
      }),
    );
    // A fault, such as a save that does not load, is about no object and bears on all.
    if (scope !== EVERYTHING)
      this.#stops.push(client.follow({ filter: { types: FAULTS }, onEntries: print }));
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
    if (this.#files.size < MOST_FILES) this.#files.set(oneLine(file), source.file);
    return describeSource({ ...source, file });
  }

  #linksIn(document: TextDocument): DocumentLink[] {
    if (!document.uri.path.includes("Trimtab Reconciles")) return [];
    const links: DocumentLink[] = [];
    for (let line = Math.max(0, document.lineCount - LINKED_LINES); line < document.lineCount; line++) {
      const { text } = document.lineAt(line);
      const [start, colon] = [text.lastIndexOf("  ") + 2, text.lastIndexOf(":")];
      const file = this.#files.get(text.slice(start, colon));
      if (file === undefined) continue;
      const source = { file, line: Number(text.slice(colon + 1)) || 1, column: 1 };
      links.push(new SourceLink(new Range(line, start, line, text.length), source));
    }
    return links;
  }
}

function countLine({ first, last, count }: RetryCount): Line {
  const what = count === 1 ? "1 retry has" : `${count} retries have`;
  const subject = `${describeObject(first.run.object)} ${first.run.id}`;
  return [
    `--- ${subject}: ${what} failed in the same way by ${clockOf(last.time)}. Repeats are only counted ---`,
  ];
}

/** The scope that leaves nothing out. */
export const EVERYTHING: Scope = { title: "everything", filter: {} };
