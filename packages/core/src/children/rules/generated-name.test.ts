import { expect, test } from "vitest";
import { generatedName, numberIn } from "./generated-name.ts";

test("a name never changes, since the next release must find what this one has made", () => {
  expect(generatedName("backup-", "uid", 0)).toMatchInlineSnapshot(`"backup-j6gjj"`);
});

test("names differ by owner and by number, and fit a label", () => {
  const names = ["a", "b"].flatMap((uid) =>
    Array.from({ length: 100 }, (_, number) => generatedName("x".repeat(80), uid, number)),
  );
  expect(new Set(names).size).toBe(200);
  expect(new Set(names.map(({ length }) => length))).toEqual(new Set([63]));
});

test("an annotation that is no number counts as absent", () => {
  const texts = ["", "-1", "1.5", "1e3", "9".repeat(20), undefined];
  expect(texts.map(numberIn)).toEqual(texts.map(() => undefined));
  expect(numberIn("12")).toBe(12);
});
