import fc from "fast-check";
import { expect, test } from "vitest";
import { formatFields, formatLabels, labelMatcher, type LabelSelector } from "./selector.ts";

test("each form of one label selector has the same text", () => {
  const forms: LabelSelector[] = [
    " tier == web , app in (a) ",
    { tier: "web", app: "a" },
    { matchLabels: { tier: "web" }, matchExpressions: [{ key: "app", operator: "In", values: ["a", "a"] }] },
  ];
  expect(forms.map(formatLabels)).toEqual(Array(3).fill("app=a,tier=web"));
  expect([undefined, "", " ", {}, { matchLabels: undefined }].map(formatLabels)).toEqual(Array(5).fill(""));
  expect(formatLabels({ matchLabels: "a-label-of-that-name" })).toBe("matchLabels=a-label-of-that-name");
});

test.each([
  ["a=1", { a: "1" }, true],
  ["a=", {}, false],
  ["a!=1", undefined, true],
  ["a notin (1,2)", { a: "2" }, false],
  ["a in (1,2),example.com/b", { a: "2", "example.com/b": "" }, true],
  ["!a", { a: "" }, false],
  ["constructor", {}, false],
  ["a>9", { a: "10" }, true],
  ["a<9", { a: "x" }, false],
])("%s on %j is %s", (selector, labels, expected) => {
  expect(labelMatcher(selector)(labels)).toBe(expected);
});

test("a selector's text selects the same as it does, and is its own canonical form", () => {
  const key = fc.constantFrom("a", "b", "example.com/c");
  const value = fc.constantFrom("", "1", "x.y");
  const expression = fc.oneof(
    fc.record({ key, operator: fc.constantFrom("In", "NotIn"), values: fc.array(value, { minLength: 1 }) }),
    fc.record({ key, operator: fc.constantFrom("Exists", "DoesNotExist") }),
  );
  fc.assert(
    fc.property(
      fc.array(expression, { maxLength: 3 }),
      fc.dictionary(key, value),
      (matchExpressions, labels) => {
        const text = formatLabels({ matchExpressions });
        expect(formatLabels(text)).toBe(text);
        expect(labelMatcher(text)(labels)).toBe(labelMatcher({ matchExpressions })(labels));
      },
    ),
    { seed: 1 },
  );
});

test.each([
  ["a=1,", /cannot read ""/],
  ["a in 1", /cannot read "a in 1"/],
  ["a>b", /needs a whole number/],
  ["Bad_Prefix/a", /is no label key/],
  [{ a: "1,b=2" }, /the value of "a" is "1,b=2"/],
  [{ a: undefined }, /the value of "a" is undefined/],
  [{ a: "x".repeat(64) }, /up to 63/],
  [{ matchLabels: {}, a: "1" }, /move "a" into matchLabels/],
  [{ matchExpressions: [{ key: "a", operator: "in" }] }, /Use In, NotIn/],
  [{ matchExpressions: [{ key: "a", operator: "In", values: [] }] }, /one or more values/],
  [new Map([["a", "1"]]), /must be text or a record/],
])("the label selector %j is refused", (selector, message) => {
  expect(() => formatLabels(selector as LabelSelector)).toThrow(message);
});

test("field selectors are sorted and escaped, and bad ones refused", () => {
  expect(formatFields("status.phase!=Running, metadata.name==a")).toBe(
    "metadata.name=a,status.phase!=Running",
  );
  const escaped = formatFields({ reason: "a,b=c\\" });
  expect(escaped).toBe("reason=a\\,b\\=c\\\\");
  expect(formatFields(escaped)).toBe(escaped);
  expect([undefined, "", {}].map(formatFields)).toEqual(["", "", ""]);
  expect(() => formatFields("metadata.name")).toThrow(/Write field=value/);
  expect(() => formatFields({ a: 1 } as never)).toThrow(/Give a string/);
});
