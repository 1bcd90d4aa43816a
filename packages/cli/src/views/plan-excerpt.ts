// As much of a plan as suits a page that is read from top to bottom, with its diffs.
import {
  memberName,
  outlineOf,
  type Plan,
  type PlanItem,
  type PlanOutline,
  type Tone,
} from "@trimtab/protocol/plan";
import { describeCount, describeList, describeSource } from "@trimtab/protocol/wording";
import { diffOfWrite, type DiffLine } from "@trimtab/protocol/yaml-diff";

/** The most that an excerpt holds. */
export interface Limits {
  /** In each list, such as the groups under one heading, or the writes of one group. */
  readonly items: number;
  /** In each diff, and in all of them together. */
  readonly diffLines: number;
  readonly allDiffLines: number;
  /** In each line. */
  readonly characters: number;
}

/** Enough for nearly every plan to be shown whole. */
export const USUAL_LIMITS: Limits = { items: 10, diffLines: 40, allDiffLines: 400, characters: 1000 };

/** An item, ready to be printed. */
export interface Entry {
  readonly text: string;
  readonly tone?: Tone | undefined;
  readonly source?: string | undefined;
  /** The first few objects of a group. */
  readonly members?: string | undefined;
  readonly diff: readonly DiffLine[];
  readonly entries: readonly Entry[];
}

/** A plan's outline within limits. `closing` is what to say last, if anything was left out. */
export function excerptOf(plan: Plan, limits: Limits): PlanOutline<Entry> & { closing?: string } {
  let spareDiffLines = limits.allDiffLines;
  let isShortened = false;

  function clip(text: string): string {
    if (text.length <= limits.characters) return text;
    isShortened = true;
    return `${text.slice(0, limits.characters).replace(/\p{Cs}$/u, "")}…`;
  }

  function diffOf({ write, minor }: PlanItem): DiffLine[] {
    if (!write || minor) return [];
    // Of a new object, what the handler gave would be lost among the server's defaults and Trimtab's marks.
    const isGiven = write.effect === "created" && write.body !== undefined;
    const lines = diffOfWrite(isGiven ? { ...write, result: undefined } : write, { gaps: false });
    const room = Math.min(limits.diffLines, spareDiffLines);
    const shown = lines.slice(0, room).map(({ type, text }) => ({ type, text: clip(text) }));
    spareDiffLines -= shown.length;
    if (shown.length === lines.length) return shown;
    isShortened = true;
    const text = `${describeCount(lines.length - shown.length, "line")} of this diff left out`;
    return [...shown, { type: "collapsed", text }];
  }

  function entryOf(item: PlanItem): Entry {
    const { text, tone, source, members, items = [] } = item;
    return {
      text: clip(text),
      tone,
      source: source && clip(describeSource(source, plan.folder)),
      members: members && clip(describeMembers(members.map(({ object }) => memberName(object)))),
      diff: diffOf(item),
      entries: entriesOf(items),
    };
  }

  function entriesOf(items: readonly PlanItem[]): Entry[] {
    // A restart or a refusal must not be hidden behind ten harmless writes.
    const kept = new Set(items.toSorted((a, b) => gravity(b) - gravity(a)).slice(0, limits.items));
    const entries = items.filter((item) => kept.has(item)).map(entryOf);
    const rest = items.filter((item) => !kept.has(item));
    if (rest.length === 0) return entries;
    isShortened = true;
    const objects = rest.reduce((sum, { members = [] }) => sum + members.length, 0);
    const what =
      objects > 0
        ? `${describeCount(rest.length, "more group")}, with ${describeCount(objects, "object")}`
        : `${rest.length} more`;
    return [...entries, { text: `… and ${what}`, tone: "quiet", diff: [], entries: [] }];
  }

  const { title, place, answer, sections } = outlineOf(plan);
  const excerpt = {
    title: clip(title),
    place: clip(place),
    answer: answer.map(entryOf),
    sections: sections.map((section) => ({ title: section.title, items: entriesOf(section.items) })),
  };
  const closing =
    "Some of the plan is left out here. `--json` has all of it, and `trimtab open` shows that file.";
  return isShortened ? { ...excerpt, closing } : excerpt;
}

function describeMembers(names: readonly string[]): string {
  return names.length > 1 ? `${describeList(names)}. For ${names[0]}:` : `For ${names.join()}:`;
}

function gravity({ tone }: PlanItem): number {
  return tone === "bad" ? 2 : tone === "warning" ? 1 : 0;
}
