import { anyKind, createOperator, defineController, isReady, z } from "@trimtab/core";
import {
  ClusterRole,
  ConfigMap,
  CustomResourceDefinition,
  Deployment,
  Namespace,
  ServiceAccount,
  PersistentVolume,
} from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { bundler, configMap, INVENTORY, inventoryOf, manifest, says, watches, yaml } from "./bundles.ts";
import { Widget } from "./resources.ts";
import { condition, privateResource, stage } from "./stage.ts";

const account = (name) => manifest(ServiceAccount, name);
const anywhere = () => ({ anywhere: true });

describe("a child of a kind that is known only at run time", () => {
  test("is healed and recorded, and its kind is watched from its first child to its last", async () => {
    const s = await stage();
    await s.start(bundler());
    await watches(s.proxy, "serviceaccounts", 0);
    await s.widget("a", { text: yaml(configMap("page"), account("robot")) });
    await s.widget("b", { text: yaml(account("other")) });
    await Promise.all([s.ready("a"), s.ready("b")]);
    await watches(s.proxy, "serviceaccounts", 1);
    const { related } = s.ends("a").at(-1).record;
    expect(related.map(({ object, state }) => `${object.kind} ${state}`)).toEqual([
      "ConfigMap ready",
      "ServiceAccount ready",
    ]);

    await s.patch(ConfigMap, "page", { data: { text: "edited" } });
    await s.until(ConfigMap, "page", (it) => it.data.text === "one");
    const { uid } = (await s.get(ServiceAccount, "robot")).metadata;
    await s.delete(ServiceAccount, "robot");
    await s.until(ServiceAccount, "robot", (it) => it.metadata.uid !== uid);

    const pruned = await s.edit("a", { text: yaml(configMap("page")) });
    expect(await s.get(ServiceAccount, "robot")).toBeUndefined();
    expect(inventoryOf(pruned)).toEqual([{ apiVersion: "v1", kind: "ConfigMap", namespace: "." }]);
    await watches(s.proxy, "serviceaccounts", 1);
    await s.edit("b", { text: "" });
    await watches(s.proxy, "serviceaccounts", 0);
    await s.delete(Widget, "a");
    await s.gone(ConfigMap, "page");
    await watches(s.proxy, "configmaps", 0);
    s.expectQuietLog();
  });

  test("has its kind stored before it is made, and a restart writes nothing", async () => {
    const s = await stage();
    const operator = await s.start(bundler());
    await s.widget("a", { text: yaml(configMap("one"), configMap("two"), account("robot")) });
    await s.ready("a");
    const writes = s.writes();
    expect(
      s.proxy.writes.findLastIndex(({ body }) => JSON.stringify(body).includes("ServiceAccount\\")),
    ).toBeLessThan(writes.lastIndexOf("patch serviceaccounts robot"));
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
  });

  test("is pruned and deleted after a restart, by code that no longer names its kind", async () => {
    const s = await stage();
    const far = await plane.namespace();
    const options = { namespaces: [s.namespace, far] };
    const first = await s.start(bundler({}, anywhere), options);
    for (const name of ["a", "b"]) {
      await s.widget(name, { text: yaml(account(name), configMap(name, "one", { namespace: far })) });
      await s.ready(name);
    }
    await first.stop();
    await s.delete(Widget, "b");
    await s.start(defineController(Widget, { reconcile: (_, ctx) => ctx.prune() }), options);
    await s.gone(Widget, "b");
    await s.gone(ServiceAccount, "a");
    await s.until(Widget, "a", (it) => !it.metadata.annotations?.[INVENTORY]);
    expect((await plane.client.list(ConfigMap, { namespace: far })).map((it) => it.metadata.name)).toEqual(
      [],
    );
  });

  test("is still pruned when a replace has taken the inventory off, and a forged one does no harm", async () => {
    const s = await stage();
    await s.start(bundler());
    await s.create(ConfigMap, "bystander");
    await s.widget("a", { text: yaml(account("robot")) });
    await s.ready("a");
    const forged = [
      { apiVersion: "v1", kind: "ConfigMap", namespace: "." },
      { apiVersion: "../x", kind: "A" },
      7,
    ];
    const annotations = { [INVENTORY]: JSON.stringify(forged) };
    await s.patch(Widget, "a", { metadata: { annotations }, spec: { text: "" } });
    expect(inventoryOf(await s.ready("a"))).toEqual([]);
    expect(await s.get(ServiceAccount, "robot")).toBeUndefined();
    expect(await s.get(ConfigMap, "bystander")).toBeDefined();
  });

  test("is kept if its manifest says so in our words or Helm's, or if it is a volume", async () => {
    const s = await stage();
    await s.start(bundler({}, anywhere));
    const csi = { driver: "disk.example.com", volumeHandle: "one" };
    const spec = { capacity: { storage: "1Gi" }, accessModes: ["ReadWriteOnce"], csi };
    const text = yaml(
      configMap("ours", "", { annotations: { "trimtab.dev/keep": "true" } }),
      configMap("helms", "", { annotations: { "helm.sh/resource-policy": "keep" } }),
      configMap("plain"),
      manifest(PersistentVolume, s.namespace, { spec }),
    );
    await s.widget("a", { text });
    await s.ready("a");
    await s.edit("a", { text: "" });
    expect((await s.list(ConfigMap)).map(({ metadata }) => metadata.name)).toEqual(["helms", "ours"]);
    expect(
      (await plane.client.get(PersistentVolume, s.namespace)).metadata.deletionTimestamp,
    ).toBeUndefined();
    await plane.client.delete(PersistentVolume, s.namespace);
  });

  test("is judged for readiness, and runs its owner when it becomes ready", async () => {
    const s = await stage();
    await s.start(
      bundler({
        async reconcile({ spec }, ctx) {
          const body = JSON.parse(spec.text);
          if (!isReady(await ctx.apply(await ctx.kindOf(body), body))) return ctx.wait("RollingOut", "");
        },
      }),
    );
    const labels = { app: "web" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "nginx" }] } };
    const spec = { selector: { matchLabels: labels }, template };
    await s.widget("a", { text: yaml(manifest(Deployment, "web", { spec })) });
    await s.ready("a");
    expect(s.ends("a")[0].reason).toBe("RollingOut");
    expect(isReady(await s.get(Deployment, "web"))).toBe(true);
  });
});

describe("a kind that is not served", () => {
  test("makes the run wait with the rest applied and nothing pruned, and run again when it is", async () => {
    const s = await stage();
    const Gizmo = privateResource();
    await s.start(bundler());
    await s.widget("a", { text: yaml(configMap("old")) });
    await s.ready("a");
    const text = yaml(manifest(Gizmo, "g", { spec: {} }), configMap("new"));
    expect(condition(await s.edit("a", { text }, "KindNotServed")).message).toContain(Gizmo.apiVersion);
    expect((await s.list(ConfigMap)).map((it) => it.metadata.name)).toEqual(["new", "old"]);
    await plane.install(Gizmo);
    await s.ready("a");
    expect(await s.get(Gizmo, "g")).toBeDefined();
    expect(await s.get(ConfigMap, "old")).toBeUndefined();

    await plane.client.delete(CustomResourceDefinition, Gizmo.crd().metadata.name);
    await says(s, "a", "KindNotServed");
    const last = await s.edit("a", { text: yaml(configMap("new")) });
    expect(inventoryOf(last).map(({ kind }) => kind)).toEqual(["ConfigMap"]);
  });

  test("is brought by a CRD among the manifests, also when it gains a field, and the CRD is kept", async () => {
    const s = await stage();
    const Gizmo = privateResource();
    const Wider = privateResource({ group: Gizmo.group, spec: z.object({ size: z.int() }) });
    await s.start(bundler({}, anywhere));
    await s.widget("a", { text: yaml(manifest(Gizmo, "g", { spec: {} }), Gizmo.crd()) });
    await s.ready("a");
    await s.edit("a", { text: yaml(manifest(Gizmo, "g", { spec: { size: 3 } }), Wider.crd()) });
    expect((await s.get(Wider, "g")).spec).toEqual({ size: 3 });
    await s.edit("a", { text: "" });
    expect(await s.list(Gizmo)).toEqual([]);
  });

  test("is looked for in its other versions before its children count as gone", async () => {
    const s = await stage();
    const Gizmo = privateResource();
    const crd = Gizmo.crd();
    const [v1] = crd.spec.versions;
    const serving = (served) => ({
      ...crd,
      spec: {
        ...crd.spec,
        versions: [
          { ...v1, served },
          { ...v1, name: "v2", storage: false },
        ],
      },
    });
    const Second = { ...Gizmo, version: "v2", apiVersion: `${Gizmo.group}/v2` };
    await plane.install(serving(true));
    const operator = await s.start(bundler());
    await s.widget("a", { text: yaml(manifest(Gizmo, "g", { spec: {} })) });
    await s.ready("a");
    await operator.stop();
    await plane.install(serving(false));
    await waitFor(async () => !(await plane.kubectl(["api-versions"])).includes(Gizmo.apiVersion));
    await operator.start();
    await s.edit("a", { text: "" });
    expect(await s.list(Second)).toEqual([]);
  });

  test("may come back with another scope", async () => {
    const s = await stage();
    const Gizmo = privateResource();
    const Global = privateResource({ group: Gizmo.group, scope: "Cluster" });
    const { name } = Gizmo.crd().metadata;
    await plane.install(Gizmo);
    // It watches every namespace, so it must take no other test's Widget for its own.
    const selector = { fields: { "metadata.namespace": s.namespace } };
    await s.start(bundler({ selector }, anywhere), { name: "rescoped", namespaces: undefined });
    const text = yaml(manifest(Gizmo, "g", { spec: {} }));
    await s.widget("a", { text });
    await s.ready("a");
    await s.edit("a", { text: "" });
    await plane.client.delete(CustomResourceDefinition, name);
    await plane.waitForAbsence(CustomResourceDefinition, name);
    await plane.install(Global);
    await s.patch(Widget, "a", { spec: { text } });
    await plane.waitFor(Global, "g");
  });

  test("is not taken for gone on a proxy's 404", async () => {
    const s = await stage();
    const operator = await s.start(bundler());
    await s.widget("a", { text: yaml(account("robot")) });
    await s.ready("a");
    await operator.stop();
    const fault = s.proxy.inject({ match: ({ path }) => /^\/api\/v1\/?(\?|$)/.test(path), status: 404 });
    await s.patch(Widget, "a", { spec: { text: "" } });
    await operator.start();
    const failing = await s.until(Widget, "a", (it) => condition(it).status === "False");
    expect(inventoryOf(failing)).toHaveLength(1);
    fault.clear();
    await s.gone(ServiceAccount, "robot");
  });
});

describe("whoever writes the spec", () => {
  test.each([
    ["another namespace", configMap("c", "one", { namespace: "kube-system" })],
    ["the cluster's scope", manifest(ClusterRole, "trimtab-confined")],
    ["a new namespace", manifest(Namespace, "trimtab-confined")],
  ])("cannot reach %s, though the controller names the kind", async (_, outside) => {
    const s = await stage();
    await s.start(bundler({ owns: [anyKind, ClusterRole] }), { namespaces: [s.namespace, "kube-system"] });
    await s.widget("confined", { text: yaml(configMap("inside"), outside) });
    expect(await says(s, "confined", "OutsideNamespace")).toContain("anywhere: true");
    expect(s.proxy.writes.filter(({ name }) => ["inside", outside.metadata.name].includes(name))).toEqual([]);
  });

  test("cannot do so through manifests of a controller that names all its kinds", async () => {
    const s = await stage();
    await s.start(bundler({ owns: [ConfigMap] }));
    await s.widget("a", { text: yaml(configMap("c", "one", { namespace: "kube-system" })) });
    await says(s, "a", "OutsideNamespace");
    await s.edit("a", { text: yaml(account("robot")) }, "UndeclaredKind");
    expect(inventoryOf(await s.edit("a", { text: yaml(configMap("c")) }))).toEqual([]);
  });

  test("cannot take what the handler has made with its client", async () => {
    const s = await stage();
    await s.start(
      bundler({
        async reconcile({ metadata, spec }, ctx) {
          if (metadata.name === "admin") await ctx.client.apply(ConfigMap, configMap("shared", "precious"));
          else await ctx.applyAll(spec.text);
        },
      }),
    );
    await s.widget("admin");
    await s.ready("admin");
    await s.widget("a", { text: yaml(configMap("shared")) });
    await says(s, "a", "NameTaken");
    expect((await s.get(ConfigMap, "shared")).data.text).toBe("precious");
  });

  test("cannot have the operator look into a namespace that it does not work in", async () => {
    const s = await stage();
    await s.start(bundler());
    const forged = [{ apiVersion: "v1", kind: "Secret", namespace: "kube-system" }];
    await s.widget("a", { text: "" }, { annotations: { [INVENTORY]: JSON.stringify(forged) } });
    await s.ready("a");
    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    expect(s.proxy.requests.filter(({ resource }) => resource === "secrets")).toEqual([]);
  });

  test("cannot block a deletion with a kind that the operator may not list", async () => {
    const s = await stage();
    const rules = [{ kind: ConfigMap, verbs: ["get", "list", "watch", "create", "patch", "delete"] }];
    const controllers = [bundler()];
    const operator = createOperator({ name: "test", controllers, rules, namespaces: [s.namespace] });
    const { kubeconfig } = await plane.serviceAccountFor(operator);
    await s.start(controllers, { kubeconfig });
    await s.widget("a", { text: yaml(configMap("c"), account("robot")) });
    expect(await says(s, "a", "Forbidden")).toContain("may not list serviceaccounts");
    expect(inventoryOf(await s.edit("a", { text: yaml(configMap("c")) }))).toHaveLength(1);
  });

  test("is told what is wrong with a manifest, and loses no child even if the handler goes on", async () => {
    const s = await stage();
    await s.start(
      bundler({
        async reconcile({ spec }, ctx) {
          await ctx.applyAll(spec.text).catch(() => undefined);
          await ctx.prune();
        },
      }),
    );
    await s.widget("a", { text: yaml(configMap("c")) });
    await s.ready("a");
    const cases = [
      ["a: [", "cannot be read at line 1"],
      ["", "has no manifests"],
      ["just text", "Manifest 1 is not an object"],
      [yaml(configMap("c"), { kind: "ConfigMap" }), "Manifest 2 needs an apiVersion"],
      [yaml(configMap("../c")), "needs a metadata.name"],
      [yaml(configMap("c"), configMap("c", "two")), "Two manifests are for ConfigMap"],
    ];
    for (const [text, words] of cases)
      expect(condition(await s.edit("a", { text }, "InvalidManifest")).message).toContain(words);
    expect((await s.get(ConfigMap, "c")).data).toEqual({ text: "one" });
  });
});
