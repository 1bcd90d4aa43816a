import { anyKind, createOperator, defineController } from "@trimtab/core";
import {
  ConfigMap,
  Deployment,
  Event,
  Job,
  Namespace,
  PersistentVolumeClaim,
  Pod,
  ResourceQuota,
  Secret,
  StatefulSet,
} from "@trimtab/core/kinds";
import { gateway } from "@trimtab/gateway";
import { describeRootCause } from "@trimtab/protocol/wording";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { Part, Widget } from "../runtime/resources.ts";
import { gate, patiently, privateResource, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";

const HELD = { "testing.trimtab/phase": "Pending" };
const THEIRS = "other.example.com/keep";
const idle = (options = {}, kind = Widget) => defineController(kind, { reconcile() {}, ...options });

function workload(name, image, { replicas = 1, ...spec } = {}) {
  const labels = { app: name };
  const template = {
    metadata: { labels, annotations: HELD },
    spec: { containers: [{ name: "app", image }] },
  };
  return { metadata: { name }, spec: { replicas, selector: { matchLabels: labels }, template, ...spec } };
}

/** A stage on which the test plays the kubelet, the scheduler and the provisioner. */
async function scene() {
  const s = await stage();
  const { namespace } = s;
  const ask = (name, more = {}) => s.host["~explain"]({ controller: "widget", namespace, name, ...more });
  const linesOf = ({ causes }) => causes.map((cause) => describeRootCause(cause, namespace));
  return Object.assign(s, {
    ask,
    linesOf,
    /** An answer is shared for a while, and the watches may lag, so this asks until it is as expected. */
    says: (name, ...lines) =>
      expect
        .poll(async () => linesOf(await ask(name)), { timeout: 45_000 })
        .toEqual(lines.map((line) => (typeof line === "string" ? line : expect.stringMatching(line)))),
    pods: (count, image) =>
      waitFor(async () => {
        const pods = (await s.list(Pod)).filter(({ spec }) => spec.containers[0].image === image);
        return pods.length === count && pods;
      }, patiently),
    report: ({ metadata }, status) => s.patch(Pod, metadata.name, { status }, { subresource: "status" }),
    container: (pod, status) =>
      s.report(pod, {
        conditions: [{ type: "PodScheduled", status: "True" }],
        containerStatuses: [
          { name: "app", image: "", imageID: "", ready: false, restartCount: 0, ...status },
        ],
      }),
    warn: ({ apiVersion, kind, metadata: { name, uid } }, reason, note) =>
      s.create(Event, undefined, {
        metadata: { generateName: "event-" },
        regarding: { apiVersion, kind, namespace, name, uid },
        ...{
          type: "Warning",
          reason,
          note,
          action: reason,
          eventTime: new Date().toISOString().replace("Z", "000Z"),
        },
        ...{ reportingController: "example.com/test", reportingInstance: "test" },
      }),
    /** Starts it with only the rights that its manifests grant. */
    async deploy(controllers, { plugins = [gateway()], ...options } = {}) {
      const operator = createOperator({
        name: "test",
        controllers,
        namespaces: [namespace],
        plugins,
        ...options,
      });
      return s.start(controllers, {
        ...options,
        kubeconfig: (await plane.serviceAccountFor(operator)).kubeconfig,
      });
    },
  });
}

const site = defineController(Widget, {
  owns: [Deployment],
  reconcile: async ({ spec }, ctx) =>
    void (await ctx.apply(
      Deployment,
      workload("web", spec.text, {
        replicas: 2,
        strategy: { rollingUpdate: { maxSurge: 2, maxUnavailable: 0 } },
      }),
    )),
});

test("a Deployment is explained by the Pods of its present template, told once, with the rights of its manifests", async () => {
  const s = await scene();
  await s.deploy([site]);
  await s.widget("w", { text: "old" });
  for (const pod of await s.pods(2, "old")) {
    const lastState = { terminated: { exitCode: 137, reason: "OOMKilled" } };
    await s.container(pod, {
      state: { waiting: { reason: "CrashLoopBackOff" } },
      lastState,
      restartCount: 3,
    });
  }
  await s.says(
    "w",
    /^Deployment web → Pod web-\S+: Container app ran out of memory .* 2 Pods are in this state\.$/,
  );

  await s.patch(Widget, "w", { spec: { text: "typo" } });
  for (const pod of await s.pods(2, "typo")) {
    await s.container(pod, {
      state: { waiting: { reason: "ImagePullBackOff", message: 'Back-off pulling image "typo"' } },
    });
    await s.warn(pod, "Failed", 'Failed to pull image "typo": not found');
    await s.warn(
      { ...pod, metadata: { ...pod.metadata, uid: "of-a-namesake" } },
      "Failed",
      'Failed to pull image "typo": denied',
    );
  }
  await s.says("w", /: Container app cannot pull its image typo: not found\. 2 Pods are in this state\.$/);
});

test("a read that is refused is said, with the rule that is lacking", async () => {
  const s = await scene();
  await s.deploy([site], { plugins: [] });
  await s.widget("w");
  await s.says(
    "w",
    /^Deployment web: Its ReplicaSets could not be read: .*apiGroups: \["apps"\], resources: \["replicasets"\]/,
  );
  expect(await s.ask("w", { namespace: "kube-system" })).toMatchObject({
    presence: "unknown",
    causes: [
      { message: expect.stringContaining(`works only in namespace ${s.namespace}, and not in kube-system`) },
    ],
  });
  expect((await s.ask("w", { namespace: undefined })).presence).toBe("selected");
  expect((await s.ask("nobody", { namespace: undefined })).presence).toBe("unknown");
});

test("a standby follows children of any kind to a claim's Event, a quota's refusal and a Job's last Pod", async () => {
  const s = await scene();
  await s.create(ResourceQuota, "none", { spec: { hard: { pods: "0" }, scopes: ["NotBestEffort"] } });
  const status = { hard: { pods: "0" }, used: { pods: "0" } };
  await s.patch(ResourceQuota, "none", { status }, { subresource: "status" });
  const claim = {
    metadata: { name: "data", annotations: HELD },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  const limited = workload("web", "web");
  limited.spec.template.spec.containers[0].resources = { requests: { cpu: "1" } };
  const once = {
    metadata: { annotations: { "testing.trimtab/phase": "Failed" } },
    spec: { restartPolicy: "Never", containers: [{ name: "app", image: "job" }] },
  };
  const controller = defineController(Widget, {
    owns: [anyKind],
    async reconcile(_widget, ctx) {
      await ctx.apply(Deployment, limited);
      await ctx.apply(Job, { metadata: { name: "once" }, spec: { backoffLimit: 0, template: once } });
      await ctx.apply(StatefulSet, workload("db", "db", { volumeClaimTemplates: [claim] }));
    },
  });
  const options = { leaderElection: { namespace: s.namespace, leaseDuration: { hours: 1 } } };
  const leader = await s.start(controller, options);
  await waitFor(() => leader.isLeader);
  await s.start(controller, options);
  await s.widget("w");
  const [pod] = await s.pods(1, "db");
  const message = "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.";
  await s.report(pod, {
    conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable", message }],
  });
  await s.warn(
    await s.get(PersistentVolumeClaim, "data-db-0"),
    "ProvisioningFailed",
    "the disk quota is used up",
  );
  await s.until(
    Job,
    "once",
    ({ status }) => status.conditions?.some(({ type }) => type === "Failed"),
    patiently,
  );
  await s.says(
    "w",
    /^Deployment web → ReplicaSet web-\S+: It cannot create a Pod: .* exceeded quota: none/,
    /^Job once: It has failed \(BackoffLimitExceeded\)/,
    /^Job once → Pod once-\S+: Container app exited with code 1\.$/,
    "StatefulSet db → Pod db-0 → PersistentVolumeClaim data-db-0: It has no volume (ProvisioningFailed): the disk quota is used up.",
  );
});

test("an object that never ran is told what leaves it out, or what it waits for", async () => {
  const s = await scene();
  const busy = gate();
  const labels = { team: "a" };
  const far = await plane.namespace();
  await plane.client.patch(Namespace, s.namespace, { metadata: { labels: { of: s.namespace } } });
  await plane.client.create(Widget, { metadata: { name: far, namespace: far, labels }, spec: {} });
  const selector = { labels: "team=a,!legacy", fields: "metadata.name!=spare" };
  const Missing = privateResource();
  await s.launch(
    [idle({ selector, concurrency: 1, reconcile: () => busy.opened }), idle({ reads: [Missing] }, Part)],
    {
      namespaces: { labels: { of: s.namespace } },
      shard: "default",
    },
  );
  await s.widget("first", {}, { labels });
  await waitFor(() => s.runs("first")[0]);
  await s.widget("second", {}, { labels });
  await s.widget("spare", {}, { labels });
  await s.widget("unlabelled", {}, { labels: { legacy: "yes" } });
  await s.widget("moved", {}, { labels: { ...labels, "trimtab.dev/shard": "b" } });
  await s.widget("lost", {}, { labels: { ...labels, "trimtab.dev/shard": "default" } });
  await s.create(Part, "p", { spec: {} });
  await waitFor(() => s.states("second").length > 0);

  await s.says(
    "second",
    "Its first run is queued. The widget controller has 1 of 1 runs in progress, and 1 waiting.",
  );
  await s.says(
    "unlabelled",
    /selects only objects with !legacy,team=a\. This one has no label team, and has the label legacy=yes\.$/,
  );
  await s.says("spare", /selects only objects with the field metadata.name!=spare/);
  await s.says("lost", "No shard runs an object with the label trimtab.dev/shard=default.");
  expect(await s.ask("moved")).toMatchObject({ presence: "left-out", otherShard: "b" });
  expect(s.linesOf(await s.ask(far, { namespace: undefined }))).toEqual([
    `The operator works only in namespaces with of=${s.namespace}. Namespace ${far} has no label of.`,
  ]);
  expect(await s.ask("nobody")).toMatchObject({ presence: "absent", causes: [] });
  expect(await s.ask("first", { controller: "nobody" })).toBeUndefined();
  await expect
    .poll(async () => s.linesOf(await s.ask("p", { controller: "part" })), { timeout: 45_000 })
    .toEqual([
      expect.stringMatching(/waits for its watch of Gizmo, because the API server does not serve Gizmo/),
    ]);
});

test("a deletion is told what holds it: a finalizer and who set it, finalize, a pause, a hold and a dependent", async () => {
  const s = await scene();
  const widgets = defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ metadata: { name } }, ctx) {
      await ctx.apply(ConfigMap, { metadata: { name } });
    },
    finalize({ metadata }) {
      if (metadata.name === "failing") throw new Error("The provider is down");
    },
  });
  const holder = idle(
    {
      writes: [Widget],
      reconcile: async (_part, ctx) => void (await ctx.get(Widget, "held", { hold: true })),
      finalize() {},
    },
    Part,
  );
  await s.start([widgets, holder]);
  const names = ["foreign", "failing", "paused", "held", "parent"];
  for (const name of names) await s.widget(name);
  for (const name of names) await s.ready(name);
  await s.create(Part, "user", { spec: {} });
  await s.ready("user", Part);
  const keep = (kind, name) =>
    plane.client.apply(
      kind,
      { metadata: { name, namespace: s.namespace, finalizers: [THEIRS] } },
      { fieldManager: "backup" },
    );
  await keep(Widget, "foreign");
  await keep(ConfigMap, "parent");
  await s.patch(Widget, "paused", { metadata: { annotations: { "trimtab.dev/paused": "mending it" } } });
  for (const name of names)
    await s.delete(Widget, name, name === "parent" ? { propagation: "Foreground" } : {});

  const theirs = `Its deletion waits for the finalizer ${THEIRS}, which backup set.`;
  await Promise.all([
    s.says("foreign", theirs),
    s.says("failing", /finalizer test.trimtab.dev\/widget, and finalize fails: The provider is down\.$/),
    s.says("paused", /is not finalized while it is paused: mending it\.$/),
    s.says("held", new RegExp(`because Part ${s.namespace}/user holds it`)),
    s.says("parent", /^It is deleted in the foreground/, `ConfigMap parent: ${theirs}`),
  ]);
});

test("askers share an answer, whose status is the present one and shows no secret, also on a standby", async () => {
  const s = await scene();
  const password = "made-up-password";
  await s.create(Secret, "login", { stringData: { password } });
  const controller = defineController(Widget, {
    owns: [Pod],
    reads: [Secret],
    async reconcile(_widget, ctx) {
      const text = atob((await ctx.get(Secret, "login")).data.password);
      ctx.setStatus({ text });
      const containers = [{ name: "app", image: "app", args: [text] }];
      await ctx.apply(Pod, { metadata: { name: "app", annotations: HELD }, spec: { containers } });
    },
  });
  const options = { leaderElection: { namespace: s.namespace, leaseDuration: { hours: 1 } } };
  await s.start(controller, options);
  await s.widget("w");
  await s.ready("w");
  await s.patch(Widget, "w", { status: { id: "by hand" } }, { subresource: "status" });
  const [pod] = await s.pods(1, "app");
  await s.container(pod, {
    state: { waiting: { reason: "RunContainerError", message: `bad argument ${password}` } },
  });
  const check = async () => {
    await s.says("w", "Pod app: Container app cannot start (RunContainerError): bad argument [redacted].");
    expect((await s.ask("w")).status).toMatchObject({ id: "by hand", text: "[redacted]" });
  };
  await check();
  await s.start(controller, options);
  const [first, second] = await Promise.all([s.ask("w"), s.ask("w")]);
  expect(second).toBe(first);
  await check();

  s.proxy.inject({ match: { verb: "get", resource: "widgets" }, status: 403 });
  expect((await s.ask("other")).presence).toBe("unknown");
});
