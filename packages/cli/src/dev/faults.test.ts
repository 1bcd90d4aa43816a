import type { OperatorEvent } from "@trimtab/protocol/record";
import { expect, test } from "vitest";
import { Failure } from "../failure.ts";
import { DevFaults } from "./faults.ts";

test("a save that throws is put down to the project's line, and says whether the earlier code runs on", () => {
  const events: OperatorEvent[] = [];
  const faults = new DevFaults("/app", (event) => events.push(event));
  const frames = [
    "    at define (/trimtab/dist/index.js:9:1)",
    "    at <anonymous> (/app/src/my site.ts:3:7)",
  ];
  faults.crashed();
  faults.loadFailed(new Failure("src/operator.ts cannot be loaded.", "No kind", ...frames), true);
  faults.crashed();
  faults.loaded();
  faults.loaded();
  expect(events).toMatchObject([
    {
      error: { message: "src/operator.ts cannot be loaded. No kind. The earlier code runs on." },
      source: { file: "/app/src/my site.ts", line: 3, column: 7 },
    },
    {
      error: {
        message: expect.stringMatching(/No kind\. No operator runs until the next save\.$/) as string,
      },
    },
    { type: "fault-ended", fault: "load" },
  ]);
});
