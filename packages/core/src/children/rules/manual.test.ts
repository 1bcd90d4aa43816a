import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { OURS_TO, OWNERSHIP_RULES } from "./ownership.ts";
import { WRITE_RULES } from "./write-plan.ts";

const page = readFileSync(new URL("../../../../../docs/reference/ownership.md", import.meta.url), "utf8");
const [claims, calls, writes] = page.match(/(^\|.*\n)+/gm)!.map((table) =>
  table
    .trim()
    .split("\n")
    .slice(2)
    .map((row) =>
      row
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    ),
);

test("the manual shows the rules of ownership, in their order", () => {
  const rules = [...OWNERSHIP_RULES, { when: "Anything else", claim: "unclaimed" }];
  expect(claims).toEqual(rules.map(({ when, claim }) => [when, `\`${claim}\``]));
});

test("the manual shows what each call does with each claim", () => {
  const doing = (word) => calls.filter((row) => row.includes(word)).map(([claim]) => claim.slice(1, -1));
  expect({
    apply: doing("Applies"),
    delete: doing("Deletes"),
    list: doing("Lists"),
    prune: doing("Prunes"),
  }).toEqual(OURS_TO);
});

test("the manual shows the rules for writes, in their order", () => {
  expect(writes.map(([when]) => when)).toEqual([...WRITE_RULES.map(({ when }) => when), "Anything else"]);
});
