// Follows a workload that is not ready down to the Pod, the claim or the Event that explains it.
import type { RootCause } from "@trimtab/protocol/record";
import { refOf } from "../../cache/key.ts";
import type { LabelSelector } from "../../client/selector.ts";
import { PersistentVolumeClaim, Pod } from "../../kinds/core.ts";
import { ReplicaSet } from "../../kinds/workloads.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { readiness } from "../../resource/readiness.ts";
import { condition, fields } from "../../resource/verdict.ts";
import type { Symptom } from "./containers.ts";
import { foreignFinalizer, lingering } from "./finalizers.ts";
import { at, type Chain, quote, sentence } from "./finding.ts";
import { creationFailure } from "./kube-events.ts";
import { claimsOf, groupBySymptom, pendingClaim, symptomOf } from "./pods.ts";
import { MOST_LISTED, type Reader, unread } from "./reader.ts";
import { controlledBy, newestOf, suspectsOf } from "./workloads.ts";

const MOST_STATES = 3;
const MOST_CLAIMS = 4;

/** What explains a workload, at the end of `chain`. Empty if nothing below it does. */
export async function explainWorkload(
  reader: Reader,
  workload: KubeObject,
  chain: Chain,
): Promise<RootCause[]> {
  const { namespace } = workload.metadata;
  const labels = fields(fields(workload).spec).selector as LabelSelector | undefined;
  const isDeployment = workload.kind === "Deployment";
  let what = "Its ReplicaSets";
  try {
    const sets = isDeployment
      ? controlledBy([workload], await reader.list(ReplicaSet, namespace, { labels }))
      : [];
    const creator = isDeployment ? newestOf(sets) : workload;
    if (!creator) return [];
    what = "Its Pods";
    const pods = await reader.list(Pod, namespace, { labels });
    const earlier = controlledBy(
      sets.filter((set) => set !== creator),
      pods,
    );
    const { current, isShort, outdated, terminating, failed } = suspectsOf(
      creator,
      controlledBy([creator], pods),
      earlier,
    );
    const isCut = pods.length >= MOST_LISTED;
    const creatorChain = isDeployment ? [...chain, refOf(creator)] : chain;
    const causes = [
      ...(await explainPods(reader, current, chain)),
      ...(isShort && !workload.metadata.deletionTimestamp
        ? await explainShortage(reader, creator, creatorChain)
        : []),
    ];
    if (causes.length === 0) causes.push(...(await explainOutdated(reader, workload, outdated, chain)));
    if (causes.length === 0) causes.push(...explainTerminating(terminating, chain));
    if (causes.length === 0) causes.push(...(await explainPods(reader, failed, chain)));
    return isCut
      ? [...causes, at(chain, { message: `Only the first ${MOST_LISTED} of its Pods were looked at.` })]
      : causes;
  } catch (error) {
    return [unread(chain, what, error)];
  }
}

/** What explains a Pod, at the end of `chain`. */
export async function explainPod(
  reader: Reader,
  pod: Pod,
  chain: Chain,
  symptom: Symptom = symptomOf(pod, Date.now()),
): Promise<RootCause[]> {
  const claims = symptom.awaitsClaims ? claimsOf(pod).slice(0, MOST_CLAIMS) : [];
  const ofClaims = (await Promise.all(claims.map((name) => explainMount(reader, pod, name, chain)))).flat();
  if (ofClaims.some((cause) => cause.chain.length > chain.length)) return ofClaims;
  try {
    const refined = symptom.refine?.(await reader.eventsOf(pod));
    return [at(chain, refined ?? symptom), ...ofClaims];
  } catch (error) {
    return [at(chain, symptom), unread(chain, "Its Events", error)];
  }
}

/** What explains a claim that is pending. Empty if it only waits for its Pod. */
export async function explainClaim(reader: Reader, claim: KubeObject, chain: Chain): Promise<RootCause[]> {
  try {
    const finding = pendingClaim(await reader.eventsOf(claim));
    return finding ? [at(chain, finding)] : [];
  } catch (error) {
    return [at(chain, { message: "It has no volume." }), unread(chain, "Its Events", error)];
  }
}

async function explainMount(reader: Reader, pod: Pod, name: string, chain: Chain): Promise<RootCause[]> {
  const { namespace } = pod.metadata;
  const { apiVersion, kind } = PersistentVolumeClaim;
  const below = [...chain, { apiVersion, kind, namespace, name }];
  try {
    const claim = await reader.get(PersistentVolumeClaim, name, namespace);
    if (!claim) return [at(below, { message: "It does not exist." })];
    const { reason, state, message } = readiness(claim);
    if (reason === "Pending") return await explainClaim(reader, claim, below);
    return state === "ready" ? [] : [at(below, { message: sentence(message) })];
  } catch (error) {
    return [unread(chain, `Its claim ${name}`, error)];
  }
}

async function explainPods(reader: Reader, pods: readonly Pod[], chain: Chain): Promise<RootCause[]> {
  const groups = groupBySymptom(pods, Date.now());
  const told = await Promise.all(
    groups
      .slice(0, MOST_STATES)
      .map(async ({ pod, symptom, count }) =>
        counted(await explainPod(reader, pod, [...chain, refOf(pod)], symptom), count),
      ),
  );
  const untold = groups.slice(MOST_STATES).reduce((sum, { count }) => sum + count, 0);
  const rest = `Of its Pods, ${untold} more ${untold === 1 ? "is" : "are"} not ready, in other ways.`;
  return [...told.flat(), ...(untold > 0 ? [at(chain, { message: rest })] : [])];
}

// The condition keeps the words of the first refusal, so a later Event says it better.
async function explainShortage(reader: Reader, creator: KubeObject, chain: Chain): Promise<RootCause[]> {
  const failure = condition(fields(fields(creator).status), "ReplicaFailure", "True");
  const told = (said: string | undefined): RootCause[] =>
    said === undefined
      ? []
      : [at(chain, { message: quote("It cannot create a Pod", said.replace(/^Error creating: /, "")) })];
  const stated = typeof failure?.message === "string" ? failure.message : undefined;
  try {
    return told(creationFailure(await reader.eventsOf(creator)) ?? stated);
  } catch (error) {
    return stated ? told(stated) : [unread(chain, "Its Events", error)];
  }
}

async function explainOutdated(
  reader: Reader,
  workload: KubeObject,
  pods: readonly Pod[],
  chain: Chain,
): Promise<RootCause[]> {
  const [first, ...rest] = await explainPods(reader, pods, chain);
  if (!first) return [];
  const message = `${first.message} The Pod has an earlier template, and the ${workload.kind} has not replaced it.`;
  // A StatefulSet's rollout waits for a broken Pod to become ready, also after the template has been mended.
  const fix =
    workload.kind === "StatefulSet"
      ? "If the present template mends this, delete the Pod, and it is made anew."
      : first.fix;
  return [at(first.chain, { message, fix }), ...rest];
}

function explainTerminating(pods: readonly Pod[], chain: Chain): RootCause[] {
  const [pod] = pods;
  if (!pod) return [];
  const { finalizers = [] } = pod.metadata;
  const findings =
    finalizers.length > 0 ? finalizers.map((name) => foreignFinalizer(pod, name)) : lingering(pod);
  return counted(
    findings.map((finding) => at([...chain, refOf(pod)], finding)),
    pods.length,
    "are being deleted",
  );
}

function counted(
  [first, ...rest]: readonly RootCause[],
  count: number,
  state = "are in this state",
): RootCause[] {
  if (!first) return [];
  return [count > 1 ? { ...first, message: `${first.message} ${count} Pods ${state}.` } : first, ...rest];
}
