import { getEventListeners } from "node:events";
import { afterEach, expect, test, vi } from "vitest";
import { backoffDelay } from "./backoff.ts";
import { abortable, sleep, systemClock } from "./clock.ts";
import { toMilliseconds, type Duration } from "./duration.ts";

const DAY = 86_400_000;

afterEach(() => void vi.useRealTimers());

test("a backoff doubles up to its longest, however many failures, and is shortened by up to a quarter", () => {
  const backoff = { first: 100, longest: 500 };
  expect([1, 2, 3, 4, 5000].map((failures) => backoffDelay(backoff, failures, () => 0))).toEqual([
    100, 200, 400, 500, 500,
  ]);
  expect(backoffDelay(backoff, 1, () => 1)).toBe(75);
});

test("a timer of months fires on time, and can be cancelled half way", () => {
  vi.useFakeTimers();
  const fired: string[] = [];
  systemClock.after(90 * DAY, () => fired.push("kept"));
  const cancel = systemClock.after(90 * DAY, () => fired.push("cancelled"));
  vi.advanceTimersByTime(90 * DAY - 1);
  expect(fired).toEqual([]);
  cancel();
  vi.advanceTimersByTime(1);
  expect(fired).toEqual(["kept"]);
});

test("an aborted sleep rejects with the reason and leaves no timer", async () => {
  vi.useFakeTimers();
  const controller = new AbortController();
  const sleeping = sleep(DAY, controller.signal);
  controller.abort("enough");
  await expect(sleeping).rejects.toBe("enough");
  await expect(sleep(DAY, controller.signal)).rejects.toBe("enough");
  expect(vi.getTimerCount()).toBe(0);
});

test("a wait that ends leaves no listener on its signal", async () => {
  const { signal } = new AbortController();
  await expect(abortable(Promise.reject(new Error("no")), signal)).rejects.toThrow("no");
  await sleep(0, signal);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("the parts of a duration add up", () => {
  expect(toMilliseconds({ days: 1, hours: 1, minutes: 1, seconds: 1.5, milliseconds: 1 }, "x")).toBe(
    90_061_501,
  );
  expect(toMilliseconds({ seconds: 0, minutes: undefined }, "x")).toBe(0);
});

test.each([
  30,
  "30s",
  null,
  {},
  { second: 1 },
  { seconds: -1 },
  { seconds: NaN },
  { seconds: "1" },
  { days: Infinity },
])("%o is refused as a duration, with an example", (duration) => {
  expect(() => toMilliseconds(duration as Duration, "timeout")).toThrow(
    "timeout must be a duration such as { seconds: 30 }",
  );
});
