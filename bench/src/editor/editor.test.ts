import { expect, test } from "vitest";
import { judgeEditor } from "./editor.ts";

test("a median at its target is a miss, and one slow sample is not", () => {
  const times = { activation: [300], diagnostics: [40, 50, 400], completion: [20], crdDiagnostics: [500] };
  const { rows, targets } = judgeEditor([times]);
  expect(targets.map(({ met }) => met)).toEqual([false, true, true]);
  expect(rows[1]).toMatchObject({ Median: "50 ms", Slowest: "400 ms" });
});
