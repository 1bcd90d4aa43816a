// A plan, for a terminal.
import type { Plan, Tone } from "@trimtab/protocol/plan";
import { styled, type Line, type Style } from "../terminal/output.ts";
import { diffLine, section } from "./pieces.ts";
import { excerptOf, USUAL_LIMITS, type Entry } from "./plan-excerpt.ts";

const STYLES: Record<Tone, Style> = { bad: "red", warning: "yellow", good: "green", quiet: "dim" };

/** The answer, and then as much of the detail as a person would read. */
export function planLines(plan: Plan): Line[] {
  const { title, place, answer, sections, closing } = excerptOf(plan, USUAL_LIMITS);
  return [
    [styled("bold", title)],
    [styled("dim", place)],
    [],
    ...listLines(answer, ""),
    ...sections.flatMap((each) => section(each.title, listLines(each.items, "  "))),
    ...(closing ? [[], [styled("dim", closing)]] : []),
  ];
}

function listLines(list: readonly Entry[], indent: string): Line[] {
  const inner = `${indent}  `;
  return list.flatMap(({ text, tone, source, members, diff, entries }, index): Line[] => [
    ...(list[index - 1]?.members ? [[]] : []),
    [indent, tone ? styled(STYLES[tone], text) : text, source ? styled("dim", `  ${source}`) : ""],
    ...(members ? [[inner, styled("dim", members)]] : []),
    ...diff.map((line) => [inner, diffLine(line)]),
    ...listLines(entries, inner),
  ]);
}
