import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { createOperator, defineController, optional, TerminalError } from "@trimtab/core";
import { ConfigMap, Deployment, Pod, Secret, Service } from "@trimtab/core/kinds";
import { buildModel } from "@trimtab/core/model";
import { CUT, loadRecord } from "@trimtab/protocol";
import { describe, expect, test } from "vitest";
import { given } from "./given.ts";
import { replay } from "./replay.ts";
import notes, { Note } from "./test/notes.ts";

const path = new URL("./test/version-1.json", import.meta.url);
const record = loadRecord(readFileSync(path));
const object = given(Note, { metadata: { name: "todo" }, spec: { text: "Hello" } });
const named = (name, body = {}) => ({ ...body, metadata: { name, ...body.metadata } });
const doing = (reconcile, options = {}) =>
  defineController(Note, { owns: [ConfigMap], reads: [Secret, Pod], reconcile, ...options });
const summaries = (run) => run.writes.map(({ summary }) => summary);

test("a file of version 1 opens and replays", async () => {
  const run = await replay(notes, { record: path });

  expect(summaries(run)).toEqual([
    "apply ConfigMap default/todo-second",
    "prune ConfigMap default/todo-first",
  ]);
  expect(run.applied(ConfigMap, "todo-second")).toEqual(
    named("todo-second", { data: { text: "Café at 10" } }),
  );
  expect(run.writes[0].result.metadata.uid).toBe(record.writes[0].result.metadata.uid);
  expect(run).toMatchObject({
    outcome: "ready",
    error: undefined,
    status: { written: record.status.written, observedGeneration: 2 },
    conditions: { Ready: { status: "True" } },
    events: [{ type: "Normal", reason: "Written", message: "Wrote the second page" }],
    logs: [{ level: "info", message: "Written", fields: { page: "second" } }],
    timer: 3_600_000,
  });
});

describe("what a record lacks", () => {
  const lacking = {
    "Secret default/other": (ctx) => ctx.get(Secret, "other"),
    "the list of Pod in default with app=web": (ctx) => ctx.list(Pod, { labels: { app: "web" } }),
    "Service default/web": (ctx) => ctx.client.get(Service, "web"),
    "patched Service default/db": (ctx) => ctx.client.patch(Service, "db", { spec: {} }),
    "Deployment default/web": (ctx) => ctx.patch(Deployment, "web", { spec: { replicas: 1 } }),
    "whether Deployment is served": async (ctx) => ctx.isServed(Deployment),
    "the log of Pod web": (ctx) => ctx.client.logs("web").next(),
    "a watch of pods": (ctx) => ctx.client.watch(Pod).next(),
    "data.token of Secret default/key": async (ctx) => ({ ...(await ctx.get(Secret, "key")).data }),
  };
  test.each(Object.entries(lacking))(
    "%s is reported, even if the handler catches it",
    async (words, call) => {
      const writes = [words.startsWith("whether") ? optional(Deployment) : Deployment];
      const controller = doing((_note, ctx) => call(ctx).catch(() => undefined), { writes });
      await expect(replay(controller, { record })).rejects.toMatchObject({
        name: "ReplayError",
        gaps: [{ message: expect.stringContaining(words) }],
      });
    },
  );

  test("it can be given by hand, and one object says nothing of the others", async () => {
    const controller = doing(async (_note, ctx) => {
      const [key, other] = [await ctx.get(Secret, "key"), await ctx.get(Secret, "other")];
      ctx.setStatus({ written: `${atob(key.data.token)} ${key.metadata.uid} ${other}` });
    });
    const key = named("key", { stringData: { token: "abc" } });
    await expect(replay(controller, { record, objects: [given(Secret, key)] })).rejects.toThrow(
      "default/other",
    );
    const run = await replay(controller, { record, objects: [given(Secret, [key])] });
    expect(run.status.written).toBe(`abc ${record.reads[0].objects[0].metadata.uid} undefined`);
  });

  test("a list, a map or an answer that was cut is reported", async () => {
    const [read] = record.reads;
    const { metadata } = read.objects[0];
    const cut = {
      ...read.objects[0],
      metadata: { ...metadata, finalizers: ["a", CUT], labels: { [CUT]: CUT } },
    };
    const list = { ...read, call: "list", target: { ...read.target, name: undefined }, omitted: 3 };
    const controller = doing(async (_note, ctx) => {
      const { finalizers, labels } = (await ctx.get(Secret, "key")).metadata;
      await ctx.list(Secret, { namespace: labels.home ?? finalizers[5] });
    });
    const reads = [{ ...read, objects: [cut] }, list];
    const { gaps } = await replay(controller, { record: { ...record, reads } }).catch((error) => error);
    expect(gaps.map(({ type }) => type)).toEqual(["cut", "cut", "cut"]);
  });

  test("a prune does not guess about a child that a failed run never looked at", async () => {
    const failed = { ...record, outcome: "failed", writes: [] };
    const controller = doing((_note, ctx) => ctx.prune());
    await expect(replay(controller, { record: failed })).rejects.toThrow("has only the name");
    const run = await replay(controller, {
      record: failed,
      children: [given(ConfigMap, named("todo-second"))],
    });
    expect(summaries(run)).toEqual(["prune ConfigMap default/todo-second"]);
  });
});

test("Date tells the recorded time to the handler, and to nobody else", async () => {
  const Real = Date;
  const seen = [];
  const controller = doing(async (_note, ctx) => {
    seen.push(Date.now());
    await setTimeout(5);
    seen.push(+ctx.now(), +ctx.now(), +ctx.now(), +new Date(), +new Date(7), new Date() instanceof Real);
  });
  let isOver = false;
  const running = replay(controller, { record: { ...record, started: 1000, clock: [2000, 3000] } });
  void running.finally(() => (isOver = true));
  while (!isOver) expect(await setTimeout(1).then(Date.now)).toBeGreaterThan(3000);

  expect(seen).toEqual([1000, 2000, 3000, 3000, 3000, 7, true]);
  expect(Date).toBe(Real);
  const now = new Date("2030-01-02T03:04:05Z");
  const run = await replay(notes, { object, objects: [given(Secret, named("key"))], now });
  expect(run.status.written).toBe(now.toISOString());
});

test.each([
  ["failed", "Error", () => Promise.reject(new Error("No"))],
  ["stalled", "Hopeless", () => Promise.reject(new TerminalError("No", { reason: "Hopeless" }))],
  ["failed", "Error", (_note, ctx) => void ctx.wait("Forgotten", "")],
  ["stalled", "UndeclaredKind", (_note, ctx) => ctx.get(Service, "a")],
  ["stalled", "InvalidChild", (_note, ctx) => void ctx.apply(ConfigMap, {})],
  ["failed", "Timeout", () => new Promise(() => undefined)],
])("a handler ends %s with %s, as in an operator", async (outcome, reason, reconcile) => {
  const timeout = reason === "Timeout" ? { milliseconds: 20 } : undefined;
  const run = await replay(doing(reconcile, { timeout }), { object });
  expect(run).toMatchObject({ outcome, reason, error: expect.any(Error), conditions: { Ready: { reason } } });
});

test("an object that does not fit its schema stalls", async () => {
  expect((await replay(notes, { object: given(Note, named("a")) })).reason).toBe("InvalidSpec");
});

test("children by hand are listed, pruned and deleted, and other objects are not taken over", async () => {
  const controller = doing(async (_note, ctx) => {
    await ctx.apply(ConfigMap, named("a"), { once: true });
    await ctx.prune({ labels: { tier: "old" } });
    const gone = await ctx.delete(ConfigMap, "held");
    ctx.setStatus({ written: `${gone} ${(await ctx.children(ConfigMap)).map((it) => it.metadata.name)}` });
    await ctx.apply(ConfigMap, named("foreign"));
  });
  const old = named("old", { metadata: { labels: { tier: "old" } } });
  const held = named("held", { metadata: { finalizers: ["example.com/wait"] } });
  const children = [given(ConfigMap, [named("a", { data: { was: "here" } }), old, held])];
  const run = await replay(controller, { object, children, objects: [given(ConfigMap, named("foreign"))] });

  expect(run.writes).toMatchObject([
    { call: "apply", name: "a", options: { once: true }, result: { data: { was: "here" } } },
    { call: "prune", name: "old" },
    { call: "delete", name: "held" },
  ]);
  expect(run).toMatchObject({ reason: "NameTaken", status: { written: "false a,held" } });
});

test("applyAll leaves out an optional kind that is not served", async () => {
  const objects = [named("a", { kind: "ConfigMap" }), named("a", { kind: "Service" })];
  const model = buildModel({ kinds: [ConfigMap, Service], layers: [{ name: "all", objects }] });
  const controller = doing(
    async (_note, ctx) =>
      ctx.setStatus({ written: `${(await ctx.applyAll(model)).length} ${ctx.isServed(Service)}` }),
    { owns: [ConfigMap, optional(Service)] },
  );
  const without = await replay(controller, { object, objects: [given(Service, "not served")] });
  expect([without.status.written, summaries(without)]).toEqual(["1 false", ["apply ConfigMap default/a"]]);
  expect((await replay(controller, { object })).status.written).toBe("2 true");
});

test("holds, patches and the client work on objects by hand, and finalize runs for a deleted one", async () => {
  const pods = [named("a", { status: { phase: "Running" } }), named("b", { status: { phase: "Failed" } })];
  const finalize = async (_note, ctx) => {
    for (const { metadata } of await ctx.client.list(Pod, { fields: "status.phase!=Running" })) {
      await ctx.client.delete(Pod, metadata.name);
    }
  };
  const reconcile = async (_note, ctx) => {
    await ctx.get(Secret, "key", { hold: true });
    await ctx.patch(Secret, "key", (draft) => void (draft.metadata.labels = { used: "yes" }));
  };
  const controller = doing(reconcile, { writes: [Secret], finalize });
  const objects = [given(Secret, named("key")), given(Pod, pods)];

  const [patch] = (await replay(controller, { object, objects })).writes;
  expect(patch.result.metadata).toMatchObject({
    labels: { used: "yes" },
    finalizers: [expect.stringContaining("held-by")],
  });
  const deleted = given(Note, named("a", { metadata: { deletionTimestamp: "2030-01-01T00:00:00Z" } }));
  const run = await replay(controller, { object: deleted, objects });
  expect([run.outcome, summaries(run)]).toEqual(["finalized", ["client.delete Pod default/b"]]);
});

test.each([
  [undefined, { object }, "Check the import"],
  [notes, {}, "needs either"],
  [notes, { object, record }, "needs either"],
  [notes, { object, objcts: [] }, "objcts"],
  [notes, { object: named("a") }, "must be one object"],
  [notes, { object, objects: [named("a")] }, "lists of what given"],
  [notes, { object, objects: [given(Secret, "not served")] }, "Only an optional kind"],
  [notes, { object: given(Secret, named("a")) }, "reconciles only Note"],
  [notes, { record: {} }, "path of a saved record"],
  [notes, { record: { ...record, object: {} } }, "lacks its name"],
  [notes, { record: new URL("absent.json", import.meta.url) }, /absent\.json.*ENOENT/],
  [notes, { record: import.meta.dirname }, "not a file"],
  [notes, { record: new URL(import.meta.url) }, "not a Trimtab record"],
  [
    createOperator({
      name: "two",
      controllers: ["A", "B"].map((condition) =>
        doing(() => undefined, { name: condition.toLowerCase(), condition }),
      ),
    }),
    { object },
    "Several controllers",
  ],
])("bad input %# is refused with its cause", async (code, options, message) => {
  await expect(replay(code, options)).rejects.toThrow(message);
});
