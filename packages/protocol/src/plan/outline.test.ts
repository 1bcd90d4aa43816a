import { expect, test } from "vitest";
import { outlineOf } from "./outline.ts";
import type { Pacing, Plan } from "./plan.ts";
import { samplePlan, sampleWrite } from "./sample.ts";

const answer = (plan: Plan) => outlineOf(plan).answer.map(({ text }) => text);
const section = (plan: Plan, title: string) =>
  outlineOf(plan).sections.find((each) => each.title === title)?.items ?? [];

test("a plan that is not sure never says that nothing would change", () => {
  expect(answer(samplePlan([], { unknowns: ["Secrets may not be read."] }))).toEqual([
    "No change was found for 10 objects.",
    'The plan could not know everything: see "Unknown" below.',
  ]);
  expect(answer(samplePlan([{ count: 1, title: "calls out", verdicts: ["unplanned"] }]))).toEqual([
    "1 of 11 objects could not be planned.",
    "10 of 11 objects would not change.",
  ]);
});

test("a plan with no change to its objects still tells of edits and CRDs", () => {
  expect(answer(samplePlan([], { edits: [sampleWrite()] }))).toEqual([
    "Apart from what is supposed below, nothing would change for 10 objects.",
  ]);
  expect(
    answer(samplePlan([], { crds: [{ name: "a", effect: "created", changes: [], invalid: [] }] })),
  ).toEqual(["No change was found for 10 objects.", "1 CRD would be created."]);
});

test("a refused edit or CRD, and a plan that could not look, are in the answer", () => {
  const { summary } = samplePlan();
  const plan = samplePlan([], {
    summary: { ...summary, nothing: 0, total: 0 },
    incomplete: true,
    edits: [sampleWrite({ outcome: "failed" })],
    crds: [{ name: "a", effect: "updated", refused: true, changes: [], invalid: [] }],
  });
  expect(answer(plan)).toEqual([
    "No objects could be planned.",
    "1 edit would be refused.",
    "1 CRD would be refused.",
    "The plan is incomplete, so more may happen than it shows.",
  ]);
  expect(section(plan, "CRDs")[0]?.text).toBe("Refused to update CRD a");
});

test("a plan that found no objects says so", () => {
  const { summary } = samplePlan();
  expect(answer(samplePlan([], { summary: { ...summary, nothing: 0, total: 0 } }))).toEqual([
    "No objects were found to plan.",
  ]);
});

test("a write that the server could not judge is counted, and marked", () => {
  const writes = [sampleWrite({ unjudged: "its CRD is not there yet" })];
  const plan = samplePlan([{ count: 3, title: "a Route", verdicts: ["change"], writes }]);
  expect(answer(plan)).toContain("The API server could not judge 3 writes.");
  expect(section(plan, "Other changes")[0]?.items?.[0]?.items?.[0]?.text).toContain(
    "its CRD is not there yet",
  );
});

test.each<[Partial<Pacing>, string]>([
  [{ immediate: 1 }, "1 Database would restart straight away."],
  [{ immediate: 9 }, "9 Databases would restart at the same time. With rollout: { atOnce: 1 } on"],
  [{ atOnce: 2, paced: 9, shards: 3 }, "9 Databases would restart in turn, 2 at a time in each of 3 shards."],
  [{ atOnce: 2, paced: 8, immediate: 1 }, "ready again. 1 Database would restart straight away, without"],
])("pacing of %j is told as %s", (fields, words) => {
  const pacing = [{ controller: "databases", paced: 0, immediate: 0, ...fields }];
  const plan = samplePlan([{ count: 9, title: "image", verdicts: ["restart"] }], { pacing });
  expect(
    section(plan, "Pacing")
      .map(({ text }) => text)
      .join(" "),
  ).toContain(words);
});
