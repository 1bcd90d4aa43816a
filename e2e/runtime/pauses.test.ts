import { createOperator, defineController } from "@trimtab/core";
import { describeOperator } from "@trimtab/core/description";
import { ConfigMap, Event, Secret, ServiceAccount } from "@trimtab/core/kinds";
import { gateway } from "@trimtab/gateway";
import { waitFor } from "@trimtab/testing";
import fc from "fast-check";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Part, Widget } from "./resources.ts";
import { condition, gate, stage } from "./stage.ts";

const PAUSED = "trimtab.dev/paused";
const pausedFor = (reason) => ({ annotations: { [PAUSED]: reason } });

const copier = (options = {}) =>
  defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ metadata: { name }, spec }, ctx) {
      await ctx.apply(ConfigMap, { metadata: { name }, data: { text: spec.text } });
    },
    ...options,
  });

async function pausing() {
  const s = await stage();
  const annotate = (name, value, kind = Widget) => s.patch(kind, name, { metadata: pausedFor(value) });
  const acknowledged = (name, kind = Widget) =>
    s.until(kind, name, (it) => condition(it, "Paused")?.observedGeneration === it.metadata.generation);
  return Object.assign(s, {
    annotate,
    acknowledged,
    pause: (name, reason = "true") => annotate(name, reason).then(() => acknowledged(name)),
    resume: (name, kind = Widget) => annotate(name, null, kind),
    told: (name) => s.states(name).filter((state) => state !== "seen" && state !== "deleting"),
    missed: (name, kind) =>
      waitFor(() => s.of("ignored", name).find((it) => it.reason === "paused" && it.changed?.kind === kind)),
    notices: async () =>
      (await s.list(Event))
        .map(({ reason, note, series }) => `${reason} ${series?.count ?? 1}: ${note}`)
        .sort(),
    /** The writes so far, once a new object has been through the same watch and queue. */
    async settledWrites() {
      await s.flush();
      return s.writes().filter((write) => !/flush-|leases/.test(write));
    },
  });
}

test("a fix by hand outlasts a failover and a restart, at no cost in writes, and a resume catches up", async () => {
  const s = await pausing();
  const options = { leaderElection: { namespace: s.namespace } };
  const first = await s.start(copier(), options);
  await s.widget("a");
  const ready = condition(await s.ready("a"));
  const second = await s.start(copier(), options);

  await s.pause("a", "mending <it>\nby hand");
  await s.patch(ConfigMap, "a", { data: { text: "by hand" } });
  await s.missed("a", "ConfigMap");
  await s.patch(Widget, "a", { spec: { text: "two" } });
  const paused = await s.acknowledged("a");
  expect(condition(paused, "Paused")).toMatchObject({
    ...{ status: "True", reason: "PausedByAnnotation", message: "mending <it>\nby hand" },
  });
  expect([paused.metadata.generation, paused.status.observedGeneration]).toEqual([2, 1]);
  expect(condition(paused)).toEqual(ready);

  s.proxy.clearLog();
  await first.stop();
  await waitFor(() => second.isLeader && s.told("a").length === 2);
  expect(await s.settledWrites()).toEqual([]);
  await second.stop();
  await second.start();
  await waitFor(() => s.told("a").length === 3);
  expect(await s.settledWrites()).toEqual([]);
  expect(s.runs("a")).toHaveLength(1);
  expect((await s.get(ConfigMap, "a")).data.text).toBe("by hand");

  await s.resume("a");
  expect(condition(await s.ready("a"), "Paused")).toBeUndefined();
  expect((await s.get(ConfigMap, "a")).data.text).toBe("two");
  expect(s.causes("a").slice(1)).toEqual(["resumed+edited"]);
  expect(await s.notices()).toEqual(["Paused 1: mending <it>\nby hand", "Resumed 1: Its pause has ended"]);
  const lines = s.logs.filter(({ level, object }) => level === "info" && object?.endsWith("/a"));
  expect(lines.map(({ message }) => message).filter((it) => /^(Paused|Resumed)/.test(it))).toEqual([
    ...Array(3).fill("Paused: mending <it>\nby hand"),
    "Resumed",
  ]);
  s.expectQuietLog();
});

test("a pause that begins or ends while no operator runs is seen by the next", async () => {
  const s = await pausing();
  await s.widget("a", {}, pausedFor(""));
  await s.widget("b", {}, pausedFor("false"));
  const operator = await s.start(copier({ finalize() {} }));
  await s.ready("b");
  const paused = await s.acknowledged("a");
  expect([paused.metadata.finalizers, condition(paused), s.runs("a")]).toEqual([undefined, undefined, []]);
  expect(await s.notices()).toEqual([`Paused 1: It has the annotation ${PAUSED}`]);

  await operator.stop();
  await s.resume("a");
  await operator.start();
  await s.ready("a");
  await s.until(Widget, "a", (it) => !condition(it, "Paused"));
});

test("however fast pauses, edits and resumes follow each other, each object ends as its annotation says", async () => {
  const s = await pausing();
  await s.start([copier(), defineController(Widget, { name: "dns", condition: "DnsReady", reconcile() {} })]);
  const steps = fc.array(fc.constantFrom("true", "why", null, "false", "edit"), {
    minLength: 8,
    maxLength: 8,
  });
  const play = async (history, index) => {
    const name = `w${index}`;
    let object = await s.widget(name);
    for (const [at, step] of history.entries())
      object = await (step === "edit"
        ? s.patch(Widget, name, { spec: { text: `t${at}` } })
        : s.annotate(name, step));
    if (["true", "why"].includes(object.metadata.annotations?.[PAUSED])) await s.acknowledged(name);
    await s.resume(name);
    await s.ready(name);
    await s.until(Widget, name, (it) => !condition(it, "Paused"));
    expect((await s.get(ConfigMap, name)).data.text).toBe(object.spec.text);
  };
  await Promise.all(fc.sample(steps, { seed: 1, numRuns: 8 }).map(play));
  s.expectQuietLog();
});

test("a run in progress is cut short, and writes neither a child nor its status nor its Events", async () => {
  const s = await pausing();
  const { opened, open } = gate();
  let refusal;
  const reconcile = async (_, ctx) => {
    ctx.setStatus({ id: "half" });
    ctx.event("Begun", "It has begun");
    await opened;
    await ctx.apply(ConfigMap, { metadata: { name: "late" } }).catch((error) => (refusal = error.message));
  };
  await s.start(copier({ reconcile }));
  await s.widget("a");
  await waitFor(() => s.runs("a")[0]);
  const paused = await s.pause("a", "stop");
  expect(s.ends("a")).toMatchObject([{ outcome: "cancelled", reason: "Paused", writes: 0 }]);
  open();
  expect(await waitFor(() => refusal)).toContain("paused during the run");
  expect([paused.status.id, await s.list(ConfigMap), await s.notices()]).toEqual([
    undefined,
    [],
    ["Paused 1: stop"],
  ]);
  s.expectQuietLog();
});

test("a pause that comes after finalize has returned still keeps the finalizer on", async () => {
  const s = await pausing();
  await s.start(copier({ finalize: (_, ctx) => ctx.setStatus({ id: "cleaned" }) }));
  await s.widget("a");
  await s.ready("a");
  const held = s.proxy.inject({ match: { subresource: "status" }, hold: "replies" });
  await s.delete(Widget, "a");
  await waitFor(() => held.hits > 0);
  await s.annotate("a", "wait");
  await waitFor(() => s.told("a")[0]);
  held.clear();
  expect((await s.acknowledged("a")).metadata.finalizers).toHaveLength(1);
  expect(s.ends("a").at(-1)).toMatchObject({ outcome: "cancelled", reason: "Paused" });
});

test("a pause holds a deletion, says so, and ends the diagnosis of a stuck finalizer", async () => {
  const s = await pausing();
  let isBroken = true;
  const finalize = () => {
    if (isBroken) throw new Error("Not yet");
  };
  await s.start(copier({ finalize, timeout: { milliseconds: 500 } }));
  await s.widget("a");
  await s.ready("a");
  await s.delete(Widget, "a");
  const { id } = await waitFor(() => s.diagnoses().find(({ type }) => type === "stuck-finalizer"));
  expect(condition(await s.pause("a", "keep it"), "Paused")).toMatchObject({
    reason: "DeletionPaused",
    message: "Its deletion waits until it is resumed. keep it",
  });
  expect(s.of("diagnosis-ended").map((it) => it.id)).toContain(id);
  expect(s.of("object", "a")).toMatchObject([
    { state: "seen" },
    { state: "deleting" },
    { pause: { reason: "keep it", holdsDeletion: true } },
  ]);

  // The time of the pause does not count.
  const resumed = Date.now();
  await s.resume("a");
  await waitFor(() => s.diagnoses().length === 2);
  expect(Date.now() - resumed).toBeGreaterThan(900);
  isBroken = false;
  await s.gone(Widget, "a");
});

test("one edit that both deselects and pauses an object cuts its run short", async () => {
  const s = await pausing();
  const { opened } = gate();
  await s.start(copier({ selector: { labels: "!other" }, reconcile: () => opened }));
  await s.widget("a");
  await waitFor(() => s.runs("a")[0]);
  await s.patch(Widget, "a", { metadata: { labels: { other: "yes" }, ...pausedFor("true") } });
  expect(await s.ended("a", 1)).toMatchObject({ outcome: "cancelled", reason: "Paused" });
  expect(condition(await s.get(Widget, "a"))).toBeUndefined();
});

test("a filter hides neither a pause nor its end, and a deselected object is not finalized during one", async () => {
  const s = await pausing();
  const finalized = [];
  await s.start(
    copier({
      selector: { labels: "!other" },
      finalizeDeselected: true,
      triggers: { object: () => false },
      finalize: ({ metadata }) => void finalized.push(metadata.name),
    }),
  );
  await s.widget("a");
  await s.ready("a");
  await s.pause("a");
  await s.patch(Widget, "a", { spec: { text: "two" } });
  await s.acknowledged("a");
  await s.resume("a");
  await s.until(ConfigMap, "a", ({ data }) => data.text === "two");

  await s.pause("a");
  await s.patch(Widget, "a", { metadata: { labels: { other: "yes" } } });
  await waitFor(() => s.told("a").slice(-2).join() === "paused,paused");
  await s.flush();
  expect(finalized).toEqual([]);
  await s.resume("a");
  await s.until(Widget, "a", (it) => !it.metadata.finalizers && !condition(it, "Paused"));
  expect(finalized).toEqual(["a"]);
});

test("controllers of one kind share the condition, and a handler's own of that name comes back", async () => {
  const s = await pausing();
  const own = { type: "Paused", status: "False", reason: "Serving" } as const;
  await s.start([
    copier({ reconcile: (_, ctx) => ctx.setCondition(own) }),
    defineController(Widget, { name: "dns", condition: "DnsReady", reconcile() {} }),
  ]);
  await s.widget("a");
  await s.until(Widget, "a", (it) => condition(it) && condition(it, "DnsReady"));
  await s.annotate("a", "x".repeat(100_000));
  const paused = await s.until(Widget, "a", (it) => condition(it, "Paused").status === "True");
  expect(condition(paused, "Paused").message.length).toBeLessThan(1000);
  await waitFor(async () => (await s.notices()).length === 2);
  await s.resume("a");
  await s.until(Widget, "a", (it) => condition(it, "Paused")?.reason === "Serving");
  s.expectQuietLog();
});

test("a kind with no conditions gets an Event, once, and another controller's Paused is left alone", async () => {
  const s = await pausing();
  const theirs = { type: "Paused", status: "False", reason: "NotPaused", message: "" };
  await s.create(Part, "p", { spec: {}, metadata: pausedFor("part") });
  const conditions = [{ ...theirs, lastTransitionTime: "2020-01-01T00:00:00Z" }];
  await s.patch(Part, "p", { status: { conditions } }, { subresource: "status" });
  await s.create(ServiceAccount, "robot", { metadata: pausedFor("robot") });
  const { group, version, apiVersion, kind, plural, scope } = Part;
  const operator = await s.start([
    copier(),
    defineController(ServiceAccount, { reconcile() {} }),
    defineController(
      { group, version, apiVersion, kind, plural, scope },
      { condition: "Seen", reconcile() {} },
    ),
  ]);
  await waitFor(async () => (await s.notices()).join() === "Paused 1: part,Paused 1: robot");

  await operator.stop();
  s.proxy.clearLog();
  await operator.start();
  await waitFor(() => s.proxy.requests.filter(({ resource }) => resource === "events").length === 2);
  expect(await s.settledWrites()).toEqual([]);
  expect((await s.get(Part, "p")).status.conditions).toEqual(conditions);

  await s.resume("robot", ServiceAccount);
  await s.ended("robot", 1);
  await s.annotate("robot", "robot", ServiceAccount);
  await waitFor(async () => (await s.notices()).includes("Paused 2: robot"));
});

test("a paused object keeps its children's shard, and its holds when it is let go by hand", async () => {
  const s = await pausing();
  const controller = copier({
    writes: [Secret],
    async reconcile({ metadata: { name } }, ctx) {
      await ctx.get(Secret, name, { hold: true });
      await ctx.apply(ConfigMap, { metadata: { name } });
    },
    finalize() {},
  });
  const first = await s.start(controller, { shard: "default" });
  for (const name of ["a", "b", "held"]) {
    await s.create(Secret, name);
    await s.widget(name);
    await s.ready(name);
  }
  await s.pause("a");
  await s.pause("held");
  await s.patch(Widget, "held", { metadata: { finalizers: ["example.com/other"] } });
  await s.delete(Widget, "held");
  for (const name of "ab")
    await s.patch(Widget, name, { metadata: { labels: { "trimtab.dev/shard": "far" } } });
  await s.start(controller, { shard: "far" });
  const shardOf = ({ metadata }) => metadata.labels["trimtab.dev/shard"];
  await s.until(ConfigMap, "b", (it) => shardOf(it) === "far");
  await s.ended("b", 2);
  expect(shardOf(await s.get(ConfigMap, "a"))).toBeUndefined();
  expect((await s.get(Secret, "held")).metadata.finalizers).toHaveLength(1);

  for (const name of ["a", "held"]) await s.resume(name);
  await s.until(ConfigMap, "a", (it) => shardOf(it) === "far");
  await s.until(Secret, "held", ({ metadata }) => !metadata.finalizers);
  await first.stop();
});

test("a plugin's pause is the annotation, a refusal is told, and a paused object does not run by hand", async () => {
  const s = await pausing();
  await s.start(copier());
  await s.widget("a");
  await s.ready("a");
  const act = async (type, more = {}) => {
    const count = s.of("action-ended").length;
    expect(s.host.act({ type, controller: "widget", namespace: s.namespace, name: "a", ...more })).toBe(true);
    return (await waitFor(() => s.of("action-ended")[count])).error?.message;
  };
  expect(s.host.act({ type: "pause", controller: "widget", namespace: s.namespace, name: "nobody" })).toBe(
    false,
  );
  s.proxy.inject({ match: { verb: "patch", resource: "widgets" }, status: 403, times: 1 });
  expect(await act("pause")).toMatch(/forbidden|may not/i);
  expect(await act("pause", { reason: "false" })).toContain("would mean that the object is not paused");
  expect(await act("pause", { reason: "why" })).toBeUndefined();
  expect(await act("pause")).toBeUndefined();
  expect((await s.acknowledged("a")).metadata.annotations[PAUSED]).toBe("why");
  expect(await act("reconcile")).toBe("It is paused. Resume it first.");
  expect(await act("resume")).toBeUndefined();
  await s.ended("a", 2);
  expect(s.causes("a")).toEqual(["created", "resumed"]);
  expect(s.of("ignored", "a").filter(({ reason }) => reason === "paused")).toEqual([]);
});

test("the generated permissions allow a pause's writes, and with a gateway's actions the annotation", async () => {
  const s = await pausing();
  const controllers = [defineController(Widget, { reconcile() {} })];
  const operatorWith = (plugin) =>
    createOperator({ name: "test", controllers, namespaces: [s.namespace], plugins: [plugin] });
  const [role] = describeOperator(operatorWith(gateway())).rbac({ account: { name: "a", namespace: "a" } });
  expect(role.rules.find(({ resources }) => resources[0] === "widgets").verbs).not.toContain("patch");
  const { kubeconfig } = await plane.serviceAccountFor(operatorWith(gateway({ actions: true })));
  await s.start(controllers, { kubeconfig });
  await s.widget("a");
  await s.ready("a");
  s.host.act({ type: "pause", controller: "widget", namespace: s.namespace, name: "a" });
  await s.acknowledged("a");
  expect(await s.notices()).toHaveLength(1);
  s.expectQuietLog();
});
