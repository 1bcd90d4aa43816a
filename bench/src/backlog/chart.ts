// The results as an SVG: a row of panels for each size, and in each a bar for each contender.
import { median } from "../benchmark.ts";
import { entriesOf } from "../comparison/rounds.ts";
import { CONTENDERS, TITLES } from "../contenders/contenders.ts";
import type { Sized } from "./judge.ts";
import type { Measurement } from "./measure.ts";

const PANELS: readonly { title: string; field: keyof Measurement; digits: number }[] = [
  { title: "Converge, s", field: "convergeSeconds", digits: 1 },
  { title: "CPU time, s", field: "cpuSeconds", digits: 1 },
  { title: "Peak memory, MB", field: "peakMegabytes", digits: 0 },
  { title: "Writes for each object", field: "writesEach", digits: 2 },
];
const NAMES_WIDTH = 170;
const PANEL_WIDTH = 190;
const LONGEST_BAR = 130;
const LINE = 22;
const SECTION_HEIGHT = (CONTENDERS.length + 2) * LINE;

/** Bars are medians on a linear scale from zero. A whisker spans the least and the greatest run. */
export function chartOf(all: readonly Sized[]): string {
  const width = NAMES_WIDTH + PANELS.length * PANEL_WIDTH;
  const height = all.length * SECTION_HEIGHT;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="#1f2328">`,
    "<title>Time, CPU time, memory and writes of each contender. Shorter bars are better.</title>",
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    ...all.flatMap((sized, index) => sectionOf(sized, index * SECTION_HEIGHT + LINE)),
    "</svg>\n",
  ].join("\n");
}

function sectionOf({ size, results }: Sized, top: number): string[] {
  const entries = entriesOf(results);
  const lineOf = (row: number): number => top + (row + 1) * LINE;
  return [
    text(12, top, `${size.toLocaleString("en-US")} objects`, true),
    ...entries.map(([contender], row) => text(12, lineOf(row), TITLES[contender], contender === "trimtab")),
    ...PANELS.flatMap(({ title, field, digits }, panel) => {
      const left = NAMES_WIDTH + panel * PANEL_WIDTH;
      const greatest = Math.max(...entries.flatMap(([, runs]) => runs.map((run) => run[field])));
      const length = (value: number): number => Math.round((value / greatest) * LONGEST_BAR * 10) / 10;
      const bars = entries.flatMap(([contender, runs], row) => {
        const values = runs.map((run) => run[field]);
        const [from, to] = [length(Math.min(...values)), length(Math.max(...values))];
        const isOurs = contender === "trimtab";
        const y = lineOf(row);
        return [
          `<rect x="${left}" y="${y - 11}" width="${length(median(values))}" height="14" fill="${isOurs ? "#0969da" : "#afb8c1"}"/>`,
          `<path d="M${left + from} ${y - 4}H${left + to}" stroke="#1f2328"/>`,
          text(left + to + 5, y, median(values).toFixed(digits), isOurs),
        ];
      });
      return [text(left, top, title, true), ...bars];
    }),
  ];
}

function text(x: number, y: number, content: string, bold: boolean): string {
  return `<text x="${x}" y="${y}"${bold ? ' font-weight="600"' : ""}>${content}</text>`;
}
