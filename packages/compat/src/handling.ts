// One event's way through its handler, told as a run so that the dashboard, the CLI and the editor can show it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Cause, Kind, KubeObject, RunRef } from "@trimtab/core";
import { keyFor, keyOf, type Middleware, refOf } from "@trimtab/core/client";
import { clone } from "@trimtab/core/json";
import {
  causeOf,
  type EventStream,
  learnSecrets,
  type RunEnd,
  RunRecorder,
  withoutSecrets,
} from "@trimtab/core/recorder";
import { systemClock } from "@trimtab/core/time";
import type { ResourceEventType } from "./event.ts";
import type { Change } from "./feed.ts";

/** The user's function. */
export type Handler = (type: ResourceEventType, object: KubeObject) => Promise<void> | void;

/** One event that is due. */
export interface Handling {
  readonly events: EventStream;
  readonly operator: string;
  readonly controller: string;
  readonly id: string;
  readonly kind: Kind;
  readonly change: Change;
  readonly handler: Handler;
}

interface InProgress {
  readonly recorder: RunRecorder;
  latest: KubeObject;
}

// A timer of the user's may write while an unrelated event is being handled.
const current = new AsyncLocalStorage<InProgress>();

/** Calls the handler. What that throws is logged and recorded, and the next event goes on. */
export async function handle(handling: Handling, queuedFor: number): Promise<void> {
  const { events, operator, controller, id, kind, change, handler } = handling;
  const { type, object } = change;
  const { redactor, detailed } = events;
  learnSecrets(redactor, kind, object);
  const run: RunRef = { id, controller, object: { ...refOf(object), uid: object.metadata.uid } };
  const causes = [withoutSecrets(causeFor(change, detailed), redactor)];
  const recorder = new RunRecorder(
    { events, clock: systemClock, operator, kind, redactor },
    { type: "run-started", run, handler: "reconcile", causes, queuedFor, attempt: 1 },
  );
  const progress: InProgress = { recorder, latest: object };
  let end: RunEnd = { outcome: type === "DELETED" ? "finalized" : "ready", reason: "Handled", message: "" };
  recorder.begin();
  try {
    await current.run(progress, () => handler(type, clone(object)));
  } catch (thrown) {
    end = recorder.failure(thrown);
  }
  recorder.end(end, () => ({ given: object, latest: progress.latest }));
  if (type === "DELETED") events.emit({ type: "object", state: "gone", controller, object: run.object });
}

/** Records each write for the event whose handler makes it. */
export const recordWrites: Middleware = {
  async send(request, next) {
    const progress = current.getStore();
    if (!progress || request.verb === "get") return next.send(request);
    const { recorder, latest } = progress;
    const isOwn =
      request.kind.kind === latest.kind && keyFor(request.namespace, request.name ?? "") === keyOf(latest);
    const call = request.subresource ? "status" : request.verb === "patch" ? "finalizer" : "client";
    const response = await recorder.send({ ...request, origin: { call } }, next, () =>
      isOwn ? latest : undefined,
    );
    if (isOwn) progress.latest = clone(response.body as KubeObject);
    return response;
  },
};

function causeFor({ type, object, previous, isInitial }: Change, detailed: boolean): Cause {
  if (type === "ADDED") return { type: isInitial ? "startup" : "created" };
  if (type === "DELETED" || (object.metadata.deletionTimestamp && !previous?.metadata.deletionTimestamp))
    return { type: "deleting" };
  return causeOf(
    "edited",
    { key: keyOf(object), previous, current: object, source: "watch", writes: [] },
    detailed,
  );
}
