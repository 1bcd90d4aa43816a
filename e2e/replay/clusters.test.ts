import { readFileSync } from "node:fs";
import { anyKind } from "@trimtab/core";
import { ClusterRoleBinding, ConfigMap, Namespace, Secret } from "@trimtab/core/kinds";
import { given, replay, startControlPlane, startFaultProxy, waitFor } from "@trimtab/testing";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { bundler, configMap, manifest, says, yaml } from "../runtime/bundles.ts";
import { Widget } from "../runtime/resources.ts";
import { privateResource, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { expectAgreement } from "./agreement.ts";

const second = await startControlPlane({ controllers: false, simulatedNode: false });
afterAll(() => second.stop());

const far = ["secret/far"];
const tenant = ["serviceaccount/deployer"];

/** A running controller with the Secret `far`, which leads to the second cluster, and the tenant `deployer`. */
async function twoClusters(options = {}) {
  const s = await stage();
  const { namespace } = s;
  const link = await startFaultProxy(second);
  onTestFinished(() => link.stop());
  await second.client.create(Namespace, { metadata: { name: namespace } });
  await s.create(Secret, "far", { stringData: { value: readFileSync(link.kubeconfig, "utf8") } });
  const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["*"] }];
  await plane.serviceAccount({ namespace, name: "deployer", rules });
  const controller = bundler({ clusters: true, ...options });
  const operator = await s.start(controller);
  /** Stops the operator, and holds each run's replay against its record. Gives how they ended, and their writes. */
  const replayAll = async () => {
    await waitFor(() => s.runs().length === s.ends().length);
    await operator.stop();
    link.clearLog();
    const runs = [];
    for (const { record } of s.ends()) {
      if (record.outcome === "conflict" || record.outcome === "cancelled") continue;
      const { reason, writes } = await expectAgreement(replay, controller, record);
      runs.push([reason, ...writes.map(({ summary }) => summary.replace(`${namespace}/`, "")).sort()]);
    }
    expect(link.requests).toEqual([]);
    return runs;
  };
  return { s, link, controller, operator, replayAll };
}

test("manifests replay as they ran, with namesakes here and in another cluster, a move and a deletion", async () => {
  const { s, replayAll } = await twoClusters();
  const { namespace } = s;
  await s.widget("a", { names: ["", ...far], text: yaml(configMap("one"), configMap("two")) });
  await s.ready("a");
  await second.client.patch(ConfigMap, "two", { metadata: { finalizers: ["a.b/slow"] } }, { namespace });
  await s.edit("a", { text: yaml(configMap("one", "two")) });
  await s.edit("a", { names: [...tenant, ...far] });
  await s.edit("a", { names: tenant }, "Deleting");
  await s.edit("a", { text: yaml(configMap("one", "three")) }, "Deleting");
  await second.client.patch(ConfigMap, "two", { metadata: { finalizers: null } }, { namespace });
  await s.ready("a");
  await s.edit("a", { names: far });
  await s.delete(Widget, "a");
  await s.gone(Widget, "a");

  const runs = await replayAll();
  expect(runs).toContainEqual([
    "Reconciled",
    "apply ConfigMap one",
    "apply ConfigMap one in cluster secret/far",
    "prune ConfigMap two",
    "prune ConfigMap two in cluster secret/far",
  ]);
  expect(runs).toContainEqual(["Deleting", "apply ConfigMap one as serviceaccount/deployer"]);
  expect(runs).toContainEqual(["Finalized"]);
});

test("a new CRD, a kind that is not served, a tenant's refusal and a bad Secret replay as they ran", async () => {
  const { s, replayAll } = await twoClusters();
  const [Gizmo, Absent] = [privateResource(), privateResource()];
  await s.create(Secret, "bad", { stringData: { value: "{}" } });
  const cases = {
    Reconciled: { names: far, text: yaml(manifest(Gizmo, "g", { spec: {} }), Gizmo.crd()) },
    KindNotServed: { text: yaml(configMap("one"), manifest(Absent, "g")) },
    Forbidden: { names: tenant, text: yaml(manifest(ClusterRoleBinding, "admin")) },
    SecretMissing: { names: ["secret/absent"] },
    InvalidKubeconfig: { names: ["secret/bad"] },
  };
  for (const [reason, spec] of Object.entries(cases)) {
    await s.widget(reason.toLowerCase(), spec);
    await says(s, reason.toLowerCase(), reason);
  }
  await s.edit("kindnotserved", { names: [""] }, "KindNotServed");
  const runs = await replayAll();
  expect(new Set(runs.map(([reason]) => reason))).toEqual(new Set(Object.keys(cases)));
  expect(runs).toContainEqual([
    "Reconciled",
    `apply CustomResourceDefinition gizmos.${Gizmo.group} in cluster secret/far`,
    "apply Gizmo g in cluster secret/far",
  ]);
});

test("an outage replays as it ran", async () => {
  const { s, link, operator, replayAll } = await twoClusters();
  for (const name of ["a", "b"]) {
    await s.widget(name, { names: far, text: yaml(configMap(name)) });
    await s.ready(name);
  }
  await operator.stop();
  await link.refuseConnections();
  await s.delete(Widget, "b");
  await operator.start();
  for (const name of ["a", "b"]) await says(s, name, "ClusterUnreachable");
  expect(await replayAll()).toContainEqual(["ClusterUnreachable"]);
});

test("a read gets its own cluster's answer, and a gap names the cluster and the fix", async () => {
  const reading = (name, kind = { apiVersion: "v1", kind: "ConfigMap" }) => ({
    owns: [anyKind],
    clusters: true,
    async reconcile(_, ctx) {
      const texts = [];
      for (const place of [ctx, await ctx.cluster({ secret: "far" })])
        texts.push((await place.get(await place.kindOf(kind), name))?.data.text);
      ctx.setStatus({ text: texts.join() });
    },
  });
  const { s, replayAll } = await twoClusters(reading("input"));
  await s.create(ConfigMap, "input", { data: { text: "here" } });
  await second.client.create(ConfigMap, configMap("input", "there"), { namespace: s.namespace });
  await s.widget("a");
  expect((await s.ready("a")).status.text).toBe("here,there");
  await replayAll();

  const { record } = s.ends("a").at(-1);
  const other = bundler(reading("other"));
  const here = given(ConfigMap, configMap("other", "one"));
  await expect(replay(other, { record, objects: [here] })).rejects.toThrow(
    /other in cluster secret\/far, which the record lacks.*given\(ConfigMap, \[\], { cluster: "secret\/far" }\)/,
  );
  const there = given(ConfigMap, configMap("other", "two"), { cluster: "secret/far" });
  expect((await replay(other, { record, objects: [here, there] })).status.text).toBe("one,two");

  const Gizmo = privateResource();
  const unknown = bundler(reading("g", Gizmo));
  await expect(replay(unknown, { record })).rejects.toThrow(/looked up Gizmo .*given\(Gizmo, "not served"\)/);
  expect((await replay(unknown, { record, objects: [given(Gizmo, "not served")] })).reason).toBe(
    "KindNotServed",
  );
  const moved = given(Widget, { metadata: { name: "a" }, spec: { names: ["secret/other"] } });
  await expect(replay(bundler({ clusters: true }), { record, objects: [moved] })).rejects.toThrow(
    /read Secret \S+\/other, which the record lacks/,
  );
});

test("objects by hand can be in another cluster, or a tenant's children", async () => {
  const Gizmo = privateResource();
  const text = yaml(configMap("one"), manifest(Gizmo, "g"), Gizmo.crd());
  for (const cluster of [...far, ...tenant]) {
    const run = await replay(bundler({ clusters: true }), {
      object: given(Widget, { metadata: { name: "a" }, spec: { names: [cluster], text } }),
      objects: [given(Secret, { metadata: { name: "far" }, stringData: { value: "any" } })],
      children: [given(ConfigMap, configMap("old"), { cluster }), given(ConfigMap, configMap("mine"))],
    });
    expect(run.outcome, run.message).toBe("ready");
    expect(run.writes.filter(({ call }) => call === "prune")).toMatchObject([{ name: "old", cluster }]);
    expect(run.applied(ConfigMap, "one", { cluster })).toEqual(configMap("one"));
    expect(run.applied(ConfigMap, "one")).toBeUndefined();
  }
  expect(() => given(ConfigMap, [], { cluster: "far" })).toThrow('such as "secret/prod"');
});
