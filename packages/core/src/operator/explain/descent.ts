// From an object that is not ready, or not yet deleted, down to what explains it.
import { describeObject, type RootCause } from "@trimtab/protocol/record";
import { EVERYWHERE, keyOf, refOf } from "../../cache/key.ts";
import { retiredBy } from "../../children/owner-finalizer.ts";
import { isSameKind } from "../../children/rules/inventory.ts";
import { messageOf } from "../../client/errors.ts";
import type { Loop } from "../../controller/loop.ts";
import { addressOf } from "../../features/holds/marks.ts";
import { PersistentVolumeClaim, Pod } from "../../kinds/core.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { readiness } from "../../resource/readiness.ts";
import { condition, fields } from "../../resource/verdict.ts";
import { POD_OWNERS } from "../explain-rules.ts";
import type { OpenCase } from "./case.ts";
import { familyOf, isSettled } from "./children.ts";
import { foreignFinalizer, type Hold, lingering, parseHold } from "./finalizers.ts";
import { at, type Chain, type Finding, quote, sentence } from "./finding.ts";
import { beforeLettingGo } from "./holdups.ts";
import { explainClaim, explainPod, explainWorkload } from "./workload-descent.ts";

const MOST_CHILDREN = 8;
// Of objects that this operator both applies and reconciles. They could own each other in a circle.
const DEEPEST = 3;

/** What explains those of an object's children that are not ready. `wanted` narrows them. */
export async function explainChildren(
  on: OpenCase,
  loop: Loop,
  object: KubeObject,
  chain: Chain,
  wanted: (child: KubeObject) => boolean = (child) => !isSettled(child),
): Promise<RootCause[]> {
  if (chain.length > DEEPEST) return [];
  const { children, gaps } = await familyOf(on, loop, object, chain);
  const suspects = children.filter(wanted);
  const told = await Promise.all(
    suspects.slice(0, MOST_CHILDREN).map((child) => explainObject(on, child, [...chain, refOf(child)])),
  );
  const causes = told.flat();
  // A claim that waits for a Pod is the cause only if no Pod has one.
  const idle = causes.length > 0 ? [] : suspects.slice(0, MOST_CHILDREN);
  const untold = suspects.length - MOST_CHILDREN;
  return [
    ...causes,
    ...idle.map((claim) =>
      at([...chain, refOf(claim)], {
        message: "It gets a volume only once a Pod that uses it is scheduled.",
      }),
    ),
    ...(untold > 0
      ? [
          at(chain, {
            message: `Of its children, ${untold} more ${untold === 1 ? "was" : "were"} not looked at.`,
          }),
        ]
      : []),
    ...gaps,
  ];
}

/** What holds an object that is being deleted. */
export async function explainDeletion(on: OpenCase, object: KubeObject, chain: Chain): Promise<RootCause[]> {
  const { finalizers = [] } = object.metadata;
  if (finalizers.length === 0) return lingering(object).map((finding) => at(chain, finding));
  const causes = await Promise.all(
    finalizers.map((finalizer) => explainFinalizer(on, object, finalizer, chain)),
  );
  return causes.flat();
}

/** What explains an object of a kind that has Pods below it, or that is a Pod or a claim. Empty for any other. */
export function explainBuiltIn({ reader }: OpenCase, object: KubeObject, chain: Chain): Promise<RootCause[]> {
  const { reason } = readiness(object);
  if (isSameKind(object, Pod)) return explainPod(reader, object as Pod, chain);
  if (isPendingClaim(object)) return explainClaim(reader, object, chain);
  // Its Pods and its status are still those of the last template.
  if (reason === "NotObserved" || !hasPods(object)) return Promise.resolve([]);
  const [spec, status] = [fields(fields(object).spec), fields(fields(object).status)];
  const progress = condition(status, "Progressing");
  if (progress?.reason === "ReplicaSetCreateError")
    return Promise.resolve([at(chain, { message: sentence(String(progress.message)) })]);
  return explainWorkload(reader, object, chain).then((causes) =>
    spec.paused === true
      ? [at(chain, { message: "Its rollout is paused, by spec.paused." }), ...causes]
      : causes,
  );
}

async function explainObject(on: OpenCase, object: KubeObject, chain: Chain): Promise<RootCause[]> {
  if (object.metadata.deletionTimestamp) return explainDeletion(on, object, chain);
  try {
    const { state, reason, message } = readiness(object);
    if (state === "ready") return [at(chain, { message: "The garbage collector has yet to delete it." })];
    const below = await Promise.all([
      explainBuiltIn(on, object, chain),
      ...loopsOf(on, object).map((loop) => explainChildren(on, loop, object, chain)),
    ]);
    const causes = below.flat();
    if (isPendingClaim(object)) return causes;
    // A Job that has given up stays so, whatever becomes of the cause.
    const isFinal = state === "failed" && object.kind === "Job";
    const isExplained =
      causes.some((cause) => cause.chain.length > chain.length) ||
      (causes.length > 0 && isSameKind(object, Pod));
    const own = at(chain, {
      message: quote(`It ${state === "failed" ? "has failed" : "is not ready"} (${reason})`, message),
    });
    return causes.length === 0 || isFinal || (!isExplained && !hasPods(object)) ? [own, ...causes] : causes;
  } catch (error) {
    return [at(chain, { message: quote("Whether it is ready is not known", messageOf(error)) })];
  }
}

async function explainFinalizer(
  on: OpenCase,
  object: KubeObject,
  finalizer: string,
  chain: Chain,
): Promise<RootCause[]> {
  const hold = parseHold(finalizer);
  if (hold) return [at(chain, heldBy(on, object, finalizer, hold))];
  const loops = loopsOf(on, object);
  const own = loops.find(({ host }) => [host.identity.finalizer, ...retiredBy(host)].includes(finalizer));
  if (own?.selection.get(keyOf(object)) || (own && !own.isRunning)) {
    const findings = beforeLettingGo(on.operator, own, object, finalizer);
    const isWaiting = own.knownStateOf(object)?.finalizing?.outcome === "waiting";
    const leaving = isWaiting
      ? await explainChildren(
          on,
          own,
          object,
          chain,
          ({ metadata }) => metadata.deletionTimestamp !== undefined,
        )
      : [];
    return [...findings.map((finding) => at(chain, finding)), ...leaving];
  }
  if (own)
    return [
      at(chain, {
        message: `Its deletion waits for this operator's finalizer ${finalizer}, and the ${own.host.definition.name} controller does not have the object here.`,
      }),
    ];
  const itself = at(chain, foreignFinalizer(object, finalizer));
  if (finalizer !== "foregroundDeletion") return [itself];
  const isBlocking = ({ metadata }: KubeObject): boolean =>
    metadata.ownerReferences?.some(
      ({ uid, blockOwnerDeletion }) => uid === object.metadata.uid && blockOwnerDeletion,
    ) ?? false;
  const below = await Promise.all([
    hasPods(object) ? explainWorkload(on.reader, object, chain) : [],
    ...loops.map((loop) => explainChildren(on, loop, object, chain, isBlocking)),
  ]);
  // On the way down, the chain itself says that each waits for the next.
  return chain.length > 0 && below.flat().length > 0 ? below.flat() : [itself, ...below.flat()];
}

function heldBy({ operator }: OpenCase, held: KubeObject, finalizer: string, hold: Hold): Finding {
  const loop = operator
    .loops()
    .find(({ host }) => host.identity.operator === hold.operator && host.definition.name === hold.controller);
  const holder = loop?.selection.matching
    .inNamespace(EVERYWHERE)
    .find(({ metadata }) => metadata.uid === hold.uid);
  const unseen = `${addressOf(held, finalizer) ?? "the object"} with uid ${hold.uid}, of the ${hold.controller} controller of the ${hold.operator} operator,`;
  return {
    message: `Its deletion waits, because ${holder ? describeObject(refOf(holder)) : unseen} holds it. A hold ends when its holder is finalized, or no longer asks for it.`,
  };
}

function loopsOf({ operator }: OpenCase, object: KubeObject): Loop[] {
  return operator.loops().filter(({ host }) => isSameKind(host.definition.kind, object));
}

function hasPods(object: KubeObject): boolean {
  return POD_OWNERS.some((kind) => isSameKind(kind, object));
}

function isPendingClaim(object: KubeObject): boolean {
  return isSameKind(object, PersistentVolumeClaim) && readiness(object).reason === "Pending";
}
