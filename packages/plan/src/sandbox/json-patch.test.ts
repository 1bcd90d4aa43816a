import { expect, test } from "vitest";
import { patched } from "./json-patch.ts";

const document = { list: [1, 2], "a/b": { c: 1 } };

test("each operation does what RFC 6902 says", () => {
  expect(
    patched(document, [
      { op: "test", path: "/absent", value: null },
      { op: "add", path: "/list/-", value: 3 },
      { op: "add", path: "/list/0", value: 0 },
      { op: "remove", path: "/list/1" },
      { op: "replace", path: "/list/1", value: 9 },
      { op: "copy", from: "/a~1b", path: "/copy" },
      { op: "move", from: "/a~1b/c", path: "/moved" },
    ]),
  ).toEqual({ list: [0, 9, 3], "a/b": {}, copy: { c: 1 }, moved: 1 });
});

test.each([
  { op: "test", path: "/list/0", value: 2 },
  { op: "remove", path: "/absent" },
  { op: "add", path: "/absent/a", value: 1 },
])("$op of $path does not fit", (step) => expect(patched(document, [step])).toBeUndefined());
