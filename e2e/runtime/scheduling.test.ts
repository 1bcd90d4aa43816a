import { defineController } from "@trimtab/core";
import { ConfigMap } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { Part, Widget } from "./resources.ts";
import { condition, gate, stage } from "./stage.ts";

const range = (count) => Array.from({ length: count }, (_, index) => `w${String(index).padStart(2, "0")}`);

describe("triggers", () => {
  test("spec, labels and annotations run an object, and someone's write to status does not", async () => {
    const s = await stage();
    await s.start(defineController(Widget, { reconcile() {} }));
    await s.widget("a");
    const edits = [
      { spec: { size: 2 } },
      { metadata: { labels: { a: "b" } } },
      { metadata: { annotations: { a: "b" } } },
    ];
    for (const [index, edit] of edits.entries()) {
      await s.ended("a", index + 1);
      await s.patch(Widget, "a", edit);
    }
    await s.ended("a", 4);
    await s.patch(Widget, "a", { status: { text: "theirs" } }, { subresource: "status" });
    await s.flush();
    expect(s.runs("a").map(({ causes }) => causes[0].paths)).toEqual([
      undefined,
      ["spec.size"],
      ["metadata.labels"],
      ["metadata.annotations"],
    ]);
  });

  test("any change runs a kind with no generation, except the object's own write", async () => {
    const s = await stage();
    await s.start(
      defineController(ConfigMap, {
        selector: { labels: "mine" },
        writes: [ConfigMap],
        reconcile: async ({ metadata }, ctx) =>
          void (await ctx.patch(ConfigMap, metadata.name, { data: { stamp: String(Math.random()) } })),
        finalize() {},
      }),
    );
    await s.create(ConfigMap, "a", { metadata: { labels: { mine: "" } } });
    await s.ignored("a", 3);
    await s.patch(ConfigMap, "a", { data: { theirs: "1" } });
    await s.ended("a", 2);
    await s.delete(ConfigMap, "a");
    await s.gone(ConfigMap, "a");
    expect(s.runs("a").length).toBeLessThanOrEqual(4);
  });

  test("the last of a burst of edits is seen, and no two runs of an object overlap", async () => {
    const s = await stage();
    const active = new Set();
    let overlaps = 0;
    await s.start(
      defineController(Widget, {
        async reconcile({ metadata, spec }, ctx) {
          if (active.has(metadata.name)) overlaps++;
          active.add(metadata.name);
          await ctx.saveStatus({ count: spec.size });
          active.delete(metadata.name);
        },
      }),
    );
    await Promise.all(
      range(4).map(async (name) => {
        await s.widget(name);
        for (let size = 2; size <= 15; size++) await s.patch(Widget, name, { spec: { size } });
        expect((await s.ready(name)).status.count).toBe(15);
      }),
    );
    expect(overlaps).toBe(0);
  });
});

describe("the queue", () => {
  test("sixteen objects run at once, and a fresh edit goes ahead of the start-up backlog", async () => {
    const s = await stage();
    await Promise.all(range(40).map((name) => s.widget(name)));
    const { opened, open } = gate();
    await s.start(defineController(Widget, { reconcile: () => opened }));
    await waitFor(() => s.runs().length === 16);
    await s.patch(Widget, "w39", { spec: { size: 2 } });
    await s.patch(Widget, "w39", { status: { text: "marker" } }, { subresource: "status" });
    await s.ignored("w39", 1);
    expect(s.runs()).toHaveLength(16);
    open();
    await waitFor(() => s.ends().length === 40);
    expect(s.runs().findIndex(({ run }) => run.object.name === "w39")).toBeLessThan(18);
    expect(s.causes("w39")).toEqual(["startup+edited"]);
  });

  test("a child's progress waits behind fresh changes, and its readiness does not", async () => {
    const s = await stage();
    const { opened, open } = gate();
    await s.start(
      defineController(Widget, {
        owns: [Part],
        concurrency: 1,
        async reconcile({ metadata: { name } }, ctx) {
          if (name === "busy") await opened;
          else await ctx.apply(Part, { metadata: { name }, spec: {} });
        },
      }),
    );
    for (const name of ["slow", "done"]) await s.ready((await s.widget(name)).metadata.name);
    const report = (name, status) => s.patch(Part, name, { status }, { subresource: "status" });
    const lastTransitionTime = "2030-01-01T00:00:00Z";
    const ready = (status) => ({
      observedGeneration: 1,
      conditions: [{ type: "Ready", status, reason: "Told", message: "", lastTransitionTime }],
    });
    for (const name of ["slow", "done"]) await report(name, ready("False"));
    await Promise.all([s.ended("slow", 2), s.ended("done", 2)]);

    await s.widget("busy");
    await waitFor(() => s.runs("busy").length === 1);
    await report("slow", { text: "half way" });
    await report("done", ready("True"));
    await waitFor(() => s.of("queue").at(-1)?.waiting === 2);
    open();
    await s.ended("slow", 3);
    expect(
      s
        .runs()
        .slice(-2)
        .map(({ run }) => run.object.name),
    ).toEqual(["done", "slow"]);
  });

  test("after a restart, what changed meanwhile goes ahead of what was served", async () => {
    const s = await stage();
    const controller = defineController(Widget, { concurrency: 1, reconcile() {} });
    await Promise.all(range(5).map((name) => s.widget(name)));
    const first = await s.start(controller);
    await waitFor(() => s.ends().length === 5);
    await first.stop();
    await s.patch(Widget, "w03", { spec: { size: 2 } });
    await s.widget("w05");
    await s.start(controller);
    await waitFor(() => s.ends().length === 11);
    const order = s.runs().map(({ run }) => run.object.name);
    expect(order.slice(5)).toEqual(["w03", "w05", "w00", "w01", "w02", "w04"]);
  });

  test("a copy of ctx has its signal and its client", async () => {
    const s = await stage();
    const seen = [];
    const reconcile = (_, ctx) => void seen.push({ ...ctx }, ctx);
    await s.start(defineController(Widget, { reconcile }));
    await s.widget("a");
    const [copy, ctx] = await waitFor(() => seen.length > 0 && seen);
    expect(copy.signal).toBeInstanceOf(AbortSignal);
    expect([copy.signal === ctx.signal, copy.client === ctx.client, copy.client.namespace]).toEqual([
      true,
      true,
      s.namespace,
    ]);
  });

  test("a timeout aborts the signal and frees the slot, but the object stays locked, and its ctx refuses writes", async () => {
    const s = await stage();
    const { opened, open } = gate();
    let hung;
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        concurrency: 1,
        timeout: { milliseconds: 300 },
        async reconcile({ metadata }, ctx) {
          if (metadata.name !== "hung" || hung) return;
          hung = ctx;
          ctx.setStatus({ id: "kept" });
          await opened;
        },
      }),
    );
    await s.widget("hung");
    await s.widget("other");
    await s.ready("other");
    const timedOut = await s.reason("hung", "Timeout");
    expect([timedOut.status.id, hung.signal.reason.name]).toEqual(["kept", "TimeoutError"]);
    expect(condition(timedOut).message).toContain("took longer than 300 ms");
    await expect(hung.apply(ConfigMap, { metadata: { name: "late" } })).rejects.toThrow("its run has ended");
    await expect(hung.client.create(ConfigMap, { metadata: { name: "late" } })).rejects.toThrow(
      "its run has ended",
    );
    expect(() => hung.setStatus({ id: "late" })).toThrow("its run has ended");

    await s.patch(Widget, "hung", { spec: { size: 2 } });
    await s.flush();
    expect(s.runs("hung")).toHaveLength(1);
    open();
    await s.ready("hung");
    expect(await s.get(ConfigMap, "late")).toBeUndefined();
  });

  test("deleting an object aborts its run", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        reconcile: (_, { signal }) => new Promise((end) => (signal.onabort = () => end())),
      }),
    );
    await s.widget("a");
    await waitFor(() => s.runs("a").length === 1);
    await s.delete(Widget, "a");
    expect((await s.ended("a", 1)).outcome).toBe("cancelled");
    s.expectQuietLog();
  });

  test("failures back off, and a namesake inherits no backoff, timer or subscription", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        reads: [ConfigMap],
        async reconcile({ spec }, ctx) {
          if (spec.text === "two") return;
          await ctx.get(ConfigMap, "c");
          if (spec.text === "one") throw new Error("It broke");
        },
      }),
    );
    await s.widget("witness", { text: "witness" });
    await s.ended("witness", 1);
    await s.widget("a");
    await s.ended("a", 3);
    const delays = s.ends("a").map(({ next }) => next.delay);
    expect(delays[0] < delays[1] && delays[1] < delays[2]).toBe(true);
    await s.delete(Widget, "a");
    const { uid } = (await s.widget("a", { text: "two" })).metadata;
    await s.ready("a");
    await s.create(ConfigMap, "c");
    await s.ended("witness", 2);
    await s.flush();
    expect(s.runs("a").filter(({ run }) => run.object.uid === uid)).toMatchObject([
      { attempt: 1, causes: [{ type: "created" }] },
    ]);
  });
});

describe("timers", () => {
  test("the earliest call wins, each run replaces the timer, and months are fine", async () => {
    const s = await stage();
    let runs = 0;
    await s.start(
      defineController(Widget, {
        reconcile({ metadata, spec }, ctx) {
          if (metadata.name !== "a" || spec.text === "two") return;
          ctx.requeueAfter({ days: 90 });
          if (++runs === 1) ctx.requeueAfter({ seconds: 0 });
          ctx.requeueAfter({ days: 100 });
          if (runs === 2) return ctx.wait("Polling", "", { retryAfter: { milliseconds: 20 } });
        },
      }),
    );
    await s.widget("a");
    await s.ended("a", 3);
    await s.flush();
    await s.patch(Widget, "a", { spec: { text: "two" } });
    await s.ended("a", 4);
    expect(s.ends("a").map(({ next }) => next?.delay)).toEqual([0, 20, 90 * 86_400_000, undefined]);
    expect(s.causes("a")).toEqual(["created", "timer", "timer", "edited"]);
  });

  test("a resync runs an object that did not change, and writes nothing", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        resync: { milliseconds: 50 },
        reconcile: (_, ctx) => ctx.event("Seen", ""),
      }),
    );
    await s.widget("a");
    await s.ended("a", 4);
    expect(s.causes("a").slice(0, 4)).toEqual(["created", "resync", "resync", "resync"]);
    expect(s.writes()).toHaveLength(2);
  });
});
