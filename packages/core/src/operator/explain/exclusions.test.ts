import { expect, test } from "vitest";
import type { KubeObject } from "../../resource/kind.ts";
import { byLabels, byShard } from "./exclusions.ts";

const labelled = (labels?: object) => ({ metadata: { labels } }) as KubeObject;

test("only the labels that fail a selector are named", () => {
  const selector = "tier in (a,b),team=x,app";
  expect(byLabels(labelled({ tier: "c", team: "x", app: "" }), "site", selector)?.message).toMatch(
    /This one has the label tier=c\.$/,
  );
  expect(byLabels(labelled({ tier: "a", team: "x", app: "" }), "site", selector)).toBeUndefined();
  expect(byLabels(labelled(), "site", undefined)).toBeUndefined();
});

test("an object with no shard's label belongs to the default shard, and to any operator that has none", () => {
  expect(byShard(labelled(), "b")?.otherShard).toBe("default");
  expect(byShard(labelled(), "default")).toBeUndefined();
  expect(byShard(labelled({ "trimtab.dev/shard": "b" }), undefined)).toBeUndefined();
});
