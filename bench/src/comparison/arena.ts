// One contender on a fresh control plane, with a backlog, and a watch that sees each status arrive.
import { EventEmitter, once, setMaxListeners } from "node:events";
import { json } from "node:stream/consumers";
import type { ObjectOf } from "trimtab";
import type { ConfigMap } from "trimtab/kinds";
import type { ControlPlane } from "trimtab/testing";
import { countRequests, listAll, open, type RequestCounts } from "../api-server.ts";
import type { Command } from "../contenders/contenders.ts";
import { createWidgets, payloadFor, startPlane, watchWidgets, WIDGETS } from "../widgets.ts";
import { Running } from "./running.ts";

const PATIENCE_MINUTES = 3;

/** The stage of one run. */
export class Arena implements AsyncDisposable {
  readonly plane: ControlPlane;
  /** Aborts when the run is over, has stalled, or has lost its operator or its watch. */
  readonly signal: AbortSignal;
  /** The Widgets that have had a status, in the order that they got it. */
  readonly served: string[] = [];
  readonly #end = new AbortController();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #observed = new Map<string, number>();
  readonly #generations = new Map<string, number>();
  #size = 0;
  #edits = 0;

  /** Starts its control plane. */
  static async open(): Promise<Arena> {
    return new Arena(await startPlane());
  }

  private constructor(plane: ControlPlane) {
    this.plane = plane;
    this.signal = this.#end.signal;
    setMaxListeners(0, this.signal);
  }

  /** Creates the backlog, and begins to watch it. */
  async fill(size: number, spec: { secret?: string } = {}): Promise<void> {
    this.#size = size;
    const from = await createWidgets(this.plane, size, this.signal, { spec });
    this.#watch(from).catch((error: unknown) => this.#end.abort(error));
  }

  /** Runs `use` while the contender runs, and gives what it returns. */
  async with<T>(
    command: Command,
    use: (operator: Running) => Promise<T>,
    kubeconfig = this.plane.kubeconfig,
  ): Promise<T> {
    await using operator = new Running(command, kubeconfig);
    const fail = (): void => this.#end.abort(operator.exited.reason);
    operator.exited.addEventListener("abort", fail);
    const stalled = new Error(`${command.join(" ")} wrote no status for ${PATIENCE_MINUTES} minutes.`);
    const patience = setTimeout(() => this.#end.abort(stalled), PATIENCE_MINUTES * 60_000);
    const renew = (): void => void patience.refresh();
    this.#changes.on("served", renew);
    try {
      return await use(operator);
    } catch (error) {
      throw this.signal.aborted ? this.signal.reason : error;
    } finally {
      operator.exited.removeEventListener("abort", fail);
      this.#changes.off("served", renew);
      clearTimeout(patience);
    }
  }

  /** Resolves once this many Widgets have a status. */
  async reach(count: number): Promise<void> {
    while (this.served.length < count) await once(this.#changes, "served", { signal: this.signal });
  }

  /** Changes a Widget's payload, and gives the milliseconds until its status shows that. */
  async edit(name: string): Promise<number> {
    const generation = (this.#generations.get(name) ?? 1) + 1;
    this.#generations.set(name, generation);
    const body = { spec: { payload: payloadFor(name, generation) } };
    const start = performance.now();
    const shown = async (): Promise<number> => {
      while ((this.#observed.get(name) ?? 0) < generation) {
        await once(this.#changes, `widget ${name}`, { signal: this.signal });
      }
      return performance.now() - start;
    };
    const patched = open(this.plane, `${WIDGETS}/${name}`, { method: "PATCH", body, signal: this.signal });
    const [milliseconds] = await Promise.all([shown(), patched.then(json)]);
    this.#edits++;
    return milliseconds;
  }

  /** What the API server has counted so far, less this arena's own edits. */
  async count(): Promise<RequestCounts> {
    const { requests, writes, refused } = await countRequests(this.plane, this.signal);
    return { requests: requests - this.#edits, writes: writes - this.#edits, refused };
  }

  /** Throws unless each Widget owns a ConfigMap with its latest payload, and `more`. No figure counts without this. */
  async verify(more: Record<string, string> = {}): Promise<void> {
    let right = 0;
    const path = "/api/v1/namespaces/default/configmaps";
    for await (const { metadata, data } of listAll<ObjectOf<typeof ConfigMap>>(
      this.plane,
      path,
      this.signal,
    )) {
      const wanted = { ...more, payload: payloadFor(metadata.name, this.#generations.get(metadata.name)) };
      const isOwned = metadata.ownerReferences?.some(({ name }) => name === metadata.name);
      if (isOwned && Object.entries(wanted).every(([key, value]) => data?.[key] === value)) right++;
    }
    if (right !== this.#size)
      throw new Error(`Only ${right} of ${this.#size} Widgets have the right ConfigMap.`);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#end.abort(new Error("The run is over."));
    await this.plane.stop();
  }

  async #watch(from: string): Promise<void> {
    for await (const { metadata, status } of watchWidgets(this.plane, from, this.signal)) {
      if (!status?.observedGeneration) continue;
      if (!this.#observed.has(metadata.name)) this.served.push(metadata.name);
      this.#observed.set(metadata.name, status.observedGeneration);
      this.#changes.emit("served");
      this.#changes.emit(`widget ${metadata.name}`);
    }
  }
}
