import { expect, test } from "vitest";
import { describePodCall } from "./pod-call.ts";

const target = { apiVersion: "v1", kind: "Pod", namespace: "shop", name: "db" };
const exec = { verb: "exec", target, outcome: "written" } as const;

test("a summary has no values, and still says what was done", () => {
  expect(describePodCall(exec, "shop")).toBe("Ran a command in Pod db");
  expect(describePodCall({ ...exec, verb: "portForward", outcome: "failed" }, "shop")).toBe(
    "Failed to forward a port of Pod db",
  );
});

test("a script stays on one short line", () => {
  const words = describePodCall({ ...exec, body: { command: ["sh", "-c", "a\n".repeat(500)] } }, "shop");
  expect(words).toMatch(/^Ran sh -c "a\\n.{60,80}… in Pod db$/);
});
