import { expect, test } from "vitest";
import { briefAndInert } from "./text.ts";

test("a cluster's words make no icon, link or second line", () => {
  const text = briefAndInert("$(bug) [go](command:quit)\n\u001b");
  expect(text).not.toMatch(/\$\(|\]\(/);
  expect(text.replaceAll("\u200b", "")).toBe("$(bug) [go](command:quit)\\n\\u001b");
});
