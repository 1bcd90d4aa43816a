// The connection that every part of the watch shows.
import type { AdmissionEntry, OperatorClient, GatewayError, Mirror, RowChange } from "@trimtab/protocol";
import { LOAD_FAULT } from "@trimtab/protocol/messages";
import type { SourceLine } from "@trimtab/protocol/record";
import { EventEmitter, Location, Range, Uri, workspace } from "vscode";
import { LINE_END } from "../range.ts";
import { followRange, LoadedCode, type Snapshot } from "../snapshots.ts";
import { Fleet } from "./fleet.ts";
import { findSource } from "./paths.ts";
import { isLocal, isOwn, type Target } from "./target.ts";

// A busy operator changes far more often than anyone can read.
const REDRAW_MS = 300;
// Ages grow with no news.
const TICK_MS = 5000;
const MOST_ADMISSIONS = 20;

/** How the extension stands with an operator. Without a target it is `none`, `several` or `off`. */
export type Phase = Idle | "connecting" | "connected" | "down" | "wrong-token" | "refused";

/** Why there is no target: no operator runs, several do, or the user has disconnected. */
export type Idle = "none" | "several" | "off";

/** One target, for as long as it is watched, across its restarts. */
export interface Link {
  readonly target: Target;
  readonly client: OperatorClient;
  readonly mirror: Mirror;
  readonly fleet: Fleet;
  /** The latest calls of its webhooks, the newest first. */
  readonly admissions: readonly AdmissionEntry[];
}

/** A line that an operator names. */
export interface Blame {
  readonly source: SourceLine;
  /** Whether it is a line of the save that did not load, and not of the code that runs. */
  readonly isOfLoad?: boolean;
}

/** From a source's column to the end of its line. */
export function rangeAt({ line, column }: SourceLine): Range {
  return new Range(Math.max(0, line - 1), Math.max(0, column - 1), Math.max(0, line - 1), LINE_END);
}

/** The paths of the workspace's folders. */
export function workspaceFolders(): string[] {
  return (workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
}

/** At most one link, and the news of it. */
export class Session {
  readonly #changed = new EventEmitter<ReadonlySet<string>>();
  readonly #linked = new EventEmitter<Link | undefined>();
  /** Fires at most a few times a second, with the keys of the objects that changed. */
  readonly onDidChange = this.#changed.event;
  /** Fires when the link is replaced or ended, and not when its operator restarts. */
  readonly onDidLink = this.#linked.event;
  readonly #running = new LoadedCode();
  readonly #unloaded = new LoadedCode();
  readonly #ticker = setInterval(() => this.#link && this.#announce(), TICK_MS);
  #link: Link | undefined;
  #idle: Idle = "none";
  #turn = 0;
  #keys = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  get link(): Link | undefined {
    return this.#link;
  }

  /** The link, while there is something to show of it: what is so, or what was last known. */
  get shown(): Link | undefined {
    const link = this.#link;
    const wasKnown = link?.mirror.loaded && link.mirror.operator && link.client.status.state !== "closed";
    return wasKnown ? link : this.live;
  }

  /** The link, while its address answers. */
  get live(): Link | undefined {
    return this.phase === "connected" ? this.#link : undefined;
  }

  get phase(): Phase {
    if (!this.#link) return this.#idle;
    const { status } = this.#link.client;
    if (status.state === "closed") return status.error.code === "token" ? "wrong-token" : "refused";
    if (status.state === "disconnected") return "down";
    return status.state === "connected" && this.#link.mirror.loaded ? "connected" : "connecting";
  }

  /** Why the link is down or refused. */
  get error(): GatewayError | undefined {
    const status = this.#link?.client.status;
    return status && "error" in status ? status.error : undefined;
  }

  /** The operator's name, or else its address. */
  get name(): string {
    if (!this.#link) return "";
    const { target, mirror } = this.#link;
    const known = mirror.operator?.name ?? mirror.roster?.operator;
    if (known !== undefined) return known;
    return isLocal(target)
      ? target.operator
      : "context" in target
        ? target.context
        : new URL(target.url).host;
  }

  /** The operator's name, and of a deployed one its context. */
  get title(): string {
    const context = this.#link?.mirror.roster?.context;
    return context === undefined ? this.name : `${this.name} in ${context}`;
  }

  /** Watches a target in place of the current one. It gives nothing if a later call has overtaken it. */
  async open(target: Target): Promise<Link | undefined> {
    const turn = ++this.#turn;
    const { connect } = await import("@trimtab/protocol/node");
    if (turn !== this.#turn) return undefined;
    const client = connect(target);
    const admissions: AdmissionEntry[] = [];
    const link = { target, client, mirror: client.mirror(), fleet: new Fleet(), admissions };
    client.follow({
      filter: { types: ["admission"] },
      recent: MOST_ADMISSIONS,
      onEntries: (entries) => {
        admissions.unshift(...entries.filter((entry) => entry.type === "admission").reverse());
        admissions.splice(MOST_ADMISSIONS);
        this.#announce();
      },
    });
    client.onStatus(() => this.#announce());
    link.mirror.onChange((changes) => {
      link.fleet.apply(changes);
      if (link === this.#link) this.#noteLoads(link.mirror);
      this.#announce(changes);
    });
    this.#replace(link);
    return link;
  }

  /** Ends the link, if there is one. */
  close(why: Idle): void {
    this.#turn++;
    if (!this.#link && why === this.#idle) return;
    this.#idle = why;
    this.#replace(undefined);
  }

  /** The workspace's file for a line of the operator's. Another local project's files are never taken for ours. */
  fileOf({ file }: SourceLine): Uri | undefined {
    const target = this.#link?.target;
    if (!target) return undefined;
    const folders = workspaceFolders();
    const path = findSource(file, folders, !isLocal(target) || isOwn(target, folders));
    return path === undefined ? undefined : Uri.file(path);
  }

  /** A file as it was when the operator read it. */
  snapshotFor({ isOfLoad }: Blame, file: string): Snapshot {
    return (isOfLoad ? this.#unloaded : this.#running).of(file);
  }

  /** Where a line of the operator's is in the workspace now, after whatever edits it has not loaded. */
  locate(blame: Blame): Location | undefined {
    const uri = this.fileOf(blame.source);
    if (!uri) return undefined;
    const snapshot = this.snapshotFor(blame, uri.fsPath);
    return new Location(uri, followRange(uri.fsPath, snapshot, rangeAt(blame.source)));
  }

  dispose(): void {
    clearInterval(this.#ticker);
    this.#running.dispose();
    this.#unloaded.dispose();
    this.#changed.dispose();
    this.#linked.dispose();
    this.close("off");
    clearTimeout(this.#timer);
  }

  #noteLoads({ replicas, faults }: Mirror) {
    const starts = replicas.flatMap(({ operator }) => operator?.started ?? []);
    this.#running.note(starts.length > 0 ? Math.max(...starts) : undefined);
    this.#unloaded.note(JSON.stringify(faults.get(LOAD_FAULT)));
  }

  #replace(link: Link | undefined) {
    this.#link?.client.close();
    this.#link = link;
    this.#linked.fire(link);
    this.#announce();
  }

  #announce(changes: readonly RowChange[] = []) {
    for (const { table, key } of changes) if (table === "objects") this.#keys.add(key);
    this.#timer ??= setTimeout(() => {
      const keys = this.#keys;
      this.#keys = new Set();
      this.#timer = undefined;
      this.#changed.fire(keys);
    }, REDRAW_MS);
  }
}
