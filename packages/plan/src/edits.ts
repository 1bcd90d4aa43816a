// The edits that a plan is asked to suppose. They go into its sandbox before anything runs.
import { ApiError, type Kind, type KubeObject } from "@trimtab/core";
import { type Channel, Client, kindId, parseJson, withMiddleware } from "@trimtab/core/client";
import { clone, isJsonObject, type JsonObject, mergePatch } from "@trimtab/core/json";
import { servedKinds } from "@trimtab/core/plan";
import { EventStream, learnFromTraffic, learnSecrets, RunRecorder, teaching } from "@trimtab/core/recorder";
import { foldStringData } from "@trimtab/core/replay";
import { systemClock as clock } from "@trimtab/core/time";
import type { PlannedWrite } from "@trimtab/protocol/plan";
import type { RunRecord } from "@trimtab/protocol/record";
import { plannedWrite } from "./account.ts";
import { type Body, contentOf, mergeDiff, withServerFields } from "./sandbox/outcome.ts";
import type { Forecast } from "./sandbox/sandbox.ts";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** A manifest that cannot be planned. `index` says which of those given. */
export class EditError extends TypeError {
  override readonly name = "EditError";
  readonly index: number;

  constructor(index: number, message: string) {
    super(message);
    this.index = index;
  }
}

/** Where edits go. */
export interface EditTarget {
  readonly sandbox: Channel;
  /** The kinds that the operator uses. They need no discovery, since the cluster may not serve them yet. */
  readonly kinds: readonly Kind[];
  /** For a manifest that names none. */
  readonly namespace: string;
  /** What is known of the last write that the sandbox took. */
  readonly forecast: () => Forecast;
}

/** Creates or changes one object, and gives the write, unless it changes nothing. */
export async function suppose(
  manifest: object,
  index: number,
  target: EditTarget,
): Promise<PlannedWrite | undefined> {
  const { kind, body } = await checked(manifest, index, target);
  const { name, namespace } = body.metadata;
  const events = new EventStream(() => undefined);
  let record: RunRecord | undefined;
  events.subscribe((event) => void (event.type === "run-ended" && (record = event.record)));
  const run = { id: "edit", controller: "", object: { ...kind, name, namespace, uid: "" } };
  const { redactor } = events;
  const start = {
    type: "run-started",
    run,
    handler: "reconcile",
    causes: [],
    queuedFor: 0,
    attempt: 1,
  } as const;
  const recorder = new RunRecorder({ events, clock, operator: "", kind, redactor }, start);
  const channel = withMiddleware(target.sandbox, [
    learnFromTraffic,
    { send: (request, next) => recorder.send(request, next, () => undefined) },
  ]);
  const client = new Client(channel, {
    namespace,
    fieldManager: "kubectl",
    caller: { observer: teaching(redactor) },
  });
  learnSecrets(redactor, kind, body);

  const live = (await client.get(kind, name)) as Body | undefined;
  const options = { "~origin": { call: "client" } } as const;
  await (
    live ? client.patch(kind, name, patchOf(live, body), options) : client.create(kind, body, options)
  ).catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.transient) throw error;
  });
  recorder.end({ outcome: "ready", reason: "", message: "" }, () => ({ given: body, latest: body }));
  const write = record?.writes[0];
  const { isIdle, ...forecast } = write?.outcome === "written" ? target.forecast() : {};
  if (!write || isIdle) return undefined;
  // A manifest may be refused for having a secret in a field where nothing looks for one.
  return plannedWrite(write.outcome === "written" ? write : { ...write, body: undefined }, forecast);
}

async function checked(
  manifest: object,
  index: number,
  target: EditTarget,
): Promise<{ kind: Kind; body: Body }> {
  const { apiVersion, kind: named } = manifest as KubeObject;
  const problem = shapeProblemOf(manifest as JsonObject);
  if (problem) throw new EditError(index, problem);
  const reference = { apiVersion, kind: named };
  const kind =
    target.kinds.find((each) => kindId(each) === kindId(reference)) ??
    (await servedKinds(target.sandbox, apiVersion, new AbortController().signal).then(
      (served) => served.find((each) => each.kind === named),
      (error: unknown) => {
        if (!(error instanceof ApiError) || error.code !== 404) throw error;
      },
    ));
  if (!kind)
    throw new EditError(
      index,
      `The cluster does not serve ${named} in ${apiVersion}. Check both, or install its CRD`,
    );
  // Only the server converts between versions, and it keeps nothing of the edit, so no handler would see it.
  const used = target.kinds.filter((each) => each.group === kind.group && each.kind === kind.kind);
  if (used[0] && !used.includes(kind)) {
    const problem = `The operator reads ${named} in ${used[0].apiVersion}, and a plan cannot convert an edit`;
    throw new EditError(index, `${problem} from ${apiVersion}. Write it in that version`);
  }

  // A manifest that was saved from the cluster brings along what no edit sets.
  const { status: _status, ...body } = withServerFields(clone(manifest) as Body);
  delete body.metadata.annotations?.[LAST_APPLIED];
  if (kind.scope === "Cluster") delete body.metadata.namespace;
  else body.metadata.namespace ??= target.namespace;
  foldStringData(body);
  return { kind, body };
}

// What the server cannot be asked about. It judges the rest.
function shapeProblemOf({ apiVersion, kind, metadata, stringData }: JsonObject): string | undefined {
  const isName = (text: unknown): boolean =>
    typeof text === "string" && /^(?!\.\.?$)[^/\p{Surrogate}]+$/u.test(text);
  if (typeof apiVersion !== "string" || typeof kind !== "string" || !isJsonObject(metadata))
    return "A manifest needs an apiVersion, a kind and a metadata.name";
  if (!isName(metadata.name) || !isName(metadata.namespace ?? "default"))
    return `This ${kind} needs a metadata.name, and that and its namespace must be text with no slash`;
  if (Object.values(stringData ?? {}).some((value) => typeof value !== "string"))
    return `Each value in the stringData of this ${kind} must be text. Put it in quotes`;
  return undefined;
}

// As `kubectl apply` does, this removes what was last applied and is no longer there. Where kubectl has left no note
// of that, the manifest is taken for the object's whole content.
function patchOf(live: Body, body: Body): JsonObject {
  const noted = parseJson(live.metadata.annotations?.[LAST_APPLIED] ?? "");
  const { status: _status, ...former } = (isJsonObject(noted) ? noted : contentOf(live)) as Body;
  if (former.metadata)
    former.metadata = { ...withServerFields(former).metadata, namespace: live.metadata.namespace };
  foldStringData(former);
  const next = mergePatch(mergePatch(live, removals(former, body)), body) as JsonObject;
  return mergeDiff(live, next);
}

// Others keep labels and annotations too, so those maps are never removed whole.
function removals(former: JsonObject, body: Body): JsonObject {
  const { labels = {}, annotations = {} } = body.metadata;
  const patch = mergeDiff(former, { ...body, metadata: { ...body.metadata, labels, annotations } });
  return former.metadata ? patch : contentOf(patch);
}
