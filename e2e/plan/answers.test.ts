// What a plan says.
import { defineController, isReady } from "@trimtab/core";
import { ConfigMap, Deployment, Job, Namespace, Pod, Secret, StatefulSet } from "@trimtab/core/kinds";
import { plan } from "@trimtab/testing";
import { expect, test } from "vitest";
import { Part, Widget } from "../runtime/resources.ts";
import { plane } from "../support/plane.ts";
import { counts, planStage, titles, widgets, workload } from "./stage.ts";

const databases = (imageOf, options = {}) =>
  widgets(
    [Deployment],
    async ({ metadata: { name }, spec }, ctx) =>
      void (await ctx.apply(Deployment, workload(name, imageOf(spec)))),
    options,
  );
const typed = (kind, name, rest = {}) => ({
  apiVersion: kind.apiVersion,
  kind: kind.kind,
  metadata: { name },
  ...rest,
});

test("objects with the same change are one group, and a plan can be narrowed", async () => {
  const s = await planStage();
  for (const name of ["a", "b", "c"]) await s.widget(name, { text: "16" }, { labels: { tier: name } });
  await s.widget("old", { text: "15" });
  await s.widget("pinned", { text: "14" });
  await s.settle(
    databases(({ text }) => `db:${text}.1`),
    "a",
    "b",
    "c",
    "old",
    "pinned",
  );
  const next = databases(({ text }) => `db:${text}.${text === "14" ? 1 : 2}`);

  const all = await s.plan(next);
  expect(counts(all)).toEqual({ restart: 4, nothing: 1 });
  expect(titles(all)).toEqual(["3: image 16.1 → 16.2", "1: image 15.1 → 15.2"]);
  expect(all.groups[0].kinds).toBe("Widgets");
  expect(all.groups[0].example.writes[0].source.file).toBe(import.meta.filename);
  expect(all.pacing).toEqual([{ controller: "widget", paced: 0, immediate: 4 }]);

  const names = async (options) => (await s.plan(next, options)).objects.map(({ object }) => object.name);
  expect(await names({ selector: "tier in (a,c)" })).toEqual(["a", "c"]);
  expect(await names({ object: { kind: Widget, name: "old" } })).toEqual(["old"]);
  expect(await names({ namespace: "default" })).toEqual([]);
});

test("it says which restarts would be paced, and which an edit asks for", async () => {
  const s = await planStage();
  for (const name of ["a", "b", "c"]) await s.widget(name);
  await s.settle(
    databases(() => "db:1"),
    "a",
    "b",
    "c",
  );
  for (const name of ["a", "b", "c"]) await s.until(Deployment, name, isReady);
  const edits = [typed(Widget, "c", { spec: { text: "two" } })];
  const { pacing } = await s.plan(
    databases(() => "db:2", { rollout: { atOnce: 1 } }),
    { edits, namespace: s.namespace },
  );
  expect(pacing).toEqual([{ controller: "widget", atOnce: 1, paced: 2, immediate: 1 }]);

  const patch = async ({ metadata: { name } }, ctx) =>
    void (await ctx.client.patch(Deployment, name, workload(name, "db:2")));
  const direct = await s.plan(widgets([Deployment], patch, { rollout: { atOnce: 1 } }));
  expect(direct.pacing).toMatchObject([{ paced: 0, immediate: 3 }]);
});

test("objects that all register in one shared object are not taken for a chain", async () => {
  const s = await planStage();
  const names = [..."abcdefghijklmnopqrst"];
  await s.create(ConfigMap, "registry");
  for (const name of names) await s.widget(name);
  const register = async ({ metadata }, ctx) =>
    void (await ctx.patch(ConfigMap, "registry", { data: { [metadata.name]: "here" } }));
  expect(counts(await s.plan(widgets([], register, { writes: [ConfigMap], concurrency: 2 })))).toEqual({
    change: 20,
  });
});

test("an eviction is a restart, and the Pod stays", async () => {
  const s = await planStage();
  await s.widget("a");
  await s.create(Pod, "a", { spec: { containers: [{ name: "main", image: "db:1" }] } });
  const evict = async (_widget, ctx) =>
    void (await ctx.client.create(Pod, { metadata: { name: "a" } }, { subresource: "eviction" }));
  expect(counts(await s.plan(widgets([], evict)))).toEqual({ restart: 1 });
  expect((await s.get(Pod, "a")).metadata.deletionTimestamp).toBeUndefined();
});

test("it tells a refused write, a failing handler, a deletion and a change of status apart", async () => {
  const s = await planStage();
  const names = ["refused", "throws", "prunes", "recreates", "status", "paused", "same"];
  for (const name of names) await s.widget(name);
  const version = (isNext) =>
    widgets([ConfigMap, Deployment], async ({ metadata: { name } }, ctx) => {
      const is = (which) => isNext && name === which;
      if (is("throws")) throw new Error("A bug");
      const body = workload(name, "db:1", { replicas: 1 });
      if (is("refused") || is("recreates"))
        body.spec.selector.matchLabels = body.spec.template.metadata.labels = { app: "new" };
      await ctx.apply(Deployment, body, { recreate: name === "recreates" });
      if (!is("prunes") && !is("paused")) await ctx.apply(ConfigMap, { metadata: { name } });
      await ctx.prune();
      ctx.setStatus({ text: is("status") ? "new" : "old" });
    });
  await s.settle(version(false), ...names);
  await s.patch(Widget, "paused", { metadata: { annotations: { "trimtab.dev/paused": "restoring" } } });

  const planned = await s.plan(version(true));
  const of = Object.fromEntries(planned.objects.map((each) => [each.object.name, each]));
  expect(Object.fromEntries(Object.entries(of).map(([name, { verdicts }]) => [name, verdicts]))).toEqual({
    recreates: ["restart", "delete"],
    prunes: ["delete"],
    refused: ["refused"],
    throws: ["failing"],
    paused: ["unplanned"],
    status: ["status"],
  });
  expect(of.refused.writes[0].error.message).toMatch(/spec.selector.*immutable/);
  expect(of.throws.end).toMatchObject({ message: "A bug", source: { file: import.meta.filename } });
  expect(of.paused.end.message).toBe("It is paused: restoring");
  expect(planned.incomplete).toBeUndefined();
  expect(titles(planned)).toContain("1: Deployment recreated");
});

test("a StatefulSet that is made again restarts its Pods only if its template changes, and a Job if it runs", async () => {
  const s = await planStage();
  await s.widget("a");
  const version = (serviceName, image) =>
    widgets(
      [StatefulSet],
      async (_widget, ctx) =>
        void (await ctx.apply(StatefulSet, workload("a", image, { serviceName }), { recreate: true })),
    );
  const jobs = (image) =>
    widgets([Job], async (_widget, ctx) => {
      const spec = { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image }] } } };
      // So that Kubernetes leaves its status to the test.
      const managedBy = "example.com/test";
      await ctx.apply(Job, { metadata: { name: "a" }, spec: { ...spec, managedBy } }, { recreate: true });
    });
  await s.settle(version("one", "db:1"), "a");
  expect(counts(await s.plan(version("two", "db:1")))).toEqual({ delete: 1 });
  expect(counts(await s.plan(version("two", "db:2")))).toEqual({ restart: 1, delete: 1 });

  await s.start(jobs("job:1"));
  await s.until(Job, "a");
  expect(counts(await s.plan(jobs("job:2")))).toEqual({ delete: 1 });
  await s.patch(Job, "a", { status: { active: 1 } }, { subresource: "status" });
  expect(counts(await s.plan(jobs("job:2")))).toEqual({ restart: 1, delete: 1 });
});

test("later reads see what the plan has written", async () => {
  const s = await planStage();
  await s.widget("a");
  await s.create(ConfigMap, "doomed");
  await s.create(ConfigMap, "shared", { data: { one: "1" } });
  let seen;
  const planned = await s.plan(
    widgets([ConfigMap], async (_widget, ctx) => {
      const names = (objects) =>
        objects.map(({ metadata }) => metadata.name).filter((name) => !name.startsWith("kube"));
      await ctx.apply(ConfigMap, { metadata: { name: "made", labels: { made: "yes" } }, data: { a: "1" } });
      await ctx.apply(ConfigMap, { metadata: { name: "made", labels: { made: "yes" } }, data: { b: "2" } });
      await ctx.client.delete(ConfigMap, "doomed");
      await ctx.client.patch(ConfigMap, "shared", { data: { two: "2" } });
      const shared = await ctx.client.patch(ConfigMap, "shared", { data: { three: "3" } });
      seen = {
        made: (await ctx.get(ConfigMap, "made")).data,
        doomed: await ctx.get(ConfigMap, "doomed"),
        shared: shared.data,
        listed: names(await ctx.list(ConfigMap)),
        uncached: names(await ctx.client.list(ConfigMap, { labels: "made" })),
        children: names(await ctx.children(ConfigMap)),
        stale: await ctx.client
          .update(ConfigMap, { metadata: { name: "shared", resourceVersion: "2" } })
          .catch(({ code }) => code),
      };
    }),
  );
  expect(seen).toEqual({
    made: { b: "2" },
    doomed: undefined,
    shared: { one: "1", two: "2", three: "3" },
    listed: ["made", "shared"],
    uncached: ["made"],
    children: ["made"],
    stale: 409,
  });
  expect(planned.objects[0].writes.at(-1).changes).toEqual([{ path: ["data", "three"], after: "3" }]);
});

test("a child that is another controller's object is followed, three deep", async () => {
  const s = await planStage();
  await s.widget("a");
  const child = (Kind) =>
    defineController(Kind, {
      owns: [Part],
      reconcile: async ({ metadata: { name } }, ctx) =>
        void (await ctx.apply(Part, { metadata: { name: `${name}a` }, spec: {} })),
    });
  const planned = await s.plan([child(Widget), child(Part)], { object: { kind: Widget, name: "a" } });
  expect(
    planned.objects.map(({ object, verdicts, after }) => [object.name, verdicts[0], after?.name]).sort(),
  ).toEqual([
    ["a", "change", undefined],
    ["aa", "change", "a"],
    ["aaa", "change", "aa"],
    ["aaaa", "change", "aaa"],
    ["aaaaa", "unplanned", "aaaa"],
  ]);
  expect(planned.incomplete).toBe(true);
});

test("deleting a child whose own controller runs Pods is a restart", async () => {
  const s = await planStage();
  await s.widget("a");
  const parts = defineController(Part, {
    owns: [Deployment],
    reconcile: async (_part, ctx) => void (await ctx.apply(Deployment, workload("part", "db:1"))),
  });
  const make = async (_widget, ctx) => void (await ctx.apply(Part, { metadata: { name: "a" }, spec: {} }));
  await s.start([widgets([Part], make), parts]);
  await s.until(Deployment, "part");
  const { objects } = await s.plan([
    widgets([Part], async (_widget, ctx) => void (await ctx.prune())),
    parts,
  ]);
  expect(objects[0]).toMatchObject({ object: { kind: "Widget" }, verdicts: ["restart", "delete"] });
});

test("an edit is planned before it is applied, also of what objects only read", async () => {
  const s = await planStage();
  await s.create(ConfigMap, "images", { data: { image: "db:1" } });
  await s.widget("a", { names: ["extra"] });
  await s.widget("b");
  const controller = widgets([Deployment, ConfigMap], async ({ metadata: { name }, spec }, ctx) => {
    await ctx.apply(Deployment, workload(name, (await ctx.get(ConfigMap, "images")).data.image));
    for (const extra of spec.names ?? []) await ctx.apply(ConfigMap, { metadata: { name: extra } });
    await ctx.prune();
  });
  await s.settle(controller, "a", "b");
  const suppose = (...edits) => s.plan(controller, { edits, namespace: s.namespace });

  expect(titles(await suppose(typed(ConfigMap, "images", { data: { image: "db:2" } })))).toEqual([
    "2: image 1 → 2",
  ]);
  expect(titles(await suppose(typed(Widget, "a", { spec: {} })))).toEqual(["1: ConfigMap deleted"]);
  expect(titles(await suppose(typed(Widget, "new", { spec: {} })))).toEqual(["1: Deployment created"]);
  expect((await suppose(await s.get(Widget, "a"))).edits).toEqual([]);
  const { edits, summary } = await suppose(typed(Widget, "a", { spec: { size: "many" } }));
  expect(edits).toMatchObject([
    { outcome: "failed", error: { message: expect.stringContaining("spec.size") } },
  ]);
  expect(summary.nothing).toBe(2);
  await expect(
    suppose({ apiVersion: "example.org/v1", kind: "Nothing", metadata: { name: "a" } }),
  ).rejects.toThrow("does not serve Nothing");
});

test("as with kubectl apply, an edit removes what was last applied and keeps what others have set", async () => {
  const s = await planStage();
  const manifest = (spec) => typed(Widget, "a", { spec });
  await plane.kubectl(["apply", "-n", s.namespace, "-f", "-"], {
    input: manifest({ text: "mine", names: ["x"] }),
  });
  await s.patch(Widget, "a", { spec: { size: 5 }, metadata: { labels: { theirs: "yes" } } });
  const { edits } = await s.plan(
    widgets([], () => {}),
    { edits: [manifest({ text: "mine" })], namespace: s.namespace },
  );
  expect(edits[0].changes).toEqual([{ path: ["spec", "names"], before: ["x"] }]);
});

test("an object that is being deleted is finalized", async () => {
  const s = await planStage();
  await s.widget("a");
  const controller = widgets([], () => {}, { finalize() {} });
  await s.settle(controller, "a");
  await s.delete(Widget, "a");
  expect((await s.plan(controller)).objects).toMatchObject([{ handler: "finalize", verdicts: ["delete"] }]);
  expect(await s.get(Widget, "a")).toBeDefined();
});

test("an object that the new selector leaves out is finalized, unless it is paused", async () => {
  const s = await planStage();
  for (const name of ["a", "paused"]) await s.widget(name);
  const finalize = async (_widget, ctx) => void (await ctx.prune());
  await s.settle(
    databases(() => "db:1", { finalize }),
    "a",
    "paused",
  );
  await s.patch(Widget, "paused", { metadata: { annotations: { "trimtab.dev/paused": "restoring" } } });
  const next = databases(() => "db:1", {
    finalize,
    selector: { labels: { tier: "gold" } },
    finalizeDeselected: true,
  });
  expect((await s.plan(next)).objects).toMatchObject([
    { handler: "finalize", verdicts: ["restart", "delete"] },
    { end: { reason: "Paused" } },
  ]);
  s.proxy.inject({ match: { verb: "get", resource: "widgets" }, status: 401 });
  expect((await s.plan(next)).incomplete).toBe(true);
});

test("scaling to nothing is a restart, also through the subresource", async () => {
  const s = await planStage();
  await s.widget("a");
  await s.settle(
    databases(() => "db:1"),
    "a",
  );
  const planOf = (write) =>
    s.plan(
      widgets([Deployment], async (_widget, ctx) => void (await write(ctx)), { rollout: { atOnce: 1 } }),
    );
  const scale = (ctx, name, replicas) =>
    ctx.client.patch(Deployment, name, { spec: { replicas } }, { subresource: "scale" });

  const stopped = await planOf((ctx) => ctx.apply(Deployment, workload("a", "db:2", { replicas: 0 })));
  expect(stopped.pacing).toMatchObject([{ paced: 1, immediate: 0 }]);
  expect(counts(await planOf((ctx) => scale(ctx, "a", 0)))).toEqual({ restart: 1 });
  expect(counts(await planOf((ctx) => scale(ctx, "a", 1)))).toEqual({ nothing: 1 });
  expect(titles(await planOf((ctx) => scale(ctx, "a", 3)))).toEqual(["1: Deployment replicas 1 → 3"]);
  const fresh = await planOf((ctx) =>
    ctx.apply(Deployment, workload("b", "db:1")).then(() => scale(ctx, "b", 2)),
  );
  expect(counts(fresh)).toEqual({ unplanned: 1 });
});

test("what others change meanwhile neither shows as planned nor keeps an update from being planned", async () => {
  const s = await planStage();
  await s.widget("a");
  const make = async (_widget, ctx) =>
    void (await ctx.apply(ConfigMap, { metadata: { name: "shared" }, data: { ours: "old" } }));
  await s.settle(widgets([ConfigMap], make), "a");
  const outrun = (verb) => {
    const before = () => s.patch(ConfigMap, "shared", { data: { theirs: verb } });
    s.proxy.inject({ match: { verb, resource: "configmaps" }, times: 1, before });
  };
  outrun("patch");
  const idle = async (_widget, ctx) =>
    void (await ctx.client.patch(ConfigMap, "shared", { data: { ours: "old" } }));
  expect(counts(await s.plan(widgets([ConfigMap], idle)))).toEqual({ nothing: 1 });

  outrun("get");
  const update = async (_widget, ctx) => {
    const live = await ctx.get(ConfigMap, "shared");
    await ctx.client.update(ConfigMap, { ...live, data: { ...live.data, ours: "new" } });
  };
  expect(titles(await s.plan(widgets([ConfigMap], update)))).toEqual(["1: ConfigMap data.ours old → new"]);
});

test("an object's status counts as that, whichever call writes it", async () => {
  const s = await planStage();
  await s.widget("a");
  const controller = widgets(
    [],
    async (_widget, ctx) => void (await ctx.client.setStatus(Widget, "a", { text: "up" })),
  );
  expect(counts(await s.plan(controller))).toEqual({ status: 1 });
});

test("each shard's objects are planned as that shard runs them", async () => {
  const s = await planStage();
  await s.widget("a");
  await s.widget("b", {}, { labels: { "trimtab.dev/shard": "east" } });
  for (const shard of ["default", "east"])
    await s.start(
      databases(() => "db:1"),
      { shard },
    );
  for (const name of ["a", "b"]) await s.ready(name);
  expect(counts(await s.plan(databases(() => "db:1")))).toEqual({ nothing: 2 });
  expect(titles(await s.plan(databases(() => "db:2")))).toEqual(["2: image 1 → 2"]);
});

test("what goes into a namespace that only the plan has made is not called refused", async () => {
  const s = await planStage();
  await s.widget("a");
  const namespace = `${s.namespace}-new`;
  const controller = widgets([], async (_widget, ctx) => {
    await ctx.client.create(Namespace, { metadata: { name: namespace } });
    await ctx.client.create(ConfigMap, { metadata: { name: "a", namespace } });
  });
  const { objects } = await s.plan(controller);
  expect(objects).toMatchObject([
    { verdicts: ["change"], writes: [{}, { unjudged: expect.stringContaining(namespace) }] },
  ]);
});

test("no secret shows, wherever it is copied to", async () => {
  const s = await planStage();
  await s.create(Secret, "login", { stringData: { password: "the-old-password" } });
  await s.widget("a");
  const controller = widgets([ConfigMap, Secret], async (_widget, ctx) => {
    const password = atob((await ctx.get(Secret, "login")).data.password);
    await ctx.apply(ConfigMap, { metadata: { name: "a" }, data: { url: `postgres://app:${password}@db` } });
    await ctx.apply(Secret, { metadata: { name: "a" }, stringData: { password } });
    if (password.includes("new")) await fetch(`http://${password}.invalid`);
  });
  await s.settle(controller, "a");
  const data = { password: "the-new-password" };
  const edits = [
    typed(Secret, "login", { stringData: data }),
    typed(Secret, "misspelt", { stringdata: data }),
  ];
  const planned = await plan(s.proxy, s.operatorOf(controller), { edits, namespace: s.namespace });
  expect(planned.objects[0]).toMatchObject({ writes: [{}, {}], end: { reason: "Network" } });
  expect(planned.edits[0].changes).toEqual([
    { path: ["data", "password"], before: "[redacted]", after: "[redacted]" },
  ]);
  for (const password of ["the-old-password", "the-new-password"])
    for (const form of [password, btoa(password)]) expect(JSON.stringify(planned)).not.toContain(form);
});
