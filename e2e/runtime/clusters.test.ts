import { existsSync, readFileSync } from "node:fs";
import { createOperator, isReady } from "@trimtab/core";
import { ConfigMap, Namespace, Secret } from "@trimtab/core/kinds";
import { checkCrashes, startControlPlane, startFaultProxy, waitFor } from "@trimtab/testing";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { plane } from "../support/plane.ts";
import { restore } from "./backup.ts";
import { bundler, choiceOf, configMap, inventoryOf, manifest, says, watches, yaml } from "./bundles.ts";
import { Widget } from "./resources.ts";
import { condition, privateResource, stage } from "./stage.ts";

const second = await startControlPlane({ controllers: false, simulatedNode: false });
afterAll(() => second.stop());

const names = ["secret/far"];
const ABANDON = "trimtab.dev/abandon";

/** An operator with only its generated rights, and the Secret `far`, which leads to the second cluster. */
async function twoClusters(options = {}) {
  const s = await stage();
  const { namespace } = s;
  const controllers = [bundler({ clusters: true, ...options })];
  const { kubeconfig } = await plane.serviceAccountFor(
    createOperator({ name: "test", controllers, namespaces: [namespace] }),
  );
  await second.client.create(Namespace, { metadata: { name: namespace } });
  const link = async (name, to = second) => {
    const proxy = await startFaultProxy(to);
    onTestFinished(() => proxy.stop());
    const stringData = { value: readFileSync(proxy.kubeconfig, "utf8") };
    await plane.client.apply(Secret, { metadata: { name }, stringData }, { namespace });
    return proxy;
  };
  return {
    s,
    link,
    proxy: await link("far"),
    operator: await s.start(controllers, { kubeconfig }),
    far: {
      get: (name, kind = ConfigMap) => second.client.get(kind, name, { namespace }),
      patch: (name, patch) => second.client.patch(ConfigMap, name, patch, { namespace }),
      until: (name, until) => second.waitFor(ConfigMap, name, { namespace, until }),
    },
  };
}

describe("a child in another cluster", () => {
  test("has no ownerReference, is healed and pruned, and goes before its owner and its Secret", async () => {
    const { s, far, proxy } = await twoClusters();
    await s.widget("a", { names, text: yaml(configMap("one"), configMap("two")) });
    await s.widget("b", { names, text: yaml(configMap("three")) });
    await Promise.all([s.ready("a"), s.ready("b")]);
    expect((await far.get("one")).metadata.ownerReferences).toBeUndefined();
    expect(await s.list(ConfigMap)).toEqual([]);
    await watches(proxy, undefined, 1);

    await far.patch("one", { data: { text: "edited" } });
    await far.until("one", (it) => it.data.text === "one");
    expect(s.runs("a").at(-1).causes[0].object).toMatchObject({ name: "one", cluster: "secret/far" });
    await s.edit("a", { text: yaml(configMap("one")) });
    expect(await far.get("two")).toBeUndefined();
    const { writes, related } = s.ends("a").at(-1).record;
    expect(writes.find(({ call }) => call === "prune").target.cluster).toBe("secret/far");
    expect(related.find(({ relation }) => relation === "child").object.cluster).toBe("secret/far");

    await far.patch("one", { metadata: { finalizers: ["example.com/slow"] } });
    await s.delete(Secret, "far");
    for (const name of ["a", "b"]) await s.delete(Widget, name);
    expect(await says(s, "a", "Deleting")).toContain("ConfigMap");
    await s.gone(Widget, "b");
    expect(await s.get(Secret, "far")).toBeDefined();
    await far.patch("one", { metadata: { finalizers: null } });
    await s.gone(Widget, "a");
    await s.gone(Secret, "far");
    expect(await far.get("three")).toBeUndefined();
    await watches(proxy, undefined, 0);
    s.expectQuietLog();
  });

  test("is left alone by a restart, and removed though its owner was deleted meanwhile", async () => {
    const { s, far, proxy, operator } = await twoClusters();
    for (const name of ["a", "b"]) {
      await s.widget(name, { names, text: yaml(configMap(name)) });
      await s.ready(name);
    }
    await operator.stop();
    await watches(proxy, undefined, 0);
    await s.delete(Widget, "b");
    proxy.clearLog();
    const runs = s.ends("a").length;
    await operator.start();
    await s.gone(Widget, "b");
    expect((await s.record("a", runs + 1)).writes.filter(({ outcome }) => outcome !== "skipped")).toEqual([]);
    expect(proxy.writes.map(({ verb, name }) => `${verb} ${name}`)).toEqual(["delete b"]);
    expect(await far.get("a")).toBeDefined();
  });

  test("is taken up by its owner's restored copy, and stays after an orphaning deletion", async () => {
    const { s, far } = await twoClusters();
    await s.widget("a", { names, text: yaml(configMap("one")) });
    const saved = await s.ready("a");
    const { uid } = (await far.get("one")).metadata;
    await s.delete(Widget, "a", { propagation: "Orphan" });
    await s.gone(Widget, "a");
    await restore(Widget, saved);
    await s.ready("a");
    expect((await far.get("one")).metadata.uid).toBe(uid);
    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    expect(await far.get("one")).toBeUndefined();
  });

  test("is not pruned by a namesake of its owner, which may live in a third cluster", async () => {
    const { s, far } = await twoClusters();
    await s.widget("a", { names, text: yaml(configMap("theirs")) });
    await s.ready("a");
    await s.delete(Widget, "a", { propagation: "Orphan" });
    await s.gone(Widget, "a");
    await s.widget("a", { names, text: yaml(configMap("ours")) });
    await s.ready("a");
    await s.edit("a", { text: yaml(configMap("ours", "two")) });
    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    expect([await far.get("ours"), (await far.get("theirs"))?.data]).toEqual([undefined, { text: "one" }]);
  });

  test("comes with its CRD and its namespace, which both outlive the owner", async () => {
    const { s } = await twoClusters();
    const Gizmo = privateResource();
    const namespace = `${s.namespace}-new`;
    const gizmo = manifest(Gizmo, "g", { metadata: { namespace }, spec: {} });
    await s.widget("a", { names, text: yaml(gizmo, Gizmo.crd(), manifest(Namespace, namespace)) });
    await s.ready("a");
    expect(await second.client.list(Gizmo, { namespace })).toHaveLength(1);
    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    expect(await second.client.list(Gizmo, { namespace })).toEqual([]);
    expect((await second.client.get(Namespace, namespace)).metadata.deletionTimestamp).toBeUndefined();
  });

  test("can be read, and a change of what was read runs the object again", async () => {
    const { s, far } = await twoClusters({
      async reconcile(_, ctx) {
        const remote = await ctx.cluster({ secret: "far" });
        const [one, all] = [await remote.get(ConfigMap, "input"), await remote.list(ConfigMap)];
        const everywhere = await remote.list(ConfigMap, { allNamespaces: true });
        ctx.setStatus({ text: `${one?.data.text} ${all.length} ${everywhere.length > all.length}` });
      },
    });
    await s.widget("a");
    await s.until(Widget, "a", (it) => it.status?.text === "undefined 0 true");
    await second.client.create(ConfigMap, configMap("input"), { namespace: s.namespace });
    await s.until(Widget, "a", (it) => it.status.text === "one 1 true");
    await far.patch("input", { data: { text: "two" } });
    await s.until(Widget, "a", (it) => it.status.text === "two 1 true");
  });
});

describe("when the spec moves", () => {
  test("the children leave the old cluster, and its Secret and connection are let go", async () => {
    const { s, far, link, proxy } = await twoClusters();
    await link("near", plane);
    await s.widget("a", { names, text: yaml(configMap("one")) });
    await s.ready("a");
    const moved = await s.edit("a", { names: ["secret/near"] });
    expect(await far.get("one")).toBeUndefined();
    expect(await s.get(ConfigMap, "one")).toBeDefined();
    expect(inventoryOf(moved).map(({ cluster }) => cluster)).toEqual(["secret/near"]);
    await s.until(Secret, "far", (it) => !it.metadata.finalizers?.length);
    await watches(proxy, undefined, 0);
  });

  test("to another Secret for the same cluster, no child is deleted", async () => {
    const { s, far, link } = await twoClusters();
    await link("same");
    await s.widget("a", { names, text: yaml(configMap("one")) });
    await s.ready("a");
    const { uid } = (await far.get("one")).metadata;
    await s.edit("a", { names: ["secret/same"] });
    expect((await far.get("one")).metadata.uid).toBe(uid);
  });

  test("a run that waits, does not prune or has met a failure removes nothing, and keeps the Secret", async () => {
    const { s, far } = await twoClusters({
      async reconcile({ spec }, ctx) {
        if (spec.text === "apply") await (await ctx.cluster(choiceOf(names[0]))).applyAll([configMap("one")]);
        if (spec.text === "caught") await ctx.cluster({ secret: "absent" }).catch(() => undefined);
        if (spec.text === "refused") await ctx.apply(ConfigMap, configMap("a b")).catch(() => undefined);
        if (spec.text !== "unpruned") await ctx.prune();
        if (spec.text === "waits") return ctx.wait("Early", "");
      },
    });
    await s.widget("a", { text: "apply" });
    await s.ready("a");
    await s.edit("a", { text: "waits" }, "Early");
    for (const text of ["unpruned", "caught", "refused"]) await s.edit("a", { text });
    expect(await far.get("one")).toBeDefined();
    expect((await s.get(Secret, "far")).metadata.finalizers).toHaveLength(1);
    await s.edit("a", { text: "through" });
    expect(await far.get("one")).toBeUndefined();
    await s.until(Widget, "a", (it) => !it.metadata.finalizers?.length);
  });
});

describe("the Secret", () => {
  test("is waited for, and followed when it is rotated", async () => {
    const { s, far, link } = await twoClusters();
    await s.widget("a", { names: ["secret/late"], text: yaml(configMap("one")) });
    await says(s, "a", "SecretMissing");
    const before = await link("late");
    await s.ready("a");
    const after = await link("late");
    await watches(before, undefined, 0);
    await watches(after, undefined, 1);
    await far.patch("one", { data: { text: "edited" } });
    await far.until("one", (it) => it.data.text === "one");
    expect(after.writes).toHaveLength(1);
  });

  test("is held only from the first child on, and nothing new is built on one that is being deleted", async () => {
    const { s, far } = await twoClusters();
    await s.create(Secret, "wrong", { stringData: { value: "[" } });
    await s.widget("a", { names: ["secret/wrong"], text: yaml(configMap("one")) });
    await s.widget("b", { names, text: "" });
    await Promise.all([says(s, "a", "InvalidKubeconfig"), s.ready("b")]);
    expect((await s.list(Secret)).flatMap(({ metadata }) => metadata.finalizers ?? [])).toEqual([]);

    await s.edit("b", { text: yaml(configMap("one")) });
    expect(await s.delete(Secret, "far")).toBe("deleting");
    await s.widget("c", { names, text: yaml(configMap("two")) });
    expect(await says(s, "c", "SecretMissing")).toContain("is being deleted");
    expect(await far.get("two")).toBeUndefined();
  });

  test("may run no program and name no file", async () => {
    const { s } = await twoClusters();
    const mark = `${plane.folder}/ran-${s.namespace}`;
    const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "touch", args: [mark] };
    for (const [index, user] of [{ exec }, { tokenFile: plane.kubeconfig }].entries()) {
      const value = JSON.stringify({
        "current-context": "c",
        contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
        clusters: [{ name: "c", cluster: { server: second.url } }],
        users: [{ name: "u", user }],
      });
      await s.create(Secret, `bad${index}`, { stringData: { value } });
      await s.widget(`w${index}`, { names: [`secret/bad${index}`], text: yaml(configMap("one")) });
      expect(await says(s, `w${index}`, "InvalidKubeconfig")).toContain(Object.keys(user)[0]);
      await s.delete(Widget, `w${index}`);
      await s.gone(Widget, `w${index}`);
    }
    expect(existsSync(mark)).toBe(false);
  });
});

describe("a cluster that is down", () => {
  test("is said to be, is never taken for empty, and is healed when it is back", async () => {
    const { s, far, proxy } = await twoClusters();
    for (const name of ["a", "b"]) {
      await s.widget(name, { names, text: yaml(configMap(name)) });
      await s.ready(name);
    }
    const outage = await proxy.refuseConnections();
    expect(await says(s, "a", "ClusterUnreachable")).toContain("in cluster secret/far");
    await s.delete(Widget, "b");
    await s.until(Widget, "b", (it) => condition(it).message.includes(`${ABANDON}=secret/far`));
    await far.patch("a", { data: { text: "edited" } });
    await outage.clear();
    await s.ready("a");
    await far.until("a", (it) => it.data.text === "one");
    await s.gone(Widget, "b");
    expect(await far.get("b")).toBeUndefined();
  });

  test("or silent delays only its own objects, however many they are", async () => {
    const { s, link, proxy } = await twoClusters({ concurrency: 2 });
    await link("other");
    const stuck = ["a", "b", "c", "d", "e", "f"];
    for (const name of stuck.slice(0, 3)) {
      await s.widget(name, { names, text: yaml(configMap(name)) });
      await s.ready(name);
    }
    const silence = proxy.inject({ match: () => true, hold: "requests" });
    for (const name of stuck) {
      const spec = { names, text: yaml(configMap(name, "two")) };
      await plane.client.apply(Widget, { metadata: { name }, spec }, { namespace: s.namespace, force: true });
    }
    await waitFor(() => s.runs("f").length > 0);
    const ended = () => stuck.flatMap((name) => s.ends(name)).length;
    const before = ended();
    await s.widget("home", { names: [] });
    await s.widget("elsewhere", { names: ["secret/other"], text: yaml(configMap("elsewhere")) });
    await Promise.all([s.ready("home"), s.ready("elsewhere")]);
    expect(ended()).toBe(before);
    expect(
      new Set(proxy.requests.filter((it) => it.open && it.verb === "patch").map((it) => it.name)).size,
    ).toBe(2);
    silence.clear();
    for (const name of stuck) await s.ready(name);
  });

  test("for good can be abandoned, after a move and by a finalize that uses it", async () => {
    const finalized = [];
    const { s, far, link, proxy } = await twoClusters({
      async finalize({ metadata, spec }, ctx) {
        const remote = await ctx.cluster(choiceOf(spec.names[0]));
        finalized.push([metadata.name, (await remote.children(ConfigMap)).length]);
      },
    });
    await link("near", plane);
    for (const name of ["a", "b"]) {
      await s.widget(name, { names, text: yaml(configMap(name)) });
      await s.ready(name);
    }
    await proxy.refuseConnections();
    await says(s, "a", "ClusterUnreachable");
    await s.patch(Widget, "a", { spec: { names: ["secret/near"] } });
    await s.until(Widget, "a", (it) => condition(it).message.includes(ABANDON));
    expect(await s.get(ConfigMap, "a")).toBeDefined();
    await s.delete(Widget, "b");
    for (const name of ["a", "b"])
      await s.patch(Widget, name, { metadata: { annotations: { [ABANDON]: names[0] } } });
    await s.ready("a");
    await s.gone(Widget, "b");
    expect(finalized).toEqual([["b", 0]]);
    await s.until(Secret, "far", (it) => !it.metadata.finalizers?.length);
    expect(await far.get("b")).toBeDefined();
  });
});

describe("checkCrashes", () => {
  async function create(namespace) {
    await plane.client.create(Widget, { metadata: { name: "w" }, spec: {} }, { namespace });
    await plane.waitFor(Widget, "w", { namespace, until: isReady });
  }
  const check = (reconcile) =>
    checkCrashes(
      plane,
      () => createOperator({ name: "crashing", controllers: [bundler({ clusters: true, reconcile })] }),
      { steps: [create], clusters: { far: second }, quiet: { milliseconds: 200 }, concurrency: 4 },
    );

  test.concurrent("crashes at a write to another cluster, and finds what leaked there", async () => {
    const checked = check(async ({ status }, ctx) => {
      const { client } = await ctx.cluster({ secret: "far" });
      if (!status?.id) await client.create(ConfigMap, { metadata: { generateName: "w-" } });
      ctx.setStatus({ id: "made" });
    });
    await expect(checked).rejects.toThrow(
      /crash after write \d \(create configmaps in cluster secret\/far, .*\n.*\n {2}ConfigMap <random> in cluster secret\/far \(2\) should not exist$/,
    );
  });

  test.concurrent(
    "finds that a child of a run-time kind is missing, though another cluster has its namesake",
    async () => {
      const checked = check(async ({ status }, ctx) => {
        if (!status?.id) {
          await ctx.saveStatus({ id: "made" });
          await ctx.applyAll([configMap("one")]);
        }
        await (await ctx.cluster({ secret: "far" })).applyAll([configMap("one")]);
      });
      await expect(checked).rejects.toThrow(
        /crash after write \d \(patch widgets\/status w, .*\n.*\n {2}ConfigMap one is missing\n/,
      );
    },
  );
});
