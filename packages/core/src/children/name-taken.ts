// A child's name is in use by an object that is not the owner's: whether `adopt` may take it, and what to say if not.
import { describeObject } from "@trimtab/protocol/record";
import { parseKey } from "../cache/key.ts";
import { ApiError } from "../client/errors.ts";
import { CONTROLLER_LABEL, OPERATOR_LABEL, OWNER_KIND_ANNOTATION } from "../definition/identity.ts";
import { Interruption, TerminalError } from "../definition/outcome.ts";
import type { Kind, KubeObject } from "../resource/kind.ts";
import type { Declaration } from "./declaration.ts";
import type { OwnerRun } from "./owner-run.ts";
import { byOwner, controllerOf, isOfKind, markerOf, presentOwnerKeyOf } from "./rules/marks.ts";
import type { Claim } from "./rules/ownership.ts";

/** Whether nobody else has a claim on `live` any more. An owner that we cannot ask about is not gone. */
export async function isAbandoned(run: OwnerRun, live: KubeObject, claim: Claim): Promise<boolean> {
  if (claim !== "taken") return claim === "unclaimed" || !live.metadata.deletionTimestamp;
  try {
    return await isOwnerGone(run, live);
  } catch (error) {
    if (error instanceof ApiError && (error.code === 403 || error.kindMissing)) return false;
    throw error;
  }
}

async function isOwnerGone(run: OwnerRun, live: KubeObject): Promise<boolean> {
  const { definition, identity, controllers, state } = run;
  const { labels = {}, annotations = {}, namespace } = live.metadata;
  const reference = controllerOf(live);
  if (reference && reference.uid !== state.uid) {
    const kind = await kindOf(run, reference);
    if (!kind || (kind.scope === "Namespaced" && !namespace)) return false;
    return (await uidAt(run, kind, namespace, reference.name)) !== reference.uid;
  }

  const marker = markerOf(live) ?? identity.fieldManager;
  const isOurOperator = labels[OPERATOR_LABEL] === identity.operator;
  const sibling = isOurOperator
    ? controllers.find(({ name }) => name === labels[CONTROLLER_LABEL])
    : undefined;
  // Nothing tells whether another operator still runs, and two that took a child from each other would never rest.
  const wasRenamed = isOurOperator && !sibling;
  if (reference || byOwner(live) === state.uid) return wasRenamed;

  const [, apiVersion, name] = /^(.+)\/([^/]+)$/.exec(annotations[OWNER_KIND_ANNOTATION] ?? "") ?? [];
  const isKnown =
    isOurOperator || [identity.fieldManager, ...definition.takeOver.fieldManagers].includes(marker);
  const assumed = isKnown ? (sibling ?? definition).kind : undefined;
  const kind = apiVersion && name ? await kindOf(run.home, { apiVersion, kind: name }) : assumed;
  const owner = parseKey(presentOwnerKeyOf(live) ?? "");
  if (!kind || !owner.name || (kind.scope === "Namespaced") !== (owner.namespace !== undefined)) return false;
  // A namesake of that owner would take the child up itself.
  const uid = await uidAt(run.home, kind, owner.namespace, owner.name);
  return uid === undefined || (uid === state.uid && wasRenamed);
}

async function kindOf(
  { definition, cluster, signal }: OwnerRun,
  named: Pick<Kind, "apiVersion" | "kind">,
): Promise<Kind | undefined> {
  return isOfKind(named, definition.kind) ? definition.kind : cluster.discovery.find(named, signal);
}

// Reading one of the controller's own objects subscribes, so the run is repeated when it goes.
async function uidAt(
  { definition, cluster: { cache }, clients, lookup }: OwnerRun,
  kind: Kind,
  namespace: string | undefined,
  name: string,
): Promise<string | undefined> {
  const isWatched = kind === definition.kind && cache.of(kind).covers(namespace);
  return (await (isWatched ? lookup : clients.running).get(kind, name, { namespace }))?.metadata.uid;
}

/** The end of a run that may not have the name. It never advises deleting the object, which may hold data. */
export function nameTaken(
  { kind, namespace, name, options }: Declaration,
  live: KubeObject,
  claim: Claim,
  cluster: string | undefined,
): Error {
  const child = describeObject({ ...kind, namespace, name, cluster });
  if (claim === "leaving") {
    const message = `${child} belongs to an object that was deleted, and is being removed`;
    return new Interruption("waiting", "NameTaken", message);
  }
  const adopt = "apply it with { adopt: true } to take it over";
  const advice =
    claim === "unclaimed"
      ? `was not made by this operator. Choose another name, or ${adopt}`
      : `belongs to ${holderOf(live)}. Choose another name. If that owner is gone, ${options.adopt ? proofOf(live) : adopt}`;
  return new TerminalError(`${child} already exists, and ${advice}.`, { reason: "NameTaken" });
}

function holderOf(live: KubeObject): string {
  const reference = controllerOf(live);
  const { labels = {} } = live.metadata;
  const owner = reference ? `${reference.kind} ${reference.name}` : (presentOwnerKeyOf(live) ?? "an object");
  if (!markerOf(live)) return owner;
  return `${owner} of the ${labels[CONTROLLER_LABEL]} controller of the ${labels[OPERATOR_LABEL]} operator`;
}

function proofOf(live: KubeObject): string {
  const marker = markerOf(live);
  const takeOver = marker ? `, or name ${JSON.stringify(marker)} in takeOver.fieldManagers` : "";
  return `allow this operator to get it, so that it can tell${takeOver}`;
}
