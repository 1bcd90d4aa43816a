import { expect, test } from "vitest";
import { editorHref } from "./format.ts";

test.each([
  ["/home/a b/op#1?.ts", "/home/a%20b/op%231%3F.ts"],
  ["C:\\code\\op.ts", "/C:/code/op.ts"],
  ["\\\\server\\share\\op.ts", "/server/share/op.ts"],
])("%s opens as a local file", (file, path) => {
  expect(editorHref({ file, line: 3, column: 7 })).toBe(`vscode://file${path}:3:7`);
});
