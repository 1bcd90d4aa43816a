import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ConfigMap, Deployment, Namespace, Service } from "../kinds/index.ts";
import { TerminalError } from "../definition/outcome.ts";
import { defineKind } from "../resource/define-kind.ts";
import { k8s } from "../resource/k8s.ts";
import { defineResource } from "../resource/resource.ts";
import { buildModel, type Layer } from "./index.ts";

const Router = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Router",
  spec: z.object({
    ports: z
      .array(z.object({ port: z.int(), protocol: z.string().default("TCP"), note: z.string().optional() }))
      .check(k8s.keyedBy("port", "protocol"))
      .optional(),
    zones: z.record(z.string(), z.array(z.string()).check(k8s.unique())).optional(),
    hops: z.array(z.string()).optional(),
    selector: z.record(z.string(), z.string()).check(k8s.atomic()).optional(),
  }),
});
const Foreign = defineKind({ group: "other.io", version: "v1", kind: "Foreign" });
const kinds = [ConfigMap, Deployment, Service, Namespace, Router, Foreign];

const DEFAULTS = `kind: Deployment
metadata:
  name: \${name}
  labels: { tier: web }
spec:
  replicas: 1
  template:
    spec:
      containers:
        - name: web
          image: web:1
          args: [a, b]
          env:
            - { name: A, value: a }
            - { name: B, value: b }
---
kind: Service
metadata:
  name: \${name}
`;

function build(...layers: (Layer<(typeof kinds)[number]> | undefined)[]) {
  const defaults = { name: "defaults", yaml: DEFAULTS };
  return buildModel({ kinds, namespace: "team", variables: { name: "a" }, layers: [defaults, ...layers] });
}

const admin = (yaml: string) => ({ name: "admin", yaml });
const onDeployment = (yaml: string) => admin(`kind: Deployment\nmetadata: { name: a }\n${yaml}`);
const onPod = (yaml: string) => onDeployment(`spec:\n  template:\n    spec:\n      ${yaml}`);

function refusal(layer: Layer<(typeof kinds)[number]>): string {
  try {
    build(layer);
  } catch (error) {
    expect(error).toBeInstanceOf(TerminalError);
    expect(error).toMatchObject({ reason: "InvalidLayer" });
    return (error as Error).message;
  }
  throw new Error("It was accepted");
}

describe("three layers", () => {
  const model = build(
    onPod(`containers:
        - name: web
          args: [c]
          env:
            - { name: A, $patch: delete }
            - { name: C, value: c }`),
    undefined,
    {
      name: "spec",
      objects: [
        {
          kind: "Deployment",
          metadata: { name: "a", labels: null },
          spec: { replicas: 3, paused: undefined },
        },
      ],
    },
  );
  const deployment = model.get(Deployment, "a")!;

  test("merge by key, and the last wins", () => {
    const env = [
      { name: "C", value: "c" },
      { name: "B", value: "b" },
    ];
    expect(deployment.body).toStrictEqual({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "a", namespace: "team" },
      spec: {
        replicas: 3,
        template: { spec: { containers: [{ name: "web", image: "web:1", args: ["c"], env }] } },
      },
    });
    expect(model.objects.map(({ kind }) => kind)).toEqual([Deployment, Service]);
    expect(model.get(Deployment, "b")).toBeUndefined();
  });

  test.each([
    [undefined, { layer: "spec" }],
    ["spec.replicas", { layer: "spec" }],
    ["spec.template", { layer: "admin", line: 4 }],
    ["spec.template.spec.containers[name=web].image", { layer: "defaults", line: 11 }],
    ["spec.template.spec.containers[0].env[name=B].value", { layer: "defaults", line: 15 }],
    ["spec.template.spec.containers[0].env[0]", { layer: "admin", line: 11 }],
    ["spec.template.spec.containers[0].env[name=A]", undefined],
    ['metadata.labels["tier"]', undefined],
  ])("say who set %s", (path, source) => expect(deployment.sourceOf(path)).toStrictEqual(source));
});

test("a layer can remove an object, replace one and add one", () => {
  const model = build(
    admin(`kind: List
items:
  - { kind: Service, metadata: { name: a }, $patch: delete }
  - { kind: Service, metadata: { name: absent }, $patch: delete }
  - { kind: Deployment, metadata: { name: a }, $patch: replace, spec: { replicas: 2 } }
  - { kind: Namespace, metadata: { name: more, creationTimestamp: null } }`),
  );
  expect(model.objects.map(({ body }) => body)).toStrictEqual([
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "a", namespace: "team" },
      spec: { replicas: 2 },
    },
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "more" } },
  ]);
});

test("no null or directive is left in a value that had nothing to merge with", () => {
  const model = build(
    onPod(`containers: [{ name: side, image: null, env: [{ name: X, $patch: delete }] }]
      nodeSelector: { $patch: replace, disk: ssd }
      affinity: { $patch: delete }
      tolerations: [{ $patch: replace }, { key: k, value: null }]`),
  );
  expect(model.get(Deployment, "a")?.body.spec?.template?.spec).toStrictEqual({
    containers: [{ name: "side", env: [] }, expect.objectContaining({ name: "web" })],
    nodeSelector: { disk: "ssd" },
    tolerations: [{ key: "k" }],
  });
});

test("a list given whole may repeat a key, as DNS ports do", () => {
  const ports = "{ port: 53, protocol: TCP }, { port: 53, protocol: UDP }";
  const service = (items: string) =>
    admin(`{ kind: Service, metadata: { name: a }, spec: { ports: [${items}] } }`);
  for (const layers of [
    [service(ports)],
    [service("{ port: 80 }"), service(`{ $patch: replace }, ${ports}`)],
  ]) {
    const { spec } = build(...layers).get(Service, "a")!.body;
    expect(spec?.ports?.map(({ protocol }) => protocol)).toEqual(["TCP", "UDP"]);
  }
});

test("a variable is text wherever it lands, and other names are left", () => {
  const text = "yes\n---\nkind: Secret # $& ${n}";
  const yaml = `kind: ConfigMap
metadata: { name: a }
data:
  text: \${text}
  number: \${n}
  others: \${HOME} \${constructor} $\${n} $\${HOME}
  \${n}: key`;
  const objects = [{ kind: "ConfigMap" as const, metadata: { name: "a" }, data: { spec: "${n}" } }];
  const layers = [admin(yaml), { name: "spec", objects }];
  const model = buildModel({ kinds: [ConfigMap], namespace: "team", variables: { text, n: "1" }, layers });

  expect(model.get(ConfigMap, "a")?.body.data).toEqual({
    text,
    number: "1",
    others: "${HOME} ${constructor} ${n} $${HOME}",
    "${n}": "key",
    spec: "${n}",
  });
});

test("variables cannot grow a layer past its limit", () => {
  const options = { variables: { v: "x".repeat(1_000_000) }, layers: [admin(`a: ${"${v}".repeat(10_000)}`)] };
  expect(() => buildModel({ kinds, namespace: "team", ...options })).toThrow(/line 1: .*passes the limit/);
});

test("__proto__ merges as a key", () => {
  const layer = (spec: string) =>
    admin(`{ kind: Foreign, metadata: { name: a }, spec: { __proto__: ${spec} } }`);
  const { body } = build(layer("{ a: 1 }"), layer("{ b: 2 }")).get(Foreign, "a")!;
  expect(JSON.stringify(body.spec)).toBe('{"__proto__":{"a":1,"b":2}}');
});

describe("a custom kind", () => {
  const merge = (kind: string, ...specs: object[]) =>
    build(...specs.map((spec) => admin(JSON.stringify({ kind, metadata: { name: "a" }, spec })))).objects.at(
      -1,
    )?.body;

  test("merges as its schema says", () => {
    const udp = { port: 53, protocol: "UDP" };
    const first = { ports: [{ port: 53 }, udp], zones: { eu: ["a"] }, hops: ["a"], selector: { a: "1" } };
    const tcp = { port: 53, protocol: "TCP", note: "x" };
    const second = { ports: [tcp], zones: { eu: ["a", "b"] }, hops: ["b"], selector: { b: "2" } };
    expect(merge("Router", first, second, { zones: { eu: ["c"] } })).toHaveProperty("spec", {
      ports: [tcp, udp],
      zones: { eu: ["c", "a", "b"] },
      hops: ["b"],
      selector: { b: "2" },
    });
  });

  test("with no schema merges as a JSON merge patch", () => {
    const first = { containers: [{ name: "a" }], map: { a: 1, b: 2 }, $ref: "x" };
    expect(merge("Foreign", first, { containers: [{ name: "b" }], map: { a: null } })).toHaveProperty(
      "spec",
      {
        containers: [{ name: "b" }],
        map: { b: 2 },
        $ref: "x",
      },
    );
  });
});

describe("a broken layer is named with its line", () => {
  const withMetadata = (line: string, kind = "Service") =>
    admin(`kind: ${kind}\nmetadata:\n  name: a\n  ${line}`);
  test.each([
    [admin("a: 1\n b: 2"), /^Layer "admin", line 1: It is not valid YAML/],
    [admin("- kind: Service"), /line 1: Expected an object, not a list/],
    [admin("\nmetadata: { name: a }"), /line 2: The object needs a kind/],
    [
      admin("metadata: { name: a }\nkind: ClusterRole"),
      /line 2: The kind "ClusterRole" is not allowed.*ConfigMap/,
    ],
    [admin("kind: Service\napiVersion: other.io/v1"), /line 2: The Service needs apiVersion: v1/],
    [admin("kind: Service\nmetadata:\n  name: 12"), /line 3: The Service needs a metadata.name as text/],
    [withMetadata("namespace: other"), /line 4: Service a: A layer cannot choose another namespace/],
    [withMetadata("namespace: team", "Namespace"), /line 4: Namespace a: The kind is cluster-scoped/],
    [withMetadata("ownerReferences: []"), /line 4: Service a: metadata.ownerReferences cannot be set/],
    [withMetadata("labels: { backup: yes }"), /line 4: Service a: metadata.labels.backup must be text/],
    [withMetadata("labels: [a]"), /line 4: Service a: metadata.labels must be a map/],
    [withMetadata("\n---\nkind: Service\nmetadata: { name: a }"), /line 6: Service a: It is also on line 1/],
    [onDeployment("spec: 3"), /line 3: Deployment a: spec must be a map/],
    [onDeployment("$patch: remove"), /line 3: .*\$patch must be delete or replace/],
    [
      onDeployment("spec: { $retainKeys: [a], b: 1 }"),
      /line 3: .*spec.b is set, so \$retainKeys must name it/,
    ],
    [onDeployment("spec: { $retainKeys: a }"), /line 3: .*\$retainKeys that is no list/],
    [onPod("containers: { name: web }"), /line 6: .*spec.template.spec.containers must be a list/],
    [onPod("containers:\n        - image: x"), /line 7: .*containers merges by name, which an item lacks/],
    [onPod("containers: [{ name: x }, { name: x }]"), /line 6: .*two items with the same name/],
    [onPod("containers: [{ name: web, $patch: replace }]"), /line 6: .*replaces the whole list/],
    [onPod("tolerations: [{ key: a, $patch: delete }]"), /line 6: .*tolerations has no key to delete by/],
    [onPod("$setElementOrder/containers: web"), /line 6: .*\$setElementOrder that is no list/],
    [onPod("$setElementOrder/containers: []\n      containers: [{ name: x }]"), /line 7: .*Order lacks/],
  ])("%j", (layer, message) => expect(refusal(layer)).toMatch(message));

  test("or without one, if it is made of objects", () => {
    const moved = { kind: "Service" as const, metadata: { name: "a", namespace: "other" } };
    expect(refusal({ name: "spec", objects: [moved] })).toMatch(/^Layer "spec": Service a: A layer cannot/);

    const spec: Record<string, unknown> = {};
    spec.self = spec;
    const circular = { kind: "Foreign" as const, metadata: { name: "a" }, spec };
    expect(refusal({ name: "spec", objects: [circular] })).toMatch(/not JSON: Converting circular/);
    expect(refusal({ name: "spec", yaml: undefined as never })).toMatch(/needs either yaml/);
  });
});
