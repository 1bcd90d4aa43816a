import fc from "fast-check";
import { expect, test } from "vitest";
import { grouped } from "./groups.ts";

const IMAGE = ["spec", "template", "spec", "containers", 0, "image"];

function finding(name, changes, more = {}) {
  const object = { apiVersion: "example.com/v1", kind: "Database", namespace: "shop", name };
  const target = { apiVersion: "apps/v1", kind: "StatefulSet", namespace: "shop", name: `${name}-db` };
  const write = {
    call: "apply",
    verb: "apply",
    outcome: "written",
    effect: "updated",
    target,
    changes,
    result: {},
  };
  return {
    controller: "database",
    object,
    handler: "reconcile",
    verdicts: ["change"],
    writes: [write],
    status: [],
    ...more,
  };
}
const titles = (findings) =>
  grouped(findings, () => "Databases").groups.map(({ count, title }) => `${count}: ${title}`);
const image = (before, after) => [{ path: IMAGE, before, after }];

test("an image is told by its tag, unless its repository changes too", () => {
  expect(titles([finding("a", image("host:5000/db:16.1", "host:5000/db:16.2"))])).toEqual([
    "1: image 16.1 → 16.2",
  ]);
  expect(titles([finding("a", image("db:16", "other:16"))])).toEqual(["1: image db:16 → other:16"]);
});

test("values that differ only by the object's own name are one change, and the title claims none of them", () => {
  const named = (name) =>
    finding(name, [{ path: ["spec", "serviceName"], before: name, after: `${name}-headless` }]);
  expect(titles(["orders", "users"].map(named))).toEqual(["2: StatefulSet serviceName changed"]);
});

test("values that are each object's own make one group, beside those that many share", () => {
  const own = [1, 2, 3, 4, 5].map((index) => finding(`own${index}`, image(`db:${index}`, "db:17")));
  const shared = [1, 2, 3, 4, 5, 6].map((index) => finding(`shared${index}`, image("db:16", "db:17")));
  expect(titles([...own, ...shared])).toEqual(["6: image 16 → 17", "5: image changed"]);
});

test("a write of Trimtab's own marks alone says so", () => {
  const marks = [{ path: ["metadata", "labels"], after: { "trimtab.dev/operator": "shop" } }];
  expect(titles([finding("a", marks)])).toEqual(["1: Trimtab's marks on StatefulSet"]);
});

test("a title tells a hold that ends from one that begins, and a passing object from a recreated one", () => {
  const titleOf = (...parts) => {
    const base = finding("a", []);
    return titles([{ ...base, writes: parts.map((part) => ({ ...base.writes[0], ...part })) }]).join();
  };
  const path = ["metadata", "finalizers"];
  expect(titleOf({ call: "hold", changes: [{ path, after: ["held"] }] })).toBe("1: StatefulSet held");
  expect(titleOf({ call: "hold", changes: [{ path, before: ["held"] }] })).toBe(
    "1: StatefulSet no longer held",
  );
  expect(titleOf({ effect: "deleted" }, { effect: "created" })).toBe("1: StatefulSet recreated");
  expect(titleOf({ effect: "created" }, { effect: "deleted" })).toBe(
    "1: StatefulSet deleted, StatefulSet created",
  );
  const marks = { path: ["metadata", "annotations"], before: { "db.trimtab.dev/holds": "[]" } };
  expect(titleOf({ changes: [marks] })).toBe("1: Trimtab's marks on StatefulSet");
});

test("each object is in one group, whose verdicts it shares, whatever the order of the runs", () => {
  const kinds = fc.array(fc.tuple(fc.nat(5), fc.constantFrom("restart", "change")), { maxLength: 40 });
  fc.assert(
    fc.property(kinds, (each) => {
      const findings = each.map(([tag, verdict], index) =>
        finding(`n${index}`, image(`db:${tag}`, "db:9"), { verdicts: [verdict] }),
      );
      const { groups, objects } = grouped(findings, () => "Databases");
      expect(objects.map(({ object }) => object.name).sort()).toEqual(
        findings.map(({ object }) => object.name).sort(),
      );
      for (const [index, { count, example }] of groups.entries()) {
        const members = objects.filter(({ group }) => group === index);
        expect(members.map(({ verdicts }) => verdicts)).toEqual(Array(count).fill(example.verdicts));
      }
      expect(groups.map(({ example }) => example.verdicts[0]).join()).not.toContain("change,restart");
      expect(grouped(findings.toReversed(), () => "Databases")).toEqual({ groups, objects });
    }),
    { seed: 1 },
  );
});
