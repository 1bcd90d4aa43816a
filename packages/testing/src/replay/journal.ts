// The handler's writes, as it asked for them and as they reach the cluster.
import { AsyncLocalStorage } from "node:async_hooks";
import type { ApplyOptions, KubeObject } from "@trimtab/core";
import type { ApiRequest } from "@trimtab/core/client";
import { clone, toWire } from "@trimtab/core/json";
import { withoutBookkeeping } from "@trimtab/core/replay";
import { type RecordedWrite, summaryOf, type Target } from "@trimtab/protocol";
import { placeOf, type Write } from "./recording.ts";
import type { ReplayedWrite } from "./result.ts";

type Entry = { -readonly [Key in keyof ReplayedWrite]: ReplayedWrite[Key] };
type Call = RecordedWrite["call"] | "read";

const calls = new AsyncLocalStorage<Call>();

/** The writes of one replay. */
export class Journal {
  /** In the order in which they were sent. */
  readonly writes = new Set<Entry>();
  readonly #declared = new Map<string, Entry>();

  /** The call of `ctx` that the running code belongs to. */
  get call(): Call | undefined {
    return calls.getStore();
  }

  /** Has whatever `work` sends count as this call's. */
  during<T>(call: Call, work: () => T): T {
    return calls.run(call, work);
  }

  /** Notes an apply before it is sent. It is listed once it is sent, or is answered without that. */
  declare(target: Write["target"], body: object, options: ApplyOptions = {}): void {
    const entry = { ...entryFor({ call: "apply", verb: "apply", target }), body: toWire(body), options };
    this.#declared.set(keyOf(target), entry);
  }

  /** Lists a declared apply, with the object that it came to. */
  applied(target: Target, result?: KubeObject): void {
    const entry = this.#declared.get(keyOf(target));
    if (entry) this.writes.add(Object.assign(entry, result && { result: clone(result) }));
  }

  /** Notes a request. Gives it in the words of a record, and a function to pass its answer through. */
  begin(
    request: ApiRequest,
    target: Write["target"],
  ): { write: Write; done: (result: KubeObject) => KubeObject } {
    const verb = request.upgrade
      ? "exec"
      : request.patchType === "apply"
        ? "apply"
        : (request.verb as Write["verb"]);
    const call = this.#callOf(request);
    const declared = call === "apply" ? this.#declared.get(keyOf(target)) : undefined;
    const body =
      declared?.body ??
      (call === "create" ? request.origin?.body : undefined) ??
      (verb === "delete" ? undefined : withoutBookkeeping(toWire(request.body as object)));
    const write = { call, verb, target, body };
    const isListed =
      call === "patch" ||
      call === "delete" ||
      call === "prune" ||
      call === "client" ||
      call === "create" ||
      call === "exec";
    const entry: Entry | undefined = isListed ? { ...entryFor({ ...write, call }), body } : declared;
    if (entry && !request.query?.dryRun) this.writes.add(entry);
    const done = (result: KubeObject): KubeObject => {
      if (entry && isListed) entry.result = clone(result);
      return result;
    };
    return { write, done };
  }

  #callOf({ kind, subresource, origin }: ApiRequest): Write["call"] {
    // The runtime writes its finalizer and its inventory in the middle of other calls.
    if (origin?.call === "finalizer") return "finalizer";
    const { call } = this;
    if (call !== undefined && call !== "read") return call;
    return subresource === "status" ? "status" : kind.kind === "Event" ? "event" : "finalizer";
  }
}

function keyOf(target: Target): string {
  return `${target.cluster} ${placeOf(target)}`;
}

function entryFor(write: Write & { call: Entry["call"] }): Entry {
  const { kind, namespace, name, cluster } = write.target;
  return { summary: summaryOf(write), call: write.call, kind, namespace, name, ...(cluster && { cluster }) };
}
