import { expect, test } from "vitest";
import { livenessOf } from "./liveness.ts";

const replicas = ["a", "b"].map((shard) => ({ shard, link: "live" }));
const mirror = (fields = {}) => ({ operator: {}, replicas, outages: [], ...fields });
const crashed = (shard: string, since: number) => ({ shard, reason: "crashed", since });

test("an operator is down only while every shard is, and a lapse lasts from the first outage to the last", () => {
  const one = livenessOf(mirror({ outages: [crashed("a", 5)] }), [], 10);
  const both = livenessOf(mirror({ outages: [crashed("a", 5), crashed("b", 15)] }), one.lapses, 20);
  expect([one.isDown, both.isDown, both.asOf]).toEqual([false, true, 5]);
  expect(livenessOf(mirror(), both.lapses, 30)).toMatchObject({
    asOf: undefined,
    lapses: [{ from: 5, to: 30 }],
  });
});
