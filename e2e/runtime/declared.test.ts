import { defineController, defineWebhook, z } from "@trimtab/core";
import {
  ClusterRole,
  ConfigMap,
  Deployment,
  HorizontalPodAutoscaler,
  Ingress,
  PodDisruptionBudget,
  Secret,
  Service,
  StatefulSet,
  DaemonSet,
} from "@trimtab/core/kinds";
import { buildModel } from "@trimtab/core/model";
import { beforeAll, describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { privateResource, stage } from "./stage.ts";

const labels = { app: "a" };
const workload = (container = {}, pod = {}, spec = {}) => ({
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: { containers: [{ name: "web", image: "web", ...container }], ...pod },
    },
    ...spec,
  },
});

/** Applies the body that the Widget's size picks, from 1. */
const applying = (kind, bodies, options = {}) =>
  defineController(Widget, {
    owns: [kind],
    reconcile: async ({ spec }, ctx) =>
      void (await ctx.apply(
        kind,
        { ...(bodies[spec.size - 1] ?? bodies.at(-1)), metadata: { name: "a" } },
        options,
      )),
  });

async function started(kind, bodies, options = {}) {
  const s = await stage();
  const operator = await s.start(applying(kind, bodies, options));
  await s.widget("a");
  await s.ready("a");
  return { s, operator };
}

const POD = "/spec/template/spec";
const WEB = `${POD}/containers/0`;
const set = (path, value) => ({ op: "add", path, value });
const unset = (path) => ({ op: "remove", path });
const tcp = { tcpSocket: { port: 80 } };
const nodeName = { fieldRef: { fieldPath: "spec.nodeName" } };

describe("a hand edit that excludes a declared field", () => {
  test.for([
    [
      "a Service's port",
      Service,
      { spec: { ports: [{ name: "http", port: 80 }] } },
      [set("/spec/ports/0/port", 81)],
    ],
    ["a port with no name", Service, { spec: { ports: [{ port: 80 }] } }, [set("/spec/ports/0/port", 81)]],
    [
      "a port's protocol",
      Service,
      { spec: { ports: [{ name: "dns", port: 53 }] } },
      [set("/spec/ports/0/protocol", "UDP")],
    ],
    [
      "a Service's type",
      Service,
      { spec: { type: "ClusterIP", ports: [{ port: 80 }] } },
      [
        set("/spec/type", "LoadBalancer"),
        set("/spec/loadBalancerSourceRanges", ["192.0.2.0/24"]),
        set("/spec/ports/0/port", 81),
      ],
    ],
    [
      "a container's port",
      Deployment,
      workload({ ports: [{ name: "http", containerPort: 80 }] }),
      [set(`${WEB}/ports/0/containerPort`, 81)],
    ],
    [
      "an env var's value",
      Deployment,
      workload({ env: [{ name: "A", value: "1" }] }),
      [set(`${WEB}/env`, [{ name: "A", valueFrom: nodeName }])],
    ],
    [
      "an empty value",
      Deployment,
      workload({ env: [{ name: "A", value: "" }] }),
      [set(`${WEB}/env`, [{ name: "A", valueFrom: nodeName }])],
    ],
    [
      "an empty source",
      Deployment,
      workload({}, { volumes: [{ name: "v", emptyDir: {} }] }),
      [set(`${POD}/volumes`, [{ name: "v", configMap: { name: "c" } }])],
    ],
    [
      "a StatefulSet's env var",
      StatefulSet,
      workload({ env: [{ name: "A", valueFrom: nodeName }] }),
      [set(`${WEB}/env`, [{ name: "A", value: "1" }])],
    ],
    [
      "an env var's source",
      Deployment,
      workload({ env: [{ name: "A", valueFrom: nodeName }] }),
      [set(`${WEB}/env/0/valueFrom`, { secretKeyRef: { name: "s", key: "k" } })],
    ],
    [
      "a second env var of the name",
      Deployment,
      workload({ env: [{ name: "A", value: "1" }] }),
      [set(`${WEB}/env/-`, { name: "A", value: "2" })],
    ],
    [
      "a probe's handler",
      Deployment,
      workload({ livenessProbe: tcp }),
      [unset(`${WEB}/livenessProbe/tcpSocket`), set(`${WEB}/livenessProbe/exec`, { command: ["true"] })],
    ],
    [
      "a hook's handler",
      Deployment,
      workload({ lifecycle: { preStop: { exec: { command: ["true"] } } } }),
      [set(`${WEB}/lifecycle/preStop`, { httpGet: { port: 80 } })],
    ],
    [
      "a volume's source",
      Deployment,
      workload({}, { volumes: [{ name: "v", configMap: { name: "c" } }] }),
      [set(`${POD}/volumes`, [{ name: "v", emptyDir: {} }])],
    ],
    [
      "a mount's path",
      Deployment,
      workload(
        { volumeMounts: [{ name: "v", mountPath: "/v", subPath: "a" }] },
        { volumes: [{ name: "v", emptyDir: {} }] },
      ),
      [unset(`${WEB}/volumeMounts/0/subPath`), set(`${WEB}/volumeMounts/0/subPathExpr`, "b")],
    ],
    [
      "a request above our limit",
      Deployment,
      workload({ resources: { limits: { cpu: "1" } } }),
      [set(`${WEB}/resources`, { limits: { cpu: "4" }, requests: { cpu: "2" } })],
    ],
    [
      "a limit below our request",
      Deployment,
      workload({ resources: { requests: { cpu: "2" } } }),
      [set(`${WEB}/resources`, { limits: { cpu: "1" }, requests: { cpu: "1" } })],
    ],
    [
      "privileges",
      Deployment,
      workload({ securityContext: { allowPrivilegeEscalation: false } }),
      [set(`${WEB}/securityContext`, { privileged: true })],
    ],
    [
      "a seccomp profile",
      Deployment,
      workload({ securityContext: { seccompProfile: { type: "RuntimeDefault" } } }),
      [set(`${WEB}/securityContext/seccompProfile`, { type: "Localhost", localhostProfile: "p" })],
    ],
    [
      "the strategy",
      Deployment,
      workload({}, {}, { strategy: { type: "Recreate" } }),
      [set("/spec/strategy", { type: "RollingUpdate" })],
    ],
    [
      "the strategy's type",
      Deployment,
      workload({}, {}, { strategy: { rollingUpdate: { maxSurge: 2 } } }),
      [set("/spec/strategy", { type: "Recreate" })],
    ],
    [
      "a DaemonSet's surge",
      DaemonSet,
      workload({}, {}, { updateStrategy: { rollingUpdate: { maxUnavailable: 2 } } }),
      [set("/spec/updateStrategy/rollingUpdate", { maxSurge: 1, maxUnavailable: 0 })],
    ],
    ["a budget", PodDisruptionBudget, { spec: { minAvailable: 1 } }, [set("/spec", { maxUnavailable: 1 })]],
    [
      "an autoscaler's range",
      HorizontalPodAutoscaler,
      { spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "a" } } },
      [set("/spec/minReplicas", 5), set("/spec/maxReplicas", 9)],
    ],
    [
      "an Ingress's backend",
      Ingress,
      { spec: { defaultBackend: { service: { name: "a", port: { number: 80 } } } } },
      [set("/spec/defaultBackend", { resource: { kind: "Bucket", name: "a" } })],
    ],
    [
      "a key that became binary",
      ConfigMap,
      { data: { a: "1" } },
      [unset("/data"), set("/binaryData", { a: "MQ==" })],
    ],
  ])("is undone, and another's label stays: %s", async ([, kind, body, patch]) => {
    const { s, operator } = await started(kind, [body], { recreate: true });
    const content = ({ metadata, spec, data, binaryData }) => ({ uid: metadata.uid, spec, data, binaryData });
    const before = content(await s.get(kind, "a"));
    await operator.stop();
    const edited = await s.patch(kind, "a", [...patch, set("/metadata/labels/team", "x")], { type: "json" });
    expect(content(edited)).not.toEqual(before);
    await operator.start();
    await s.edit("a", { size: 2 });
    const after = await s.get(kind, "a");
    expect(content(after)).toEqual(before);
    expect(after.metadata.labels.team).toBe("x");
    s.expectQuietLog();
  });

  test("leaves the fields beside it that exclude nothing", async () => {
    const { s } = await started(Service, [{ spec: { ports: [{ name: "http", port: 80 }] } }]);
    const patch = [set("/spec/ports/0/port", 81), set("/spec/ports/-", { name: "debug", port: 9 })];
    await s.patch(Service, "a", patch, { type: "json" });
    const { spec } = await s.until(Service, "a", ({ spec }) => spec.ports.some(({ port }) => port === 80));
    expect(spec.ports.map(({ name, port }) => `${name} ${port}`).sort()).toEqual(["debug 9", "http 80"]);
  });

  // The allocator knows a node port that is in use, also when it is only asked to try.
  test.for(["ClusterIP", "NodePort"])(
    "does not fail the rehearsal of a model, for a %s Service",
    async (type) => {
      const s = await stage();
      // The allocator leaves the lowest ports to those who ask for them.
      const port = { port: 80, ...(type === "NodePort" && { name: "http", nodePort: 30001 }) };
      const objects = [
        { apiVersion: "v1", kind: "Service", metadata: { name: "a" }, spec: { type, ports: [port] } },
        { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } },
      ];
      const model = () => buildModel({ kinds: [Service, ConfigMap], layers: [{ name: "base", objects }] });
      const reconcile = async (_widget, ctx) => void (await ctx.applyAll(model()));
      await s.start(defineController(Widget, { owns: [Service, ConfigMap], reconcile }));
      await s.widget("a");
      await s.ready("a");
      await s.patch(Service, "a", [set("/spec/ports/0/port", 81)], { type: "json" });
      await s.until(Service, "a", ({ spec }) => spec.ports.map(({ port }) => port).join() === "80");
      s.expectQuietLog();
    },
  );
});

test.for([
  [Deployment, "strategy", "Recreate"],
  [StatefulSet, "updateStrategy", "OnDelete"],
])("a default of the server's does not block a change (%#)", async ([kind, field, type]) => {
  const { s, operator } = await started(kind, [workload(), workload({}, {}, { [field]: { type } })]);
  const { uid } = (await s.get(kind, "a")).metadata;
  await s.edit("a", { size: 2 });
  const after = await s.get(kind, "a");
  expect([after.metadata.uid, after.spec[field]]).toEqual([uid, { type }]);
  expect(await s.writesAtRestart(operator, "a")).toEqual([]);
});

test("a dropped probe goes whole, though someone tuned it, and their part of a dropped map stays", async () => {
  const first = workload({ livenessProbe: tcp, resources: { limits: { cpu: "1" } } });
  const { s } = await started(Deployment, [first, workload()]);
  const tuning = [
    set(`${WEB}/livenessProbe/periodSeconds`, 99),
    set(`${WEB}/resources/limits/memory`, "1Gi"),
  ];
  await s.patch(Deployment, "a", tuning, { type: "json" });
  await s.edit("a", { size: 2 });
  const [web] = (await s.get(Deployment, "a")).spec.template.spec.containers;
  expect([web.livenessProbe, web.resources]).toEqual([undefined, { limits: { memory: "1Gi" } }]);
});

describe("a custom resource's map or list", () => {
  const params = z.record(z.string(), z.string());
  const Gizmo = privateResource({
    spec: z.object({ params, nested: z.record(z.string(), params), free: z.looseObject({}) }),
  });
  beforeAll(() => plane.install(Gizmo));
  const full = { params: { a: "1" }, nested: { n: { a: "1" } }, free: { list: [1], map: { a: 1 } } };
  const emptied = { params: {}, nested: { n: {} }, free: { list: [], map: {} } };

  test("can be emptied, at any depth", async () => {
    const { s, operator } = await started(Gizmo, [{ spec: full }, { spec: emptied }, { spec: full }]);
    await s.edit("a", { size: 2 });
    expect((await s.get(Gizmo, "a")).spec).toEqual(emptied);
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
    await s.edit("a", { size: 3 });
    expect((await s.get(Gizmo, "a")).spec).toEqual(full);
  });

  test("is put back when it is empty and someone removes it", async () => {
    const { s } = await started(Gizmo, [{ spec: emptied }]);
    await s.patch(Gizmo, "a", { spec: { free: { list: null, map: null } } });
    await s.until(Gizmo, "a", ({ spec }) => spec.free.list && spec.free.map);
  });

  test("is not emptied if it is left to someone else", async () => {
    const { s } = await started(Gizmo, [{ spec: full }, { spec: emptied }], { leave: ["spec.params"] });
    await s.edit("a", { size: 2 });
    expect((await s.get(Gizmo, "a")).spec).toEqual({ ...emptied, params: full.params });
  });

  test("keeps someone else's entry when ours goes", async () => {
    const { s } = await started(Gizmo, [{ spec: full }, { spec: emptied }]);
    await s.patch(Gizmo, "a", { spec: { params: { theirs: "1" } } });
    await s.edit("a", { size: 2 });
    expect((await s.get(Gizmo, "a")).spec).toEqual({ ...emptied, params: { theirs: "1" } });
  });
});

test("of two env vars with one name the last wins, and may build on the first", async () => {
  const env = [
    { name: "PATH", value: "/bin" },
    { name: "LEVEL", value: "info" },
    { name: "PATH", value: "$(PATH):/opt" },
  ];
  const { s, operator } = await started(Deployment, [workload({ env })]);
  expect((await s.get(Deployment, "a")).spec.template.spec.containers[0].env).toEqual([
    { name: "LEVEL", value: "info" },
    { name: "PATH", value: "/bin:/opt" },
  ]);
  expect(await s.writesAtRestart(operator, "a")).toEqual([]);
});

test("an aggregated ClusterRole's rules are left to the aggregator", async () => {
  const s = await stage();
  const clusterRoleSelectors = [{ matchLabels: { "rbac.authorization.k8s.io/aggregate-to-view": "true" } }];
  const body = { metadata: { name: s.namespace }, aggregationRule: { clusterRoleSelectors }, rules: [] };
  const reconcile = async (_widget, ctx) => void (await ctx.apply(ClusterRole, body));
  await s.start(defineController(Widget, { owns: [ClusterRole], reconcile }));
  await s.widget("a");
  await plane.waitFor(ClusterRole, s.namespace, { until: ({ rules }) => rules?.length > 0 });
  await s.ended("a", 2);
  await s.edit("a", { size: 2 });
  expect(s.writes().filter((write) => write.includes("clusterroles"))).toHaveLength(1);
});

describe("a child that a webhook rewrites", () => {
  const env = ["B", "A", "DROPPED"].map((name) => ({ name, value: "1" }));
  const childWrites = (writes) => writes.filter((write) => !write.includes("widgets"));

  async function rewritten(kind, bodies, mutate) {
    const s = await stage();
    await s.start([], {
      name: `hook-${s.namespace}`,
      kubeconfig: plane.kubeconfig,
      plugins: [],
      webhooks: [defineWebhook(kind, { mutate })],
    });
    const operator = await s.start(applying(kind, bodies));
    await s.widget("a");
    await s.ready("a");
    await s.edit("a", { text: "second run" });
    s.proxy.clearLog();
    await s.edit("a", { text: "third run" });
    expect(childWrites(s.writes())).toEqual([]);
    return { s, operator };
  }

  test("comes to rest, also after a restart, and is still repaired and changed", async () => {
    const bodies = ["one", "two"].map((image) =>
      workload({ env, image }, { nodeSelector: { pool: "mine" } }, { replicas: 0 }),
    );
    const { s, operator } = await rewritten(Deployment, bodies, ({ spec: { template } }) => {
      const [web] = template.spec.containers;
      template.spec.nodeSelector = { pool: "forced" };
      web.env = web.env.filter(({ name }) => name !== "DROPPED").sort((a, b) => a.name.localeCompare(b.name));
    });
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
    const image = ({ spec }) => spec.template.spec.containers[0].image;
    await s.patch(Deployment, "a", [set(`${WEB}/image`, "edited")], { type: "json" });
    await s.until(Deployment, "a", (it) => image(it) === "one");
    await s.edit("a", { size: 2 });
    expect(image(await s.get(Deployment, "a"))).toBe("two");
  });

  test("is known to be at rest after a restart, though someone wrote it just after each apply", async () => {
    const s = await stage();
    const mutate = ({ spec }) =>
      void spec.template.spec.containers[0].env.sort((a, b) => a.name.localeCompare(b.name));
    const webhooks = [defineWebhook(Deployment, { mutate })];
    await s.start([], { name: `hook-${s.namespace}`, kubeconfig: plane.kubeconfig, plugins: [], webhooks });
    const operator = await s.start(applying(Deployment, [workload({ env }, {}, { replicas: 0 })]));
    const touch = () => s.patch(Deployment, "a", { metadata: { labels: { theirs: `${meddling.hits}` } } });
    const meddling = s.proxy.inject({
      match: { resource: "deployments", verb: "patch" },
      before: async () => (await s.get(Deployment, "a")) && touch(),
    });
    await s.widget("a");
    await s.ready("a");
    await s.edit("a", { text: "second run" });
    meddling.clear();
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
  });

  test("comes to rest if it is a Secret, with nothing stored that a value could be tried against", async () => {
    const bodies = ["first", "second"].map((password) => ({ stringData: { password, user: "mine" } }));
    const { s } = await rewritten(Secret, bodies, ({ data }) => void (data.user = btoa("forced")));
    const { annotations, namespace } = (await s.get(Secret, "a")).metadata;
    expect(annotations).toEqual({
      "trimtab.dev/applied": expect.any(String),
      "trimtab.dev/namespace": namespace,
      "trimtab.dev/owner": `${namespace}/a`,
    });
    await s.edit("a", { size: 2 });
    expect((await s.get(Secret, "a")).data).toEqual({ password: btoa("second"), user: btoa("forced") });
  });
});
