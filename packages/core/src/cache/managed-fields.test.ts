import { expect, test } from "vitest";
import type { KubeObject } from "../resource/kind.ts";
import { itemName } from "./item-names.ts";
import { authorsOf, changesBetween, wasChangedBy } from "./managed-fields.ts";

function version(spec: object, time = "2030-01-01T00:00:00Z"): KubeObject {
  const entry = (manager: string, fields: object, at?: string) => ({
    manager,
    time: at,
    fieldsV1: { "f:spec": fields },
  });
  const managedFields = [
    entry("us", { "f:args": {}, "f:env": { 'k:{"name":"A"}': { "f:value": {} } } }, time),
    entry("them", { "f:replicas": {}, "f:env": { 'k:{"name":"B"}': { "f:value": {} } } }),
    { manager: "nobody", fieldsV1: {} },
  ];
  const base = { args: ["a"], replicas: 1, env: env("1", "1") };
  return {
    metadata: { resourceVersion: time, managedFields },
    spec: { ...base, ...spec },
  } as unknown as KubeObject;
}

const env = (a: string, b: string) => [
  { name: "A", value: a },
  { name: "B", value: b },
];

test.each([
  ["a field", { replicas: 2 }, ["them"]],
  ["an item of a list that is owned whole", { args: ["b"] }, ["us"]],
  ["an item of a keyed list", { env: env("1", "2") }, ["them"]],
  ["two items", { env: env("2", "2") }, ["us", "them"]],
  ["a removal", { args: [] }, []],
])("the author of %s is whoever owns it afterwards", (_, spec, authors) => {
  expect(authorsOf(version(spec), changesBetween(version({}), version(spec)))).toEqual(authors);
});

test("the server's bookkeeping is no change", () => {
  expect(changesBetween(version({}), version({}, "2031-01-01T00:00:00Z"))).toEqual([]);
});

test("an item is found by its value, or by its keys even if one is left to its default", () => {
  const [tcp, udp] = ['k:{"port":53,"protocol":"TCP"}', 'k:{"port":53,"protocol":"UDP"}'];
  const node = { ".": {}, [tcp]: {}, [udp]: {}, 'v:"a"': {} };
  const items = [{ port: 53 }, { port: 53, protocol: "UDP" }, "a", { port: 80 }];
  expect(items.map((item) => itemName(node, item))).toEqual([tcp, udp, 'v:"a"', undefined]);
});

test("a manager made a change if its time moved or, within one second, if a field of its own did", () => {
  expect(wasChangedBy("us", version({}), version({ args: [] }, "2031-01-01T00:00:00Z"))).toBe(true);
  expect(wasChangedBy("us", version({}), version({ args: ["b"] }))).toBe(true);
  expect(wasChangedBy("us", version({}), version({ replicas: 2 }))).toBe(false);
});

test("the members of a wide map are gone through once, however many of them are asked about", () => {
  const keys = [...Array(100).keys()].map(String);
  let passes = 0;
  const data = new Proxy(Object.fromEntries(keys.map((key) => [`f:${key}`, {}])), {
    ownKeys(target) {
      passes++;
      return Reflect.ownKeys(target);
    },
  });
  const managedFields = [{ manager: "us", fieldsV1: { "f:data": data } }];
  const object = { metadata: { managedFields } } as unknown as KubeObject;
  for (const key of keys)
    expect(authorsOf(object, [{ op: "add", path: ["data", key], value: "" }])).toEqual(["us"]);
  expect(passes).toBe(1);
});
