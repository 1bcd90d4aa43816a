import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { documentOf } from "./documents.ts";
import { type Place, readQuickly } from "./quick.ts";
import { readCarefully } from "./read.ts";
import { Source } from "./source.ts";
import type { Tree } from "./tree.ts";
import { writeYaml } from "./write.ts";

const limits = { length: 1e6, tokens: 1e6, values: 1e5, expandedLength: 1e6 };
const SEED = Number(process.env.SEED ?? 1);
const RUNS = Number(process.env.RUNS ?? 3000);

type Path = (string | number)[];

function pathsOf(value: unknown, path: Path = []): Path[] {
  if (typeof value !== "object" || value === null) return [path];
  const steps = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return [path, ...steps.flatMap(([step, inner]) => pathsOf(inner, [...path, step]))];
}

// All that a caller can learn.
function told(trees: Tree<Place>[]): string {
  const documents = trees.map(documentOf).map((document) => ({
    value: document.value,
    places: pathsOf(document.value).map((path) => [path, document.locate(path), document.locate(path, true)]),
  }));
  return JSON.stringify(documents);
}

/** Whether the quick reader took the text. If it did, it must agree with the careful one. */
function agrees(text: string): boolean {
  const source = new Source(text, limits.length);
  const quick = readQuickly(source, limits);
  if (!quick) return false;
  const careful = readCarefully<Place>(source, {
    limits,
    rounds: true,
    mark: (value, key) => ({ value, key }),
  });
  expect(told(quick)).toBe(told(careful));
  return true;
}

const word = fc.constantFrom("a", "b c", "yes", "0644", "1.5", "__proto__", "x: y", "é😀", "", "- z", "#");
const prose = fc.array(fc.oneof(word, fc.constantFrom("\n", "\n\n", " ", "long enough to be folded")), {
  maxLength: 5,
});
const { map } = fc.letrec((tie) => ({
  map: fc.dictionary(word, fc.oneof(tie("value"), fc.constant(null)), { maxKeys: 4 }),
  value: fc.oneof(
    { maxDepth: 3 },
    prose.map((parts) => parts.join("")),
    fc.integer(),
    fc.boolean(),
    fc.array(tie("value"), { maxLength: 3 }),
    tie("map"),
  ),
}));
const written = fc.oneof(
  fc.array(map, { minLength: 1, maxLength: 2 }).map(writeYaml),
  map.map(
    (value) => `# Generated\n---\n${stringify(value, { lineWidth: 30, indentSeq: false, version: "1.1" })}`,
  ),
  map.map((value) => JSON.stringify(value, null, 2)),
  map.map((value) => JSON.stringify(value)),
);

test("what tools write is read quickly, with the careful reader's values and places", () => {
  const texts = fc.sample(written, { seed: SEED, numRuns: 500 });
  expect(texts.filter(agrees).length).toBeGreaterThan(450);
});

const piece = fc.constantFrom(
  ...[
    ..."[]{}:,-?|>'\"#&*!%\\\n\t a1",
    ": ",
    "- ",
    "\n  ",
    "\n---\n",
    "<<: ",
    "&a ",
    "*a ",
    " # c",
    "! ",
    "a: ",
  ],
);

test("a text with slips of the hand is read the same, or left to the careful reader", () => {
  const slips = fc.array(fc.tuple(fc.nat(), piece, fc.nat(2)), { minLength: 1, maxLength: 2 });
  const slipped = fc.tuple(written, slips).map(([text, edits]) =>
    edits.reduce((before, [place, added, removed]) => {
      const characters = [...before];
      characters.splice(place % (characters.length + 1), removed, added);
      return characters.join("");
    }, text),
  );
  const texts = fc.sample(slipped, { seed: SEED, numRuns: RUNS });
  const differing = texts.filter((text) => {
    try {
      agrees(text);
      return false;
    } catch {
      return true;
    }
  });
  expect(differing).toEqual([]);
});

test("too many values are refused without the careful reader", () => {
  const source = new Source(`a: [${"1,".repeat(1000)}]`, limits.length);
  expect(() => readQuickly(source, { ...limits, values: 999 })).toThrow("limit of 999 values");
  expect(readQuickly(source, { ...limits, values: 1002 })).toHaveLength(1);
});
