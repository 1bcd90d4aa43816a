import { expect, test } from "vitest";
import { seriesOf } from "./series.ts";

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
