import { defineController } from "@trimtab/core";
import { ConfigMap, Deployment, PersistentVolumeClaim, Secret } from "@trimtab/core/kinds";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { controlledBy } from "./backup.ts";
import { Part, Widget } from "./resources.ts";
import { condition, stage } from "./stage.ts";

const OLD = "old.example.com/cleanup";

const keys = (options = {}, policy = {}) =>
  defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      const data = Object.fromEntries((spec.names ?? []).map((name) => [name, "key"]));
      if (spec.text === "delete")
        return ctx.setStatus({ text: String(await ctx.delete(ConfigMap, "other")) });
      await ctx.apply(ConfigMap, { metadata: { name: "keys" }, data }, policy);
      await ctx.prune();
      const children = await ctx.children(ConfigMap);
      ctx.setStatus({ text: children.map(({ metadata, data }) => `${metadata.name}:${data?.alice}`).join() });
    },
    ...options,
  });

const made = (s, name, metadata = {}, data = { alice: "key", bob: "key", legacy: "on" }) =>
  plane.client.create(
    ConfigMap,
    { metadata: { name, ...metadata }, data },
    { namespace: s.namespace, fieldManager: "manager" },
  );
const says = (s, text) => s.until(Widget, "a", ({ status }) => status?.text === text);

describe("an object that only an ownerReference ties to the owner", () => {
  test("is listed and watched, is not pruned, and can be deleted", async () => {
    const s = await stage();
    await s.start(keys());
    const owner = await s.widget("a");
    await says(s, "keys:undefined");
    await made(s, "other", { ownerReferences: controlledBy(owner) });
    await made(s, "stranger");
    await says(s, "keys:undefined,other:key");
    await s.patch(ConfigMap, "other", { data: { alice: "new" } });
    await says(s, "keys:undefined,other:new");
    await s.patch(ConfigMap, "other", { metadata: { ownerReferences: null } });
    await says(s, "keys:undefined");
    await s.patch(ConfigMap, "other", { metadata: { ownerReferences: controlledBy(owner) } });
    await says(s, "keys:undefined,other:new");
    expect((await s.edit("a", { text: "delete" })).status.text).toBe("true");
    expect(await s.get(ConfigMap, "other")).toBeUndefined();
    expect(s.proxy.requests.filter(({ name }) => name === "stranger")).toEqual([]);
  });

  test("is not pruned when the handler made it with ctx.client", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        async reconcile(widget, ctx) {
          const metadata = { name: "by-hand", ownerReferences: controlledBy(widget) };
          if (widget.spec.size === 1) await ctx.client.apply(ConfigMap, { metadata });
          await ctx.prune();
        },
      }),
    );
    await s.widget("a");
    await s.ready("a");
    await s.edit("a", { size: 2 });
    expect(await s.get(ConfigMap, "by-hand")).toBeDefined();
  });
});

test("ctx.delete says that a stranger is there, and runs the object again when it goes", async () => {
  const s = await stage();
  await made(s, "other");
  await s.start(keys());
  await s.widget("a", { text: "delete" });
  await says(s, "false");
  await s.delete(ConfigMap, "other");
  await says(s, "true");
});

test("ctx.delete leaves alone what some run has applied with ctx.client", async () => {
  const s = await stage();
  const at = { namespace: s.namespace, fieldManager: "test/widget" };
  await plane.client.apply(ConfigMap, { metadata: { name: "other" }, data: { a: "b" } }, at);
  await s.start(keys());
  await s.widget("a", { text: "delete" });
  await says(s, "false");
  expect(await s.get(ConfigMap, "other")).toBeDefined();
});

describe("a field that another manager set too", () => {
  test("goes when it is dropped after an adoption, and the manager's other fields stay", async () => {
    const s = await stage();
    await made(s, "keys");
    const operator = await s.start(keys({}, { adopt: true }));
    await s.widget("a", { names: ["alice", "bob"] });
    await s.ready("a");
    const theirs = (await s.get(ConfigMap, "keys")).metadata.managedFields.find(
      (it) => it.manager === "manager",
    );
    expect(theirs.fieldsV1).toEqual({ "f:data": { "f:legacy": {} } });
    await s.edit("a", { names: ["alice"] });
    expect((await s.get(ConfigMap, "keys")).data).toEqual({ alice: "key", legacy: "on" });
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
  });

  test("goes when someone has applied the same value since, which is no reason to write before", async () => {
    const s = await stage();
    const operator = await s.start(keys());
    await s.widget("a", { names: ["alice", "bob"] });
    await s.ready("a");
    const body = { metadata: { name: "keys" }, data: { bob: "key" } };
    await plane.client.apply(ConfigMap, body, { namespace: s.namespace, fieldManager: "gitops" });
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
    await s.edit("a", { names: ["alice"] });
    expect((await s.get(ConfigMap, "keys")).data).toEqual({ alice: "key" });
  });
});

describe("takeOver", () => {
  const takeOver = { fieldManagers: ["manager"], finalizers: [OLD] };

  test("sheds the earlier operator's fields, prunes its children and retires its finalizers", async () => {
    const s = await stage();
    const owner = await s.widget("a", { names: ["alice"] }, { finalizers: [OLD, "example.com/other"] });
    for (const name of ["keys", "other"])
      await made(s, name, { ownerReferences: controlledBy(owner), finalizers: [OLD] });
    await made(s, "stranger", { finalizers: [OLD] });
    await s.patch(ConfigMap, "keys", { data: { note: "an administrator's" } });
    const operator = await s.start(keys({ takeOver, finalize() {} }));
    expect((await s.ready("a")).metadata.finalizers).toEqual([
      "example.com/other",
      "test.trimtab.dev/widget",
    ]);
    const child = await s.get(ConfigMap, "keys");
    expect([child.data, child.metadata.finalizers]).toEqual([
      { alice: "key", note: "an administrator's" },
      undefined,
    ]);
    await s.gone(ConfigMap, "other");
    expect((await s.get(ConfigMap, "stranger")).metadata.finalizers).toEqual([OLD]);
    await says(s, "keys:key");
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
    s.expectQuietLog();
  });

  test("sheds them when it is added later, also if the operator stops between its two writes", async () => {
    const s = await stage();
    const owner = await s.widget("a", { names: ["alice"] });
    await made(s, "keys", { ownerReferences: controlledBy(owner) });
    const first = await s.start(keys());
    await s.ready("a");
    await first.stop();
    const match = ({ resource, contentType }) => resource === "configmaps" && contentType?.includes("apply");
    const refusal = s.proxy.inject({ match, status: 403 });
    const second = await s.start(keys({ takeOver }));
    await s.reason("a", "Forbidden");
    await second.stop();
    refusal.clear();
    await second.start();
    await s.ready("a");
    expect((await s.get(ConfigMap, "keys")).data).toEqual({ alice: "key" });
  });

  test("sheds once and no finalizer, so another controller of that manager's name is not fought", async () => {
    const s = await stage();
    const owner = await s.widget("a", { names: ["alice"] });
    await made(s, "keys", { ownerReferences: controlledBy(owner), finalizers: ["example.com/backup"] });
    const operator = await s.start(keys({ takeOver }));
    await s.ready("a");
    await s.patch(ConfigMap, "keys", { data: { later: "theirs" } }, { fieldManager: "manager" });
    await s.edit("a", { names: ["bob"] });
    const { data, metadata } = await s.get(ConfigMap, "keys");
    expect([data, metadata.finalizers]).toEqual([{ bob: "key", later: "theirs" }, ["example.com/backup"]]);
    expect(await s.writesAtRestart(operator, "a")).toEqual([]);
  });

  test("prunes no volume, and one with a field that cannot be shed says which", async () => {
    const s = await stage();
    const ownerReferences = controlledBy(await s.widget("a"));
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    for (const name of ["declared", "forgotten"]) {
      const body = { metadata: { name, ownerReferences }, spec: { ...spec, storageClassName: "fast" } };
      await plane.client.create(PersistentVolumeClaim, body, {
        namespace: s.namespace,
        fieldManager: "manager",
      });
    }
    await s.start(
      defineController(Widget, {
        owns: [PersistentVolumeClaim],
        takeOver,
        async reconcile({ spec: { size } }, ctx) {
          const leave = size > 1 ? ["spec.storageClassName"] : [];
          await ctx.apply(PersistentVolumeClaim, { metadata: { name: "declared" }, spec }, { leave });
          await ctx.prune();
        },
      }),
    );
    expect(condition(await s.reason("a", "Rejected")).message).toMatch(/storageClassName/i);
    await s.edit("a", { size: 2 });
    expect((await s.get(PersistentVolumeClaim, "declared")).spec.storageClassName).toBe("fast");
    expect(s.writes().filter((write) => write.startsWith("delete"))).toEqual([]);
  });

  test("leaves the objects that the selector does not match to the earlier operator", async () => {
    const s = await stage();
    const [labels, finalized] = [{ moved: "yes" }, []];
    for (const name of ["live", "deleted"]) await s.widget(name, {}, { finalizers: [OLD] });
    await s.delete(Widget, "deleted");
    const finalize = ({ metadata }) => void finalized.push(metadata.name);
    const options = { selector: { labels }, finalizeDeselected: true, takeOver, reconcile() {}, finalize };
    await s.start(defineController(Widget, options));
    await s.flush(labels);
    expect(finalized).toEqual([]);
    for (const name of ["live", "deleted"])
      expect((await s.get(Widget, name)).metadata.finalizers).toEqual([OLD]);
  });

  test("lets a finalize under the earlier finalizer apply a child in another namespace", async () => {
    const [s, namespace] = [await stage(), await plane.namespace()];
    await s.widget("a", {}, { finalizers: [OLD] });
    await s.delete(Widget, "a");
    const finalize = async (_widget, ctx) =>
      void (await ctx.apply(ConfigMap, { metadata: { name: "c", namespace } }));
    await s.start(keys({ takeOver, finalize }), { namespaces: [s.namespace, namespace] });
    await s.gone(Widget, "a");
    expect(await plane.client.get(ConfigMap, "c", { namespace })).toBeUndefined();
  });

  test("keeps the data of a child that is made once, and a field that is left", async () => {
    const s = await stage();
    const owner = await s.widget("a");
    const [at, ownerReferences] = [{ namespace: s.namespace, fieldManager: "manager" }, controlledBy(owner)];
    const labels = { app: "a" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web" }] } };
    const spec = { selector: { matchLabels: labels }, template };
    const secret = await plane.client.create(
      Secret,
      { metadata: { name: "a", ownerReferences }, stringData: { old: "password" } },
      at,
    );
    const web = await plane.client.create(
      Deployment,
      { metadata: { name: "a", ownerReferences }, spec: { ...spec, replicas: 3, minReadySeconds: 9 } },
      at,
    );
    await s.start(
      defineController(Widget, {
        owns: [Secret, Deployment],
        takeOver,
        async reconcile(_widget, ctx) {
          await ctx.apply(Secret, { metadata: { name: "a" }, stringData: { new: "value" } }, { once: true });
          await ctx.apply(Deployment, { metadata: { name: "a" }, spec }, { leave: ["spec.replicas"] });
        },
      }),
    );
    await s.ready("a");
    expect((await s.get(Secret, "a")).data).toEqual(secret.data);
    expect((await s.get(Deployment, "a")).spec).toEqual({ ...web.spec, minReadySeconds: undefined });
  });

  test("finalizes an object that was deleted under the earlier finalizer, with the generated permissions", async () => {
    const s = await stage();
    await s.widget("a", {}, { finalizers: [OLD] });
    await s.widget("b", {}, { finalizers: [OLD] });
    await s.delete(Widget, "a");
    const finalized = [];
    const finalize = ({ metadata }) => void finalized.push(metadata.name);
    const first = await s.start(defineController(Widget, { takeOver, reconcile() {}, finalize }));
    await s.gone(Widget, "a");
    await s.ready("b");
    expect(finalized).toEqual(["a"]);
    await first.stop();

    await s.widget("c", {}, { finalizers: [OLD] });
    const second = await s.launch(defineController(Widget, { name: "plain", takeOver, reconcile() {} }));
    await second.stop();
    await s.widget("d", {}, { finalizers: [OLD] });
    await second.start({ kubeconfig: (await plane.serviceAccountFor(second)).kubeconfig });
    expect((await s.ready("d")).metadata.finalizers).toBeUndefined();
  });
});

describe("adopt", () => {
  test.for([{}, { keep: true }, { keep: true, once: true }])(
    "takes the children of a controller that was renamed, with %j",
    async (policy) => {
      const s = await stage();
      const first = await s.start(keys({ name: "before" }, policy));
      await s.widget("a", { names: ["alice"] });
      await s.ready("a");
      const { uid } = (await s.get(ConfigMap, "keys")).metadata;
      await first.stop();
      const second = await s.start(keys({ name: "after" }, policy));
      const { message } = condition(await s.edit("a", { size: 2 }, "NameTaken"));
      expect(message).toMatch(/of the before controller.*adopt: true/);
      expect(message).not.toMatch(/delete/i);
      await second.stop();
      const third = await s.start(keys({ name: "after" }, { ...policy, adopt: true }));
      await says(s, "keys:key");
      await s.ready("a");
      expect((await s.get(ConfigMap, "keys")).metadata).toMatchObject({
        uid,
        labels: { "trimtab.dev/controller": "after" },
      });
      expect(await s.writesAtRestart(third, "a")).toEqual([]);
    },
  );

  test("leaves alone the child of another controller that runs, for the same owner", async () => {
    const s = await stage();
    const operator = await s.start(keys());
    await s.widget("a");
    await s.ready("a");
    await operator.stop();
    await s.start([keys(), keys({ name: "second", condition: "Second" }, { adopt: true })]);
    await s.until(Widget, "a", (it) => condition(it, "Second")?.reason === "NameTaken");
  });

  test("leaves alone the child of another operator, for the same owner", async () => {
    const s = await stage();
    await s.start(keys());
    await s.widget("a");
    await s.ready("a");
    await s.start(keys({ condition: "Second" }, { adopt: true }), { name: "other" });
    const widget = await s.until(Widget, "a", (it) => condition(it, "Second")?.reason === "NameTaken");
    expect(condition(widget, "Second").message).toContain('name "test/widget" in takeOver.fieldManagers');
  });

  test.for(["test", "other"])(
    "takes the kept child of another kind's owner in the %s operator only once that is gone",
    async (name) => {
      const s = await stage();
      const reconcile = async (_part, ctx) =>
        void (await ctx.apply(ConfigMap, { metadata: { name: "keys" } }, { keep: true }));
      await s.start(defineController(Part, { owns: [ConfigMap], reconcile }), { name });
      await s.create(Part, "p", { spec: {} });
      await s.ready("p", Part);
      await s.start(keys({}, { adopt: true }));
      await s.widget("a");
      await s.reason("a", "NameTaken");
      await s.delete(Part, "p");
      await s.edit("a", { size: 2 });
    },
  );

  test("takes a kept child as soon as its owner goes, also that of a controller that was renamed", async () => {
    const s = await stage();
    const first = await s.start(keys({ name: "before" }, { keep: true }));
    await s.widget("old");
    await s.ready("old");
    await first.stop();
    await s.start(keys({ selector: { labels: { new: "yes" } } }, { keep: true, adopt: true }));
    await s.widget("a", {}, { labels: { new: "yes" } });
    await s.reason("a", "NameTaken");
    await s.delete(Widget, "old");
    await s.ready("a");
  });

  test("takes what an owner of any kind has left, but not while it exists or cannot be asked about", async () => {
    const s = await stage();
    const [part, keeper] = [await s.create(Part, "p", { spec: {} }), await s.create(Secret, "keeper")];
    // A second owner keeps the garbage collector from deleting it.
    const ownerReferences = [...controlledBy(part), { ...controlledBy(keeper)[0], controller: false }];
    await made(s, "keys", { ownerReferences });
    await s.start(keys({}, { adopt: true }));
    const owner = await s.widget("a");
    expect(condition(await s.reason("a", "NameTaken")).message).toContain("belongs to Part p");

    // The answers that an owner is forbidden, or gone, are the proxy's, so the collector does not get there first.
    const forbidden = s.proxy.inject({ match: { resource: "parts" }, status: 403 });
    await s.edit("a", { size: 2 }, "NameTaken");
    forbidden.clear();
    s.proxy.inject({ match: { resource: "parts" }, before: () => s.delete(Part, "p") });
    await s.edit("a", { size: 3 });
    const uids = (await s.get(ConfigMap, "keys")).metadata.ownerReferences.map(({ uid }) => uid);
    expect(uids.sort()).toEqual([keeper.metadata.uid, owner.metadata.uid].sort());
  });
});

describe("a child that kubectl replace has stripped of its marks", () => {
  const replace = (s, data) => {
    const input = JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "keys" }, data });
    return plane.kubectl(["replace", "-n", s.namespace, "-f", "-"], { input });
  };
  const isMended = ({ metadata, data }) =>
    metadata.ownerReferences && data.alice === "key" && data.bob === "key";

  test("is ours while the operator runs, though nothing of ours is left", async () => {
    const s = await stage();
    await s.start(keys());
    await s.widget("a", { names: ["alice", "bob"] });
    await s.ignored("a", 2);
    await replace(s, { alice: "edited" });
    await s.until(ConfigMap, "keys", isMended);
  });

  test("is ours after a restart, by our entry in managedFields", async () => {
    const s = await stage();
    const operator = await s.start(keys());
    await s.widget("a", { names: ["alice", "bob"] });
    await s.ready("a");
    await operator.stop();
    await replace(s, { alice: "edited", bob: "key" });
    await operator.start();
    await s.until(ConfigMap, "keys", isMended);
    s.expectQuietLog();
  });
});
