import { expect, test } from "vitest";
import { Feed, MOST_ROWS, PAGE } from "./feed.ts";

const runs = (from, count, pod?: string) =>
  Array.from({ length: count }, (_, index) => ({
    seq: from + index,
    time: from + index,
    pod,
    run: { id: `${pod ?? ""}${from + index}` },
  }));
const keys = (feed) => feed.state.rows.map(({ key }) => key);

function loaded(past) {
  const feed = new Feed();
  feed.add(past);
  feed.markLoaded();
  return feed;
}

test("a held feed counts what arrives, and shows it in order when it is let go", () => {
  const feed = loaded(runs(1, 2));
  feed.hold(true);
  feed.add(runs(3, 1));
  feed.addGap({ reason: "evicted", missed: 5 });
  feed.add(runs(9, 1));
  expect([keys(feed), feed.state.unseen]).toEqual([["2", "1"], 2]);
  feed.hold(false);
  expect([keys(feed), feed.state.unseen]).toEqual([["9", "gap 1", "3", "2", "1"], 0]);
});

test("an empty feed has nothing to hold still", () => {
  const feed = loaded([]);
  feed.hold(true);
  feed.add(runs(1, 1));
  expect(keys(feed)).toEqual(["1"]);
});

test("it keeps a bounded number of rows, and they are the newest with none left out", () => {
  const feed = loaded(runs(1, 1));
  feed.hold(true);
  for (let from = 2; from < 10_002; from += 500) feed.add(runs(from, 500));
  expect(feed.state.unseen).toBe(10_000);
  feed.show();
  expect(keys(feed)).toEqual(
    runs(10_002 - MOST_ROWS, MOST_ROWS)
      .map(({ run }) => run.id)
      .reverse(),
  );
});

test("older runs are added once, and are not asked of a gateway that has restarted", () => {
  const feed = loaded(runs(100, PAGE));
  feed.addOlder(runs(98, 2), true);
  feed.addOlder(runs(98, 2), true);
  expect([keys(feed).slice(-3), feed.state.before]).toEqual([["100", "99", "98"], { "": 98 }]);
  feed.addGap({ reason: "restarted" });
  expect(feed.state.before).toBeUndefined();
});

test("the past of a Pod that is reached late takes its place by time, and each run is listed once", () => {
  const feed = loaded([...runs(2, 1, "a"), ...runs(5, 1, "a")]);
  feed.hold(true);
  feed.add(runs(3, 2, "b"));
  feed.add([...runs(3, 2, "b"), ...runs(5, 1, "a")]);
  expect(feed.state.unseen).toBe(2);
  feed.show();
  expect(keys(feed)).toEqual(["a5", "b4", "b3", "a2"]);
});

test("each Pod is paged from its own place, and its restart leaves the others' as they are", () => {
  const feed = loaded([...runs(50, PAGE / 2, "a"), ...runs(700, PAGE / 2, "b")]);
  expect(feed.state.before).toEqual({ a: 50, b: 700 });
  feed.addGap({ reason: "restarted", after: 149, pod: "a" });
  expect(feed.state.before).toEqual({ a: 1, b: 700 });
  expect(keys(feed).slice(99, 102)).toEqual(["b700", "gap 1", "a149"]);
});
