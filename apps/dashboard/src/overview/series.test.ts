import { expect, test } from "vitest";
import { peakOf, seriesOf } from "./series.ts";

test("seconds are gathered into bars at round times, and the last duration outlasts a quiet spell", () => {
  const samples = Array.from({ length: 13 }, (_, index) => {
    const runs = index < 2 ? 4 : 0;
    return {
      time: (index + 3) * 1000,
      runs,
      errors: runs / 4,
      totalDuration: runs * 20,
      maxDuration: 20,
      waiting: index,
    };
  });
  const { rate, errors, duration, depth } = seriesOf(samples);
  expect(rate.bars.slice(0, 2)).toEqual([
    { time: 0, value: 4 },
    { time: 5000, value: 0 },
  ]);
  expect([rate.current, errors.bars[0].value, duration.bars[1].value, duration.current]).toEqual([
    0,
    1,
    undefined,
    20,
  ]);
  expect(depth.bars.map(({ value }) => value)).toEqual([1, 6, 11, 12]);
});

const seconds = (counts: number[]) =>
  counts.map((runs, index) => ({
    time: index * 1000,
    runs,
    errors: 0,
    totalDuration: 0,
    maxDuration: 0,
    waiting: 0,
  }));
const values = ({ bars }) => bars.map(({ value, isGap }) => (isGap ? "gap" : value));

test("a burst that two bars share is not above the peak", () => {
  const { rate } = seriesOf(seconds([0, 0, 0, 0, 5, 5, 0, 0, 0, 0]));
  expect([values(rate), rate.current, peakOf(rate)]).toEqual([[1, 1], 2, 2]);
});

test("the time before a start, and an outage, are gaps and not zeros", () => {
  const samples = seconds(Array.from({ length: 20 }, () => 0));
  const over = seriesOf(samples, { started: 5000, lapses: [{ from: 11_000, to: 14_000 }] });
  expect([values(over.rate), over.rate.current]).toEqual([["gap", 0, "gap", 0], 0]);
  const down = seriesOf(samples, { lapses: [{ from: 20_000 }], downUntil: 26_000 });
  expect([values(down.errors), down.errors.current]).toEqual([[0, 0, 0, 0, "gap", "gap"], undefined]);
  expect(peakOf(seriesOf([], { downUntil: 1_000_000 }).rate)).toBeUndefined();
});
