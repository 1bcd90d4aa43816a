import { setTimeout as sleep } from "node:timers/promises";
import { startGateway } from "@trimtab/gateway/server";
import type { Page } from "playwright-core";
import { launchChromium } from "../../../e2e/support/chromium.ts";
import { Load } from "./load.ts";

/** What to run. */
export interface Trial {
  readonly objects: number;
  /** Runs a second. */
  readonly rate: number;
  /** The time between two samples of the heap, in milliseconds. */
  readonly period: number;
  /** For how many periods each view stays open. */
  readonly periods: number;
}

/** What a trial found. Times are in milliseconds. */
export interface Figures {
  /** From navigation until objects are counted on the overview, and until all are. */
  readonly firstContent: number;
  readonly allContent: number;
  /** Everything that the page fetched, as it was sent. */
  readonly loadBytes: number;
  /** The browser reports only tasks over 50 ms, so 0 stands for anything less. */
  readonly longestTask: number;
  /** For each view, after each period and a collection. */
  readonly heapBytes: readonly (readonly number[])[];
  /** From the end of a run until the frame with its row. */
  readonly rowDelays: readonly number[];
  /** The runs a second that were really published. */
  readonly rate: number;
}

const VIEWS = ["", "objects", "objects/widget/team-1/widget-1", "runs"];
const SETTLING = 1000;
const ROWS_TIMED = 20;

// Runs in the page. `painted` gives the time just after the first frame in which a condition holds.
const PROBE = `
  window.tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration)))
    .observe({ type: "longtask" });
  window.painted = (holds) => new Promise((resolve) => {
    const look = () => holds() ? setTimeout(() => resolve(Date.now())) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  });
  window.counted = () => [...document.querySelectorAll('a[href*="state="] strong')]
    .reduce((sum, count) => sum + Number(count.textContent.replace(/\\D/g, "")), 0);
`;

/** Watches the built dashboard in chromium, through a real gateway. */
export async function measureDashboard({ objects, rate, period, periods }: Trial): Promise<Figures> {
  await using browser = await launchChromium();
  const started = await startGateway({ port: 0 });
  await using server = { ...started, [Symbol.asyncDispose]: () => started.close() };

  using load = new Load(server.publish, objects);
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.addInitScript(`${PROBE}
    window.loading = Promise.all([1, ${objects}].map(async (least) =>
      await painted(() => counted() >= least) - performance.timeOrigin));`);
  // The browser's own start is no part of the page's.
  await sleep(SETTLING);

  const began = performance.now();
  load.start(rate);
  await page.goto(`${server.url}/#token=${server.token}`);
  const [firstContent, allContent] = await inPage<[number, number]>(page, "loading");

  const devtools = await page.context().newCDPSession(page);
  const tasks: number[] = [];
  const heapBytes: number[][] = [];
  for (const view of VIEWS) {
    await page.evaluate(`location.hash = "#/${view}"`);
    // The view stays open, since leaving it would free what it had leaked.
    const samples: number[] = [];
    while (samples.length < periods) {
      await sleep(Math.min(period, SETTLING));
      await page.evaluate("tasks.length = 0");
      await sleep(period);
      tasks.push(...(await page.evaluate<number[]>("tasks")));
      await devtools.send("HeapProfiler.collectGarbage");
      samples.push((await devtools.send("Runtime.getHeapUsage")).usedSize);
    }
    heapBytes.push(samples);
  }
  load.stop();
  const achieved = ((load.runs - objects) * 1000) / (performance.now() - began);

  await sleep(SETTLING);
  const rowDelays: number[] = [];
  while (rowDelays.length < ROWS_TIMED) rowDelays.push(await timeRow(page, load, period / ROWS_TIMED));
  const loadBytes = await page.evaluate<number>(
    "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)",
  );
  return {
    firstContent,
    allContent,
    loadBytes,
    longestTask: Math.max(0, ...tasks),
    heapBytes,
    rowDelays,
    rate: achieved,
  };
}

async function timeRow(page: Page, load: Load, rest: number): Promise<number> {
  await sleep(rest);
  const row = `a[href="#/runs/bench-${load.runs}"]`;
  await page.evaluate(`void (window.row = painted(() => document.querySelector('${row}')))`);
  const ended = Date.now();
  load.runOnce();
  return (await inPage<number>(page, "row")) - ended;
}

function inPage<Value>(page: Page, promise: string): Promise<Value> {
  return page.evaluate<Value>(`Promise.race([${promise}, new Promise((_, reject) =>
    setTimeout(() => reject(new Error("The page did not show its ${promise} within a minute.")), 60000))])`);
}
