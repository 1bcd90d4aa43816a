import { expect, test } from "vitest";
import { RuleRunner, syntaxErrorOf } from "./index.ts";

const run = (rule: string, self: unknown = 1, runner = new RuleRunner()) =>
  runner.run({ rule }, {}, self, undefined);

test.each([
  "[?self.?a, 1] == [1]",
  "{?'a': self.?a}.size() > .5",
  "self.all(k, v, v > 0)",
  "a ? [b] : c // why",
])("%s parses", (rule) => expect(syntaxErrorOf(rule)).toBeUndefined());

test.each([
  "",
  "self.a = 1",
  "self.(",
  "'open",
  "[1, ?]",
  "f(1, ?a)",
  "self.all(1, true)",
  "(".repeat(5000),
  "!".repeat(50_000),
])("broken rule %# does not parse", (rule) => expect(syntaxErrorOf(rule)).toEqual(expect.any(String)));

test("a syntax error gives its place", () => {
  expect(syntaxErrorOf(".5 = 1")).toBe("Unexpected character: = at character 4");
});

// Kubernetes 1.34 runs these, but takes no new CRD that has them, so the tests beside the API server cannot.
test.each([
  "[1, 2, 3].slice(1, 2) == [2]",
  "[[1], [2]].flatten() == [1, 2] && [[[1]]].flatten(2) == [1]",
  "[2, 1, 2].distinct() == [2, 1]",
  "[1, 2].reverse() == [2, 1]",
  "[10, 9].sort() == [9, 10]",
  "['bb', 'c'].sortBy(x, size(x)) == ['c', 'bb']",
  "lists.range(2) == [0, 1]",
])("%s holds", (rule) => expect(run(rule)).toEqual({ is: "kept" }));

test.each([
  ["self.frobnicate()", "function frobnicate()"],
  ["!(frobnicate(self) && false)", "function frobnicate()"],
  ["authorizer == 1", "name authorizer"],
  ["self ==", "does not parse"],
  ["lists.range(9999).all(a, lists.range(9999).all(b, a + b >= 0))", "5 million steps"],
  [`['a']${".map(a, a + a)".repeat(60)}.size() > 0`, "5 million steps"],
  [`[[1]]${".map(a, [a, a])".repeat(60)} == []`, "5 million steps"],
  ["lists.range(9000000000).size() > 0", "a list of over"],
  ["isQuantity('1e999999999')", "exponent"],
])("rule %# is not checked, and says why", { timeout: 60_000 }, (rule, reason) => {
  expect(run(rule)).toEqual({ is: "not-checked", reason: expect.stringContaining(reason) });
});

test("the rules of one object share a limit", () => {
  const runner = new RuleRunner();
  const text = "a".repeat(20_000_000);
  const outcomes = Array.from({ length: 20 }, () => run("self.contains('a')", text, runner));
  expect(outcomes[0]).toEqual({ is: "kept" });
  expect(outcomes.at(-1)).toEqual({
    is: "not-checked",
    reason: expect.stringContaining("the object's rules"),
  });
});

test("a rule that is linear in a long list is not cut off", { timeout: 60_000 }, () => {
  const list = Array.from({ length: 50_000 }, (_, index) => index);
  expect(run("self.all(x, x < size(self) && self[x] == x)", list)).toEqual({ is: "kept" });
});

test("a pattern that would make JavaScript backtrack for ever is decided", () => {
  expect(run("self.matches('^(a+)+$')", `${"a".repeat(5000)}!`).is).toBe("broken");
});
