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

// As Kubernetes spells the ending of a generated name.
const ending = () => `bcd${"fghjklmnpqrstvwxz"[count % 17]}${"2456789"[count % 7]}`;

test("what the cluster makes up for a Pod is no difference, also where it is copied", () => {
  const make = (port = "https") => {
    const [hash, token, node] = [`59c7d${ending()}`, `kube-api-access-${ending()}`, `node-${count}`];
    const spec = { nodeName: node, volumes: [{ name: token }], ports: [{ name: port }] };
    return [
      ["Pod", "a-0", { labels: { hash }, spec, status: { podIP: `10.1.0.${count}` } }],
      ["StatefulSet", "a", { status: { updateRevision: `a-${hash}` } }],
      ["PersistentVolumeClaim", "a", { spec: { volumeName: `disk-${count}` } }],
      [
        "Site",
        "a",
        { status: { lastJob: `gone-${ending()}`, at: `${node} 10.1.0.${count}:80 disk-${count}` } },
      ],
    ];
  };
  const usual = () => make();
  expect(compare(usual, snapshot(usual))).toEqual([]);
  expect(
    compare(
      usual,
      snapshot(() => make("grpc")),
    ),
  ).toEqual(['Pod a-0: spec.ports[0].name is "grpc", and should be "https"']);
});

const withPassword = (password = randomUUID().slice(-12), copy = password) => [
  ["Secret", "db", { data: { password: btoa(password) } }],
  ["Secret", "app", { data: { url: btoa(`postgres://me:${copy}@db`) } }],
  ["Site", "a", { status: { copy } }],
];

test("a generated password is no difference, and a copy of an earlier one is, without being shown", () => {
  const make = () => withPassword();
  expect(compare(make, snapshot(make))).toEqual([]);
  expect(
    compare(
      make,
      snapshot(() => withPassword("second", "first")),
    ),
  ).toEqual(["Secret app: data.url differs", "Site a: status.copy differs"]);
});

test("a generated value is known as one, though both undisturbed runs spelled it like a random name", () => {
  const withPort = (port) => snapshot(() => [["Secret", "far", { data: { url: btoa(`host:${port}`) } }]]);
  const first = withPort(45678);
  expect(new Comparison([first], [withPort(56789)], []).differences(first, withPort(40123))).toEqual([]);
});

test("a generated password must change from step to step just as it does with no crash", () => {
  const run = (...passwords) => {
    const [previous, last] = passwords.map((password) => snapshot(() => withPassword(password)));
    return [previous, { ...last, previous }];
  };
  const check = (first, second, actual, ignore = []) =>
    new Comparison(first, second, ignore).differences(first[1], actual[1]);
  const stays = [run("A1", "A1"), run("B1", "B1")] as const;
  const rotates = [run("A1", "A2"), run("B1", "B2")] as const;
  expect(check(...stays, run("C1", "C1"))).toEqual([]);
  expect(check(...stays, run("C1", "C2"))).toEqual(["Secret db: data.password was generated again"]);
  expect(check(...stays, run("C1", "C2"), ["Secret.data", "Site.status"])).toEqual([]);
  expect(check(...rotates, run("C1", "C2"))).toEqual([]);
  expect(check(...rotates, run("C1", "C1"))).toEqual([
    "Secret db: data.password should have been generated again",
  ]);
});
