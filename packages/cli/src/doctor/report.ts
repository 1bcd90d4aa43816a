// The doctor's findings, for a terminal.
import { styled, type Line, type Piece } from "../terminal/output.ts";
import type { ChainReport, Finding } from "./check.ts";
import type { Report } from "./examinations.ts";

const MARKS: Record<Finding["status"], Piece> = {
  passed: styled("green", "ok       "),
  failed: styled("red", "BROKEN   "),
  unchecked: styled("yellow", "unchecked"),
  skipped: styled("dim", "skipped  "),
};

/** Each chain, and then the verdict. */
export function reportLines({ operator, verdict, chains }: Report): Line[] {
  if (chains.length === 0) return [[`The ${operator} operator has nothing of that sort to check.`]];
  const all = chains.flatMap(({ checks }) => checks);
  const named = (status: Finding["status"]) =>
    [...new Set(all.filter((check) => check.status === status).map(({ name }) => name))].join(", ");
  const summary = {
    healthy: styled("green", all.length === 1 ? "The check passed." : `All ${all.length} checks passed.`),
    incomplete: styled(
      "yellow",
      `No fault was found, but these could not be checked: ${named("unchecked")}.`,
    ),
    broken: styled("red", `Broken: ${named("failed")}.`),
  };
  return [...chains.flatMap(chainLines), [summary[verdict]]];
}

/** The roles and bindings that grant what is missing, and nothing else. */
export function ruleLines({ chains }: Report): Line[] {
  const checks = chains.flatMap(({ checks }) => checks);
  return checks.flatMap((check) => (check.status === "failed" && check.yaml ? yamlLines(check.yaml) : []));
}

// Not indented, so that it can be pasted.
function yamlLines(yaml: string): Line[] {
  return yaml
    .trimEnd()
    .split("\n")
    .map((line) => [line]);
}

function chainLines({ title, checks }: ChainReport): Line[] {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.flatMap((check): Line[] => [
    ["  ", MARKS[check.status], `  ${check.name.padEnd(width)}  `, check.message],
    ...(check.status === "failed" ? [[" ".repeat(width + 15), styled("bold", "Fix: "), check.fix]] : []),
    ...(check.status === "failed" && check.yaml ? [[], ...yamlLines(check.yaml)] : []),
  ]);
  return [[styled("bold", title)], ...lines, []];
}
