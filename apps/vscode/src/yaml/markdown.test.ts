import { expect, test } from "vitest";
import { markdownOf } from "./markdown.ts";

test("a CRD's text stays text, and keeps its paragraphs", () => {
  const description = { type: "string", text: "![a](b)\n<i>\n\n    Next", facts: ["pattern: ^a*$"] };
  expect(markdownOf(description, "a_b")).toBe(
    "**a\\_b**: string\n\n\\!\\[a\\]\\(b\\) \\<i\\>\n\nNext\n\n- pattern\\: \\^a\\*\\$",
  );
});
