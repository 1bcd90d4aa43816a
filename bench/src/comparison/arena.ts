// One contender on a fresh control plane, with a backlog, and a watch that sees each status arrive.
import { EventEmitter, once } from "node:events";
import type { ObjectOf } from "trimtab";
import type { ConfigMap } from "trimtab/kinds";
import { countRequests, listAll, patch, type RequestCounts } from "../api-server.ts";
import { Widget } from "../widget.js";
import { createWidgets, payloadFor, watchWidgets, WIDGETS } from "../widgets.ts";
import { Stage } from "./stage.ts";

/** A stage with Widgets on it. */
export class Arena implements AsyncDisposable {
  readonly stage: Stage;
  /** The Widgets that have had a status, in the order that they got it. */
  readonly served: string[] = [];
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #observed = new Map<string, number>();
  readonly #generations = new Map<string, number>();
  #size = 0;
  #edits = 0;

  /** Starts its control plane. */
  static async open(): Promise<Arena> {
    return new Arena(await Stage.open({ crds: [Widget] }));
  }

  private constructor(stage: Stage) {
    this.stage = stage;
  }

  /** Creates the backlog, and begins to watch it. */
  async fill(size: number, spec: { secret?: string } = {}): Promise<void> {
    this.#size = size;
    const from = await createWidgets(this.stage.plane, size, this.stage.signal, { spec });
    this.stage.rely(this.#watch(from));
  }

  /** Resolves once this many Widgets have a status. */
  async reach(count: number): Promise<void> {
    while (this.served.length < count) await once(this.#changes, "served", { signal: this.stage.signal });
  }

  /** Changes a Widget's payload, and gives the milliseconds until its status shows that. */
  async edit(name: string): Promise<number> {
    const generation = (this.#generations.get(name) ?? 1) + 1;
    this.#generations.set(name, generation);
    const body = { spec: { payload: payloadFor(name, generation) } };
    const start = performance.now();
    const shown = async (): Promise<number> => {
      while ((this.#observed.get(name) ?? 0) < generation) {
        await once(this.#changes, `widget ${name}`, { signal: this.stage.signal });
      }
      return performance.now() - start;
    };
    const [milliseconds] = await Promise.all([shown(), patch(this.stage, `${WIDGETS}/${name}`, body)]);
    this.#edits++;
    return milliseconds;
  }

  /** What the API server has counted so far, less this arena's own edits. */
  async count(): Promise<RequestCounts> {
    const { requests, writes, refused } = await countRequests(this.stage.plane, this.stage.signal);
    return { requests: requests - this.#edits, writes: writes - this.#edits, refused };
  }

  /** Throws unless each Widget owns a ConfigMap with its latest payload, and `more`. No figure counts without this. */
  async verify(more: Record<string, string> = {}): Promise<void> {
    let right = 0;
    const path = "/api/v1/namespaces/default/configmaps";
    for await (const { metadata, data } of listAll<ObjectOf<typeof ConfigMap>>(
      this.stage.plane,
      path,
      this.stage.signal,
    )) {
      const wanted = { ...more, payload: payloadFor(metadata.name, this.#generations.get(metadata.name)) };
      const isOwned = metadata.ownerReferences?.some(({ name }) => name === metadata.name);
      if (isOwned && Object.entries(wanted).every(([key, value]) => data?.[key] === value)) right++;
    }
    if (right !== this.#size)
      throw new Error(`Only ${right} of ${this.#size} Widgets have the right ConfigMap.`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stage[Symbol.asyncDispose]();
  }

  async #watch(from: string): Promise<void> {
    for await (const { metadata, status } of watchWidgets(this.stage.plane, from, this.stage.signal)) {
      if (!status?.observedGeneration) continue;
      if (!this.#observed.has(metadata.name)) this.served.push(metadata.name);
      this.#observed.set(metadata.name, status.observedGeneration);
      this.stage.noteProgress();
      this.#changes.emit("served");
      this.#changes.emit(`widget ${metadata.name}`);
    }
  }
}
