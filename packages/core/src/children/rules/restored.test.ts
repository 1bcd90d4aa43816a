import { expect, test } from "vitest";
import { graceOf, restoreTimeLeft } from "./restored.ts";
import { website } from "../../definition/test/website.ts";

const minutesOf = (age: number, { mayBeIncomplete = true, uid = "uid-0", restore = "nightly" } = {}) => {
  const creationTimestamp = new Date(Date.now() - age * 60_000).toISOString();
  const child = {
    metadata: {
      namespace: "far",
      creationTimestamp,
      labels: { "trimtab.dev/owner-uid": uid, "velero.io/restore-name": restore },
    },
  };
  return Math.round(graceOf({ lookup: { mayBeIncomplete }, subject: { latest: website() } }, child) / 60_000);
};

test("a restored child is spared for the rest of its first hour, and only by a run whose reads may be incomplete", () => {
  expect([0, 45, 61].map((age) => minutesOf(age))).toEqual([60, 15, 0]);
  const others = [{ mayBeIncomplete: false }, { uid: "uid-1" }, { restore: "" }];
  expect(others.map((other) => minutesOf(0, other))).toEqual([0, 0, 0]);
});

test("an object counts as restored by any tool if its fields are older than a slow creation explains", () => {
  const ago = (seconds: number) => new Date(Date.now() - seconds * 1000).toISOString();
  const minutesLeft = (time?: string) =>
    Math.round(
      restoreTimeLeft({ metadata: { creationTimestamp: ago(0), managedFields: [{ time }] } }) / 60_000,
    );
  expect([ago(86_400), ago(90), ago(30), undefined].map(minutesLeft)).toEqual([60, 60, 0, 0]);
});
