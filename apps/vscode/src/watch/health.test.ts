import { expect, test } from "vitest";
import { Fleet } from "./fleet.ts";
import { describeCounts, summaryOf } from "./health.ts";

function knowing(state: object, ...rows: [outcome: string, asOf?: number][]) {
  const fleet = new Fleet();
  fleet.apply(
    rows.map(([outcome, asOf], key) => ({
      table: "objects",
      key,
      value: { controller: "note", last: { outcome }, asOf },
    })),
  );
  const operator = { controllers: [{ name: "note" }] };
  return { fleet, mirror: { operator, outages: [], replicas: [], faults: new Map(), ...state } };
}
const fault = (name: string) => ({ faults: new Map([[name, { since: 1000, error: { message: "No" } }]]) });
const pods = { roster: {}, replicas: [{ link: "live" }, { link: "unreachable" }] };

test.each([
  [{}, "ok", "0 failing"],
  [{ outages: [{ reason: "crashed" }] }, "error", "crashed"],
  [{ outages: [{ reason: "starting" }] }, "idle", "starting"],
  [{ ...fault("frozen"), outages: [{ reason: "silent" }] }, "warning", "not answering"],
  [fault("load"), "error", "0 failing, last save did not load"],
  [pods, "warning", "0 failing, 1 of 2 Pods not reachable"],
  [{ roster: {}, outages: [{ reason: "silent", shard: "b" }] }, "warning", "shard b not answering"],
])("with %j the status is %s, and says %s", (state, level, text) => {
  expect(summaryOf(knowing(state, ["ready"]))).toMatchObject({ level, text });
});

test("counts say how many of them are old, and that none are known where none are listed", () => {
  const down = { outages: [{ reason: "silent" }] };
  const counts = (...known: Parameters<typeof knowing>) => describeCounts(knowing(...known), "note", 9000);
  expect(counts(down, ["ready", 2000])).toBe("as of 7 s ago · 1 ready");
  expect(counts(down, ["ready"], ["failed", 2000])).toBe("1 failing, 1 ready · 1 as of 7 s ago");
  expect(counts(down)).toBe("objects not known");
  expect(summaryOf(knowing(down, ["failed"], ["failed", 2000])).text).toBe("1 failing, not answering");
});
