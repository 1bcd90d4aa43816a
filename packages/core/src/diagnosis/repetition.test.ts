import { expect, test } from "vitest";
import { Repetition } from "./repetition.ts";

const target = { apiVersion: "v1", kind: "ConfigMap", name: "a" };

/** The numbers of the runs that gave a finding, with its type. */
function findings({
  runs = 30,
  pause = 100,
  changed = ["a"],
  written = ["a"],
  value = String,
  rival = undefined,
  isEdited = false,
}) {
  const repetition = new Repetition();
  return Array.from({ length: runs }, (_, run) => {
    const evidence = () => [{ target, path: "data.x", value: value(run), rival, source: undefined }];
    const [finding] = repetition.note({
      now: run * pause,
      written,
      changed,
      isOwnEcho: false,
      isEdited,
      evidence,
    });
    return finding && `${run + 1} ${finding.type}`;
  }).filter(Boolean);
}

test("a new value in each run that its own write caused is a hot loop", () => {
  expect(findings({})[0]).toBe("11 hot-loop");
});

test("the same at a leisurely pace, or caused by something else, is not", () => {
  expect(findings({ pause: 3000 })).toEqual([]);
  expect(findings({ changed: ["b"] })).toEqual([]);
});

test("new values that follow edits are no loop, though a fight beside them is still one", () => {
  expect(findings({ isEdited: true })).toEqual([]);
  expect(findings({ isEdited: true, rival: "hpa" })[0]).toBe("4 fight");
});

test("the same value again and again is a fight, and sooner when the rival is known", () => {
  expect(findings({ value: () => "ours" })[0]).toBe("4 fight");
  expect(findings({ value: () => "ours", rival: "hpa", pause: 20_000 })[0]).toBe("4 fight");
  expect(findings({ value: () => "ours", rival: "admin", pause: 60_000 })).toEqual([]);
});

test("no evidence is asked for while nothing is suspect", () => {
  const repetition = new Repetition();
  const evidence = () => expect.unreachable();
  repetition.note({ now: 0, written: ["child"], changed: [], isOwnEcho: false, evidence });
  for (let now = 1; now < 50; now++)
    repetition.note({ now, written: [], changed: ["child"], isOwnEcho: false, evidence });
  expect(repetition.isSuspect(50)).toBe(false);
});
