// The only writes that a paused object gets: the condition, and an Event when the pause begins, changes or ends.
import { nodeOf } from "../../cache/field-sets.ts";
import { fieldsOf } from "../../children/rules/field-ownership.ts";
import type { Client } from "../../client/client.ts";
import { ApiError } from "../../client/errors.ts";
import { editGuarded } from "../../client/guarded-edit.ts";
import { PAUSED_ANNOTATION } from "../../definition/identity.ts";
import { isNamespaceTerminating } from "../../definition/outcome.ts";
import { Event } from "../../kinds/index.ts";
import type { KubeObject } from "../../resource/kind.ts";
import type { ControllerHost } from "../../run/host.ts";
import { eventAbout, type EventBody } from "../../run/kube-events.ts";
import { conditionEdits, hasOthersCondition, pauseConditionOf, pauseMessageOf } from "./condition.ts";

const RESUMED = { action: "Resume", reason: "Resumed", note: "Its pause has ended" };
const ANNOTATION_FIELD = ["f:metadata", "f:annotations", `f:${PAUSED_ANNOTATION}`];
// How long the API server keeps an Event, unless it is told otherwise.
const EVENT_LIFETIME = 3_600_000;

/**
 * Says in the cluster that a controller has seen an object's pause, or its end. Unless this process has just seen that
 * happen, so that it `isNews`, it writes only what no earlier process has. `writer` is whose echo the writes are.
 */
export async function acknowledge(
  host: ControllerHost,
  object: KubeObject,
  { isNews, writer }: { isNews: boolean; writer: object },
): Promise<void> {
  const { cluster, definition, identity, faults } = host;
  const { kind, condition, managesStatus } = definition;
  const { name, namespace } = object.metadata;
  const signal = cluster.closing;
  const client = cluster.client({
    fieldManager: identity.fieldManager,
    namespace,
    caller: { writer, signal },
  });
  const message = pauseMessageOf(object);
  const hasCondition = condition !== undefined && (managesStatus || !hasOthersCondition(object));
  const isUnsaid = hasCondition
    ? pauseConditionOf(object)?.message !== message
    : message !== undefined && isRecent(object);
  // The Event goes first, so that a condition in the cluster proves that both are done.
  if (isNews || isUnsaid) {
    const said = message === undefined ? RESUMED : { action: "Pause", reason: "Paused", note: message };
    await recordEvent(
      client,
      eventAbout(object, identity, { type: "Normal", ...said }),
      isNews || hasCondition,
    ).then(
      () => faults.clear(definition),
      (error: unknown) => {
        if (!(error instanceof ApiError) || error.transient) throw error;
        if (!isNamespaceTerminating(error) && error.code !== 404) faults.report(definition, error);
      },
    );
  }
  if (!hasCondition) return;
  await editGuarded(object, {
    // If the pause has changed meanwhile, that change brings its own turn.
    plan: (latest) =>
      pauseMessageOf(latest) === message ? conditionEdits(latest, managesStatus, new Date()) : [],
    send: (patch) => client.patch(kind, name, patch, { type: "json", subresource: "status" }),
    reread: () => client.get(kind, name),
    signal,
  });
}

// With no condition to go by, the Event of an old pause cannot be missed, since it would have expired.
function isRecent({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.some(
    (entry) =>
      nodeOf(fieldsOf(entry), ANNOTATION_FIELD) && Date.now() - Date.parse(entry.time ?? "") < EVENT_LIFETIME,
  );
}

async function recordEvent(client: Client, body: EventBody, isRepeat: boolean): Promise<void> {
  const { name, namespace } = body.metadata;
  const earlier = await client.get(Event, name, { namespace });
  const series = { count: (earlier?.series?.count ?? 1) + 1, lastObservedTime: body.eventTime };
  if (!earlier) await client.create(Event, body);
  else if (isRepeat) await client.patch(Event, name, { series }, { namespace });
}
