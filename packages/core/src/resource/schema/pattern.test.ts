import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, test } from "vitest";
import { toRe2 } from "./pattern.ts";

function compiled(expression: RegExp): RE2JS {
  const translation = toRe2(expression);
  if ("problem" in translation) throw new Error(translation.problem);
  return RE2JS.compile(translation.pattern);
}

test("a pattern that means the same in RE2 is left as it is", () => {
  const expression = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?(?:\.\d+|\w*?)$/;
  expect(toRe2(expression)).toEqual({ pattern: expression.source });
});

test.each([
  [/(?=a)/, "lookahead"],
  [/(?<!a)b/, "lookbehind"],
  [/(a)\1/, "backreferences"],
  [/a/i, "both cases"],
  [/a/m, 'flag "m"'],
  [/a{1001}/, "at most 1000"],
  [/(a{1,100}b){11}/, "at most 1000"],
  [/\p{L}/, 'flag "u"'],
  [/\p{Emoji}/u, "List the characters"],
  [new RegExp("a\\z"), "List the characters"],
])("%s is refused with the reason", (expression, reason) => {
  expect(toRe2(expression)).toEqual({ problem: expect.stringContaining(reason) });
});

test("white space and the dot cover the same characters as in JavaScript", () => {
  const codes = [...Array(0x3100).keys(), 0xfefe, 0xfeff, 0xff00, 0x1f600];
  for (const expression of [/\s/u, /\S/u, /[\S]/u, /./u]) {
    const re2 = compiled(expression);
    const characters = codes.map((code) => String.fromCodePoint(code));
    expect(characters.filter((text) => re2.matcher(text).find() !== expression.test(text))).toEqual([]);
  }
});

test("whatever is translated compiles in RE2 and matches the same strings", () => {
  const pieces = String.raw`a b - . ^ $ | * + ? {2} {1,2} {,2} ( (?: (?<n> ) [ [^ ] [:alpha:] \s \S \d \W \b \. \- \u00e9 \x61 \0 é`;
  const source = fc.string({ unit: fc.constantFrom(...pieces.split(" ")), maxLength: 7 });
  const subject = fc.string({ unit: fc.constantFrom(..."ab-.:[]1é \n\r\u00a0"), maxLength: 3 });
  let translated = 0;
  fc.assert(
    fc.property(source, fc.array(subject, { minLength: 10 }), (text, subjects) => {
      let expression: RegExp;
      try {
        expression = new RegExp(text);
      } catch {
        return;
      }
      if ("problem" in toRe2(expression)) return;
      translated++;
      const re2 = compiled(expression);
      for (const each of subjects) expect(re2.matcher(each).find()).toBe(expression.test(each));
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect(translated).toBeGreaterThan(1000);
});
