import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { readDocuments, type YamlDocument } from "./documents.ts";
import { InputError, type Span } from "./tree.ts";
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

function textAt(text: string, { line, column, end }: Span): string {
  const lines = text.split("\n").slice(line - 1, end.line);
  return [...lines.slice(0, -1), lines.at(-1)?.slice(0, end.column - 1)].join("\n").slice(column - 1);
}

/** Expects every key and scalar of one line to be read again from the text at its place. */
function expectPlaces(text: string, document: YamlDocument): void {
  const readAt = (span: Span) => readDocuments(`- ${textAt(text, span)}`, limits)[0]?.value as unknown[];
  for (const path of pathsOf(document.value)) {
    const value = path.reduce((at, step) => Reflect.get(at as object, step), document.value);
    const [key, span] = [path.at(-1), document.locate(path)];
    if (typeof key === "string") expect(String(readAt(document.locate(path, true)))).toBe(key);
    const isOnOneLine = span.line === span.end.line && !/^[|>]/.test(textAt(text, span));
    if (typeof value !== "object" && isOnOneLine) expect(readAt(span)).toEqual([value]);
  }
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
const cases = fc.oneof(
  fc.array(map, { minLength: 1, maxLength: 2 }).map((values) => ({ values, text: writeYaml(values) })),
  ...[
    (value: object) =>
      `# Generated\n---\n${stringify(value, { lineWidth: 30, indentSeq: false, version: "1.1" })}`,
    (value: object) => JSON.stringify(value, null, 2),
    (value: object) => JSON.stringify(value),
  ].map((write) => map.map((value) => ({ values: [value], text: write(value) }))),
);
const written = cases.map(({ text }) => text);

test("what tools write is read with its values and their places", () => {
  // The library writes a block of nothing but spaces and line ends wrongly.
  const isSound = ({ text }: { text: string }) => !/\|\+?\n\n* +\n/.test(text);
  const sound = fc.sample(cases, { seed: SEED, numRuns: 500 }).filter(isSound);
  expect(sound.length).toBeGreaterThan(450);
  for (const { values, text } of sound) {
    const documents = readDocuments(text, limits);
    expect(JSON.stringify(documents.map(({ value }) => value)), text).toBe(JSON.stringify(values));
    for (const document of documents) expectPlaces(text, document);
  }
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

test("a text with slips of the hand is read, or refused with a place in it", () => {
  const slips = fc.array(fc.tuple(fc.nat(), piece, fc.nat(2)), { minLength: 1, maxLength: 2 });
  const slipped = fc.tuple(written, slips).map(([text, edits]) =>
    edits.reduce((before, [place, added, removed]) => {
      const characters = [...before];
      characters.splice(place % (characters.length + 1), removed, added);
      return characters.join("");
    }, text),
  );
  const texts = fc.sample(slipped, { seed: SEED, numRuns: RUNS });
  const misplaced = texts.filter((text) => {
    try {
      readDocuments(text, limits);
      return false;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const { line = 0, column = 0 } = error;
      return column < 1 || column > (text.split("\n")[line - 1]?.length ?? -1) + 1;
    }
  });
  expect(misplaced).toEqual([]);
});

test("too many values are refused", () => {
  const text = `a: [${"1,".repeat(1000)}]`;
  expect(() => readDocuments(text, { ...limits, values: 999 })).toThrow("limit of 999 values");
  expect(readDocuments(text, { ...limits, values: 1002 })).toHaveLength(1);
});
