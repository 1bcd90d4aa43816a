import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { Comparison } from "./comparison.ts";

let count = 0;
function snapshot(make, outside = null) {
  const namespace = `crash-${++count}x`;
  const stamp = { namespace, resourceVersion: `${count}`, creationTimestamp: new Date(count).toISOString() };
  const objects = make(namespace).map(([kind, name, body]) => ({
    kind,
    metadata: { name, uid: randomUUID(), ...stamp },
    ...body,
  }));
  return { namespace, objects, outside };
}
const compare = (make, actual, ignore = []) => {
  const first = snapshot(make);
  return new Comparison([first], [snapshot(make)], ignore).differences(first, actual);
};

test("uids, versions, times, addresses, the namespace and the order of conditions make no difference", () => {
  const make = (namespace) => [
    ["Service", "web", { spec: { clusterIP: `10.0.0.${count}`, externalName: `web.${namespace}` } }],
    ["Secret", "url", { data: { url: btoa(`db.${namespace}`) } }],
    [
      "Site",
      "a",
      { status: { conditions: [..."AB"].map((type) => ({ type })).sort(() => (count % 2) - 0.5) } },
    ],
  ];
  snapshot(make);
  const first = snapshot(make);
  expect(new Comparison([first], [first], []).differences(first, snapshot(make))).toEqual([]);
});

test("a random name is no difference, and a second object with one is", () => {
  const make = () => [
    ["Pod", `pod-${count}`],
    ["Site", "a", { status: { pod: `pod-${count}` } }],
  ];
  expect(compare(make, snapshot(make))).toEqual([]);
  const twice = snapshot(() => [...make(), ["Pod", "pod-other"]]);
  expect(compare(make, twice)).toEqual(["Pod <random> (2) should not exist"]);
});

test("differences are named, without a Secret's values and without what is ignored", () => {
  const make = (text) => [
    ["Secret", "s", { data: { key: btoa(text), salt: btoa(text) } }],
    ["Site", "a", { spec: { text } }],
  ];
  const actual = snapshot(() => make("two"), ["leak"]);
  expect(compare(() => [...make("one"), ["Site", "b"]], actual, ["Secret.data.salt"])).toEqual([
    "outside: it is absent, and should be null",
    'outside: [0] is "leak", and should be absent',
    "Secret s: data.key differs",
    'Site a: spec.text is "two", and should be "one"',
    "Site b is missing",
  ]);
});

test("a Secret's values are not shown from an annotation either, where kubectl keeps a copy", () => {
  const make = (text) => {
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": text, copy: text };
    return [["Secret", "s", { metadata: { name: "s", annotations }, type: text }]];
  };
  const actual = snapshot(() => make("two"));
  expect(compare(() => make("one"), actual)).toEqual([
    'Secret s: metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"] differs',
    "Secret s: metadata.annotations.copy differs",
    'Secret s: type is "two", and should be "one"',
  ]);
});
