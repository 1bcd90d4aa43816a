import { defineController } from "@trimtab/core";
import { ConfigMap, Secret } from "@trimtab/core/kinds";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Part, Widget } from "./resources.ts";
import { condition, stage } from "./stage.ts";

const text = (value) => (it) => it.status?.text === value;
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).join();
const lister = (kind, optionsFor) =>
  defineController(Widget, {
    reads: [kind],
    async reconcile({ metadata }, ctx) {
      ctx.setStatus({ text: namesOf(await ctx.list(kind, optionsFor(metadata.name))) });
    },
  });
const partsOfEach = lister(Part, (name) => ({ fields: { "spec.text": name } }));

describe("a list by field", () => {
  test("runs only the readers that an object enters, changes in or leaves, and costs no request", async () => {
    const s = await stage();
    for (const [name, owner] of Object.entries({ p2: "a", p1: "a", p3: "b" }))
      await s.create(Part, name, { spec: { text: owner } });
    await s.start(partsOfEach);
    for (const name of "abc") await s.ready((await s.widget(name)).metadata.name);
    await s.until(Widget, "a", text("p1,p2"));
    s.proxy.clearLog();

    await s.create(Part, "stray", { spec: { text: "nobody" } });
    await s.patch(Part, "p2", { spec: { text: "b" } });
    await Promise.all([s.until(Widget, "a", text("p1")), s.until(Widget, "b", text("p2,p3"))]);
    await s.patch(Part, "p3", { metadata: { labels: { any: "thing" } } });
    await s.ended("b", 3);
    await s.delete(Part, "p1");
    await s.until(Widget, "a", text(""));
    await s.flush();
    expect([..."abc"].map((name) => s.runs(name).length)).toEqual([3, 3, 1]);
    expect(s.proxy.requests.filter(({ verb }) => verb === "get" || verb === "list")).toEqual([]);
    expect((await s.record("b", 3)).reads).toMatchObject([{ call: "list", fields: "spec.text=b" }]);
  });

  test("finds what changed while its watch was away, and runs no other reader for it", async () => {
    const s = await stage();
    await s.start(partsOfEach);
    for (const name of "ab") await s.ready((await s.widget(name)).metadata.name);
    const hold = s.proxy.inject({ match: { resource: "parts" }, hold: "events" });
    await s.create(Part, "p", { spec: { text: "a" } });
    s.proxy.closeWatches({ match: { resource: "parts" }, status: 410 });
    hold.clear();
    await s.until(Widget, "a", text("p"));
    await s.flush();
    expect(s.runs("b")).toHaveLength(1);
  });

  test("stays in its namespace, which need not be one that the operator works in", async () => {
    const s = await stage();
    const namespace = await plane.namespace();
    const part = (name) => ({ metadata: { name }, spec: { text: "a" } });
    await plane.client.create(Part, part("far"), { namespace });
    await s.create(Part, "near", part("near"));
    const where = { a: {}, far: { namespace }, all: { allNamespaces: true } };
    await s.start(lister(Part, (name) => ({ fields: { "spec.text": "a" }, ...where[name] })));
    for (const name of ["far", "a", "all"]) await s.ready((await s.widget(name)).metadata.name);
    await plane.client.create(Part, part("farther"), { namespace });
    await s.until(Widget, "far", text("far,farther"));
    for (const name of ["a", "all"]) await s.until(Widget, name, text("near"));
  });

  test("of the controller's own kind looks into lists", async () => {
    const s = await stage();
    await s.widget("a");
    await s.start(lister(Widget, (name) => ({ fields: { "spec.names": name } })));
    await s.widget("b", { names: ["x", "a"] });
    await s.until(Widget, "a", text("b"));
  });

  test.for([
    [{ field: { "spec.text": "a" } }, 'ctx.list has no option "field"'],
    [{ fields: { "spec.text": undefined } }, 'the value of "spec.text" is undefined'],
  ])("refuses %o, which would select too much", async ([options, message]) => {
    const s = await stage();
    await s.start(lister(Part, () => options));
    await s.widget("a");
    await s.until(Widget, "a", (it) => condition(it)?.message.includes(message));
  });
});

describe("a long list", () => {
  const names = Array.from({ length: 110 }, (_, index) => `n${1000 + index}`);

  test("is fetched once for all its readers, who each get copies of their own", async () => {
    const s = await stage();
    await Promise.all(names.map((name) => s.create(ConfigMap, name, { data: { value: name } })));
    for (const name of "abcd") await s.widget(name);
    await s.start(
      defineController(Widget, {
        reads: [ConfigMap],
        async reconcile(_widget, ctx) {
          const list = await ctx.list(ConfigMap, { labels: "!absent" });
          const mine = list.filter(({ data }) => data?.value).reverse();
          ctx.setStatus({ text: `${mine.length} ${mine[0].data.value}` });
          for (const object of list) object.data = { value: "scribbled" };
          list.length = 0;
        },
      }),
    );
    for (const name of "abcd") await s.until(Widget, name, text("110 n1109"));
    const fetches = s.proxy.requests.filter(
      ({ resource, verb }) => resource === "configmaps" && verb !== "watch",
    );
    // One is of the metadata.
    expect(fetches.map(({ verb }) => verb)).toEqual(["list", "list"]);
  });

  test("has a secret hidden that lies beyond what a record shows", async () => {
    const s = await stage();
    const secretOf = (name) => `password-of-${name}`;
    await Promise.all(names.map((name) => s.create(Secret, name, { stringData: { value: secretOf(name) } })));
    await s.start(
      defineController(Widget, {
        reads: [Secret],
        async reconcile(_widget, ctx) {
          ctx.log.info(`Found ${atob((await ctx.list(Secret)).at(-1).data.value)}`);
        },
      }),
    );
    await s.widget("a");
    expect((await s.record("a", 1)).logs).toMatchObject([{ message: expect.stringMatching(/^Found /) }]);
    expect(JSON.stringify([s.events, s.logs])).not.toContain(secretOf("n1109"));
  });
});
