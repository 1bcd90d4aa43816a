// Paced rollouts while something else goes on: a kill, a pause, failing Pods, few permissions, shards and namespaces.
import { isReady } from "@trimtab/core";
import { ConfigMap, Deployment, Namespace, Pod, StatefulSet } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { deny } from "../support/policy.ts";
import { Foreign, Widget } from "./resources.ts";
import { deployment, fleet, paced, PLACE, podOf, version, waits } from "./rollouts.ts";
import { condition } from "./stage.ts";

const annotate = (s, name, annotations) => s.patch(Widget, name, { metadata: { annotations } });
const pause = (s, name) =>
  annotate(s, name, { "trimtab.dev/paused": "true" }).then(() =>
    s.until(Widget, name, (it) => condition(it, "Paused")),
  );
const resume = (s, name) => annotate(s, name, { "trimtab.dev/paused": null });
const configured = async (s, config) =>
  (await s.list(ConfigMap)).filter(({ data }) => data.config === config).map(({ metadata }) => metadata.name);
/** Makes a Deployment unready or ready again, by a field that no handler declares. */
async function setHealth(s, name, isWell) {
  const annotations = { "testing.trimtab/phase": isWell ? null : "Pending" };
  await s.patch(Deployment, name, { spec: { paused: !isWell, template: { metadata: { annotations } } } });
  await s.until(Deployment, name, (it) => isReady(it) === isWell);
}

/** Refuses each write of a StatefulSet's status in the namespace, as if Kubernetes' controller were behind. */
async function freezeStatus({ namespace, names, patch }) {
  const resourceRules = [
    { apiGroups: ["apps"], apiVersions: ["*"], operations: ["UPDATE"], resources: ["statefulsets/status"] },
  ];
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": namespace } };
  const status = { collisionCount: 9 };
  await deny(namespace, { resourceRules, namespaceSelector }, () =>
    patch(StatefulSet, names[0], { status }, { subresource: "status", dryRun: true }),
  );
}

test("a run that is cut off between the ConfigMap and the Deployment has its place, and a pause loses no repair", async () => {
  const s = await fleet(3);
  const held = s.proxy.inject({ match: { verb: "patch", resource: "deployments" }, silence: true });
  await s.upgrade(version("bad"));
  await waitFor(() => held.hits > 0);
  const [half] = await configured(s, "bad");
  await pause(s, half);
  expect(await s.holders()).toEqual([half]);
  await s.stop();
  held.clear();

  await s.deploy(version("bad"));
  const { others } = await s.stands(1, 2);
  await resume(s, half);
  await s.reason(half, "RollingOut");
  expect([await configured(s, "bad"), await s.having("bad")]).toEqual([[half], [half]]);

  await pause(s, others[0]);
  await s.delete(ConfigMap, others[0]);
  await waitFor(() => s.of("ignored", others[0]).some(({ changed }) => changed?.kind === "ConfigMap"));
  await resume(s, others[0]);
  expect((await s.until(ConfigMap, others[0])).data.config).toBe("v1");

  // This is the guide's advice for an object that must not wait.
  await annotate(s, others[1], { [PLACE]: "{}" });
  await s.reason(others[1], "RollingOut");
  await s.stands(2, 1);
  s.expectQuietLog();
});

test("an object that is briefly unready lets the others go first, and while it waits, Ready follows its Pods", async () => {
  const s = await fleet(2);
  await s.stop();
  await setHealth(s, "w0", false);
  await s.upgrade(version("bad", { concurrency: 1 }));
  await s.stands(1, 1);
  expect(await configured(s, "bad")).toEqual(["w1"]);

  await setHealth(s, "w0", true);
  await s.upgrade(version("bad"));
  await s.stands(1, 1);
  await setHealth(s, "w0", false);
  expect(waits(await s.reason("w0", "WorkloadNotReady"))).toBe(true);
  await setHealth(s, "w0", true);
  expect(waits(await s.ready("w0"))).toBe(true);

  // A run that fails does not cost it Ready for the rest of its wait.
  const refusal = s.proxy.inject({
    match: { verb: "patch", resource: "configmaps", name: "w0" },
    status: 400,
  });
  await annotate(s, "w0", { note: "run" });
  await s.until(Widget, "w0", (it) => !isReady(it));
  refusal.clear();
  expect(waits(await s.until(Widget, "w0", isReady))).toBe(true);
  expect(s.diagnoses()).toEqual([]);
});

test("a child that is deleted during a waiting object's run comes back as it was", async () => {
  const s = await fleet(2);
  await s.upgrade(version("bad"));
  const [name] = (await s.stands(1, 1)).others;
  const { uid } = (await s.get(ConfigMap, name)).metadata;
  const match = { verb: "patch", resource: "configmaps", name };
  s.proxy.inject({ match, times: 1, before: () => s.delete(ConfigMap, name) });
  await annotate(s, name, { note: "run" });
  expect((await s.until(ConfigMap, name, ({ metadata }) => metadata.uid !== uid)).data.config).toBe("v1");
  await s.stands(1, 1);
  expect(await configured(s, "v1")).toEqual([name]);
});

test("a controller that only patches needs no more than its generated permissions, and knows a first edit", async () => {
  const creating = (name, ctx) => ctx.apply(Deployment, deployment(name, "v1")).then();
  const s = await fleet(3, paced([Deployment], creating, { rollout: undefined }, Foreign), Foreign);
  const patch = (name, ctx, { spec }) =>
    ctx.patch(Deployment, name, (it) => (it.spec.template = podOf(name, spec.mode || "bad"))).then();
  const patching = paced([], patch, { writes: [Deployment] }, Foreign);
  await s.deploy(patching);
  const { holders, others } = await s.stands(1, 2);
  expect(await s.having("bad")).toEqual(holders);

  await s.stop();
  await s.patch(Foreign, others[0], { spec: { mode: "mine" } });
  await s.deploy(patching);
  await s.stands(1, 1);
  expect(await s.having("mine")).toEqual([others[0]]);
  s.expectQuietLog();
});

test("evictions are paced, also for an operator that may list Pods and not get them", async () => {
  const rolling = (image) =>
    paced([StatefulSet], async (name, ctx) => {
      const body = deployment(name, image, { serviceName: name, updateStrategy: { type: "OnDelete" } });
      const set = await ctx.apply(StatefulSet, body);
      for (const { metadata, spec } of await ctx.client.list(Pod, { labels: { app: name } })) {
        if (spec.containers[0].image !== image)
          await ctx.client.create(Pod, { metadata: { name: metadata.name } }, { subresource: "eviction" });
      }
      if (!isReady(set)) return ctx.wait("RollingOut", "");
    });
  const s = await fleet(2, rolling("v1"));
  const rules = [
    { kind: Pod, verbs: ["list"] },
    { kind: Pod, subresource: "eviction", verbs: ["create"] },
  ];
  await s.deploy(rolling("bad"), { rules });
  const { holders, others } = await s.stands(1, 1);
  await s.until(Pod, `${holders[0]}-0`, ({ spec }) => spec.containers[0].image === "bad");
  await s.stands(1, 1);
  expect((await s.get(Pod, `${others[0]}-0`)).spec.containers[0].image).toBe("v1");
});

test("a status that still counts a deleted Pod frees no place, with no rule but the one to delete Pods", async () => {
  const deleted = new Set();
  const rolling = (image, deletes) =>
    paced([StatefulSet], async (name, ctx) => {
      const body = deployment(name, image, { serviceName: name, updateStrategy: { type: "OnDelete" } });
      const set = await ctx.apply(StatefulSet, body);
      if (deletes && !deleted.has(name)) {
        await ctx.client.delete(Pod, `${name}-0`);
        deleted.add(name);
      }
      if (!isReady(set)) return ctx.wait("RollingOut", "");
    });
  const s = await fleet(2, rolling("v1", false));
  await s.upgrade(rolling("bad", false));
  await s.through();
  await freezeStatus(s);

  await s.deploy(rolling("bad", true), { rules: [{ kind: Pod, verbs: ["delete"] }] });
  const [holder] = await waitFor(() => deleted.size > 0 && [...deleted]);
  await s.until(Pod, `${holder}-0`, ({ spec }) => spec.containers[0].image === "bad");
  const runs = s.runs(holder).length;
  await annotate(s, holder, { note: "run" });
  expect((await s.ended(holder, runs + 1)).outcome).toBe("ready");
  expect(await s.holders()).toEqual([holder]);
  await s.stands(1, 1);
  expect([...deleted]).toEqual([holder]);
});

test("each shard has its own places, and a holder takes its place along", async () => {
  const s = await fleet(4);
  const move = (name) => s.patch(Widget, name, { metadata: { labels: { "trimtab.dev/shard": "far" } } });
  await s.stop();
  await move("w2");
  await move("w3");
  await s.deploy(version("bad"), { shard: "default" });
  const { holders } = await s.stands(1, 1);
  await s.start(version("bad"), { shard: "far" });
  await waitFor(async () => (await s.list(Widget)).filter(waits).length === 2);
  await waitFor(async () => (await s.having("bad")).length === 2);

  // The shard that it has left has a free place, and the other has one too many.
  await move(holders[0]);
  await waitFor(async () => (await s.having("bad")).length === 3);
  expect(await s.holders()).toEqual(await s.having("bad"));
  await waitFor(async () => (await s.list(Widget)).filter(waits).length === 1);
  s.expectQuietLog();
});

test("with namespaces by label, a list that fails opens no place, and one that is forbidden stops nothing", async () => {
  const s = await fleet(2);
  const labels = { rollout: s.namespace };
  const [other, closed] = [await plane.namespace(), await plane.namespace()];
  for (const name of [s.namespace, other, closed])
    await plane.client.patch(Namespace, name, { metadata: { labels } });
  const metadata = { name: "x", namespace: other, annotations: { [PLACE]: '{"ready":true}' } };
  await plane.client.create(Widget, { metadata, spec: { text: "bad" } });
  s.proxy.inject({ match: { namespace: closed }, status: 403 });
  const failing = s.proxy.inject({ match: { resource: "widgets", namespace: other }, status: 503 });
  await s.stop();
  s.events.length = 0;
  await s.launch(version("v2"), { namespaces: { labels } });
  await waitFor(() => s.runs().length === 2 && failing.hits > 3);
  failing.clear();
  await s.stands(1, 2);
  expect(await configured(s, "v2")).toEqual([]);

  await plane.client.delete(Widget, "x", { namespace: other });
  await s.through();
  expect(await s.having("v2")).toEqual(s.names);
});
