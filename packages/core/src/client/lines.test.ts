import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "./lines.ts";

test("lines come out whole wherever the bytes are cut", () => {
  const line = fc.string({ unit: "binary" }).filter((text) => !text.includes("\n"));
  fc.assert(
    fc.property(
      fc.array(line),
      fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 }),
      (lines, sizes) => {
        const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
        const splitter = new LineSplitter(1000);
        const found: string[] = [];
        for (let start = 0, turn = 0; start < bytes.length; turn++) {
          found.push(...splitter.push(bytes.subarray(start, (start += sizes[turn % sizes.length]!))));
        }
        expect(found).toEqual(lines);
        expect(splitter.unfinished).toBe(false);
      },
    ),
    { seed: 1 },
  );
});

test("a line over the limit stops the stream, after the lines before it", () => {
  const splitter = new LineSplitter(4);
  expect(splitter.push(Buffer.from("1234\n123"))).toEqual(["1234"]);
  expect(splitter).toMatchObject({ overflowed: false, unfinished: true });
  expect(splitter.push(Buffer.from("45\nok\n"))).toEqual([]);
  expect(splitter.overflowed).toBe(true);
});

test("a line over the limit can be cut instead, between characters, and the rest go on", () => {
  const splitter = new LineSplitter(4, "cut");
  expect(splitter.push(Buffer.from("1234\n123é"))).toEqual(["1234"]);
  expect(splitter.push(Buffer.from("more"))).toEqual([]);
  expect(splitter.push(Buffer.from("\nok\n12345"))).toEqual(["123…", "ok"]);
  expect(splitter.take()).toBe("1234…");
});
