import { expect, test } from "vitest";
import type { Entry, ObjectState } from "../messages/index.ts";
import * as words from "./index.ts";

const object = { apiVersion: "example.com/v1", kind: "Site", namespace: "shop", name: "web", uid: "u" };
const seen = { controller: "site", object, paused: false, runs: 0, children: 2, readyChildren: 2 };
const failed = {
  id: "k-1",
  ended: 0,
  duration: 1,
  attempt: 2,
  outcome: "failed",
  reason: "E",
  message: "No",
} as const;
const deleting = { since: 0, finalizers: ["example.com/backup"] };
const DELETED = "is being deleted, and has waited 5 min for the finalizer example.com/backup";
const NOW = 300_000;

test.each<[Partial<ObjectState>, string, RegExp]>([
  [{}, "is queued for its first run", /^Its first run/],
  [{ running: { id: "k-1", started: 0 } }, "is in its first run", /in progress for 5 min/],
  [{ deleting, last: { ...failed, handler: "reconcile" } }, DELETED, /last finalizer is removed/],
  [
    { deleting, last: { ...failed, handler: "finalize" }, next: { cause: "retry", at: NOW + 4000 } },
    `${DELETED}. Its finalize is failing (2 times in a row): No`,
    /^A retry in 4 s/,
  ],
  [{ deleting, paused: true, pause: { reason: "disk" } }, `${DELETED}. It is paused: disk`, /resumed/],
  [
    { last: { ...failed, outcome: "ready" }, next: { cause: "timer", at: NOW + 4000 }, asOf: 120_000 },
    "is ready (as of 3 min ago)",
    /^Not known/,
  ],
])("the state %j", (state, standing, prospect) => {
  expect(words.describeState({ ...seen, ...state }, NOW)).toBe(`Site shop/web ${standing}`);
  expect(words.describeProspect({ ...seen, ...state }, NOW)).toMatch(prospect);
});

test("the children of a deleted object are not called ready", () => {
  const child = { relation: "child", object: { ...object, kind: "Service" }, state: "ready" } as const;
  expect(words.describeChildren(seen)).toBe("2 of 2 children ready");
  expect(words.describeChildren({ ...seen, gone: true })).toBe("2 children at its last run");
  expect(words.describeRelated(child, "shop", true)).toBe("Service web was its child");
});

test("a crash is told with its Pod, error, object and line, and a gap with its Pod", () => {
  const crash = {
    error: { name: "TypeError", message: "No" },
    run: { controller: "site", object, id: "k-1" },
    source: { file: "site.ts", line: 31, column: 1 },
  };
  const stamp = { seq: 1, time: 0, level: "error", pod: "web-x2" } as const;
  const entry: Entry = { ...stamp, type: "operator", state: "stopped", name: "web", instance: "k", crash };
  expect(words.entryLines(entry, words.describeSource).map(words.plainLine).join().slice(13)).toBe(
    "ERROR [web-x2] Operator web crashed: TypeError: No (in a run of Site shop/web) k-1  site.ts:31",
  );
  expect(words.plainLine(words.gapLine({ reason: "evicted", missed: 2, pod: "web-x2" }))).toContain(
    "Gap in Pod web-x2",
  );
});

test("letting go of an object that someone else deleted is not called deleting it", () => {
  const target = { apiVersion: "v1", kind: "Secret", name: "key" };
  const write = { call: "hold", verb: "patch", target, outcome: "written", effect: "deleted" } as const;
  expect(words.describeWriteAction(write)).toBe(
    "Released Secret key, which was being deleted and is now gone",
  );
  expect(words.describeWriteAction({ ...write, call: "delete", verb: "delete" })).toBe("Deleted Secret key");
});
