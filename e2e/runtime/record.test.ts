import { readFileSync } from "node:fs";
import { defineController, k8s, optional, TerminalError, watch, z } from "@trimtab/core";
import { ConfigMap, Deployment, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Part, Widget } from "./resources.ts";
import { gate, privateResource, stage } from "./stage.ts";

/** The text of the line that a record points at. */
const lineAt = ({ file, line }) => readFileSync(file, "utf8").split("\n")[line - 1].trim();

const web = (name) => ({
  metadata: { name },
  spec: {
    replicas: 2,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: "web", image: "web" }] } },
  },
});

const recordWhere = (s, check) => waitFor(() => s.ends().find(({ record }) => check(record))?.record);

test("kubectl scale on a child: the cause names the field and the writer, and the write puts it back", async () => {
  const s = await stage();
  await s.start(
    defineController(Widget, {
      owns: [Deployment],
      async reconcile({ metadata }, ctx) {
        await ctx.apply(Deployment, web(metadata.name));
      },
    }),
  );
  await s.widget("a");
  await s.until(Deployment, "a", (it) => it.status.readyReplicas === 2);
  await s.flush();
  await plane.kubectl(["scale", "deployment/a", "--replicas=5", "-n", s.namespace]);

  const record = await recordWhere(s, ({ causes }) =>
    causes.some(({ paths }) => paths?.includes("spec.replicas")),
  );
  expect(record.causes).toMatchObject([
    {
      type: "child",
      object: { kind: "Deployment", name: "a" },
      managers: expect.arrayContaining(["kubectl"]),
    },
  ]);
  const [write] = record.writes;
  expect(write).toMatchObject({ call: "apply", outcome: "written", effect: "updated", body: web("a") });
  expect(write.changes).toEqual([{ path: ["spec", "replicas"], before: 5, after: 2 }]);
  expect(lineAt(write.source)).toBe("await ctx.apply(Deployment, web(metadata.name));");
  expect(record.related).toMatchObject([{ relation: "child", object: { name: "a" } }]);
  expect(s.diagnoses()).toEqual([]);
});

test("what others have set while the watch was behind is no change of an apply", async () => {
  const s = await stage();
  await s.start(
    defineController(Widget, {
      owns: [ConfigMap],
      async reconcile({ spec }, ctx) {
        await ctx.apply(ConfigMap, { metadata: { name: "c" }, data: { ours: spec.text } });
      },
    }),
  );
  await s.widget("a", { text: "one" });
  await s.ready("a");
  s.proxy.inject({ match: { resource: "configmaps" }, hold: "events" });
  await s.patch(ConfigMap, "c", { data: { theirs: "new" } }, { fieldManager: "other" });
  await s.edit("a", { text: "two" });
  const [{ changes }] = (await s.recordedWrites("a")).filter(
    (it) => it.call === "apply" && it.effect === "updated",
  );
  expect(changes).toEqual([{ path: ["data", "ours"], before: "one", after: "two" }]);
});

test("a record holds what a run saw, did and said, each with its line", async () => {
  const s = await stage();
  const Gizmo = privateResource();
  await s.create(ConfigMap, "settings", { metadata: { labels: { a: "b" } }, data: { mode: "fast" } });
  await s.start(
    defineController(Widget, {
      owns: [Part, optional(Gizmo)],
      writes: [ConfigMap],
      async reconcile({ spec }, ctx) {
        const settings = await ctx.get(ConfigMap, "settings");
        settings.data.mode = "changed by the handler";
        await ctx.get(ConfigMap, "absent");
        await ctx.list(ConfigMap, { labels: { a: "b" } });
        ctx.isServed(Gizmo);
        await ctx.client.get(Secret, "absent");
        await ctx.apply(Part, { metadata: { name: spec.text }, spec: {} });
        await ctx.children(Part);
        await ctx.patch(ConfigMap, "settings", { data: { seen: "yes" } });
        await ctx.prune();
        ctx.log.info("Nearly there", { at: ctx.now() });
        ctx.event("Noted", "Something");
        ctx.setStatus({ text: spec.text });
        return ctx.wait("Soon", "Not yet", { retryAfter: { minutes: 1 } });
      },
      finalize() {},
    }),
  );
  await s.widget("a");
  const first = await s.record("a", 1);
  expect(JSON.parse(JSON.stringify(first))).toEqual(first);
  expect(first).toMatchObject({
    operator: "test",
    object: { spec: { text: "one" }, metadata: { finalizers: ["test.trimtab.dev/widget"] } },
    logs: [{ message: "Nearly there", fields: { at: new Date(first.clock[0]).toISOString() } }],
    events: [{ type: "Normal", reason: "Noted", message: "Something" }],
    status: { text: "one" },
    outcome: "waiting",
    next: { cause: "timer", delay: 60_000 },
  });
  expect(
    first.reads.map(({ call, target, objects, labels, served }) => [
      call,
      target.name ?? labels ?? served,
      objects.length,
    ]),
  ).toEqual([
    ["get", "settings", 1],
    ["get", "absent", 0],
    ["list", "a=b", 1],
    ["isServed", false, 0],
    ["client", "absent", 0],
    ["children", undefined, 1],
    ["get", "settings", 1],
  ]);
  expect(first.reads[0].objects[0].data).toEqual({ mode: "fast" });
  for (const read of first.reads.slice(0, 6)) expect(lineAt(read.source)).toContain(`ctx.${read.call}`);
  expect(first.writes.map(({ call, effect }) => `${call} ${effect}`)).toEqual([
    "finalizer updated",
    "apply created",
    "patch updated",
    "status updated",
    "event created",
  ]);
  expect(lineAt(first.writes[3].source)).toContain("ctx.setStatus");
  expect(lineAt(first.logs[0].source)).toContain("ctx.log.info");
  expect(lineAt(first.source)).toContain("ctx.wait");
  expect(first.related.map(({ relation, object, state }) => `${relation} ${object.name} ${state}`)).toEqual([
    "read settings ready",
    "read absent absent",
    "child one progressing",
  ]);

  await s.patch(Widget, "a", { spec: { text: "two" } });
  const second = await recordWhere(s, ({ object }) => object.spec.text === "two");
  expect(second.causes).toMatchObject([{ type: "edited", paths: ["spec.text"] }]);
  expect(second.writes.slice(0, 3)).toMatchObject([
    { call: "apply", effect: "created" },
    { call: "patch", outcome: "skipped" },
    { call: "prune", effect: "deleted", result: { metadata: { name: "one" } } },
  ]);
});

test("a failure points at the line that threw, or whose call was refused", async () => {
  const s = await stage();
  await s.start(
    defineController(Widget, {
      owns: [ConfigMap],
      async reconcile({ spec }, ctx) {
        if (spec.text === "bug") ctx.log.info(spec.names.join());
        if (spec.text === "terminal") throw new TerminalError("No\n    at forged (/etc/passwd:1:1)\nway");
        if (spec.text === "client") await ctx.client.create(ConfigMap, { metadata: { name: "Not A Name" } });
        await ctx.apply(ConfigMap, { metadata: { name: "a" }, data: { "not a key": "" } });
      },
    }),
  );
  const lines = {
    bug: "spec.names.join",
    terminal: "new TerminalError",
    client: "ctx.client.create",
    apply: "ctx.apply",
  };
  for (const [text, line] of Object.entries(lines)) {
    await s.widget(text, { text });
    expect(lineAt((await s.record(text, 1)).source)).toContain(line);
  }
  expect((await s.record("apply", 1)).writes[0]).toMatchObject({ outcome: "failed", error: { code: 422 } });
});

test("an edit that comes while a status write is unanswered is not put down to that run", async () => {
  const s = await stage();
  await s.start(defineController(Widget, { reconcile() {} }));
  const late = s.proxy.inject({ match: { name: "a", subresource: "status" }, hold: "replies", times: 1 });
  await s.widget("a");
  await s.stored("a", "Reconciled");
  await s.patch(Widget, "a", { spec: { size: 2 } });
  await s.widget("witness");
  await s.ready("witness");
  late.clear();
  const { causes } = await s.record("a", 2);
  expect(causes.map(({ type, runs }) => ({ type, runs }))).toEqual([{ type: "edited" }]);
});

test("a run that another run's write caused names it", async () => {
  const s = await stage();
  await s.start([
    defineController(Widget, {
      owns: [Part],
      reconcile: async (_widget, ctx) => void (await ctx.apply(Part, { metadata: { name: "p" }, spec: {} })),
    }),
    // While a write is unanswered, any change of its object is put down to it too.
    defineController(Part, { reconcile: async () => void (await s.ended("a", 1)) }),
  ]);
  await s.widget("a");
  const [parent, child, again] = [await s.record("a", 1), await s.record("p", 1), await s.record("a", 2)];
  expect(parent.causes[0].runs).toBeUndefined();
  expect(child.causes[0].runs).toEqual([parent.run.id]);
  expect(again.causes[0].runs).toEqual([child.run.id]);
});

describe("secrets", () => {
  const MARKER = "marker-7f3a9c1e5b";
  const expectClean = (s, ...markers) => {
    const all = JSON.stringify([s.events, s.logs]);
    for (const marker of markers) for (const form of [marker, btoa(marker)]) expect(all).not.toContain(form);
  };

  test("an edit names the Secret, a diff shows the key, and no value appears wherever it was copied", async () => {
    const s = await stage();
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: "login" },
      stringData: { token: MARKER, pin: "1" },
    };
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(secret) };
    await s.create(Secret, "login", { ...secret, metadata: { annotations } });
    // The run meets this copy before it has read the Secret.
    await s.widget("a", { text: MARKER });
    await s.start(
      defineController(Widget, {
        owns: [Secret, ConfigMap],
        async reconcile(_widget, ctx) {
          const { data } = await ctx.get(Secret, "login");
          const token = atob(data.token);
          await ctx.apply(Secret, { metadata: { name: "copy", annotations: { token } }, data });
          await ctx.apply(ConfigMap, {
            metadata: { name: token },
            data: { [token]: `url=${token}`, raw: data.token },
          });
          ctx.log.info(token, { [token]: data });
          ctx.event("Seen", token);
          ctx.setStatus({ text: token });
          await ctx.apply(ConfigMap, { metadata: { name: "refused", labels: { token: `${token} !` } } });
        },
        backoff: { first: { minutes: 1 } },
      }),
    );
    await s.ended("a", 1);
    await s.patch(Secret, "login", { stringData: { token: `${MARKER}-next`, pin: "2" } });
    const record = await recordWhere(s, ({ causes }) =>
      causes.some(({ object }) => object?.name === "login"),
    );
    expect(record.causes).toMatchObject([
      { type: "read", object: { kind: "Secret", name: "login" }, change: "updated" },
    ]);
    expect(record.causes[0]).toMatchObject({ paths: ["data.pin", "data.token"], managers: { length: 1 } });
    expect(record.writes[0].changes).toContainEqual({
      path: ["data", "pin"],
      before: "[redacted]",
      after: "[redacted]",
    });
    expect(record.reads[0].objects[0].data).toEqual({ token: "[redacted]", pin: "[redacted]" });
    await s.delete(ConfigMap, MARKER);
    await recordWhere(s, ({ causes }) => causes.some(({ change }) => change === "deleted"));
    expectClean(s, MARKER, `${MARKER}-next`);
  });

  test("fields that the schema marks are hidden too, and a short value does not hide names", async () => {
    const s = await stage();
    const Gizmo = privateResource({
      spec: z.object({
        users: z.array(z.object({ name: z.string(), password: z.string().check(k8s.sensitive()) })),
        card: z.object({ pin: z.int() }).check(k8s.sensitive()),
      }),
    });
    await plane.install(Gizmo);
    const users = [
      { name: "ann", password: MARKER },
      { name: "bob", password: "postgres" },
    ];
    await s.create(Gizmo, "g", { spec: { users, card: { pin: 12 } } });
    await s.start(
      defineController(Gizmo, {
        owns: [ConfigMap],
        async reconcile({ spec }, ctx) {
          ctx.log.info("Connecting", spec);
          await ctx.apply(ConfigMap, { metadata: { name: "g-postgres" } });
        },
      }),
    );
    const { object, writes } = await s.record("g", 1);
    expect(object.spec).toMatchObject({
      users: [{ name: "ann", password: "[redacted]" }, {}],
      card: { pin: "[redacted]" },
    });
    expect(writes[0]).toMatchObject({
      target: { name: "g-postgres" },
      result: { metadata: { name: "g-postgres" } },
    });
    expectClean(s, MARKER);
  });

  test("a sensitive value is hidden in the server's refusal of it, and as a number in a log line", async () => {
    const s = await stage();
    const Gizmo = privateResource({
      spec: z.object({ pin: z.int().check(k8s.sensitive()) }),
      status: z.object({ key: z.string().regex(/^\d+$/).check(k8s.sensitive()) }),
    });
    await plane.install(Gizmo);
    await s.create(Gizmo, "g", { spec: { pin: 918273645 } });
    await s.start(
      defineController(Gizmo, {
        async reconcile({ metadata, spec }, ctx) {
          ctx.log.info("Connecting", spec);
          const patch = [{ op: "add", path: "/status", value: { key: MARKER } }];
          await ctx.client.patch(Gizmo, metadata.name, patch, { type: "json", subresource: "status" });
        },
      }),
    );
    expect((await s.record("g", 1)).message).toContain('Invalid value: "[redacted]"');
    expectClean(s, MARKER, "918273645");
  });

  test("a watch's map that throws does not show a Secret that no run has read", async () => {
    const s = await stage();
    const map = ({ data }) => JSON.parse(atob(data.token));
    await s.start(defineController(Widget, { watches: [watch(Secret, { map })], reconcile() {} }));
    await s.create(Secret, "login", { stringData: { token: MARKER } });
    await waitFor(() => s.of("log").some(({ message }) => message.includes("map of Secret")));
    expectClean(s, MARKER);
  });

  test("a Secret that was read through the operator's client is known too", async () => {
    const s = await stage();
    await s.create(Secret, "login", { stringData: { token: MARKER } });
    const operator = await s.start(
      defineController(Widget, { reconcile: (_widget, ctx) => ctx.log.info(token) }),
    );
    const token = atob((await operator.client.get(Secret, "login", { namespace: s.namespace })).data.token);
    await s.widget("a");
    expect((await s.record("a", 1)).logs).toMatchObject([{ message: "[redacted]" }]);
  });
});

test("a huge object, a long list and a flood of log lines are cut, with a mark", async () => {
  const s = await stage();
  const data = Object.fromEntries([..."abcdefgh"].map((key) => [key, "x".repeat(100_000)]));
  await s.create(ConfigMap, "huge", { data });
  await Promise.all(Array.from({ length: 103 }, (_, index) => s.create(Part, `p${index}`, { spec: {} })));
  await s.start(
    defineController(Widget, {
      reads: [ConfigMap, Part],
      async reconcile(_widget, ctx) {
        await ctx.get(ConfigMap, "huge");
        await ctx.list(Part);
        for (let line = 0; line < 1000; line++) ctx.log.debug("Again");
      },
    }),
  );
  await s.widget("a");
  const record = await s.record("a", 1);
  const [huge] = record.reads[0].objects;
  expect(huge).toMatchObject({
    metadata: { name: "huge" },
    data: { a: expect.stringMatching(/x… \(cut\)$/), "… (cut)": "… (cut)" },
  });
  expect(record.reads[1]).toMatchObject({ omitted: 3 });
  expect(record.omitted).toEqual({ logs: 800 });
  expect(JSON.stringify(record).length).toBeLessThan(250_000);
});

test("ignored changes, watches, the queue and an object's end are told", async () => {
  const s = await stage();
  await s.start(
    defineController(Widget, {
      reconcile: () => new Promise((done) => void waitFor(() => s.of("queue").length > 0).then(() => done())),
    }),
  );
  const { metadata } = await s.widget("a");
  await s.ended("a", 1);
  await s.patch(Widget, "a", { status: { id: "x" } }, { subresource: "status" });
  await s.ignored("a", 2);
  expect(s.of("ignored")[0].reason).toBe("own-write");
  expect(s.of("ignored")[1]).toMatchObject({
    reason: "no-relevant-change",
    paths: ["status.id"],
    object: { uid: metadata.uid },
  });
  await s.delete(Widget, "a");
  await waitFor(() => s.of("object", "a").some(({ state }) => state === "gone"));
  await waitFor(() => s.of("queue").length === 2);
  expect(s.of("queue")).toMatchObject([{ controller: "widget", waiting: 0, running: 1 }, { running: 0 }]);
  expect(s.of("watch").map(({ watch }) => `${watch.kind} ${watch.state}`)).toEqual([
    "Widget loading",
    "Widget synced",
  ]);
  expect(s.events[0]).toMatchObject({
    state: "started",
    controllers: [{ name: "widget", kind: { plural: "widgets" } }],
  });
});

test("a resumed object runs for everything that it missed, and a namesake inherits no pause", async () => {
  const s = await stage();
  await s.start(defineController(Widget, { reconcile() {} }));
  await s.widget("a");
  await s.ended("a", 1);
  const annotate = (value) =>
    s.patch(Widget, "a", { metadata: { annotations: { "trimtab.dev/paused": value } } });
  await annotate("true");
  await s.patch(Widget, "a", { spec: { size: 2 } });
  await waitFor(() => s.of("ignored", "a").some(({ reason }) => reason === "paused"));
  await annotate(null);
  await s.ended("a", 2);
  expect(s.causes("a")).toEqual(["created", "resumed+edited"]);

  await annotate("true");
  await s.delete(Widget, "a");
  await s.widget("a");
  await s.ended("a", 3);
});

test("an object that is paused before its first run has its end told too", async () => {
  const s = await stage();
  const busy = gate();
  await s.start(defineController(Widget, { concurrency: 1, reconcile: () => busy.opened }));
  for (const name of "ab") await s.widget(name);
  await waitFor(() => s.host.act({ type: "pause", controller: "widget", namespace: s.namespace, name: "b" }));
  await waitFor(() => s.states("b").includes("paused"));
  await s.delete(Widget, "b");
  await waitFor(() => s.states("b").includes("gone"));
  expect([s.states("b"), s.runs("b")]).toEqual([["seen", "paused", "gone"], []]);
});
