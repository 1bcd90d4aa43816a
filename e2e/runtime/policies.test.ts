import { randomBytes } from "node:crypto";
import { defineController } from "@trimtab/core";
import {
  ConfigMap,
  Deployment,
  Job,
  PersistentVolumeClaim,
  Pod,
  Secret,
  StatefulSet,
} from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { flushCollector } from "./backup.ts";
import { Widget } from "./resources.ts";
import { condition, patiently, stage } from "./stage.ts";

const workload = (name, pod = {}, container = {}) => ({
  metadata: { name },
  spec: {
    replicas: 2,
    selector: { matchLabels: { app: name } },
    template: {
      metadata: { labels: { app: name } },
      spec: { containers: [{ name: "web", image: "web", ...container }], ...pod },
    },
  },
});

const applying = (kind, body, options) =>
  defineController(Widget, {
    owns: [kind],
    async reconcile({ metadata, spec }, ctx) {
      if (spec.text !== "none") await ctx.apply(kind, body(metadata.name, spec), options);
      await ctx.prune();
    },
  });

describe("once", () => {
  const password = (name) => ({
    metadata: { name },
    stringData: { password: randomBytes(12).toString("hex") },
  });

  test("a generated value survives edits and a restart, and someone else's value does too", async () => {
    const s = await stage();
    const controller = applying(Secret, password, { once: true });
    const operator = await s.start(controller);
    await s.widget("a");
    await s.ready("a");
    const first = await s.get(Secret, "a");
    await s.edit("a", { size: 2 });
    await operator.stop();
    await s.start(controller);
    await s.edit("a", { size: 3 });
    expect(await s.get(Secret, "a")).toEqual(first);

    const rotated = await s.patch(Secret, "a", { stringData: { password: "rotated by hand" } });
    await s.edit("a", { size: 4 });
    expect(await s.get(Secret, "a")).toEqual(rotated);
    await s.edit("a", { text: "none" });
    await s.gone(Secret, "a");
  });

  test("a kept one is taken up by a namesake with its value", async () => {
    const s = await stage();
    await s.start(applying(Secret, password, { once: true, keep: true }));
    await s.widget("a");
    await s.ready("a");
    const { data } = await s.get(Secret, "a");
    await s.delete(Widget, "a");
    const { metadata } = await s.widget("a");
    await s.ready("a");
    const adopted = await s.get(Secret, "a");
    expect(adopted.data).toEqual(data);
    expect(adopted.metadata.labels["trimtab.dev/owner-uid"]).toBe(metadata.uid);
    await s.edit("a", { size: 2 });
    expect(await s.get(Secret, "a")).toEqual(adopted);
  });

  test("one that an administrator made is adopted with its value, and is then a child", async () => {
    const s = await stage();
    const { data } = await s.create(Secret, "a", { stringData: { password: "chosen" } });
    await s.start(applying(Secret, password, { once: true, adopt: true }));
    await s.widget("a");
    await s.ready("a");
    expect(await s.get(Secret, "a")).toMatchObject({ data, metadata: { ownerReferences: [{ name: "a" }] } });
    await s.edit("a", { text: "none" });
    await s.gone(Secret, "a");
  });
});

describe("keep", () => {
  const claim = (name) => ({
    metadata: { name },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  });

  test.each([
    [undefined, true],
    [{ keep: false }, false],
  ])("a PersistentVolumeClaim with the options %j is kept: %s", async (options, kept) => {
    const s = await stage();
    await s.start(applying(PersistentVolumeClaim, claim, options));
    await s.widget("a");
    await s.ready("a");
    expect((await s.get(PersistentVolumeClaim, "a")).metadata.ownerReferences === undefined).toBe(kept);
    await s.edit("a", { text: "none" });
    const left = await s.get(PersistentVolumeClaim, "a");
    expect(left !== undefined && !left.metadata.deletionTimestamp).toBe(kept);
  });

  test.each([{}, { once: true }])(
    "a kept child loses the ownerReference that an earlier operator gave it, with %j",
    async (options) => {
      const s = await stage();
      const { apiVersion, kind, metadata } = await s.widget("a");
      const ownerReferences = [{ apiVersion, kind, name: "a", uid: metadata.uid, controller: true }];
      await s.create(PersistentVolumeClaim, "a", { ...claim("a"), metadata: { ownerReferences } });
      await s.start(applying(PersistentVolumeClaim, claim, options));
      await s.ready("a");
      expect((await s.get(PersistentVolumeClaim, "a")).metadata.ownerReferences).toBeUndefined();
    },
  );

  test("a kept child is not recreated, and the advice is not to give up keeping it", async () => {
    const s = await stage();
    await s.start(applying(PersistentVolumeClaim, claim, { recreate: true }));
    await s.widget("a");
    expect(condition(await s.reason("a", "InvalidChild")).message).toMatch(
      /would delete its data. Apply it without recreate.$/,
    );
  });
});

describe("recreate", () => {
  const job = (name, { text }) => ({
    metadata: { name },
    spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: text, image: "job" }] } } },
  });
  const frozen = (name, { text }) => ({ metadata: { name }, immutable: true, data: { text } });

  test("without it, an immutable field fails the run with the way out, and deletes nothing", async () => {
    const s = await stage();
    await s.start(applying(Job, job));
    await s.widget("a");
    await s.ready("a");
    expect(condition(await s.edit("a", { text: "two" }, "Rejected")).message).toContain("{ recreate: true }");
    expect(s.writes().filter((write) => write.startsWith("delete"))).toEqual([]);
  });

  test("with it, the child is made anew, but never for a body that the server would not create", async () => {
    const s = await stage();
    await s.start(applying(Job, job, { recreate: true }));
    await s.widget("a");
    await s.ready("a");
    const first = await s.get(Job, "a");
    await s.edit("a", { text: "two" });
    const second = await s.get(Job, "a");
    expect(second.metadata.uid).not.toBe(first.metadata.uid);
    expect(second.spec.template.spec.containers[0].name).toBe("two");

    await s.edit("a", { text: "Not A Name" }, "Rejected");
    expect((await s.get(Job, "a")).metadata.uid).toBe(second.metadata.uid);
  });

  const database =
    (replicas) =>
    (name, { size }) => ({
      ...workload(name),
      spec: {
        ...workload(name).spec,
        replicas,
        persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete", whenScaled: "Delete" },
        volumeClaimTemplates: [
          {
            metadata: { name: "data" },
            spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: `${size}Gi` } } },
          },
        ],
      },
    });

  test.for([
    ["declared", 3, {}],
    ["left to an autoscaler", 1, { leave: ["spec.replicas"] }],
    ["not declared", undefined, {}],
  ])(
    "a StatefulSet whose replicas are %s is replaced, and its Pods and volumes stay",
    async ([, replicas, more]) => {
      const s = await stage();
      await s.start(applying(StatefulSet, database(replicas), { recreate: true, ...more }));
      await s.widget("a");
      await s.ready("a");
      await s.patch(StatefulSet, "a", { spec: { replicas: 3 } }, { subresource: "scale" });
      const running = (it) => it.status?.readyReplicas === 3;
      const first = await s.until(StatefulSet, "a", running, patiently);
      const alive = async () =>
        [...(await s.list(Pod)), ...(await s.list(PersistentVolumeClaim))]
          .filter(({ metadata }) => !metadata.deletionTimestamp)
          .map(({ metadata }) => metadata.uid);
      const before = await alive();
      expect(before).toHaveLength(6);
      await flushCollector(s);

      await s.edit("a", { size: 2 });
      const isNew = (it) => it.metadata.uid !== first.metadata.uid;
      const second = await s.until(StatefulSet, "a", (it) => isNew(it) && running(it), patiently);
      expect(second.spec.volumeClaimTemplates[0].spec.resources.requests.storage).toBe("2Gi");
      expect(second.spec.replicas).toBe(3);
      expect(await alive()).toEqual(before);
    },
  );

  test.for(["selector", "volume"])(
    "Pods that do not fit a StatefulSet's new %s stay, and the owner says what to do",
    async (what) => {
      const s = await stage();
      const changing = (name, { text }) => {
        const { metadata, spec } = database(1)(name, { size: 1 });
        const [data] = spec.volumeClaimTemplates;
        if (what === "selector") spec.selector.matchLabels.app = spec.template.metadata.labels.app = text;
        else if (text === "two") spec.volumeClaimTemplates.push({ ...data, metadata: { name: "log" } });
        spec.template.spec.containers[0].image = text;
        return { metadata, spec };
      };
      await s.start(applying(StatefulSet, changing, { recreate: true }));
      await s.widget("a");
      await s.until(StatefulSet, "a", (it) => it.status?.readyReplicas === 1, patiently);
      const [pod, volume] = [await s.get(Pod, "a-0"), await s.get(PersistentVolumeClaim, "data-a-0")];
      await flushCollector(s);
      expect(condition(await s.edit("a", { text: "two" }, "PodsInTheWay")).message).toContain(
        "kubectl delete pod a-0",
      );
      expect((await s.get(Pod, "a-0")).metadata.uid).toBe(pod.metadata.uid);

      await s.delete(Pod, "a-0");
      const owner = await s.until(Widget, "a", (it) => condition(it).status === "True", patiently);
      expect(owner.metadata.annotations).toBeUndefined();
      expect((await s.get(Pod, "a-0")).spec.containers[0].image).toBe("two");
      expect((await s.get(PersistentVolumeClaim, "data-a-0")).metadata.uid).toBe(volume.metadata.uid);
    },
  );

  test.for([
    [PersistentVolumeClaim, { keep: false }],
    [ConfigMap, { keep: true }],
  ])("it is never advised for what holds data (%#)", async ([kind, options]) => {
    const s = await stage();
    const claim = (name, { text }) => ({
      metadata: { name },
      spec: {
        storageClassName: text,
        accessModes: ["ReadWriteOnce"],
        resources: { requests: { storage: "1Gi" } },
      },
    });
    await s.start(applying(kind, kind === ConfigMap ? frozen : claim, options));
    await s.widget("a");
    await s.ready("a");
    const { message } = condition(await s.edit("a", { text: "two" }, "Rejected"));
    expect(message).toContain("immutable");
    expect(message).not.toMatch(/recreate|delete/i);
  });

  test("an object that lingers is waited for, also when it was being adopted", async () => {
    const s = await stage();
    await s.create(ConfigMap, "a", {
      ...frozen("a", { text: "old" }),
      metadata: { finalizers: ["example.com/slow"] },
    });
    await s.start(applying(ConfigMap, frozen, { recreate: true, adopt: true }));
    await s.widget("a");
    await s.reason("a", "Recreating");
    await s.patch(ConfigMap, "a", { metadata: { finalizers: null } });
    await s.ready("a");
    expect((await s.get(ConfigMap, "a")).data).toEqual({ text: "one" });
  });

  test("a child that lingers is waited for", async () => {
    const s = await stage();
    await s.start(applying(ConfigMap, frozen, { recreate: true }));
    await s.widget("a");
    await s.ready("a");
    await s.patch(ConfigMap, "a", { metadata: { finalizers: ["example.com/slow"] } });
    await s.edit("a", { text: "two" }, "Recreating");
    await s.patch(ConfigMap, "a", { metadata: { finalizers: null } });
    await s.ready("a");
    expect((await s.get(ConfigMap, "a")).data).toEqual({ text: "two" });
    s.expectQuietLog();
  });
});

describe("leave", () => {
  const web = (name, { text }) => workload(name, {}, { image: text });

  test("a field is set at creation, stays through our updates, and is not fought over", async () => {
    const s = await stage();
    await s.start(applying(Deployment, web, { leave: ["spec.replicas"] }));
    await s.widget("a");
    await s.ready("a");
    await s.edit("a", { text: "two" });
    expect((await s.get(Deployment, "a")).spec.replicas).toBe(2);

    await s.patch(
      Deployment,
      "a",
      { spec: { replicas: 5 } },
      { subresource: "scale", fieldManager: "autoscaler" },
    );
    await waitFor(() =>
      s.runs("a").some(({ causes }) => causes.some(({ managers }) => managers?.includes("autoscaler"))),
    );
    await s.edit("a", { text: "three" });
    expect((await s.get(Deployment, "a")).spec).toMatchObject({
      replicas: 5,
      template: { spec: { containers: [{ image: "three" }] } },
    });
  });

  test("a scale that lands just before our update is not undone", async () => {
    const s = await stage();
    await s.start(applying(Deployment, web, { leave: ["spec.replicas"] }));
    await s.widget("a");
    await s.ready("a");
    s.proxy.inject({
      match: { verb: "patch", resource: "deployments" },
      times: 1,
      before: () => s.patch(Deployment, "a", { spec: { replicas: 7 } }, { subresource: "scale" }),
    });
    await s.edit("a", { text: "two" });
    expect((await s.get(Deployment, "a")).spec.replicas).toBe(7);
  });

  test("a field that used to be declared is handed over without being reset", async () => {
    const s = await stage();
    const operator = await s.start(applying(Deployment, web));
    await s.widget("a");
    await s.ready("a");
    await operator.stop();
    const undeclared = (name, spec) => ({
      ...web(name, spec),
      spec: { ...web(name, spec).spec, replicas: undefined },
    });
    await s.start(applying(Deployment, undeclared, { leave: ["spec.replicas"] }));
    await s.edit("a", { text: "two" });
    expect((await s.get(Deployment, "a")).spec.replicas).toBe(2);
  });
});

describe("roll", () => {
  const digest = (it) => it.spec.template.metadata.annotations["trimtab.dev/config"];
  const user = (name, optional = false) =>
    workload(
      name,
      { volumes: [{ name: "page", configMap: { name: "page" } }] },
      { env: [{ name: "TOKEN", valueFrom: { secretKeyRef: { name: "login", key: "token", optional } } }] },
    );

  const rolling = defineController(Widget, {
    owns: [Deployment],
    reads: [ConfigMap, Secret],
    reconcile: async ({ metadata }, ctx) =>
      void (await ctx.apply(Deployment, user(metadata.name), { roll: true })),
  });

  test("a workload rolls when a value that it uses changes, and not for any other", async () => {
    const s = await stage();
    await s.create(Secret, "login", { stringData: { token: "first-token", other: "1" } });
    await s.start(rolling);
    await s.widget("a");
    const absent = digest(await s.until(Deployment, "a"));
    await s.create(ConfigMap, "page", { data: { html: "hello" } });
    const present = digest(await s.until(Deployment, "a", (it) => digest(it) !== absent));

    await s.patch(Secret, "login", { metadata: { labels: { a: "b" } }, stringData: { other: "2" } });
    await waitFor(() =>
      s.runs("a").some(({ causes }) => causes.some(({ object }) => object?.name === "login")),
    );
    await s.edit("a", { size: 2 });
    expect(digest(await s.get(Deployment, "a"))).toBe(present);
    await s.patch(Secret, "login", { stringData: { token: "second-token" } });
    await s.until(Deployment, "a", (it) => digest(it) !== present);
  });

  test("the order in which a run applies the workload and its configuration does not matter", async () => {
    const orders = {
      before: async (page, web) => [await page(), await web()],
      beside: (page, web) => Promise.all([web(), page()]),
      after: async (page, web) => [await web(), await page()],
    };
    const digests = new Set();
    for (const order of Object.values(orders)) {
      const s = await stage();
      const applied = [];
      await s.start(
        defineController(Widget, {
          owns: [Deployment, ConfigMap],
          reads: [Secret],
          // Otherwise the Deployment's own status would bring a second run.
          triggers: { child: () => false },
          async reconcile({ metadata, spec }, ctx) {
            await order(
              () => ctx.apply(ConfigMap, { metadata: { name: "page" }, data: { html: spec.text } }),
              async () =>
                applied.push(digest(await ctx.apply(Deployment, user(metadata.name, true), { roll: true }))),
            );
          },
        }),
      );
      await s.widget("a");
      await s.ended("a", order === orders.after ? 2 : 1);
      digests.add(applied.at(-1));
    }
    expect(digests.size).toBe(1);
  });

  test.for([
    ["a Secret", (s) => s.delete(Secret, "login")],
    ["a ConfigMap", (s) => s.delete(ConfigMap, "page")],
    ["a key", (s) => s.patch(Secret, "login", { data: { token: null } })],
  ])(
    "the last digest stays while %s that the Pods need is absent, also after a restart",
    async ([, remove]) => {
      const s = await stage();
      const configure = async (token) => {
        const at = { namespace: s.namespace, force: true };
        await plane.client.apply(Secret, { metadata: { name: "login" }, stringData: { token } }, at);
        await plane.client.apply(ConfigMap, { metadata: { name: "page" }, data: { html: "hello" } }, at);
      };
      await configure("first-token");
      const operator = await s.start(rolling);
      await s.widget("a");
      await s.ready("a");
      const before = await s.get(Deployment, "a");
      await remove(s);
      await waitFor(() => s.causes("a").some((causes) => causes.includes("read")));
      await s.edit("a", { size: 2 });
      await operator.stop();
      await operator.start();
      await s.edit("a", { size: 3 });
      expect((await s.get(Deployment, "a")).spec).toEqual(before.spec);

      await configure("second-token");
      await s.until(Deployment, "a", (it) => digest(it) !== digest(before));
    },
  );

  test("a kind with no pod template is refused", async () => {
    const s = await stage();
    await s.start(applying(ConfigMap, (name) => ({ metadata: { name } }), { roll: true }));
    await s.widget("a");
    expect(condition(await s.reason("a", "InvalidChild")).message).toContain("no pod template");
  });
});
