// The order and the words of a plan, for the terminal, Markdown, the dashboard and the editor alike.
import { describeObject, type ObjectRef } from "../record/index.ts";
import { describeCount } from "../wording/phrases.ts";
import { answerOf } from "./answer.ts";
import type { PlanItem, PlanOutline, PlanSection } from "./plan-item.ts";
import {
  VERDICTS,
  type Pacing,
  type Plan,
  type PlanGroup,
  type PlannedCrd,
  type PlannedObject,
} from "./plan.ts";
import { stepsOf, writeItem } from "./steps.ts";
import { VERDICT_WORDS } from "./verdicts.ts";

/** All that a plan tells. It makes no diff, so it is quick however large the plan is. */
export function outlineOf(plan: Plan): PlanOutline {
  const sections: PlanSection[] = [
    { title: "Supposing these edits", items: plan.edits.map((write) => writeItem(write)) },
    { title: "CRDs", items: plan.crds.map(crdItem) },
    ...groupSections(plan),
    { title: "Pacing", items: plan.pacing.flatMap((pacing) => pacingItems(pacing, plan.groups)) },
    { title: "Unknown", items: plan.unknowns.map((text) => ({ text })) },
  ];
  return {
    title: `Plan for ${plan.operator}`,
    place: placeOf(plan),
    answer: answerOf(plan),
    sections: sections.filter(({ items }) => items.length > 0),
  };
}

/** A member of a group, whose kind goes without saying: `shop/home`. */
export function memberName({ namespace, name }: ObjectRef): string {
  return namespace ? `${namespace}/${name}` : name;
}

function placeOf({ context, server, scope: { namespace, selector, object } }: Plan): string {
  const cluster = context ? `Context ${context} at ${server}` : `Cluster at ${server}`;
  const narrowed = [object, namespace && `namespace ${namespace}`, selector && `labels ${selector}`].filter(
    Boolean,
  );
  return narrowed.length > 0 ? `${cluster}, only ${narrowed.join(", ")}` : cluster;
}

function groupSections({ groups, objects }: Plan): PlanSection[] {
  const members = groups.map((): PlannedObject[] => []);
  for (const object of objects) members[object.group]?.push(object);
  const controllerOf = new Map(groups.map(({ kind, controller }) => [kind, controller]));
  const shared = new Set(
    groups.filter((g) => controllerOf.get(g.kind) !== g.controller).map(({ kind }) => kind),
  );

  const sections = new Map(VERDICTS.map((verdict) => [verdict, [] as PlanItem[]]));
  groups.forEach((group, index) => {
    // A later release may add a verdict.
    const verdict = VERDICTS.find((known) => group.example.verdicts.includes(known)) ?? "change";
    const controller = shared.has(group.kind) ? ` (controller ${group.controller})` : "";
    sections.get(verdict)?.push({
      text: `${countOf(group.count, group)}${controller}: ${group.title}`,
      tone: VERDICT_WORDS[verdict].tone,
      members: members[index] ?? [],
      example: group.example.object,
      items: stepsOf(group.example),
    });
  });
  return [...sections].map(([verdict, items]) => ({ title: VERDICT_WORDS[verdict].title, items }));
}

function countOf(count: number, group: PlanGroup | undefined): string {
  return group ? `${count} ${count === 1 ? group.kind : group.kinds}` : describeCount(count, "object");
}

function crdItem({ name, effect, refused, changes, invalid }: PlannedCrd): PlanItem {
  const items = changes.map(({ severity, message }): PlanItem => {
    return severity === "error"
      ? { text: `Breaks: ${message}`, tone: "bad" }
      : { text: `May break: ${message}`, tone: "warning" };
  });
  if (invalid.length > 0) {
    items.unshift({
      text: `${describeCount(invalid.length, "stored object")} would stop being valid`,
      tone: "bad",
      items: invalid.map(({ object, problems }) => ({
        text: `${describeObject(object)}: ${problems.join("; ")}`,
      })),
    });
  }
  const action = effect === "created" ? "Create" : "Update";
  if (refused) return { text: `Refused to ${action.toLowerCase()} CRD ${name}`, tone: "bad", items };
  // With a tone, it is among the last to be left out of a long list.
  return { text: `${action} CRD ${name}`, tone: items.length > 0 ? "warning" : undefined, items };
}

function pacingItems(
  { controller, atOnce, shards, paced, immediate }: Pacing,
  groups: readonly PlanGroup[],
): PlanItem[] {
  const group = groups.find((each) => each.controller === controller);
  if (atOnce === undefined) {
    const count = paced + immediate;
    if (count === 1) return [{ text: `${countOf(1, group)} would restart straight away.` }];
    const advice = `With rollout: { atOnce: 1 } on controller ${controller}, restarts that no edit asked for take turns.`;
    return [
      { text: `${countOf(count, group)} would restart at the same time.`, tone: "warning" },
      { text: advice, tone: "quiet" },
    ];
  }
  const each = shards !== undefined && shards > 1 ? ` in each of ${shards} shards` : "";
  const items: PlanItem[] = [];
  if (paced > 0) {
    const next = paced > atOnce ? " The next starts when one is ready again." : "";
    items.push({
      text: `${countOf(paced, group)} would restart in turn, ${atOnce} at a time${each}.${next}`,
    });
  }
  if (immediate > 0) {
    items.push({
      text: `${countOf(immediate, group)} would restart straight away, without waiting for a turn.`,
    });
  }
  return items;
}
