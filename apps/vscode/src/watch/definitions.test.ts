import { expect, test } from "vitest";
import { findDefinitions } from "./definitions.ts";

const controllers = [
  ["note", "Note"],
  ["audit", "Note"],
  ["site", "Website"],
].map(([name, kind]) => ({ name, kind: { kind } }));

test("a call is matched by its name or else its kind, and a comment is not a call", () => {
  const text = `// defineController(Note, {})
const a = defineController(Note, { reconcile() { return { name: "audit" }; } });
const b = defineController(Note, { name: "audit", reconcile });
const c = defineController(
  kinds.Website, {});
const d = defineController(Other, {});`;
  const found = findDefinitions(text, controllers).map(({ offset, controller }) => [
    text[offset + 6],
    controller.name,
  ]);
  expect(found).toEqual([
    ["a", "note"],
    ["b", "audit"],
    ["c", "site"],
  ]);
});
