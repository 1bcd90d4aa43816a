import { expect, test } from "vitest";
import { identityOf, privatePrefixOf } from "../definition/identity.ts";
import { inventoryOf } from "./inventory.ts";

const identity = identityOf("web", "site");
const entry = (namespace: string) => ({ apiVersion: "v1", kind: "ConfigMap", namespace });
const ownerWith = (...namespaces: string[]) => ({
  metadata: {
    annotations: { [`${privatePrefixOf(identity)}inventory`]: JSON.stringify(namespaces.map(entry)) },
  },
});

test("stored and remembered entries are merged once, and again when either changes", () => {
  const run = { identity, subject: { latest: ownerWith("a") }, state: { inventory: [entry("b")] } };
  expect(inventoryOf(run)).toBe(inventoryOf(run));
  run.subject.latest = ownerWith("c");
  expect(inventoryOf(run)).toEqual([entry("b"), entry("c")]);
  run.state.inventory = [entry("d")];
  expect(inventoryOf(run)).toEqual([entry("c"), entry("d")]);
});
