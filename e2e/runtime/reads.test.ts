import { defineController } from "@trimtab/core";
import { ConfigMap, Deployment, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Part, Widget } from "./resources.ts";
import { condition, gate, stage } from "./stage.ts";

const text = (value) => (it) => it.status?.text === value;

const reader = (list, options = {}) =>
  defineController(Widget, {
    [list]: [ConfigMap],
    async reconcile({ spec }, ctx) {
      ctx.setStatus({ text: (await ctx.get(ConfigMap, spec.text, options))?.data.value ?? "absent" });
    },
  });

describe("a read is a subscription", () => {
  test.for(["reads", "owns"])(
    "to an object's creation, edit and deletion, for a kind in %s",
    async (list) => {
      const s = await stage();
      await s.start(reader(list));
      await s.widget("a");
      await s.until(Widget, "a", text("absent"));
      await s.create(ConfigMap, "one", { data: { value: "1" } });
      await s.until(Widget, "a", text("1"));
      await s.patch(ConfigMap, "one", { data: { value: "2" } });
      await s.until(Widget, "a", text("2"));
      await s.delete(ConfigMap, "one");
      await s.until(Widget, "a", text("absent"));
      expect(
        s
          .runs("a")
          .slice(1)
          .map(({ causes: [cause] }) => `${cause.type} ${cause.change}`),
      ).toEqual(["read created", "read updated", "read deleted"]);
    },
  );

  test("that ends when a run no longer reads the object", async () => {
    const s = await stage();
    await s.create(ConfigMap, "one", { data: { value: "1" } });
    await s.start(reader("reads"));
    await s.widget("a");
    await s.widget("witness");
    await s.ready("a");
    await s.patch(Widget, "a", { spec: { text: "two" } });
    await s.ended("a", 2);
    await s.patch(ConfigMap, "one", { data: { value: "2" } });
    await s.until(Widget, "witness", text("2"));
    await s.flush();
    expect(s.causes("a")).toEqual(["created", "edited"]);
  });

  test("even to a change that lands while the run is still going", async () => {
    const s = await stage();
    const { opened, open } = gate();
    await s.create(ConfigMap, "one", { data: { value: "1" } });
    await s.start(
      defineController(Widget, {
        reads: [ConfigMap],
        async reconcile(_widget, ctx) {
          ctx.setStatus({ text: (await ctx.get(ConfigMap, "one")).data.value });
          ctx.log.info("Read");
          await opened;
        },
      }),
    );
    await s.widget("a");
    await waitFor(() => s.of("log", "a").length === 1);
    await s.patch(ConfigMap, "one", { data: { value: "2" } });
    open();
    await s.until(Widget, "a", text("2"));
  });

  test("to the objects that enter, change in and leave a list", async () => {
    const s = await stage();
    const labels = { pick: "me" };
    for (const name of "abcdef")
      await s.create(ConfigMap, name, { metadata: { labels }, data: { value: name } });
    await s.start(
      defineController(Widget, {
        reads: [ConfigMap],
        async reconcile(_widget, ctx) {
          ctx.setStatus({
            text: (await ctx.list(ConfigMap, { labels })).map(({ data }) => data.value).join(""),
          });
        },
      }),
    );
    await s.widget("w");
    await s.until(Widget, "w", text("abcdef"));
    s.proxy.clearLog();
    await s.create(ConfigMap, "unrelated");
    await s.create(ConfigMap, "g", { metadata: { labels }, data: { value: "g" } });
    await s.until(Widget, "w", text("abcdefg"));
    await s.patch(ConfigMap, "a", { data: { value: "A" } });
    await s.until(Widget, "w", text("Abcdefg"));
    await s.patch(ConfigMap, "b", { metadata: { labels: { pick: null } } });
    await s.until(Widget, "w", text("Acdefg"));
    expect(s.runs("w")).toHaveLength(4);
    const fetched = s.proxy.requests.filter(({ verb }) => verb === "get" || verb === "list");
    expect(fetched.map(({ name }) => name)).toEqual(["g", "a"]);
  });

  test("to an object in a namespace that the operator does not work in", async () => {
    const s = await stage();
    const namespace = await plane.namespace();
    await s.start(reader("reads", { namespace }));
    await s.widget("a");
    await s.until(Widget, "a", text("absent"));
    await plane.client.create(ConfigMap, { metadata: { name: "one", namespace }, data: { value: "far" } });
    await s.until(Widget, "a", text("far"));
    await s.delete(Widget, "a");
    await waitFor(() => !s.proxy.requests.some((it) => it.namespace === namespace && it.open));
  });

  test("that survives a deletion while the watch is down", async () => {
    const s = await stage();
    await s.create(ConfigMap, "one", { data: { value: "1" } });
    await s.start(reader("reads"));
    await s.widget("a");
    await s.until(Widget, "a", text("1"));
    const hold = s.proxy.inject({ match: { resource: "configmaps" }, hold: "events" });
    await s.delete(ConfigMap, "one");
    s.proxy.closeWatches({ match: { resource: "configmaps" }, status: 410 });
    hold.clear();
    await s.until(Widget, "a", text("absent"));
  });
});

describe("the cache", () => {
  test("never calls an existing object absent, though the watch has not shown it", async () => {
    const s = await stage();
    await s.start(reader("reads"));
    s.proxy.inject({ match: { resource: "configmaps" }, hold: "events" });
    await s.create(ConfigMap, "one", { data: { value: "1" } });
    await s.widget("a");
    expect((await s.ready("a")).status.text).toBe("1");
  });

  test("fetches only the body that was read, once, and only our children of an owned kind", async () => {
    const s = await stage();
    for (const name of ["wanted", "other"]) await s.create(Secret, name, { stringData: { key: name } });
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        reads: [Secret],
        reconcile: async (_widget, ctx) => void (await ctx.get(Secret, "wanted")),
      }),
    );
    for (const name of ["a", "b"]) {
      await s.widget(name);
      await s.ready(name);
    }
    const whole = s.proxy.requests.filter(
      ({ resource, metadataOnly }) => resource === "secrets" && !metadataOnly,
    );
    expect(whole.map(({ verb, name }) => `${verb} ${name}`)).toEqual(["get wanted"]);
    const selectors = s.proxy.requests
      .filter(({ resource }) => resource === "configmaps")
      .map(({ query, metadataOnly }) => `${metadataOnly ? "metadata" : "whole"} ${query.labelSelector}`);
    // A child that has only an ownerReference cannot be selected, so it is looked for in the others' metadata.
    expect(new Set(selectors)).toEqual(
      new Set(["whole trimtab.dev/operator=test", "metadata trimtab.dev/operator!=test"]),
    );
  });

  test("cannot be corrupted by a handler that mutates what it was given", async () => {
    const s = await stage();
    await s.create(ConfigMap, "read", { data: { value: "1" } });
    const seen = [];
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        async reconcile(widget, ctx) {
          const maps = [
            await ctx.apply(ConfigMap, { metadata: { name: "child" }, data: { value: "1" } }),
            await ctx.get(ConfigMap, "read"),
            ...(await ctx.list(ConfigMap)).filter(({ data }) => data.value),
            ...(await ctx.children(ConfigMap)),
          ];
          seen.push(widget.metadata.labels.value + maps.map(({ data }) => data.value).join(""));
          for (const map of maps) map.data.value = "x";
          widget.metadata.labels.value = widget.metadata.name = "x";
          if (seen.length < 3) ctx.requeueAfter({ seconds: 0 });
        },
      }),
    );
    s.proxy.inject({ match: { resource: "configmaps" }, hold: "events" });
    await s.widget("a", {}, { labels: { value: "1" } });
    await s.ended("a", 3);
    expect(seen).toEqual(["111111", "111111", "111111"]);
  });

  test("shows your own writes while every watch lags, those through ctx.client too", async () => {
    const s = await stage();
    const seen = [];
    let lag;
    await s.create(Secret, "doomed");
    await s.start(
      defineController(Widget, {
        owns: [ConfigMap],
        reads: [Secret],
        async reconcile({ status }, ctx) {
          const secrets = (await ctx.list(Secret)).map(({ metadata }) => metadata.name.slice(0, 5));
          seen.push([status?.id, (await ctx.children(ConfigMap)).length, secrets]);
          if (status?.id) return;
          lag ??= s.proxy.inject({ hold: "events" });
          await ctx.apply(ConfigMap, { metadata: { name: "child" } });
          await ctx.client.create(Secret, { metadata: { generateName: "made-" } });
          await ctx.client.delete(Secret, "doomed");
          ctx.setStatus({ id: "42" });
          ctx.requeueAfter({ seconds: 0 });
        },
      }),
    );
    await s.widget("a");
    await s.ended("a", 2);
    expect(seen).toEqual([
      [undefined, 0, ["doome"]],
      ["42", 1, ["made-"]],
    ]);
    const written = (await s.recordedWrites("a")).filter(({ outcome }) => outcome === "written");
    expect(written.map(({ verb, target }) => `${verb} ${target.kind}`)).toEqual([
      "apply ConfigMap",
      "create Secret",
      "delete Secret",
      "patch Widget",
    ]);
    lag.clear();
    await s.ignored("a", 4);
    expect(s.causes("a")).toEqual(["created", "timer"]);
  });

  test("is not narrowed by the controller's selector", async () => {
    const s = await stage();
    await s.widget("other", { text: "unselected" });
    await s.start(
      defineController(Widget, {
        selector: { labels: { mine: "yes" } },
        reconcile: async (_widget, ctx) =>
          ctx.setStatus({ text: (await ctx.get(Widget, "other")).spec.text }),
      }),
    );
    await s.widget("a", {}, { labels: { mine: "yes" } });
    await s.until(Widget, "a", text("unselected"));
    expect(s.runs("other")).toEqual([]);
  });

  test("refuses a kind that is not declared, naming the list to add it to", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, { reconcile: async (_widget, ctx) => void (await ctx.get(Secret, "s")) }),
    );
    await s.widget("a");
    const { message } = condition(await s.reason("a", "UndeclaredKind"));
    expect(message).toBe("Secret (v1) is not declared: add it to the widget controller's reads.");
  });
});

describe("an echo", () => {
  const stamper = (write) =>
    defineController(Widget, {
      writes: [ConfigMap],
      async reconcile({ spec }, ctx) {
        const { data } = await ctx.get(ConfigMap, "shared");
        if (spec.text === "writer") await write(ctx);
        else ctx.setStatus({ text: data.value });
      },
    });

  test.for([
    ["ctx.patch", (ctx) => ctx.patch(ConfigMap, "shared", { data: { value: String(Math.random()) } })],
    [
      "ctx.client",
      (ctx) => ctx.client.patch(ConfigMap, "shared", { data: { value: String(Math.random()) } }),
    ],
  ])("of %s is dropped for the writer, and runs every other reader", async ([, write]) => {
    const s = await stage();
    await s.create(ConfigMap, "shared", { data: { value: "0" } });
    await s.start(stamper(write));
    await s.widget("reader");
    await s.ready("reader");
    await s.widget("writer", { text: "writer" });
    await s.ignored("writer", 2);
    await s.until(Widget, "reader", text((await s.get(ConfigMap, "shared")).data.value));
    expect(s.causes("writer")).toEqual(["created"]);
  });

  test("of removing a field that we had set is dropped", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        writes: [Widget],
        async reconcile(_widget, ctx) {
          for (const busy of ["yes", null])
            await ctx.patch(Widget, "a", { metadata: { annotations: { busy } } });
        },
      }),
    );
    await s.widget("a");
    // Both patches, and then the status.
    await s.ignored("a", 3);
    await s.ended("a", 1);
    expect(s.causes("a")).toEqual(["created"]);
  });

  test("that arrives before the write's own answer is dropped too", async () => {
    const s = await stage();
    await s.create(ConfigMap, "shared", { data: { value: "0" } });
    await s.start(stamper((ctx) => ctx.patch(ConfigMap, "shared", { data: { value: "1" } })));
    await s.widget("reader");
    await s.ready("reader");
    const reply = s.proxy.inject({ match: { resource: "configmaps", verb: "patch" }, hold: "replies" });
    await s.widget("writer", { text: "writer" });
    await s.until(Widget, "reader", text("1"));
    reply.clear();
    await s.ignored("writer", 2);
    expect(s.causes("writer")).toEqual(["created"]);
  });

  test("is not mistaken for someone else's change, whose version a write that changed nothing was given", async () => {
    const s = await stage();
    await s.create(ConfigMap, "shared", { data: { value: "0", ours: "same" } });
    await s.start(stamper((ctx) => ctx.client.patch(ConfigMap, "shared", { data: { ours: "same" } })));
    s.proxy.inject({
      match: { resource: "configmaps", verb: "patch" },
      times: 1,
      before: async () => void (await s.patch(ConfigMap, "shared", { data: { value: "theirs" } })),
    });
    await s.widget("writer", { text: "writer" });
    await s.ended("writer", 2);
    expect(s.causes("writer")).toEqual(["created", "read"]);
  });
});

describe("ctx.patch", () => {
  test("edits a draft without owning the object, retries after a conflict, and skips what changes nothing", async () => {
    const s = await stage();
    const template = {
      metadata: { labels: { a: "b" } },
      spec: { containers: [{ name: "app", image: "old" }] },
    };
    await s.create(Deployment, "d", {
      spec: { replicas: 0, selector: { matchLabels: { a: "b" } }, template },
    });
    s.proxy.inject({
      match: { resource: "deployments", verb: "patch" },
      times: 1,
      before: async () => {
        const sidecar = {
          op: "add",
          path: "/spec/template/spec/containers/0",
          value: { name: "mesh", image: "mesh" },
        };
        await s.patch(Deployment, "d", [sidecar], { type: "json" });
      },
    });
    await s.start(
      defineController(Widget, {
        writes: [Deployment],
        async reconcile(_widget, ctx) {
          await ctx.patch(Deployment, "d", ({ spec }) => {
            spec.template.spec.containers.find(({ name }) => name === "app").image = "new";
          });
        },
      }),
    );
    await s.widget("a");
    await s.ready("a");
    const { metadata, spec } = await s.get(Deployment, "d");
    expect(spec.template.spec.containers.map(({ image }) => image)).toEqual(["mesh", "new"]);
    expect(metadata.ownerReferences).toBeUndefined();
    await s.patch(Widget, "a", { spec: { size: 2 } });
    await s.ready("a");
    const outcomes = (await s.recordedWrites("a"))
      .filter(({ target }) => target.kind === "Deployment")
      .map(({ outcome }) => outcome);
    expect(outcomes.filter((outcome) => outcome === "written")).toHaveLength(1);
    expect([outcomes[0], outcomes.at(-1)]).toEqual(["conflict", "skipped"]);
    s.expectQuietLog();
  });

  test("says so when the object does not exist, and runs again when it does", async () => {
    const s = await stage();
    await s.start(
      defineController(Widget, {
        writes: [Part],
        backoff: { first: { minutes: 5 } },
        reconcile: async (_widget, ctx) => void (await ctx.patch(Part, "p", { spec: { text: "patched" } })),
      }),
    );
    await s.widget("a");
    expect(condition(await s.reason("a", "Error")).message).toMatch(
      /Part .*\/p cannot be patched, because it does not exist/,
    );
    await s.create(Part, "p", { spec: {} });
    await s.until(Part, "p", ({ spec }) => spec.text === "patched");
  });
});
