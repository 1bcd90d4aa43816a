import { defineController, isReady } from "@trimtab/core";
import { ConfigMap, Deployment, Pod, Secret, Service, StatefulSet } from "@trimtab/core/kinds";
import { buildModel } from "@trimtab/core/model";
import { replay, waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Foreign, Part, Widget } from "./resources.ts";
import { deployment, fleet, paced, PLACE, podOf, version, waits } from "./rollouts.ts";
import { condition } from "./stage.ts";

const stored = (s) => s.proxy.writes.filter(({ query }) => !query.dryRun);

test("turning it on writes nothing, a change that restarts nothing flows, and a rollback restarts only the holder", async () => {
  const s = await fleet(4, version("v1", { rollout: undefined }));
  await s.upgrade(version("v1"));
  await s.through();
  expect(s.proxy.writes).toEqual([]);

  await s.upgrade(version("v1", {}, "other settings"));
  await s.through();
  // Each stores a place, changes its ConfigMap and gives the place back, and none reports a wait.
  expect(stored(s).map(({ resource, subresource }) => subresource ?? resource)).toEqual(
    Array(4).fill(["widgets", "configmaps", "widgets"]).flat(),
  );
  expect(s.of("rollout").filter(({ rollout }) => rollout.restarting.length > 0)).toEqual([]);
  expect(s.runs()).toHaveLength(4);

  const bad = version("bad");
  await s.upgrade(bad);
  const { holders, others } = await s.stands(1, 3);
  const record = s.ends(others[0]).at(-1).record;
  expect(record).toMatchObject({ outcome: "waiting", reason: "AwaitingRollout" });
  expect(record.source.file).toContain("rollouts.ts");
  // A replay has no line to wait in, so it shows what the turn will bring.
  const replayed = await replay(bad, { record });
  expect(replayed.applied(ConfigMap, others[0]).data).toEqual({ config: "bad" });

  await s.upgrade(version("v1", {}, "other settings"));
  await s.through();
  const toChildren = stored(s).filter(({ resource }) => resource !== "widgets");
  expect([...new Set(toChildren.map(({ name }) => name))]).toEqual(holders);
  expect((await s.list(Widget)).filter((it) => condition(it, "RolloutPending"))).toEqual([]);

  await s.upgrade(bad);
  await s.stands(1, 3);
  await s.upgrade(version("v1", { rollout: undefined }, "other settings"));
  await s.through();
  expect((await s.list(Widget)).filter((it) => condition(it, "RolloutPending"))).toEqual([]);
  s.expectQuietLog();
});

test("an edit, a new object and a repair do not wait, a paused holder keeps its place, and a deleted one does not", async () => {
  const s = await fleet(4);
  await s.upgrade(version("bad", { rollout: { atOnce: 1, progressDeadline: { milliseconds: 300 } } }));
  const { holders, others } = await s.stands(1, 3);

  await s.edit(others[0], { text: "mine" });
  await s.widget("new", { text: "fresh" });
  expect(condition(await s.ready("new"), "RolloutPending")).toBeUndefined();
  expect(await s.having("mine")).toEqual([others[0]]);

  // The handler applies one of these before the write that waits, and never comes to the other two.
  for (const kind of [Service, ConfigMap, Deployment]) {
    const before = await s.get(kind, others[1]);
    await s.delete(kind, others[1]);
    const after = await s.until(kind, others[1], ({ metadata }) => metadata.uid !== before.metadata.uid);
    expect([after.spec, after.data, after.metadata.labels, after.metadata.ownerReferences]).toEqual([
      before.spec,
      before.data,
      before.metadata.labels,
      before.metadata.ownerReferences,
    ]);
  }
  await s.until(Deployment, others[1], isReady);
  await s.stands(1, 2);
  expect(await s.having("bad")).toEqual(holders);

  await s.patch(Widget, holders[0], { metadata: { annotations: { "trimtab.dev/paused": "true" } } });
  await waitFor(() => s.diagnoses().at(-1)?.message.includes(`${holders[0]} is paused`));
  expect(await s.holders()).toEqual(holders);

  await s.delete(Widget, holders[0]);
  await waitFor(() => s.progress().waiting === 1);
  const next = await s.stands(1, 1);
  expect(others.slice(1)).toContain(next.holders[0]);

  // This is the diagnosis's advice for an object whose fault is its own.
  await s.patch(Widget, next.holders[0], { metadata: { annotations: { [PLACE]: null } } });
  await s.stands(1, 0);
  await waitFor(() => s.of("diagnosis-ended").length === s.diagnoses().length);
});

test("an edit counts through waiting runs and a restart, and a version that first makes all wait is still paced", async () => {
  // Whatever is new must wait until a ConfigMap has its name, as for a migration.
  const migrating = (image) =>
    paced(
      [Deployment],
      async (name, ctx, { spec }) => {
        const wanted = spec.text === "one" ? image : spec.text;
        if (wanted !== "v1" && !(await ctx.get(ConfigMap, wanted))) return ctx.wait("Migrating", "Not yet");
        await ctx.apply(Deployment, deployment(name, wanted));
      },
      { reads: [ConfigMap] },
    );
  const s = await fleet(3, migrating("v1"));
  await s.upgrade(migrating("bad"));
  for (const name of s.names) await s.reason(name, "Migrating");
  await s.create(ConfigMap, "bad");
  // This handler does not wait for its Pods, and its object keeps the place all the same.
  const { holders, others } = await s.stands(1, 2);
  expect(condition(await s.get(Widget, holders[0])).status).toBe("True");

  await s.edit(others[0], { text: "mine" }, "Migrating");
  await s.upgrade(migrating("bad"));
  await s.stands(1, 1);
  await s.create(ConfigMap, "mine");
  await s.ready(others[0]);
  expect(await s.having("mine")).toEqual([others[0]]);
  expect(await s.having("bad")).toEqual(holders);
});

test("an object that was unhealthy does not block the rest, and a failed workload is diagnosed at once", async () => {
  const s = await fleet(3);
  await s.edit("w0", { text: "bad-own" }, "RollingOut");
  const withoutEdit = (image, spec = {}) =>
    paced([Deployment], async (name, ctx) => {
      await ctx.apply(Deployment, deployment(name, name === "w0" ? `bad-${image}` : image, spec));
    });
  await s.upgrade(withoutEdit("v1"));
  await s.through();

  await s.upgrade(withoutEdit("v2"));
  await s.through();
  expect(await s.having("v2")).toEqual(["w1", "w2"]);
  expect(await s.having("bad-v2")).toEqual(["w0"]);

  await s.upgrade(withoutEdit("bad", { progressDeadlineSeconds: 1 }));
  const diagnosis = await waitFor(() => s.diagnoses()[0]);
  expect(diagnosis.message).toMatch(/has failed\. Widget \S+ waits for Deployment w[12]: .*timed out/);
});

test("a handler cannot get round the wait, and a renamed or recreated workload is paced", async () => {
  const went = [];
  const careless = (suffix, image, spec = {}) =>
    paced([Secret, Deployment], async (name, ctx) => {
      const password = ctx.apply(Secret, { metadata: { name }, stringData: { password: image } });
      await Promise.allSettled([
        password.then(() => went.push(`${name} ${image}`)),
        ctx.apply(Deployment, deployment(name + suffix, image, spec), { recreate: true }),
      ]);
      await ctx.prune().catch(() => undefined);
    });
  const s = await fleet(3, careless("", "v1"));

  await s.upgrade(careless("-next", "bad"));
  const { holders, others } = await s.stands(1, 2);
  expect(await s.having("v1")).toEqual(others);
  expect([...new Set(went.filter((it) => it.endsWith("bad")))]).toEqual([`${holders[0]} bad`]);
  for (const name of others) expect(atob((await s.get(Secret, name)).data.password)).toBe("v1");
  await s.upgrade(careless("", "v1"));
  await s.through();

  const template = podOf("other", "bad");
  await s.upgrade(careless("", "v1", { selector: { matchLabels: { app: "other" } }, template }));
  expect((await s.stands(1, 2)).holders).toEqual(await s.having("bad"));
  expect(await s.having("v1")).toHaveLength(2);
});

test("an object whose restart comes a run after its configuration keeps the place in between", async () => {
  const s = await fleet(2);
  await s.upgrade(
    paced([ConfigMap, Deployment], async (name, ctx) => {
      await ctx.apply(ConfigMap, { metadata: { name }, data: { config: "v2" } });
      return ctx.wait("Migrating", "Not yet");
    }),
  );
  const { others } = await s.stands(1, 1);
  expect((await s.get(ConfigMap, others[0])).data.config).toBe("v1");
});

test("objects that are taken over from another operator are not taken for new ones", async () => {
  const s = await fleet(0);
  await s.stop();
  for (const name of ["a", "b"]) {
    const { apiVersion, kind, metadata } = await s.widget(name);
    const ownerReferences = [{ apiVersion, kind, name, uid: metadata.uid, controller: true }];
    const body = { ...deployment(name, "v1"), metadata: { name, ownerReferences } };
    await plane.client.create(Deployment, body, { namespace: s.namespace, fieldManager: "earlier" });
    await s.until(Deployment, name, isReady);
  }
  await s.upgrade(version("bad", { takeOver: { fieldManagers: ["earlier"] } }));
  expect((await s.stands(1, 1)).holders).toEqual(await s.having("bad"));
});

test("no place is opened by a lost answer, to the mark or to the restart", async () => {
  const s = await fleet(3);
  await s.stop();
  const isStored = (resource) => (it) =>
    it.resource === resource && it.verb === "patch" && !it.subresource && !it.query.dryRun;
  const faults = [
    s.proxy.inject({ match: isStored("widgets"), loseReply: true, times: 1 }),
    s.proxy.inject({ match: isStored("deployments"), loseReply: true, times: 1 }),
    // So the cache goes on showing Deployments that are ready.
    s.proxy.inject({ match: { resource: "deployments" }, hold: "events" }),
  ];
  await s.upgrade(
    paced([Deployment], async (name, ctx) => {
      // A handler that swallows the error ends ready, and from its second run on it applies nothing.
      if (s.ends(name).some(({ outcome }) => outcome === "ready")) return;
      await ctx.apply(Deployment, deployment(name, "bad")).catch(() => undefined);
    }),
  );
  const { holders } = await s.stands(1, 2);
  await s.ended(holders[0], 2);
  expect(faults.slice(0, 2).map(({ hits }) => hits)).toEqual([1, 1]);
  expect(await s.holders()).toEqual(holders);
  expect(await s.having("bad")).toEqual(holders);
});

test("a shared ConfigMap is paced for a foreign kind, whose edit is known though no operator saw it", async () => {
  const shared = paced(
    [Deployment],
    async (name, ctx, { spec }) => {
      const image = spec.mode || ((await ctx.get(ConfigMap, "shared"))?.data.image ?? "v1");
      await ctx.apply(Deployment, deployment(name, image));
    },
    { reads: [ConfigMap] },
    Foreign,
  );
  const s = await fleet(3, shared, Foreign);
  await s.create(ConfigMap, "shared", { data: { image: "bad" } });
  const { holders, others } = await s.stands(1, 2);
  expect(await s.having("bad")).toEqual(holders);
  expect((await s.get(Foreign, others[0])).status).toBeUndefined();

  await s.stop();
  await s.patch(Foreign, others[0], { spec: { mode: "mine" } });
  await s.upgrade(shared);
  await s.stands(1, 1);
  expect(await s.having("mine")).toEqual([others[0]]);

  await s.patch(ConfigMap, "shared", { data: { image: "v2" } });
  await waitFor(async () => (await s.having("v2")).length === 2);
  await s.through();
});

test("a `ctx.patch` and a child of another controller are paced", async () => {
  const s = await fleet(
    2,
    paced([Deployment], (name, ctx) => ctx.apply(Deployment, deployment(name, "v1")).then()),
  );
  const patching = (image) =>
    paced(
      [],
      (name, ctx) => ctx.patch(Deployment, name, (it) => (it.spec.template = podOf(name, image))).then(),
      {
        writes: [Deployment],
      },
    );
  await s.upgrade(patching("bad"));
  expect((await s.stands(1, 1)).holders).toEqual(await s.having("bad"));
  await s.upgrade(patching("v2"));
  await s.through();
  expect(await s.having("v2")).toEqual(s.names);

  const parts = defineController(Part, {
    owns: [Deployment],
    async reconcile({ metadata: { name }, spec }, ctx) {
      if (!isReady(await ctx.apply(Deployment, deployment(name, spec.text))))
        return ctx.wait("RollingOut", "");
    },
  });
  const parents = (text) =>
    paced([Part], (name, ctx) =>
      ctx.apply(Part, { metadata: { name: `${name}-part` }, spec: { text } }).then(),
    );
  await s.upgrade([parents("v1"), parts]);
  for (const name of s.names) await s.ready(`${name}-part`, Part);
  await s.upgrade([parents("bad"), parts]);
  const { holders } = await s.stands(1, 1);
  await s.reason(`${holders[0]}-part`, "RollingOut", Part);
  expect(await s.having("bad")).toEqual([`${holders[0]}-part`]);
});

test("a model's configuration waits along with the workload that rolls for it", async () => {
  const modelled = (config) =>
    paced([ConfigMap, Deployment], async (name, ctx, { metadata }) => {
      const workload = deployment(name, config.image);
      workload.spec.template.spec.containers[0].envFrom = [{ configMapRef: { name } }];
      workload.spec.minReadySeconds = config.seconds;
      const objects = [
        { apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data: { level: config.level } },
        { apiVersion: "apps/v1", kind: "Deployment", ...workload },
      ];
      const model = buildModel({
        kinds: [ConfigMap, Deployment],
        namespace: metadata.namespace,
        layers: [{ name: "all", objects }],
      });
      await ctx.applyAll(model, ({ kind }) => ({ roll: kind === Deployment }));
    });
  const s = await fleet(3, modelled({ image: "v1", level: "info" }));
  // Only the digest changes the template, and the new Pods take minutes to count as available.
  await s.upgrade(modelled({ image: "v1", level: "debug", seconds: 500 }));
  const { holders } = await s.stands(1, 2);
  const changed = stored(s).filter(({ resource }) => resource !== "widgets");
  expect(changed.map(({ resource, name }) => `${resource} ${name}`)).toEqual([
    `configmaps ${holders[0]}`,
    `deployments ${holders[0]}`,
  ]);
});

test("Pods that a handler deletes through the client are paced", async () => {
  const rolling = (image, deletes) =>
    paced([StatefulSet], async (name, ctx) => {
      const body = deployment(name, image, { serviceName: name, updateStrategy: { type: "OnDelete" } });
      const set = await ctx.apply(StatefulSet, body);
      const pod = await ctx.client.get(Pod, `${name}-0`);
      if (deletes && pod && pod.spec.containers[0].image !== image) await ctx.client.delete(Pod, `${name}-0`);
      if (!isReady(set)) return ctx.wait("RollingOut", "");
    });
  const s = await fleet(2, rolling("v1", false));
  await s.upgrade(rolling("bad", false));
  await s.through();
  expect(await s.having("bad", StatefulSet)).toEqual(s.names);

  await s.upgrade(rolling("bad", true));
  const { holders, others } = await s.stands(1, 1);
  await s.until(Pod, `${holders[0]}-0`, ({ spec }) => spec.containers[0].image === "bad");
  expect(isReady(await s.get(Pod, `${others[0]}-0`))).toBe(true);
  expect(waits(await s.get(Widget, others[0]))).toBe(true);
});
