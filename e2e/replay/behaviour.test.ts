import { once } from "node:events";
import { createServer } from "node:http";
import { ApiError, defineController, k8s, z } from "@trimtab/core";
import { ConfigMap, Deployment, Secret, Service } from "@trimtab/core/kinds";
import { saveRecord, testSourceFor } from "@trimtab/protocol";
import { given, replay, waitFor } from "@trimtab/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { controlledBy } from "../runtime/backup.ts";
import { Widget } from "../runtime/resources.ts";
import { privateResource, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { expectAgreement } from "./agreement.ts";

const recordsOf = (on) => on.ends().map(({ record }) => record);
const firstThat = (on, outcome) => waitFor(() => recordsOf(on).find((record) => record.outcome === outcome));
const summaries = (run) => run.writes.map(({ summary }) => summary.replace(/ \S+\//, " "));

test("applies, a prune, a deletion and a kept child replay as they ran", async () => {
  const on = await stage();
  const controller = defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ spec }, ctx) {
      const apply = (name) =>
        ctx.apply(ConfigMap, { metadata: { name }, data: { text: spec.text } }, { keep: name === "kept" });
      const [first] = await Promise.all((spec.names ?? []).map(apply));
      await ctx.prune();
      if (spec.text === "clear") await ctx.delete(ConfigMap, "kept");
      ctx.setStatus({ count: (await ctx.children(ConfigMap)).length, id: first.metadata.resourceVersion });
      ctx.log.info(`At ${ctx.now().toISOString()}`);
    },
  });
  await on.start(controller);
  await on.widget("w", { names: ["a", "b", "kept"] });
  await on.ready("w");
  for (const spec of [{ names: ["a"] }, { text: "clear" }]) {
    await on.patch(Widget, "w", { spec });
    await on.ready("w");
  }
  await waitFor(() => recordsOf(on).some(({ writes }) => writes.some(({ call }) => call === "delete")));

  const runs = [];
  for (const record of recordsOf(on)) runs.push(summaries(await expectAgreement(replay, controller, record)));
  expect(runs).toContainEqual(["apply a", "prune b"].map((text) => text.replace(" ", " ConfigMap ")));
  expect(runs).toContainEqual(["apply ConfigMap a", "delete ConfigMap kept"]);
});

test("a run that cleared a hand edit out of its way replays as it ran", async () => {
  const on = await stage();
  const body = { metadata: { name: "web" }, spec: { ports: [{ name: "http", port: 80 }] } };
  const reconcile = async (_widget, ctx) => void (await ctx.apply(Service, body));
  const controller = defineController(Widget, { owns: [Service], reconcile });
  await on.start(controller);
  await on.widget("w");
  await on.ready("w");
  await on.patch(Service, "web", [{ op: "replace", path: "/spec/ports/0/port", value: 81 }], {
    type: "json",
  });
  const record = await waitFor(() => recordsOf(on).find(({ writes }) => writes[0]?.outcome === "failed"));
  expect((await expectAgreement(replay, controller, record)).outcome).toBe("ready");
});

describe("an object without a child's marks", () => {
  const applying = (options, isRead = true) =>
    defineController(Widget, {
      owns: [ConfigMap],
      async reconcile(_widget, ctx) {
        if (isRead) await ctx.client.get(ConfigMap, "keys");
        await ctx.apply(ConfigMap, { metadata: { name: "keys" }, data: { a: "1", b: "2" } }, options);
      },
    });

  test.for([
    [{ a: "edited", b: "2" }, true],
    [{ a: "edited", b: "2" }, false],
    [{}, true],
  ])("is ours in a replay, if it was a child replaced with %j (read first: %s)", async ([data, isRead]) => {
    const on = await stage();
    const controller = applying({}, isRead);
    await on.start(controller);
    await on.widget("w");
    await on.ready("w");
    const input = JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "keys" }, data });
    await plane.kubectl(["replace", "-n", on.namespace, "-f", "-"], { input });
    const isMending = ({ call, effect }) => call === "apply" && effect === "updated";
    const record = await waitFor(() => recordsOf(on).find(({ writes }) => writes.some(isMending)));
    expect((await expectAgreement(replay, controller, record)).outcome).toBe("ready");
  });

  test("is a stranger's in a replay, if the run had to adopt it", async () => {
    const on = await stage();
    await on.create(ConfigMap, "keys", { data: { c: "3" } });
    await on.start(applying({ adopt: true }));
    await on.widget("w");
    const record = await firstThat(on, "ready");
    await expectAgreement(replay, applying({ adopt: true }), record);
    expect((await replay(applying({}), { record })).reason).toBe("NameTaken");
  });
});

test("the prune of an earlier operator's child replays as it ran", async () => {
  const on = await stage();
  const ownerReferences = controlledBy(await on.widget("w"));
  await on.create(ConfigMap, "other", { metadata: { ownerReferences } });
  const at = { namespace: on.namespace, fieldManager: "manager" };
  await plane.client.create(ConfigMap, { metadata: { name: "old", ownerReferences } }, at);
  const controller = defineController(Widget, {
    owns: [ConfigMap],
    takeOver: { fieldManagers: ["manager"] },
    async reconcile(_widget, ctx) {
      await ctx.children(ConfigMap);
      await ctx.prune();
    },
  });
  await on.start(controller);
  expect(summaries(await expectAgreement(replay, controller, await on.record("w", 1)))).toEqual([
    "prune ConfigMap old",
  ]);
});

test("a prune that the recorded code lacked deletes what a real one would", async () => {
  const on = await stage();
  const pruning = (options) =>
    defineController(Widget, {
      owns: [ConfigMap],
      async reconcile({ spec }, ctx) {
        if (options) await ctx.prune(options);
        for (const name of spec.text === "nothing" ? [] : ["old", "other", "kept"]) {
          const labels = { tier: name === "other" ? "new" : "old" };
          await ctx.apply(ConfigMap, { metadata: { name, labels } }, { keep: name === "kept" });
        }
      },
    });
  await on.start(pruning());
  await on.widget("w");
  await on.ready("w");
  await on.edit("w", { text: "nothing" });
  const record = await waitFor(() => recordsOf(on).find(({ object }) => object.spec.text === "nothing"));
  const pruned = async (options) => summaries(await replay(pruning(options), { record }));
  expect(await pruned({})).toEqual(["prune ConfigMap old", "prune ConfigMap other"]);
  expect(await pruned({ labels: { tier: "old" } })).toEqual(["prune ConfigMap old"]);
});

test.for([["labels"], ["labels", "ownerReferences"]])(
  "an object with a copy of a child's %j is not pruned, as it was not when it ran",
  async (fields) => {
    const on = await stage();
    const controller = defineController(Widget, {
      owns: [ConfigMap],
      async reconcile(_widget, ctx) {
        await ctx.apply(ConfigMap, { metadata: { name: "child" } });
        await ctx.get(ConfigMap, "copy");
        await ctx.prune();
      },
    });
    await on.start(controller);
    await on.widget("w");
    const { metadata } = (await firstThat(on, "ready")).writes[0].result;
    const copied = ["annotations", ...fields].map((field) => [field, metadata[field]]);
    await on.create(ConfigMap, "copy", { metadata: Object.fromEntries(copied) });
    const record = await waitFor(() => recordsOf(on).find(({ reads }) => reads[0].objects.length > 0));
    expect(summaries(await expectAgreement(replay, controller, record))).toEqual(["apply ConfigMap child"]);
  },
);

test("lists, patches and the client's reads and writes replay as they ran", async () => {
  const on = await stage();
  const labels = { app: "web" };
  await on.create(ConfigMap, "shared", { metadata: { labels }, data: { old: "x" } });
  await on.create(ConfigMap, "doomed");
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "nginx" }] } };
  await on.create(Deployment, "web", { spec: { selector: { matchLabels: labels }, template } });
  const controller = defineController(Widget, {
    writes: [ConfigMap],
    async reconcile({ status }, ctx) {
      if (status?.id) return;
      const listed = await ctx.list(ConfigMap, { labels });
      await ctx.patch(ConfigMap, "shared", { data: { old: null, added: "y" } });
      await ctx.client.create(ConfigMap, { metadata: { name: "tried" } }, { dryRun: true });
      await ctx.client.create(ConfigMap, { metadata: { name: "tried" } });
      const made = await ctx.client.create(ConfigMap, { metadata: { generateName: "made-" } });
      await ctx.client.update(ConfigMap, { ...made, data: { a: "b" } });
      const taken = await ctx.client
        .create(ConfigMap, { metadata: { name: "shared" } })
        .catch((error) => error);
      await ctx.client.patch(Deployment, "web", { spec: { replicas: 3 } }, { subresource: "scale" });
      const scale = await ctx.client.get(Deployment, "web", { subresource: "scale" });
      const deleted = [
        await ctx.client.delete(ConfigMap, "doomed"),
        await ctx.client.delete(ConfigMap, "never"),
      ];
      const services = await ctx.client.list(Service);
      const seen = [
        listed.length,
        taken instanceof ApiError && taken.reason,
        scale.spec.replicas,
        deleted,
        services,
      ];
      ctx.setStatus({ id: made.metadata.name, text: JSON.stringify(seen) });
    },
  });
  await on.start(controller);
  await on.widget("w");

  const run = await expectAgreement(replay, controller, await firstThat(on, "ready"));
  expect(run.status.text).toBe('[1,"AlreadyExists",3,["deleted","absent"],[]]');
});

test("two lists that differ only in their fields each replay with their own answer", async () => {
  const on = await stage();
  for (const name of ["a", "b"]) await on.create(ConfigMap, name, { data: { side: name } });
  const controller = defineController(Widget, {
    reads: [ConfigMap],
    async reconcile(_widget, ctx) {
      const named = async (side) =>
        (await ctx.list(ConfigMap, { fields: { "data.side": side } }))[0].metadata.name;
      ctx.setStatus({ text: `${await named("b")}${await named("a")}` });
    },
  });
  await on.start(controller);
  await on.widget("w");

  expect((await expectAgreement(replay, controller, await firstThat(on, "ready"))).status.text).toBe("ba");
});

test("a refusal is given again for the same body, and not for a mended one", async () => {
  const on = await stage();
  const controllerWith = (port, count) =>
    defineController(Widget, {
      owns: [Service],
      async reconcile({ metadata: { name } }, ctx) {
        if (name === "status") return ctx.setStatus({ count });
        await ctx.apply(Service, { metadata: { name }, spec: { ports: [{ port }] } });
      },
    });
  await on.start(controllerWith(70_000, -1));
  await on.widget("port");
  await on.widget("status");

  const [port, status] = [(await on.ended("port", 1)).record, (await on.ended("status", 1)).record];
  const { error } = await expectAgreement(replay, controllerWith(70_000, -1), port);
  expect(error).toBeInstanceOf(ApiError);
  expect(error).toMatchObject({ code: 422, reason: "Invalid", causes: port.error.causes });
  expect((await expectAgreement(replay, controllerWith(70_000, -1), status)).reason).toBe("StatusRejected");
  for (const record of [port, status]) {
    expect((await replay(controllerWith(80, 1), { record })).outcome).toBe("ready");
  }
});

test("a name that is taken, and a child that is made again, replay as they ran", async () => {
  const on = await stage();
  await on.create(ConfigMap, "taken");
  const controller = defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ metadata: { name }, spec: { text } }, ctx) {
      await ctx.apply(ConfigMap, { metadata: { name }, immutable: true, data: { text } }, { recreate: true });
    },
  });
  await on.start(controller);
  await on.widget("taken");
  await on.widget("w");
  await on.ready("w");
  await on.patch(Widget, "w", { spec: { text: "two" } });

  const remade = await waitFor(() =>
    recordsOf(on).find(({ writes }) => writes.some(({ verb }) => verb === "delete")),
  );
  expect((await expectAgreement(replay, controller, remade)).writes[0].result.data).toEqual({ text: "two" });
  expect((await expectAgreement(replay, controller, await firstThat(on, "stalled"))).reason).toBe(
    "NameTaken",
  );
});

test("a hold, an outside service and a finalize replay once the token and the network are given", async () => {
  const on = await stage();
  const heard = [];
  const service = createServer((request, response) => {
    heard.push(`${request.method} ${request.headers.authorization}`);
    response.end("id-1");
  }).listen(0, "127.0.0.1");
  await once(service, "listening");
  onTestFinished(() => void service.close().closeAllConnections());
  const call = async (method, secret) => {
    const headers = { authorization: atob(secret.data.token) };
    return (await fetch(`http://127.0.0.1:${service.address().port}`, { method, headers })).text();
  };
  const controller = defineController(Widget, {
    writes: [Secret],
    async reconcile(_widget, ctx) {
      await ctx.saveStatus({ id: await call("PUT", await ctx.get(Secret, "key", { hold: true })) });
      ctx.event("Made", "It is there");
      ctx.requeueAfter({ minutes: 5 });
    },
    finalize: async (_widget, ctx) => void (await call("DELETE", await ctx.get(Secret, "key"))),
  });
  await on.create(Secret, "key", { stringData: { token: "the-real-token" } });
  await on.start(controller);
  await on.widget("w");
  const ready = await firstThat(on, "ready");
  await on.delete(Widget, "w");
  const finalized = await firstThat(on, "finalized");
  heard.length = 0;

  const objects = [given(Secret, { metadata: { name: "key" }, stringData: { token: "by-hand" } })];
  await expect(replay(controller, { record: ready })).rejects.toThrow(
    /data\.token of Secret .*key, which is redacted/,
  );
  await expect(replay(controller, { record: ready, objects })).rejects.toThrow(/blocks the network/);
  expect(heard).toEqual([]);

  const supplied = (code, options) => replay(code, { ...options, objects, network: true });
  expect((await expectAgreement(supplied, controller, ready)).timer).toBe(300_000);
  await expectAgreement(supplied, controller, finalized);
  expect(new Set(heard)).toEqual(new Set(["PUT by-hand", "DELETE by-hand"]));
});

test("no byte of a saved record or its test holds a secret, and a replay says which it lacks", async () => {
  const on = await stage();
  const [marker, password] = ["planted-marker-7f3a9c", "planted-password-51be"];
  const Vault = privateResource({ spec: z.object({ password: z.string().min(15).check(k8s.sensitive()) }) });
  const controller = defineController(Vault, {
    owns: [Secret, ConfigMap],
    async reconcile({ spec }, ctx) {
      const { data } = await ctx.get(Secret, "source");
      const token = Buffer.from(data.token, "base64").toString();
      await ctx.apply(Secret, { metadata: { name: "copy", annotations: { token } }, data });
      await ctx.apply(ConfigMap, {
        metadata: { name: "leak" },
        data: { url: `db://${token}:${spec.password}@db` },
      });
      ctx.log.info(`Using ${token}`, { data, spec });
      ctx.event("Copied", `Copied ${token}`);
      await ctx.apply(ConfigMap, { metadata: { name: "bad", labels: { token: `${token}!` } } });
    },
  });
  await on.create(Secret, "source", { stringData: { token: marker } });
  await on.start(controller, { installCrds: true });
  await on.create(Vault, "v", { spec: { password } });
  const record = await firstThat(on, "failed");

  const saved = saveRecord(record) + testSourceFor({ record, recordPath: "r.json", operatorPath: "o.ts" });
  expect(saved).toContain("db://[redacted]");
  for (const secret of [marker, password]) {
    expect(saved).not.toContain(secret);
    expect(saved).not.toContain(btoa(secret).slice(0, 24));
  }
  await expect(replay(controller, { record })).rejects.toThrow(
    /spec\.password of Gizmo .*, which is redacted/,
  );
  const objects = [
    given(Vault, { metadata: { name: "v" }, spec: { password: "another-long-password" } }),
    given(Secret, { metadata: { name: "source" }, stringData: { token: "another-token" } }),
  ];
  expect(await replay(controller, { record, objects })).toMatchObject({
    outcome: "failed",
    reason: "Rejected",
  });
});

test("a value that was cut is reported only if the handler looks at it", async () => {
  const on = await stage();
  await on.create(ConfigMap, "big", { data: { huge: "x".repeat(200_000), small: "y" } });
  const controllerFor = (key) =>
    defineController(Widget, {
      reads: [ConfigMap],
      reconcile: async (_widget, ctx) =>
        ctx.setStatus({ count: (await ctx.get(ConfigMap, "big")).data[key].length }),
    });
  await on.start(controllerFor("small"));
  await on.widget("w");
  const record = await firstThat(on, "ready");

  await expectAgreement(replay, controllerFor("small"), record);
  await expect(replay(controllerFor("huge"), { record })).rejects.toThrow(
    /data\.huge of ConfigMap .*, which is cut/,
  );
});
