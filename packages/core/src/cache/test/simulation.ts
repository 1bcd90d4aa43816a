// An overlay between a model of the server's history and a watch that lags. It checks each step it takes.
import assert from "node:assert/strict";
import type { ApiRequest } from "../../client/request.ts";
import { ConfigMap } from "../../kinds/index.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { Overlay, type Change } from "../overlay.ts";
import { judgeEcho, Write, type Answer } from "../write.ts";

/** `put` creates or edits, and `relabel` moves an object into or out of the selector. */
export type Action = "put" | "relabel" | "delete" | "no-op" | "get";

type Stored = KubeObject & { spec: { ours: number; theirs: number; selected: boolean } };
type Entry = { key: string; before?: Stored; after?: Stored; own: boolean };
type Call = { key: string; answer: Answer; version: number; write?: Write; changesAtStart: number };

const KEYS = ["a", "b"];
const WRITER = {};
const idOf = (object?: KubeObject) =>
  object ? `${object.metadata.uid}@${object.metadata.resourceVersion}` : "none";

/** Version `n` is the state after the first `n` entries of the history. */
export class Simulation {
  readonly overlay = new Overlay<Write>((key, before, after) => {
    assert.equal(idOf(before), idOf(this.#told.get(key)), "the view listener missed a step");
    this.#told.set(key, after);
  });
  /** The versions that were judged to be echoes. */
  readonly echoes: number[] = [];
  readonly #selects: boolean;
  readonly #history: Entry[] = [];
  readonly #calls: Call[] = [];
  readonly #told = new Map<string, KubeObject | undefined>();
  readonly #gone = new Set<string>();
  // `read` holds what readers were given since they last heard of a change.
  readonly #keys = new Map(KEYS.map((key) => [key, { floor: 0, changes: 0, read: new Set<string>() }]));
  #position = 0;
  #listAt: number | undefined;

  constructor(selects: boolean) {
    this.#selects = selects;
    this.overlay.listing();
    this.overlay.listed([], "0");
  }

  foreign(key: string, action: Action): void {
    this.#perform(key, action, false);
  }

  /** The server handles our call at once. Its answer stays under way until `answer`. */
  own(key: string, action: Action): void {
    const before = this.#at(key);
    const cached = this.overlay.get(key) as Stored | undefined;
    if (!before && action !== "put" && action !== "relabel") return;
    this.#perform(key, action, true);
    const object = this.#at(key);
    const request: ApiRequest = {
      verb: action === "delete" ? "delete" : "patch",
      kind: ConfigMap,
      query: { fieldManager: "us" },
    };
    this.#calls.push({
      key,
      answer: object
        ? { type: "stored", object, created: !before }
        : { type: "removed", uid: before!.metadata.uid },
      version: Number(object?.metadata.resourceVersion),
      write: action === "get" ? undefined : new Write(WRITER, key, request, cached),
      changesAtStart: this.#keys.get(key)!.changes,
    });
  }

  answer(index = 0, lost = false): void {
    const [call] = this.#calls.splice(index % (this.#calls.length || 1), 1);
    if (!call) return;
    const { key, answer, write } = call;
    const state = this.#keys.get(key)!;
    if (lost) return write?.settle(undefined);
    if (answer.type === "removed") {
      this.#gone.add(answer.uid);
      this.overlay.removed(key, answer.uid, write);
    } else {
      const inView = this.#inView(answer.object as Stored) !== undefined;
      // An object that is outside the selector, and not in the view, is none of the view's business.
      if (inView || this.overlay.get(key)) state.floor = Math.max(state.floor, call.version);
      if (inView && state.changes === call.changesAtStart) state.read.add(idOf(answer.object));
      this.#announce(this.overlay.answered(answer.object, inView, write));
    }
    write?.settle(answer);
    this.#check();
  }

  /** The watch moves on by one version. */
  watch(): void {
    const entry = this.#history[this.#position];
    if (!entry || this.#listAt !== undefined) return;
    const resourceVersion = String(++this.#position);
    const [before, after] = [this.#inView(entry.before), this.#inView(entry.after)];
    if (after) {
      this.#announce(this.overlay.event({ type: before ? "MODIFIED" : "ADDED", object: after }), entry);
    } else if (before) {
      const object = { ...before, metadata: { ...before.metadata, resourceVersion } };
      this.#announce(this.overlay.event({ type: "DELETED", object }), entry);
    }
    this.#check();
  }

  bookmark(): void {
    if (this.#listAt !== undefined) return;
    const object = { metadata: { resourceVersion: String(this.#position) } } as KubeObject;
    this.#announce(this.overlay.event({ type: "BOOKMARK", object }));
    this.#check();
  }

  /** Asks for a list, or delivers the one that was asked for. */
  list(): void {
    const version = this.#listAt;
    if (version === undefined) {
      this.#listAt = this.#history.length;
      return this.overlay.listing();
    }
    this.#listAt = undefined;
    this.#position = version;
    const objects = KEYS.flatMap((key) => this.#inView(this.#at(key, version)) ?? []);
    for (const change of this.overlay.listed(objects, String(version))) this.#announce(change);
    this.#check();
  }

  /** Delivers all that is under way, and checks that the overlay and its readers agree with the server. */
  catchUp(): void {
    if (this.#listAt !== undefined) this.list();
    while (this.#calls.length > 0) this.answer();
    while (this.#position < this.#history.length) this.watch();
    for (const [key, { read }] of this.#keys) {
      const truth = idOf(this.#inView(this.#at(key)));
      assert.equal(idOf(this.overlay.get(key)), truth, "the view did not converge");
      assert.deepEqual([...new Set([...read, truth])], [truth], "a reader never heard of a change");
    }
    this.bookmark();
    assert.equal(this.overlay.pending, 0, "an answer is held for ever");
  }

  #perform(key: string, action: Action, own: boolean): void {
    const before = this.#at(key);
    if (action === "get" || action === "no-op" || (action === "delete" && !before)) return;
    const version = this.#history.length + 1;
    const spec = { ours: 0, theirs: 0, selected: true, ...before?.spec, [own ? "ours" : "theirs"]: version };
    if (action === "relabel") spec.selected = !spec.selected;
    const entry = (manager: string, field: string) => ({
      manager,
      fieldsV1: { "f:spec": { [`f:${field}`]: {} } },
    });
    const metadata = {
      name: key,
      uid: before?.metadata.uid ?? `uid${version}`,
      resourceVersion: String(version),
      managedFields: [...(spec.ours ? [entry("us", "ours")] : []), entry("them", "theirs")],
    };
    const after = action === "delete" ? undefined : ({ metadata, spec } as unknown as Stored);
    this.#history.push({ key, before, after, own });
  }

  #at(key: string, version = this.#history.length): Stored | undefined {
    return this.#history.slice(0, version).findLast((entry) => entry.key === key)?.after;
  }

  #inView(object: Stored | undefined): Stored | undefined {
    return !this.#selects || object?.spec.selected ? object : undefined;
  }

  #announce(change: Change<Write> | undefined, entry?: Entry): void {
    if (!change) return;
    const state = this.#keys.get(change.key)!;
    state.changes++;
    state.read.clear();
    const version = this.#position;
    const unanswered = this.#calls.flatMap(({ key, write }) => (key === change.key && write) || []);
    judgeEcho({ ...change, writes: [...change.writes, ...unanswered] }, WRITER, (echo) => {
      if (!echo) return;
      // That an object which we then deleted left the selector first is no news either.
      const deletedByUs = !change.current && this.#gone.has(change.previous!.metadata.uid);
      assert.ok(entry?.own || deletedByUs, "somebody else's change passed for an echo");
      this.echoes.push(version);
    });
  }

  #check(): void {
    for (const [key, { floor, read }] of this.#keys) {
      const shown = this.overlay.get(key);
      const allowed = [];
      for (let version = Math.max(floor, this.#position); version <= this.#history.length; version++) {
        allowed.push(idOf(this.#inView(this.#at(key, version))));
      }
      assert.ok(allowed.includes(idOf(shown)), "a read went back behind an answer");
      assert.ok(!shown || !this.#gone.has(shown.metadata.uid), "an object that we deleted came back");
      assert.equal(idOf(this.#told.get(key)), idOf(shown), "the view listener was not told");
      read.add(idOf(shown));
    }
  }
}
