import { defineController, defineWebhook, defineResource, TerminalError, z } from "@trimtab/core";
import { Namespace } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { condition, gate, stage } from "./stage.ts";

const OURS = "test.trimtab.dev/widget";

function cleaner(options = {}, kind = Widget) {
  const finalized = [];
  const controller = defineController(kind, {
    reconcile() {},
    finalize: ({ metadata }) => void finalized.push(metadata.name),
    ...options,
  });
  return { controller, finalized };
}

test("the finalizer is stored before the first reconcile, and a failure to store it runs nothing", async () => {
  const s = await stage();
  const seen = [];
  await s.start(
    cleaner({ reconcile: async () => void seen.push((await s.get(Widget, "a")).metadata.finalizers) })
      .controller,
  );
  const refusal = s.proxy.inject({ match: { verb: "patch", subresource: "" }, status: 403 });
  await s.widget("a");
  await s.ended("a", 2);
  expect(seen).toEqual([]);
  refusal.clear();
  await s.ready("a");
  expect(seen).toEqual([[OURS]]);
});

test("only a plain return takes the finalizer off", async () => {
  const s = await stage();
  const finalize = ({ spec }, ctx) => {
    if (spec.text === "one") return ctx.wait("Draining", "");
    if (spec.text === "fail") throw new Error("It broke");
    if (spec.text === "stall") throw new TerminalError("It cannot work");
  };
  await s.start(cleaner({ finalize }).controller);
  await s.widget("a");
  await s.ready("a");
  await s.delete(Widget, "a");
  for (const [reason, text] of [
    ["Draining", "fail"],
    ["Error", "stall"],
    ["TerminalError", "done"],
  ]) {
    expect((await s.reason("a", reason)).metadata.finalizers).toEqual([OURS]);
    await s.patch(Widget, "a", { spec: { text } });
  }
  await s.gone(Widget, "a");
});

test("others' finalizers survive ours going on and off, even when they change in between", async () => {
  const s = await stage();
  const { controller, finalized } = cleaner();
  await s.start(controller);
  const interfere = (edit) =>
    s.proxy.inject({
      match: { verb: "patch", subresource: "" },
      times: 1,
      before: async () => void (await s.patch(Widget, "a", [edit], { type: "json" })),
    });
  interfere({ op: "add", path: "/metadata/finalizers", value: ["example.com/one", "example.com/two"] });
  await s.widget("a");
  expect((await s.ready("a")).metadata.finalizers).toEqual(["example.com/one", "example.com/two", OURS]);
  interfere({ op: "remove", path: "/metadata/finalizers/0" });
  await s.delete(Widget, "a");
  await s.until(Widget, "a", ({ metadata }) => metadata.finalizers.join() === "example.com/two");
  await s.flush();
  expect(finalized).toEqual(["a"]);
  s.expectQuietLog();
});

test("an object that is deleted just before its finalizer goes on is neither reconciled nor brought back", async () => {
  const s = await stage();
  let reconciled = false;
  await s.start(cleaner({ reconcile: () => void (reconciled = true) }).controller);
  s.proxy.inject({
    match: { verb: "patch" },
    times: 1,
    before: async () => void (await s.delete(Widget, "a")),
  });
  await s.widget("a");
  expect((await s.ended("a", 1)).outcome).toBe("cancelled");
  expect([reconciled, await s.get(Widget, "a")]).toEqual([false, undefined]);
});

test("a finalizer that someone removes is put back", async () => {
  const s = await stage();
  await s.start(cleaner().controller);
  await s.widget("a");
  await s.ready("a");
  await s.patch(Widget, "a", { metadata: { finalizers: null } });
  await s.until(Widget, "a", ({ metadata }) => metadata.finalizers?.includes(OURS));
});

test("an object that was deleted under an earlier operator's finalizer is finalized at the start", async () => {
  const s = await stage();
  await s.widget("a", {}, { finalizers: ["example.com/legacy"] });
  await s.delete(Widget, "a");
  const { controller, finalized } = cleaner({ finalizer: "example.com/legacy" });
  await s.start(controller);
  await s.gone(Widget, "a");
  expect(finalized).toEqual(["a"]);
});

test("the finalizer comes off in a terminating namespace, where Events are refused", async () => {
  const s = await stage();
  await s.start(cleaner({ finalize: (_widget, ctx) => ctx.event("Cleaned", "") }).controller);
  await s.widget("a");
  await s.ready("a");
  await plane.client.delete(Namespace, s.namespace);
  await s.gone(Widget, "a");
  expect(s.proxy.writes.find(({ resource }) => resource === "events").status).toBe(403);
  s.expectQuietLog();
});

test("an object that does not fit the schema is stalled and still finalized, and the rest go on", async () => {
  const s = await stage();
  const { group, version, kind } = Widget;
  const Stricter = defineResource({ group, version, kind, spec: z.object({ size: z.int().max(5) }) });
  const reconciled = [];
  const { controller, finalized } = cleaner(
    { reconcile: ({ metadata }) => void reconciled.push(metadata.name) },
    Stricter,
  );
  await s.widget("bad", { size: 9 });
  await s.widget("good");
  await s.start(controller);
  await s.ready("good");
  expect(condition(await s.reason("bad", "InvalidSpec"), "Stalled").message).toMatch(
    /spec\.size: .*5.*Correct it/,
  );
  await s.delete(Widget, "bad");
  await s.gone(Widget, "bad");
  expect([reconciled, finalized]).toEqual([["good"], ["bad"]]);
});

describe("an object that stops matching the selector", () => {
  const labels = { mine: "yes" };
  const deselect = (s, name) => s.patch(Widget, name, { metadata: { labels: { mine: "no" } } });

  test("is left as it is, and is finalized when it is deleted, also while the operator is down", async () => {
    const s = await stage();
    const { controller, finalized } = cleaner({ selector: { labels } });
    const operator = await s.start(controller);
    for (const name of ["a", "b"]) {
      await s.widget(name, {}, { labels });
      await s.ready(name);
      await deselect(s, name);
    }
    const edited = await s.patch(Widget, "a", { spec: { text: "two" } });
    await s.flush(labels);
    expect(await s.get(Widget, "a")).toEqual(edited);

    await s.delete(Widget, "a");
    await s.gone(Widget, "a");
    await operator.stop();
    await s.delete(Widget, "b");
    await operator.start();
    await s.gone(Widget, "b");
    expect(finalized).toEqual(["a", "b"]);
  });

  test("is finalized at once if the controller asks, and taken up again when it matches again", async () => {
    const s = await stage();
    const { controller, finalized } = cleaner({ selector: { labels }, finalizeDeselected: true });
    await s.start(controller);
    await s.widget("a", {}, { labels });
    await s.ready("a");
    await deselect(s, "a");
    await s.until(Widget, "a", ({ metadata }) => !metadata.finalizers);
    await s.patch(Widget, "a", { metadata: { labels } });
    await s.until(Widget, "a", ({ metadata }) => metadata.finalizers?.includes(OURS));
    expect(finalized).toEqual(["a"]);
  });

  test("is not confused with one whose watch merely lags", async () => {
    const s = await stage();
    const { controller, finalized } = cleaner({ selector: { labels }, finalizeDeselected: true });
    await s.start(controller);
    const lag = s.proxy.inject({ match: { metadataOnly: false }, hold: "events" });
    await s.widget("a", {}, { labels, finalizers: [OURS] });
    await waitFor(() =>
      s.proxy.requests.some(({ query, status }) => query.fieldSelector === "metadata.name=a" && status),
    );
    lag.clear();
    await s.ready("a");
    expect(finalized).toEqual([]);
  });
});

describe("an object whose deletion overtook the finalizer", () => {
  /** Begins to delete a new Widget "a". `finish` lets the server go on, and resolves once that is gone. */
  async function halfDeleted() {
    const s = await stage();
    const [deleting, going] = [gate(), gate()];
    // The API server has found no finalizer by the time it asks a webhook.
    const slow = defineWebhook(Widget, {
      operations: ["DELETE"],
      validate: () => (deleting.open(), going.opened),
    });
    await s.start([], { name: "slow", webhooks: [slow] });
    const { uid } = (await s.widget("a", { text: "first" })).metadata;
    const deleted = s.delete(Widget, "a");
    await deleting.opened;
    const finish = async () => (going.open(), expect(await deleted).toBe("deleted"));
    return { s, uid, finish };
  }

  /** Resolves during the first `finalize`. That waits for `fail`, and only `failures` of them throw. */
  async function overtaken(failures = 1) {
    const { s, uid, finish } = await halfDeleted();
    const failing = gate();
    const calls = [];
    const operator = await s.start(
      defineController(Widget, {
        reconcile: ({ spec }) => void calls.push(`reconcile ${spec.text}`),
        async finalize({ spec }) {
          if (calls.push(`finalize ${spec.text}`) > 1 + failures) return;
          await failing.opened;
          throw new Error("Not yet");
        },
      }),
    );
    await waitFor(() => calls.length > 0);
    await finish();
    await waitFor(() => calls.length > 1);
    const warnings = () =>
      s
        .problems()
        .map(({ message }) => message)
        .filter((text) => text.includes("by hand"));
    return { s, uid, operator, calls, warnings, fail: failing.open };
  }

  test("is finalized all the same, before its namesake runs", async () => {
    const { s, calls, warnings, fail } = await overtaken();
    await s.widget("a", { text: "second" });
    fail();
    await s.ready("a");
    expect(calls).toEqual(["reconcile first", "finalize first", "finalize first", "reconcile second"]);
    expect(warnings()).toEqual([]);
  });

  test("is finalized first even if an answer shows its namesake before the watch shows its end", async () => {
    const { s, finish } = await halfDeleted();
    const [calls, replaced] = [[], gate()];
    await s.widget("witness");
    const operator = await s.start(
      defineController(Widget, {
        async reconcile({ metadata, spec }) {
          if (metadata.name === "witness") return;
          calls.push(`reconcile ${spec.text}`);
          await replaced.opened;
        },
        finalize: ({ spec }) => void calls.push(`finalize ${spec.text}`),
      }),
    );
    const enqueue = (name) => operator.enqueue(Widget, name, { namespace: s.namespace, reason: "test" });
    await s.ended("witness", 1);
    await waitFor(() => calls.length > 0);
    const held = s.proxy.inject({ hold: "events" });
    await finish();
    await s.widget("a", { text: "second" });
    // The status write is refused, and the read that follows finds the namesake. Then this has its turn.
    enqueue("a");
    replaced.open();
    expect((await s.ended("a", 1)).reason).toBe("Gone");
    enqueue("witness");
    await s.ended("witness", 2);
    held.clear();
    await s.ready("a");
    expect(calls).toEqual(["reconcile first", "finalize first", "reconcile second"]);
  });

  test("is given up once another replica has taken up its namesake", async () => {
    const { s, uid, calls, warnings, fail } = await overtaken();
    await s.widget("a", { text: "second" }, { finalizers: [OURS] });
    fail();
    await s.ready("a");
    expect(calls).toEqual(["reconcile first", "finalize first", "reconcile second"]);
    expect(warnings()).toEqual([expect.stringContaining(uid)]);
    expect(s.events.findLast((it) => (it.run ?? it).object?.uid === uid).state).toBe("gone");
  });

  test("is only named in the log if it was paused", async () => {
    const { s, finish } = await halfDeleted();
    await s.start(defineController(Widget, { reconcile() {}, finalize() {} }));
    await s.ready("a");
    await s.patch(Widget, "a", { metadata: { annotations: { "trimtab.dev/paused": "true" } } });
    await waitFor(() => s.states("a").includes("paused"));
    await finish();
    await waitFor(() => s.problems().some(({ message }) => message.includes("and it was paused")));
    expect(s.runs().map(({ handler }) => handler)).toEqual(["reconcile"]);
  });

  test("is named in the log if the operator stops first", async () => {
    const { uid, operator, warnings, fail } = await overtaken(Infinity);
    fail();
    await operator.stop();
    expect(warnings()).toEqual([expect.stringContaining(uid)]);
  });
});
