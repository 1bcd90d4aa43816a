import { randomBytes } from "node:crypto";
import { defineController } from "@trimtab/core";
import { ConfigMap, Deployment, Job, PersistentVolumeClaim, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { Widget } from "./resources.ts";
import { condition, stage } from "./stage.ts";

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

const edit = async (s, spec, reason = "Reconciled") => {
  await s.patch(Widget, "a", { spec });
  return s.reason("a", reason);
};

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
    await edit(s, { size: 2 });
    await operator.stop();
    await s.start(controller);
    await edit(s, { size: 3 });
    expect(await s.get(Secret, "a")).toEqual(first);

    const rotated = await s.patch(Secret, "a", { stringData: { password: "rotated by hand" } });
    await edit(s, { size: 4 });
    expect(await s.get(Secret, "a")).toEqual(rotated);
    await edit(s, { text: "none" });
    await s.gone(Secret, "a");
  });

  test("a kept one is adopted by a namesake with its value, and only on request", async () => {
    const s = await stage();
    const operator = await s.start(applying(Secret, password, { once: true, keep: true }));
    await s.widget("a");
    await s.ready("a");
    const { data } = await s.get(Secret, "a");
    await s.delete(Widget, "a");
    const { metadata } = await s.widget("a");
    await s.reason("a", "NameTaken");
    await operator.stop();

    await s.start(applying(Secret, password, { once: true, keep: true, adopt: true }));
    await s.ready("a");
    const adopted = await s.get(Secret, "a");
    expect(adopted.data).toEqual(data);
    expect(adopted.metadata.labels["trimtab.dev/owner-uid"]).toBe(metadata.uid);
    await edit(s, { size: 2 });
    expect(await s.get(Secret, "a")).toEqual(adopted);
  });

  test("one that an administrator made is adopted with its value, and is then a child", async () => {
    const s = await stage();
    const { data } = await s.create(Secret, "a", { stringData: { password: "chosen" } });
    await s.start(applying(Secret, password, { once: true, adopt: true }));
    await s.widget("a");
    await s.ready("a");
    expect(await s.get(Secret, "a")).toMatchObject({ data, metadata: { ownerReferences: [{ name: "a" }] } });
    await edit(s, { text: "none" });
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
    await edit(s, { text: "none" });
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

  test("a kept child is not recreated unless the author gives up keeping it", async () => {
    const s = await stage();
    await s.start(applying(PersistentVolumeClaim, claim, { recreate: true }));
    await s.widget("a");
    expect(condition(await s.reason("a", "InvalidChild")).message).toContain("{ keep: false }");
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
    expect(condition(await edit(s, { text: "two" }, "Rejected")).message).toContain("{ recreate: true }");
    expect(s.writes().filter((write) => write.startsWith("delete"))).toEqual([]);
  });

  test("with it, the child is made anew, but never for a body that the server would not create", async () => {
    const s = await stage();
    await s.start(applying(Job, job, { recreate: true }));
    await s.widget("a");
    await s.ready("a");
    const first = await s.get(Job, "a");
    await edit(s, { text: "two" });
    const second = await s.get(Job, "a");
    expect(second.metadata.uid).not.toBe(first.metadata.uid);
    expect(second.spec.template.spec.containers[0].name).toBe("two");

    await edit(s, { text: "Not A Name" }, "Rejected");
    expect((await s.get(Job, "a")).metadata.uid).toBe(second.metadata.uid);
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
    await edit(s, { text: "two" }, "Recreating");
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
    await edit(s, { text: "two" });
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
    await edit(s, { text: "three" });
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
    await edit(s, { text: "two" });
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
    await edit(s, { text: "two" });
    expect((await s.get(Deployment, "a")).spec.replicas).toBe(2);
  });
});

describe("roll", () => {
  const digest = (it) => it.spec.template.metadata.annotations["trimtab.dev/config"];
  const user = (name) =>
    workload(
      name,
      { volumes: [{ name: "page", configMap: { name: "page" } }] },
      { env: [{ name: "TOKEN", valueFrom: { secretKeyRef: { name: "login", key: "token" } } }] },
    );

  test("a workload rolls when a value that it uses changes, and not for any other", async () => {
    const s = await stage();
    await s.create(Secret, "login", { stringData: { token: "first-token", other: "1" } });
    await s.start(
      defineController(Widget, {
        owns: [Deployment],
        reads: [ConfigMap, Secret],
        reconcile: async ({ metadata }, ctx) =>
          void (await ctx.apply(Deployment, user(metadata.name), { roll: true })),
      }),
    );
    await s.widget("a");
    const absent = digest(await s.until(Deployment, "a"));
    await s.create(ConfigMap, "page", { data: { html: "hello" } });
    const present = digest(await s.until(Deployment, "a", (it) => digest(it) !== absent));

    await s.patch(Secret, "login", { metadata: { labels: { a: "b" } }, stringData: { other: "2" } });
    await waitFor(() =>
      s.runs("a").some(({ causes }) => causes.some(({ object }) => object?.name === "login")),
    );
    await edit(s, { size: 2 });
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
                applied.push(digest(await ctx.apply(Deployment, user(metadata.name), { roll: true }))),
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

  test("a kind with no pod template is refused", async () => {
    const s = await stage();
    await s.start(applying(ConfigMap, (name) => ({ metadata: { name } }), { roll: true }));
    await s.widget("a");
    expect(condition(await s.reason("a", "InvalidChild")).message).toContain("no pod template");
  });
});
