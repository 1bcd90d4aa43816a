// The call of the user's handler: what must be in place before it, and the result of what it returns or throws.
import { isRemote } from "@trimtab/protocol/record";
import { kindId } from "../cache/key.ts";
import { inventoryOf } from "../children/inventory.ts";
import { withoutPrivateAnnotations } from "../children/notes.ts";
import { takeUpEdits } from "../children/owner-finalizer.ts";
import { ApiError } from "../client/errors.ts";
import {
  beingDeleted,
  Interruption,
  isKindLeaving,
  isNamespaceTerminating,
  type Result,
  TerminalError,
  Wait,
} from "../definition/outcome.ts";
import { clone } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { isResource } from "../resource/resource.ts";
import { abortable } from "../time/clock.ts";
import { createContext } from "./context.ts";
import type { FloatingPromises } from "./floating-promises.ts";
import type { Due, RunParts } from "./parts.ts";

const MOST_PROBLEMS_SHOWN = 10;

/** One run's call of its handler. */
export class Invocation {
  /** The object as the handler gets it, which may be newer by our finalizer. */
  given: KubeObject;
  readonly #parts: RunParts;
  readonly #floating: FloatingPromises;
  readonly #handler: Due["handler"];

  constructor(parts: RunParts, { object, handler }: Due, floating: FloatingPromises) {
    parts.status.generation = object.metadata.generation;
    this.given = object;
    this.#parts = parts;
    this.#floating = floating;
    this.#handler = handler;
  }

  /** Resolves once the handler and the calls that it did not await are through. It never rejects. */
  async handle(): Promise<Result> {
    const { dependencies, effects } = this.#parts;
    const floating = this.#floating;
    try {
      // With a rejection already, the run is only there to report the last one's.
      const result = floating.first ? this.resultOf(floating.first.error) : await this.#invoke();
      const unawaited = await floating.settled();
      if (unawaited) return this.resultOf(unawaited.error);
      if (floating.first) return floating.explain(this.resultOf(floating.first.error), floating.first);
      // A handler that caught this has gone on without knowing.
      if (dependencies.unanswered) return this.resultOf(dependencies.unanswered);
      // The clusters that it is about to leave need no tidying.
      const used = this.#handler === "reconcile" ? this.#parts.everywhere : [];
      if (inventoryOf(this.#parts).length > 0) await this.#leaveClusters(result);
      for (const { children } of used) {
        const again = await children.tidy();
        if (again !== undefined) effects.timer = Math.min(again, effects.timer ?? Infinity);
      }
      return dependencies.obstruction && this.#handler === "reconcile"
        ? this.resultOf(dependencies.obstruction)
        : result;
    } catch (error) {
      await floating.settled();
      floating.failed(error);
      return this.resultOf(error);
    }
  }

  /** The result of what the handler threw, or of what interrupted it. */
  resultOf(error: unknown): Result {
    const { definition, cluster, ref, observer } = this.#parts;
    // The runtime's own interruptions come from no line of the handler's.
    if (!(error instanceof Interruption) || error.outcome === "waiting") observer.sources?.noteThrown(error);
    // The object is about to go with its namespace. A finalize must go on trying, though.
    const here =
      error instanceof ApiError &&
      error.request.namespace === ref.object.namespace &&
      !isRemote(error.request.cluster);
    const doomed = here && isNamespaceTerminating(error);
    if (doomed && this.#handler === "reconcile") {
      return {
        outcome: "cancelled",
        reason: "NamespaceTerminating",
        message: "The namespace is being deleted",
      };
    }
    if (
      error instanceof ApiError &&
      error.request.cluster === undefined &&
      (error.kindMissing || isKindLeaving(error)) &&
      definition.optional.has(kindId(error.request))
    ) {
      // One 404 proves nothing. If the kind has gone, its watch is about to find out.
      if (!error.kindMissing) cluster.cache.noteRefusal(error.request);
      return {
        outcome: "conflict",
        reason: "KindNotServed",
        message: `${error.request.kind} is no longer served, so the run is repeated`,
      };
    }
    const result = observer.resultOf(error);
    const advice = this.#handler === "finalize" && this.#parts.otherClusters.adviceOn(error);
    return advice ? { ...result, message: `${result.message.replace(/\.$/, "")}. ${advice}` } : result;
  }

  async #leaveClusters({ outcome }: Result): Promise<void> {
    const { otherClusters, dependencies } = this.#parts;
    if (outcome === "finalized") await otherClusters.leaveAll();
    if (outcome === "ready" && !dependencies.obstruction) await otherClusters.leaveUnused();
  }

  async #invoke(): Promise<Result> {
    const { definition, signal, subject, children, status, effects, hooks } = this.#parts;
    const handler = this.#handler;
    let stored = this.given;
    for (const feature of hooks) if (feature.preparing) await abortable(feature.preparing(stored), signal);
    // The watches go on though this run applies nothing. What cannot be watched is told by the call that needs it.
    if (handler === "reconcile" && inventoryOf(this.#parts, stored).length > 0)
      await children.kinds.sync().catch(() => signal.throwIfAborted());
    if (handler === "reconcile" && takeUpEdits(stored, this.#parts).length > 0) {
      await subject.edit("running", (object) => takeUpEdits(object, this.#parts));
      stored = subject.latest;
      status.generation = stored.metadata.generation;
      if (stored.metadata.deletionTimestamp) throw beingDeleted();
    }

    this.given = stored;
    const object = this.#parse(withoutPrivateAnnotations(clone(stored)));
    const context = createContext(this.#parts);
    for (const feature of hooks) feature.calling?.();
    const returned: unknown = await this.#floating.call(handler, () =>
      definition.handlers[handler]?.(object, context),
    );
    if (returned instanceof Wait) {
      effects.timer =
        returned.retryAfter === undefined
          ? effects.timer
          : Math.min(returned.retryAfter, effects.timer ?? Infinity);
      return { outcome: "waiting", reason: returned.reason, message: returned.message };
    }
    if (effects.wait) {
      throw new Error(
        `ctx.wait("${effects.wait.reason}", …) was called, but not returned. Write: return ctx.wait(…).`,
      );
    }
    return handler === "reconcile"
      ? { outcome: "ready", reason: "Reconciled", message: "" }
      : { outcome: "finalized", reason: "Finalized", message: "" };
  }

  #parse(object: KubeObject): KubeObject {
    const { kind } = this.#parts.definition;
    if (!isResource(kind)) return object;
    const parsed = kind.parse(object);
    if (parsed.valid) return parsed.object;
    if (this.#handler === "finalize") return object;
    const shown = parsed.problems
      .slice(0, MOST_PROBLEMS_SHOWN)
      .map(({ path, message }) => `${path}: ${message}`);
    const more = parsed.problems.length - shown.length;
    throw new TerminalError(
      `The ${kind.kind} does not fit its schema (${shown.join("; ")}${more > 0 ? `; and ${more} more` : ""}). ` +
        `Correct it. If the server should have refused it, install the current CRD.`,
      { reason: "InvalidSpec" },
    );
  }
}
