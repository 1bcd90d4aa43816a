import { expect, test } from "vitest";
import { judgeCrd } from "./crd.ts";
import { measureCrd } from "./measure.ts";
import { generatedSubject, SECTIONS } from "./subjects.ts";

const single = { name: "a", bytes: 1, command: 500, lint: 100, validate: 10 };

test.each([
  [{}, {}, []],
  [{ command: 1500, validate: 50 }, {}, ["linted in under 1500 ms", "a manifest checked in under 50 ms"]],
  [{}, { lint: 1300 }, ["ten times the input costs lint at most 12 times as much"]],
])("times of %j, and %j on ten times the input, miss %j", (large, tenfold, missed) => {
  const { targets } = judgeCrd({ ...single, ...large }, single, {
    ...single,
    lint: 1000,
    validate: 100,
    ...tenfold,
  });
  expect(targets.filter(({ met }) => !met).map(({ goal }) => goal)).toEqual(missed);
});

test("the generated CRD is no smaller than the real one", () => {
  expect(generatedSubject(SECTIONS).crd.length).toBeGreaterThan(833_000);
});

test("a valid subject is timed, and an invalid one is not", () => {
  const subject = generatedSubject(2);
  expect(Object.keys(measureCrd(subject))).toEqual(["command", "lint", "validate"]);
  expect(() => measureCrd({ ...subject, manifest: subject.manifest.replace("Safe", "Slow") })).toThrow(
    "Slow",
  );
}, 60_000);
