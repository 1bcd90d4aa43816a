import { defineController, isReady } from "@trimtab/core";
import { ClusterRole, ConfigMap, Deployment, Namespace, NetworkPolicy, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { flushCollector } from "./backup.ts";
import { Fleet, Part, Widget } from "./resources.ts";
import { condition, gate, stage } from "./stage.ts";

const configMaps = (options = {}) =>
  defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ metadata, spec }, ctx) {
      for (const name of spec.names ?? [metadata.name]) {
        await ctx.apply(ConfigMap, { metadata: { name }, data: { text: spec.text } }, options);
      }
      await ctx.prune();
    },
  });

const deployment = (name) => ({
  metadata: { name, labels: { tier: "web" } },
  spec: {
    replicas: 1,
    paused: false,
    selector: { matchLabels: { app: name } },
    strategy: {},
    template: {
      metadata: { labels: { app: name } },
      spec: {
        containers: [
          {
            name: "web",
            image: "web",
            args: ["--serve"],
            ports: [{ containerPort: 80 }],
            volumeMounts: [],
            resources: { limits: { cpu: "1000m" } },
            env: [
              { name: "A", value: "" },
              { name: "B", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
            ],
          },
        ],
        volumes: [{ name: "scratch", emptyDir: {} }],
      },
    },
  },
});

const deployments = defineController(Widget, {
  owns: [Deployment],
  async reconcile({ metadata }, ctx) {
    if (!isReady(await ctx.apply(Deployment, deployment(metadata.name))))
      return ctx.wait("RollingOut", "Starting");
  },
});

describe("at rest", () => {
  test("a new object with one child costs two writes and one run, and a restart costs no write", async () => {
    const s = await stage();
    const operator = await s.start(configMaps());
    await s.widget("a");
    await s.ignored("a", 2);
    expect(s.writes()).toEqual(["patch configmaps a", "patch widgets a status"]);
    expect(s.proxy.requests.filter(({ verb }) => verb === "get")).toEqual([]);
    expect(s.causes("a")).toEqual(["created"]);

    await operator.stop();
    s.proxy.clearLog();
    await operator.start();
    expect(await s.ended("a", 2)).toMatchObject({ outcome: "ready", writes: 0 });
    expect(s.writes()).toEqual([]);
    expect(s.causes("a")).toEqual(["created", "startup"]);
  });

  test("defaults, respelt quantities and empty values cause no second apply", async () => {
    const s = await stage();
    const operator = await s.start(deployments);
    await s.widget("a");
    await s.ready("a");
    await operator.stop();
    const runs = s.ends("a").length;
    await operator.start();
    await s.ended("a", runs + 1);
    expect(s.writes().filter((write) => write.includes("deployments"))).toEqual(["patch deployments a"]);
  });

  test("a Secret keeps its bytes, is applied again only when a value changes, and shows no hash of one", async () => {
    const s = await stage();
    const bytes = Buffer.from([0, 255, 254, 128, 10]).toString("base64");
    await s.start(
      defineController(Widget, {
        owns: [Secret],
        async reconcile({ spec }, ctx) {
          await ctx.apply(Secret, {
            metadata: { name: "s" },
            data: { bytes },
            stringData: { password: spec.text },
          });
        },
      }),
    );
    await s.widget("a");
    await s.ready("a");
    const first = await s.get(Secret, "s");
    await s.patch(Widget, "a", { spec: { size: 2 } });
    await s.ready("a");
    expect(s.writes().filter((write) => write.includes("secrets"))).toHaveLength(1);

    await s.patch(Widget, "a", { spec: { text: "two" } });
    const second = await s.until(Secret, "s", ({ data }) => data.password === btoa("two"));
    expect(second.data.bytes).toBe(bytes);
    expect(second.metadata.annotations).toEqual(first.metadata.annotations);
  });
});

describe("drift", () => {
  const container = "/spec/template/spec/containers/0";
  test.for([
    ["a scale", [{ op: "replace", path: "/spec/replicas", value: 3 }]],
    ["a removed env var", [{ op: "remove", path: `${container}/env/0` }]],
    ["reordered env vars", [{ op: "move", from: `${container}/env/0`, path: `${container}/env/1` }]],
    ["edited args", [{ op: "add", path: `${container}/args/-`, value: "--debug" }]],
    ["a removed label", [{ op: "remove", path: "/metadata/labels/tier" }]],
    ["the removal of all labels", [{ op: "remove", path: "/metadata/labels" }]],
  ])("%s is put back", async ([, patch]) => {
    const s = await stage();
    await s.start(deployments);
    await s.widget("a");
    await s.ready("a");
    const before = await s.get(Deployment, "a");
    const edited = await s.patch(Deployment, "a", patch, { type: "json" });
    const view = ({ spec, metadata }) => JSON.stringify([spec, metadata.labels]);
    expect(view(edited)).not.toBe(view(before));
    await s.until(Deployment, "a", (it) => view(it) === view(before));
    s.expectQuietLog();
  });

  test("other people's labels, annotations, finalizers and containers survive an apply", async () => {
    const s = await stage();
    await s.start(deployments);
    await s.widget("a");
    await s.ready("a");
    const metadata = { labels: { team: "x" }, annotations: { note: "y" }, finalizers: ["example.com/hold"] };
    const sidecar = { template: { spec: { containers: [{ name: "sidecar", image: "mesh" }] } } };
    await s.patch(Deployment, "a", { metadata, spec: { ...sidecar, replicas: 2 } }, { type: "strategic" });
    const after = await s.until(Deployment, "a", ({ spec }) => spec.replicas === 1);
    expect(after.metadata).toMatchObject(metadata);
    expect(after.spec.template.spec.containers.map(({ name }) => name).sort()).toEqual(["sidecar", "web"]);
  });

  test.for([{ podSelector: { matchLabels: { a: "b" } } }, { ingress: [{}] }])(
    "an empty value that is filled in as %j is emptied again",
    async (spec) => {
      const s = await stage();
      const body = { metadata: { name: "a" }, spec: { podSelector: {}, ingress: [] } };
      await s.start(
        defineController(Widget, {
          owns: [NetworkPolicy],
          reconcile: async (_, ctx) => void (await ctx.apply(NetworkPolicy, body)),
        }),
      );
      await s.widget("a");
      const before = await s.until(NetworkPolicy, "a");
      await s.patch(NetworkPolicy, "a", { spec });
      await s.until(NetworkPolicy, "a", (it) => JSON.stringify(it.spec) === JSON.stringify(before.spec));
    },
  );

  test("someone's item in a list that we declare empty is left alone, with no write", async () => {
    const s = await stage();
    await s.start(deployments);
    await s.widget("a");
    await s.ready("a");
    const containers = [{ name: "web", volumeMounts: [{ name: "scratch", mountPath: "/tmp" }] }];
    await s.patch(Deployment, "a", { spec: { template: { spec: { containers } } } }, { type: "strategic" });
    await s.patch(Widget, "a", { spec: { size: 2 } });
    await s.ready("a");
    expect(s.writes().filter((write) => write.includes("deployments"))).toHaveLength(1);
  });

  test("the cause names the child, the field and who changed it", async () => {
    const s = await stage();
    await s.start(configMaps());
    await s.widget("a");
    await s.ready("a");
    await s.patch(ConfigMap, "a", { data: { text: "edited" } }, { fieldManager: "admin" });
    await s.ended("a", 2);
    expect(s.runs("a")[1].causes).toEqual([
      {
        type: "child",
        object: { apiVersion: "v1", kind: "ConfigMap", namespace: s.namespace, name: "a" },
        change: "updated",
        paths: ["data.text"],
        managers: ["admin"],
      },
    ]);
  });

  test("a child that is deleted before the watch has shown it is made again", async () => {
    const s = await stage();
    await s.start(configMaps());
    const hold = s.proxy.inject({ match: { resource: "configmaps" }, hold: "events" });
    await s.widget("a");
    const first = await s.until(ConfigMap, "a");
    await s.ready("a");
    await s.delete(ConfigMap, "a");
    // The watch never shows it at all: both events are dropped, and a relist follows.
    s.proxy.closeWatches({ match: { resource: "configmaps" }, status: 410 });
    hold.clear();
    await s.until(ConfigMap, "a", ({ metadata }) => metadata.uid !== first.metadata.uid);
  });

  test("a child that the server rejects gives its reason in the condition, and is retried", async () => {
    const s = await stage();
    await s.start(configMaps());
    await s.widget("a", { names: ["Not_A_Name"] });
    const { message } = condition(await s.reason("a", "Rejected"));
    expect(message).toMatch(/Cannot apply ConfigMap .*Not_A_Name.*metadata\.name.*RFC 1123/);
    expect((await s.ended("a", 2)).outcome).toBe("failed");
  });
});

describe("what is not ours", () => {
  test("a taken name stalls the object, leaves the other alone, and is used once it is free", async () => {
    const s = await stage();
    const theirs = await s.create(ConfigMap, "a", { data: { text: "theirs" } });
    const operator = await s.start(configMaps());
    await s.widget("a");
    const stalled = await s.reason("a", "NameTaken");
    expect(condition(stalled, "Stalled").message).toMatch(/ConfigMap .*\/a already exists.*adopt: true/);
    expect(await s.get(ConfigMap, "a")).toEqual(theirs);

    await operator.stop();
    s.proxy.clearLog();
    const runs = s.ends("a").length;
    await operator.start();
    await s.ended("a", runs + 1);
    expect(s.writes()).toEqual([]);

    await s.delete(ConfigMap, "a");
    await s.ready("a");
    expect((await s.get(ConfigMap, "a")).data.text).toBe("one");
  });

  test("adopting takes an object that nobody controls, and not another owner's", async () => {
    const s = await stage();
    const theirs = await s.create(ConfigMap, "shared", { data: { text: "theirs", extra: "kept" } });
    await s.start(configMaps({ adopt: true }));
    const owner = await s.widget("a", { names: ["shared"] });
    await s.ready("a");
    await s.widget("b", { names: ["shared"], text: "two" });
    expect(condition(await s.reason("b", "NameTaken")).message).toContain("belongs to Widget a");
    expect(await s.get(ConfigMap, "shared")).toMatchObject({
      metadata: {
        uid: theirs.metadata.uid,
        ownerReferences: [{ uid: owner.metadata.uid, controller: true }],
      },
      data: { text: "one", extra: "kept" },
    });
  });

  test.for(["applied", "pruned"])(
    "an object that replaced our child behind the cache's back is not %s",
    async (how) => {
      const s = await stage();
      await s.start(configMaps());
      await s.widget("a");
      await s.ignored("a", 2);
      s.proxy.inject({ match: { resource: "configmaps" }, hold: "events" });
      await s.delete(ConfigMap, "a");
      const theirs = await s.create(ConfigMap, "a", { data: { text: "theirs" } });
      await s.patch(Widget, "a", { spec: how === "applied" ? { text: "two" } : { names: [] } });
      await s.reason("a", how === "applied" ? "NameTaken" : "Reconciled");
      expect(await s.get(ConfigMap, "a")).toEqual(theirs);
    },
  );

  test("a copy of a child, labels and all, is not pruned", async () => {
    const s = await stage();
    await s.start(configMaps());
    await s.widget("a");
    const { labels, annotations } = (await s.until(ConfigMap, "a")).metadata;
    await s.create(ConfigMap, "backup", { metadata: { labels, annotations } });
    await s.ended("a", 2);
    expect((await s.list(ConfigMap)).map(({ metadata }) => metadata.name)).toContain("backup");
  });

  test("a recreated owner waits for its predecessor's child to go, and makes its own", async () => {
    const s = await stage();
    await s.start(configMaps());
    await s.widget("a");
    await s.ready("a");
    await s.patch(ConfigMap, "a", { metadata: { finalizers: ["example.com/hold"] } });
    await s.delete(Widget, "a");
    const second = await s.widget("a", { text: "two" });
    expect(condition(await s.reason("a", "NameTaken"), "Reconciling").status).toBe("True");
    await s.patch(ConfigMap, "a", { metadata: { finalizers: null } });
    await s.ready("a");
    expect((await s.get(ConfigMap, "a")).metadata.ownerReferences[0].uid).toBe(second.metadata.uid);
  });
});

describe("pruning", () => {
  const names = async (s) =>
    (await s.list(ConfigMap))
      .map(({ metadata }) => metadata.name)
      .filter((name) => !name.startsWith("kube-"));

  test("it deletes only this object's children that were not applied, also after a restart", async () => {
    const s = await stage();
    const operator = await s.start(configMaps());
    await s.widget("a", { names: ["a1", "a2"] });
    await s.widget("b");
    await Promise.all([s.ready("a"), s.ready("b")]);
    await operator.stop();
    await s.patch(Widget, "a", { spec: { names: ["a1"] } });
    await operator.start();
    await s.ready("a");
    expect(await names(s)).toEqual(["a1", "b"]);
    expect(s.proxy.writes.find(({ verb }) => verb === "delete").body.preconditions.uid).toBeDefined();
  });

  test("it spares a child whose apply failed or is pending, and an early return deletes nothing", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        async reconcile({ spec }, ctx) {
          if (spec.text === "early") return;
          const data = spec.text === "bad" ? { "not a key": "" } : { text: spec.text };
          const applying = ctx.apply(ConfigMap, { metadata: { name: "c" }, data }).catch(() => undefined);
          await ctx.prune();
          ctx.setStatus({ text: (await ctx.children(ConfigMap))[0].data.text });
          await applying;
        },
      }),
    );
    await s.widget("a");
    expect((await s.ready("a")).status.text).toBe("one");
    for (const text of ["bad", "early"]) {
      await s.patch(Widget, "a", { spec: { text } });
      await s.ready("a");
      expect(await names(s)).toEqual(["c"]);
    }
  });

  test("it can be narrowed by kind and by label, and ctx.delete removes one child but no stranger", async () => {
    const s = await stage();
    await s.create(ConfigMap, "stranger");
    const answers = [];
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap, Secret],
        async reconcile({ spec }, ctx) {
          if (spec.text === "narrow") return ctx.prune({ kinds: [ConfigMap], labels: { old: "yes" } });
          if (spec.text === "delete") {
            return void answers.push(
              await ctx.delete(ConfigMap, "new"),
              await ctx.delete(ConfigMap, "stranger"),
            );
          }
          await ctx.apply(ConfigMap, { metadata: { name: "old", labels: { old: "yes" } } });
          await ctx.apply(ConfigMap, { metadata: { name: "new" } });
          await ctx.apply(Secret, { metadata: { name: "old", labels: { old: "yes" } } });
        },
      }),
    );
    await s.widget("a");
    await s.ready("a");
    await s.patch(Widget, "a", { spec: { text: "narrow" } });
    await s.ready("a");
    expect(await names(s)).toEqual(["new", "stranger"]);
    expect(await s.get(Secret, "old")).toBeDefined();
    await s.patch(Widget, "a", { spec: { text: "delete" } });
    await s.ready("a");
    expect(await names(s)).toEqual(["stranger"]);
    expect(answers).toEqual([true, false]);
    await waitFor(
      () =>
        s.of("ignored", "a").filter(({ reason, changed }) => changed && reason === "own-write").length === 5,
    );
    expect(s.causes("a")).toEqual(["created", "edited", "edited"]);
  });

  test("a kept child has no ownerReference, and outlasts a prune and its owner", async () => {
    const s = await stage();
    await s.start(configMaps({ keep: true }));
    await s.widget("a");
    await s.ready("a");
    await s.patch(Widget, "a", { spec: { names: [] } });
    expect((await s.ready("a")).metadata.finalizers).toBeUndefined();
    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    expect((await s.get(ConfigMap, "a")).metadata.ownerReferences).toBeUndefined();
  });
});

describe("ownership", () => {
  test("an owner with a name of 200 characters gets its child, and repairs it", async () => {
    const s = await stage();
    await s.start(configMaps());
    const name = "w".repeat(200);
    await s.widget(name);
    const first = await s.until(ConfigMap, name);
    await s.delete(ConfigMap, name);
    await s.until(ConfigMap, name, ({ metadata }) => metadata.uid !== first.metadata.uid);
  });

  test("children that cannot refer to their owner get it a finalizer first, and go with it", async () => {
    const s = await stage();
    const namespace = await plane.namespace();
    await s.start(
      defineController(Widget, {
        owns: [ClusterRole, ConfigMap],
        async reconcile(_widget, ctx) {
          await ctx.apply(ClusterRole, { metadata: { name: namespace } });
          await ctx.apply(ConfigMap, { metadata: { name: "far", namespace } });
        },
      }),
      { namespaces: [s.namespace, namespace] },
    );
    await s.widget("a");
    expect((await s.ready("a")).metadata.finalizers).toEqual(["test.trimtab.dev/widget"]);
    expect(s.writes().slice(0, 2)).toEqual(["patch widgets a", `patch clusterroles ${namespace}`]);
    const far = await plane.client.get(ConfigMap, "far", { namespace });
    expect(far.metadata.ownerReferences).toBeUndefined();
    await plane.client.delete(ConfigMap, "far", { namespace });
    await plane.waitFor(ConfigMap, "far", {
      namespace,
      until: ({ metadata }) => metadata.uid !== far.metadata.uid,
    });

    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    expect(await plane.client.get(ConfigMap, "far", { namespace })).toBeUndefined();
    expect(await plane.client.get(ClusterRole, namespace)).toBeUndefined();
  });

  test("such a child is removed even when the reply to its creation was lost and the watch lags", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        owns: [ClusterRole],
        backoff: { first: { minutes: 1 } },
        reconcile: async (_widget, ctx) =>
          void (await ctx.apply(ClusterRole, { metadata: { name: s.namespace } })),
      }),
    );
    s.proxy.inject({ match: { resource: "clusterroles" }, hold: "events" });
    s.proxy.inject({ match: { resource: "clusterroles", verb: "patch" }, loseReply: true });
    await s.widget("a");
    await s.reason("a", "ClusterFault");
    await plane.waitFor(ClusterRole, s.namespace, { until: () => true });
    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    expect(await plane.client.get(ClusterRole, s.namespace)).toBeUndefined();
  });

  test("a child in a namespace that is not watched is refused with the fix", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        reconcile: async (_widget, ctx) =>
          void (await ctx.apply(ConfigMap, { metadata: { name: "c", namespace: "far" } })),
      }),
    );
    await s.widget("a");
    expect(condition(await s.reason("a", "InvalidChild")).message).toContain(
      'Add "far" to the operator\'s namespaces',
    );
  });

  test("a cluster-scoped owner refers to its children anywhere, and must name their namespace", async () => {
    const s = await stage();
    await s.start(
      defineController(Fleet, {
        selector: { fields: { "metadata.name": s.namespace } },
        owns: [ConfigMap],
        reconcile: async ({ spec }, ctx) =>
          void (await ctx.apply(ConfigMap, { metadata: { name: "c", namespace: spec.namespace } })),
      }),
    );
    await s.create(Fleet, s.namespace, { spec: {} });
    await s.reason(s.namespace, "NamespaceMissing", Fleet);
    await s.patch(Fleet, s.namespace, { spec: { namespace: s.namespace } });
    expect((await s.ready(s.namespace, Fleet)).metadata.finalizers).toBeUndefined();
    await s.delete(Fleet, s.namespace);
    await s.gone(ConfigMap, "c");
  });

  test("children that foreground deletion removes are not made again, though the owner's watch lags", async () => {
    const s = await stage();
    await s.start(configMaps());
    await s.widget("a", {}, { finalizers: ["example.com/hold"] });
    await s.ignored("a", 2);
    await flushCollector(s);
    s.proxy.inject({ match: { resource: "widgets" }, hold: "events" });
    await s.delete(Widget, "a", { propagation: "Foreground" });
    await waitFor(() => s.ends("a").some(({ outcome }) => outcome === "cancelled"));
    expect(s.writes().filter((write) => write.includes("configmaps"))).toHaveLength(1);
    s.expectQuietLog();
  });

  test("orphaned children stay, though the owner has a finalizer of ours", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        reconcile: async (_widget, ctx) => void (await ctx.apply(ConfigMap, { metadata: { name: "c" } })),
        async finalize(_widget, ctx) {
          const [child] = await ctx.children(ConfigMap);
          if (child.metadata.ownerReferences) return ctx.wait("NotOrphanedYet", "");
        },
      }),
    );
    await s.widget("a");
    await s.ready("a");
    await flushCollector(s);
    await s.delete(Widget, "a", { propagation: "Orphan" });
    await s.gone(Widget, "a");
    expect(await s.get(ConfigMap, "c")).toBeDefined();
  });

  test("orphaned children are not attached again, though the owner's watch lags", async () => {
    const s = await stage();
    await s.start(configMaps());
    await s.widget("a");
    await s.ignored("a", 2);
    await flushCollector(s);
    s.proxy.inject({ match: { resource: "widgets" }, hold: "events" });
    await s.delete(Widget, "a", { propagation: "Orphan" });
    expect((await s.ended("a", 2)).outcome).toBe("cancelled");
    expect((await s.get(ConfigMap, "a")).metadata.ownerReferences).toBeUndefined();
  });

  test("a kept child can be adopted once its owner is gone, and not before", async () => {
    const s = await stage();
    await s.start(configMaps({ keep: true, adopt: true }));
    await s.widget("a", { names: ["data"] });
    await s.ready("a");
    const heir = await s.widget("b", { names: ["data"] });
    await s.reason("b", "NameTaken");
    await s.delete(Widget, "a");
    await s.patch(Widget, "b", { spec: { size: 2 } });
    await s.ready("b");
    expect((await s.get(ConfigMap, "data")).metadata.labels["trimtab.dev/owner-uid"]).toBe(heir.metadata.uid);
  });

  test("a run that meets its namespace terminating ends quietly", async () => {
    const s = await stage();
    const { opened, open } = gate();
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        async reconcile(_widget, ctx) {
          await opened;
          await ctx.apply(ConfigMap, { metadata: { name: "c" } });
        },
      }),
    );
    await s.widget("a", {}, { finalizers: ["example.com/hold"] });
    await waitFor(() => s.runs("a").length === 1);
    await plane.client.delete(Namespace, s.namespace);
    await waitFor(() =>
      s.create(Secret, "probe", {}).then(
        () => s.delete(Secret, "probe").then(() => false),
        () => true,
      ),
    );
    open();
    expect((await s.ended("a", 1)).reason).toBe("NamespaceTerminating");
    s.expectQuietLog();
  });

  test("one controller's child is another's object, and its status wakes the parent", async () => {
    const s = await stage();
    await s.start([
      defineController(Widget, {
        owns: [Part],
        async reconcile({ metadata, spec }, ctx) {
          const part = await ctx.apply(Part, {
            metadata: { name: metadata.name },
            spec: { text: spec.text },
          });
          if (!isReady(part)) return ctx.wait("PartPending", "");
          ctx.setStatus({ text: part.status.text });
        },
      }),
      defineController(Part, {
        reconcile: ({ spec }, ctx) => ctx.setStatus({ text: spec.text.toUpperCase() }),
      }),
    ]);
    await s.widget("a");
    expect((await s.ready("a")).status.text).toBe("ONE");
    await s.patch(Widget, "a", { spec: { text: "two" } });
    expect((await s.ready("a")).status.text).toBe("TWO");
    expect(
      s.proxy.requests.filter(({ verb, resource }) => verb === "list" && resource === "parts"),
    ).toHaveLength(1);
  });
});
