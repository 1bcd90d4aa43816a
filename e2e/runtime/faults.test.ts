import { defineController } from "@trimtab/core";
import { connect, Watcher } from "@trimtab/core/client";
import { ConfigMap, CustomResourceDefinition, Secret } from "@trimtab/core/kinds";
import { startControlPlane, startFaultProxy, waitFor } from "@trimtab/testing";
import { readFile, rename, writeFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { condition, privateResource, stage } from "./stage.ts";

const withChild = (kind = Widget) =>
  defineController(kind, {
    owns: [ConfigMap],
    reads: [Secret],
    async reconcile({ metadata, spec }, ctx) {
      await ctx.apply(ConfigMap, { metadata: { name: metadata.name }, data: { text: spec.text ?? "" } });
    },
  });

/** Waits for the recovery, and checks that each fault was logged once as it began and once as it ended. */
async function expectLoggedOnce(s, ...faults) {
  await waitFor(
    () => s.of("fault-ended").length === s.of("fault-began").length && s.of("fault-ended").length > 0,
    {
      timeout: { seconds: 40 },
    },
  );
  const lines = s.logs.filter(({ fault, level }) => fault || level === "warn" || level === "error");
  expect(lines.map(({ fault }) => fault).sort()).toEqual(faults.flatMap((fault) => [fault, fault]).sort());
}

const CONNECTION = "the connection to the API server is failing";
const requests = (s, verb, resource = "widgets") =>
  s.proxy.requests.filter((it) => it.verb === verb && it.resource === resource);

describe("a watch", () => {
  test("resumes after a reset with no relist, and misses nothing", async () => {
    const s = await stage();
    await s.start(withChild());
    await s.widget("a");
    await s.ready("a");
    const down = await s.proxy.refuseConnections();
    await s.patch(Widget, "a", { spec: { text: "two" } });
    await waitFor(() => s.of("fault-began").length > 0);
    await down.clear();
    await s.ready("a");
    expect(requests(s, "list")).toHaveLength(1);
    await expectLoggedOnce(s, CONNECTION);
  });

  test.concurrent.for([
    ["may", ["get", "list", "watch"]],
    ["may not", ["list", "watch"]],
  ])("relists after an outage that took versions back, if it %s get objects", async ([, verbs]) => {
    const namespace = await plane.namespace();
    const rules = [{ apiGroups: [Widget.group], resources: ["widgets"], verbs }];
    const { kubeconfig } = await plane.serviceAccount({ namespace, rules });
    await using proxy = await startFaultProxy(plane, { kubeconfig });
    const connection = await connect({ kubeconfig: proxy.kubeconfig });
    const lists = [];
    // To a watch that began before a restore of etcd, the version of its list lies in the future.
    const send = async (request) => {
      const response = await connection.send(request);
      if (request.verb === "list" && lists.length === 0) response.body.metadata.resourceVersion += "000";
      return response;
    };
    const ignore = () => undefined;
    const watcher = new Watcher(
      { namespace, send, watch: (request) => connection.watch(request) },
      { kind: Widget, namespace },
      {
        trim: (object) => object,
        listed: (objects) => lists.push(objects.map(({ metadata }) => metadata.name)),
        ...{ listing: ignore, event: ignore, failed: ignore, health: ignore },
      },
    );
    void watcher.run();
    try {
      await waitFor(() => proxy.requests.some(({ verb, status }) => verb === "watch" && status === 200));
      await plane.client.create(Widget, { metadata: { name: "a" }, spec: {} }, { namespace });
      proxy.resetConnections();
      await waitFor(() => lists.length === 2);
      expect(lists).toEqual([[], ["a"]]);
    } finally {
      watcher.stop();
      connection.close();
    }
  });

  test("relists after a 410, running only what changed meanwhile", async () => {
    const s = await stage();
    await s.start(withChild());
    for (const name of ["a", "b"]) await s.widget(name);
    await Promise.all([s.ignored("a", 2), s.ignored("b", 2)]);
    const hold = s.proxy.inject({ hold: "events" });
    await s.patch(Widget, "a", { spec: { text: "two" } });
    s.proxy.closeWatches({ status: 410 });
    hold.clear();
    await s.ready("a");
    await expectLoggedOnce(s, "a watch fell too far behind");
    expect(s.runs("b")).toHaveLength(1);
  });

  test.for([
    ["is closed at once", { match: { verb: "watch" }, closeWatch: true }, "watch"],
    ["always expires", { match: { verb: "watch" }, status: 410 }, "list"],
    ["cannot list", { match: { verb: "list" }, status: 503 }, "list"],
  ])("that %s backs off", async ([, fault, verb]) => {
    const s = await stage();
    const handle = s.proxy.inject(fault);
    await s.launch(defineController(Widget, { reconcile() {} }));
    await waitFor(() => requests(s, verb).length >= 5);
    handle.clear();
    const times = requests(s, verb).map(({ time }) => time);
    expect(times[4] - times[0]).toBeGreaterThan(1000);
    await s.widget("a");
    await s.ready("a");
    await expectLoggedOnce(s, s.of("fault-began")[0].fault);
  });

  test("obeys Retry-After", async () => {
    const s = await stage();
    s.proxy.inject({ match: { verb: "list" }, status: 429, retryAfter: { seconds: 1 }, times: 2 });
    await s.start(defineController(Widget, { reconcile() {} }));
    const [first, second] = requests(s, "list");
    expect(second.time - first.time).toBeGreaterThanOrEqual(1000);
    await expectLoggedOnce(s, "the API server is throttling");
  });

  test.for([500, 410])("whose second page gets a %i runs nothing until a list is whole", async (status) => {
    const s = await stage();
    for (let from = 0; from < 510; from += 30) {
      await Promise.all(
        Array.from({ length: 30 }, (_, index) =>
          s.create(ConfigMap, `c${from + index}`, { metadata: { labels: { paged: "" } } }),
        ),
      );
    }
    const broken = s.proxy.inject({ match: ({ query }) => Boolean(query.continue), status });
    const operator = await s.launch(
      defineController(ConfigMap, { selector: { labels: "paged" }, reconcile() {} }),
    );
    await waitFor(() => broken.hits >= 2);
    expect([s.runs(), s.of("operator").map(({ state }) => state)]).toEqual([[], ["started"]]);
    broken.clear();
    await operator.ready();
    await waitFor(() => s.ends().length === 510);
  });
});

test("a silent connection and a silent watch are both noticed within 30 s, over either protocol", async () => {
  const silences = [
    [false, (proxy) => proxy.silenceConnections()],
    [true, (proxy) => proxy.silenceConnections()],
    [
      false,
      (proxy) =>
        proxy.inject({ match: { verb: "watch", resource: "widgets" }, silence: true, times: 1 }) &&
        proxy.closeWatches(),
    ],
  ];
  await Promise.all(
    silences.map(async ([http1, silence]) => {
      const s = await stage({ proxyOptions: { http1 } });
      await s.start(withChild());
      // A watch that is still being opened would escape the fault, and hear of the Widget.
      const isOpen = (resource) => requests(s, "watch", resource).some(({ status }) => status === 200);
      await waitFor(() => isOpen("widgets") && isOpen("configmaps"));
      silence(s.proxy);
      await s.widget("a");
      await waitFor(() => s.of("fault-began").length > 0, { timeout: { seconds: 30 } });
      await plane.waitFor(Widget, "a", {
        namespace: s.namespace,
        until: (it) => condition(it)?.status === "True",
        timeout: { seconds: 50 },
      });
    }),
  );
});

test("5xx on the writes of many objects is one fault, and they all recover", async () => {
  const s = await stage();
  await s.start(withChild());
  const outage = s.proxy.inject({ match: { verb: "patch", resource: "configmaps" }, status: 500 });
  for (const name of "abc") await s.widget(name);
  for (const name of "abc") await s.ended(name, 2);
  outage.clear();
  for (const name of "abc") await s.ready(name);
  await expectLoggedOnce(s, "requests for ConfigMap (v1) are failing");
});

test("an unreachable server is tried until it answers", async () => {
  const s = await stage();
  const down = await s.proxy.refuseConnections();
  const operator = await s.launch(withChild());
  await waitFor(() => s.problems().length > 0);
  expect(s.problems()[0].message).toContain(s.proxy.url);
  await down.clear();
  await operator.ready();
  await expectLoggedOnce(s, CONNECTION);
});

test("a restart of the API server is survived", async () => {
  await using own = await startControlPlane({ crds: [Widget], controllers: false, simulatedNode: false });
  const s = await stage({ on: own });
  await s.start(withChild(), { kubeconfig: own.kubeconfig });
  await s.widget("a");
  await s.ready("a");
  await own.restartApiServer();
  await waitFor(() => s.patch(Widget, "a", { spec: { text: "two" } }));
  await own.waitFor(ConfigMap, "a", {
    namespace: s.namespace,
    until: ({ data }) => data.text === "two",
    timeout: { seconds: 40 },
  });
  await waitFor(() => s.of("fault-ended").length === s.of("fault-began").length, {
    timeout: { seconds: 40 },
  });
  expect(s.of("fault-began").filter(({ fault }) => fault === CONNECTION)).toHaveLength(1);
}, 180_000);

describe("permissions", () => {
  const rules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }];

  test("a token that is rotated in its file is picked up", async () => {
    const s = await stage();
    const account = await plane.serviceAccount({ namespace: s.namespace, rules });
    const tokenFile = `${account.kubeconfig}.token`;
    const kubeconfig = `${account.kubeconfig}.rotating`;
    const config = parse(await readFile(s.proxy.kubeconfig, "utf8"));
    config.users[0].user = { tokenFile };
    await writeFile(kubeconfig, JSON.stringify(config));
    await writeFile(tokenFile, "expired");
    const operator = await s.launch(withChild(), { kubeconfig });
    await waitFor(() => s.problems().length > 0);
    await writeFile(`${tokenFile}.new`, account.token);
    await rename(`${tokenFile}.new`, tokenFile);
    await operator.ready();
    await expectLoggedOnce(s, "the API server refuses our credentials");
    expect(JSON.stringify([s.logs, s.events])).not.toContain(account.token);
  });

  test("a cluster-wide watch with only a namespaced Role says so, once, with the rule", async () => {
    const s = await stage();
    const { kubeconfig, username } = await plane.serviceAccount({ namespace: s.namespace, rules });
    await s.launch(defineController(Widget, { reconcile() {} }), { kubeconfig, namespaces: undefined });
    const [{ message }] = await waitFor(() => s.problems().length > 0 && s.problems());
    for (const part of [username, "list", "widgets", "ClusterRole", "namespaces"])
      expect(message).toContain(part);
  });

  test("the rules in the manual are enough, and a missing one shows in the condition", async () => {
    const s = await stage();
    const rule = (group, resource, ...verbs) => ({ apiGroups: [group], resources: [resource], verbs });
    const readable = ["get", "list", "watch"];
    const needed = [
      rule(Widget.group, "widgets", ...readable, "patch"),
      rule(Widget.group, "widgets/status", "patch"),
      rule("", "secrets", ...readable),
      rule("", "configmaps", ...readable, "create", "patch", "delete"),
    ];
    const start = async (rules) => {
      const { kubeconfig } = await plane.serviceAccount({ namespace: s.namespace, rules });
      return s.start(withChild(), { kubeconfig });
    };
    const lacking = await start(needed);
    await s.widget("a");
    expect(condition(await s.reason("a", "Forbidden")).message).toMatch(
      /widgets\/finalizers.*update|update.*widgets\/finalizers/,
    );
    await lacking.stop();
    await start([...needed, rule(Widget.group, "widgets/finalizers", "update")]);
    await s.ready("a");
  });
});

describe("a CRD", () => {
  test("that is missing is waited for without holding up other controllers, and may come and go", async () => {
    const s = await stage();
    const Gizmo = privateResource();
    const operator = await s.launch([
      defineController(Gizmo, { reconcile() {} }),
      defineController(Widget, { reconcile() {} }),
    ]);
    await s.widget("a");
    await s.ready("a");
    await waitFor(() => s.problems().length > 0);
    expect(s.problems().map(({ message }) => message)).toEqual([expect.stringMatching(/gizmos.*[Ii]nstall/)]);

    const missing = `Gizmo (${Gizmo.apiVersion}) is not served`;
    for (const round of [1, 2]) {
      await plane.install(Gizmo);
      await operator.ready();
      await s.create(Gizmo, "g", { spec: {} });
      await s.ready("g", Gizmo);
      await waitFor(() => s.of("fault-ended").filter(({ fault }) => fault === missing).length === round);
      await plane.client.delete(CustomResourceDefinition, Gizmo.crd().metadata.name);
      await waitFor(() => s.of("fault-began").filter(({ fault }) => fault === missing).length === round + 1);
    }
    expect(s.problems().map(({ fault }) => fault)).toEqual([missing, missing, missing]);
  });

  test("with no status subresource explains itself once, and works when it is mended", async () => {
    const s = await stage();
    const Gizmo = privateResource();
    const crd = Gizmo.crd();
    delete crd.spec.versions[0].subresources;
    await plane.install(crd);
    await s.start(defineController(Gizmo, { reconcile() {} }));
    await s.create(Gizmo, "g", { spec: {} });
    await s.ended("g", 3);
    expect(s.problems().map(({ message }) => message)).toEqual([
      expect.stringMatching(/no status subresource.*subresources/),
    ]);
    await plane.install(Gizmo);
    await s.ready("g", Gizmo);
  });

  test("is installed by the operator only when it is asked to", async () => {
    const s = await stage();
    const Gizmo = privateResource();
    await s.start(defineController(Gizmo, { reconcile() {} }), { installCrds: true });
    expect(await plane.client.get(CustomResourceDefinition, Gizmo.crd().metadata.name)).toBeDefined();
  });
});

test("an operator with 200 watches still writes", async () => {
  const s = await stage();
  const namespaces = [s.namespace, ...Array.from({ length: 49 }, (_, index) => `${s.namespace}-${index}`)];
  await s.start(withChild(), { namespaces });
  await waitFor(
    () =>
      s.proxy.requests.filter(({ verb, open, status }) => verb === "watch" && open && status === 200)
        .length === 200,
  );
  await s.widget("a");
  await s.ready("a");
});
