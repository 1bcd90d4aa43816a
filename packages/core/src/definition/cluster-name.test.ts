import { expect, test } from "vitest";
import { clusterNameOf, parseClusterName, sourceOf } from "./cluster-name.ts";

test.each([
  [{ secret: "prod" }, "shop", "secret/prod"],
  [{ secret: "prod", key: "config" }, "shop", "secret/prod:config"],
  [{ secret: { name: "prod", key: "value", namespace: "shop" } }, "shop", "secret/prod"],
  [{ secret: "prod", namespace: "fleet" }, undefined, "secret/fleet/prod"],
  [{ serviceAccount: "ci" }, "shop", "serviceaccount/ci"],
  [{ serviceAccount: "ci", namespace: "shop" }, undefined, "serviceaccount/shop/ci"],
])("%j of an object in %s is %s, and back", (choice, home, name) => {
  const source = sourceOf(choice, home);
  expect(clusterNameOf(source, home)).toBe(name);
  expect(parseClusterName(name, home)).toEqual(source);
});

test.each([
  [undefined, "shop", "either a secret or a serviceAccount"],
  [{ secret: "a", serviceAccount: "b" }, "shop", "and not both"],
  [{ serviceAccount: "" }, "shop", "cannot be the name of a ServiceAccount"],
  [{ serviceAccount: null }, "shop", "cannot be the name of a ServiceAccount"],
  [{ secret: "../a" }, "shop", "cannot be the name of a Secret"],
  [{ secret: "a", key: "a:b" }, "shop", "cannot be a key"],
  [{ secret: "a" }, undefined, "the name of the namespace"],
  [{ secret: { name: "a", namespace: "other" } }, "shop", "Use one in shop"],
  [{ secrets: "a" }, "shop", "secrets"],
])("%j of an object in %s is refused", (choice, home, words) => {
  expect(() => sourceOf(choice, home)).toThrow(words);
});
