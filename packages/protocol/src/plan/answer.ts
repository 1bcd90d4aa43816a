// What a plan says first. It must never sound surer than the plan is.
import { describeCount } from "../wording/phrases.ts";
import type { PlanItem } from "./plan-item.ts";
import { VERDICTS, type Plan } from "./plan.ts";
import { VERDICT_WORDS } from "./verdicts.ts";

/** How many objects each thing would happen to, and then what else the reader must know before going on. */
export function answerOf(plan: Plan): PlanItem[] {
  const { summary, edits } = plan;
  const others = [...refusalsOf(plan), ...crdWarnings(plan), ...doubtsOf(plan)];
  if (summary.total === 0)
    return [
      { text: plan.incomplete ? "No objects could be planned." : "No objects were found to plan." },
      ...others,
    ];

  const all = describeCount(summary.total, "object");
  if (summary.nothing === summary.total) {
    const opening = edits.length > 0 ? "Apart from what is supposed below, no" : "No";
    if (others.length > 0) return [{ text: `${opening} change was found for ${all}.` }, ...others];
    return [{ text: `${opening}thing would change for ${all}.`, tone: "good" }];
  }

  const counts = VERDICTS.filter((verdict) => summary[verdict] > 0).map((verdict): PlanItem => {
    const { predicate, tone } = VERDICT_WORDS[verdict];
    // With no graver line above it, there is nothing for these changes to be other than.
    const isFirst = VERDICTS.find((each) => summary[each] > 0) === verdict;
    const words = verdict === "change" && isFirst ? "would change, with no restart or deletion" : predicate;
    return { text: `${summary[verdict]} of ${all} ${words}.`, tone };
  });
  if (summary.nothing > 0)
    counts.push({ text: `${summary.nothing} of ${all} would not change.`, tone: "quiet" });
  return [...counts, ...others];
}

function refusalsOf({ edits, crds }: Plan): PlanItem[] {
  const counts = {
    edit: edits.filter(({ outcome }) => outcome === "failed").length,
    CRD: crds.filter(({ refused }) => refused).length,
  };
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => ({ text: `${describeCount(count, noun)} would be refused.`, tone: "bad" }));
}

function crdWarnings(plan: Plan): PlanItem[] {
  const crds = plan.crds.filter(({ refused }) => !refused);
  if (crds.length === 0) return [];
  const breaking = crds
    .flatMap(({ changes }) => changes)
    .filter(({ severity }) => severity === "error").length;
  const invalid = crds.reduce((sum, crd) => sum + crd.invalid.length, 0);
  const effect = [...new Set(crds.map((crd) => crd.effect))].sort().join(" or ");
  const text =
    `${describeCount(crds.length, "CRD")} would be ${effect}` +
    (breaking > 0 ? `, with ${describeCount(breaking, "breaking change")}.` : ".") +
    (invalid > 0 ? ` ${describeCount(invalid, "stored object")} would stop being valid.` : "");
  return [{ text, tone: breaking + invalid > 0 ? "bad" : undefined }];
}

function doubtsOf({ objects, edits, incomplete, unknowns }: Plan): PlanItem[] {
  const waiting = objects.filter(({ end }) => end?.type === "waiting").length;
  const unjudged = [...edits, ...objects.flatMap(({ writes, status }) => [...writes, ...status])].filter(
    (write) => write.unjudged !== undefined,
  ).length;
  const doubts = [
    waiting > 0 && `${describeCount(waiting, "object")} would then wait, and what follows is unknown.`,
    unjudged > 0 && `The API server could not judge ${describeCount(unjudged, "write")}.`,
    unknowns.length > 0 && `The plan could not know everything: see "Unknown" below.`,
  ].flatMap((text) => (text ? [{ text }] : []));
  if (!incomplete) return doubts;
  return [{ text: "The plan is incomplete, so more may happen than it shows.", tone: "warning" }, ...doubts];
}
