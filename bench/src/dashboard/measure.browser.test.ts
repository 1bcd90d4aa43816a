import { expect, test } from "vitest";
import { measureDashboard } from "./measure.ts";

test("the benchmark finds what it times in the page, whose first load is under 250 KB", async () => {
  const figures = await measureDashboard({ objects: 100, rate: 50, period: 100, periods: 1 });
  expect(figures.firstContent).toBeGreaterThan(0);
  expect(figures.rowDelays).toHaveLength(20);
  expect(figures.loadBytes).toBeGreaterThan(50_000);
  expect(figures.loadBytes).toBeLessThan(250_000);
}, 120_000);
