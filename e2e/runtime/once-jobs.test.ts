import { defineController, readiness } from "@trimtab/core";
import { Job, Pod } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { restore } from "./backup.ts";
import { Widget } from "./resources.ts";
import { patiently, stage } from "./stage.ts";

describe("a Job that is made once, and has a TTL", () => {
  const migrating = (phase) =>
    defineController(Widget, {
      owns: [Job],
      async reconcile({ metadata, spec }, ctx) {
        if (spec.text === "none") return ctx.prune();
        if (spec.text === "moved on") return;
        if (spec.text === "delete") return void (await ctx.delete(Job, "a"));
        // Whatever the owner has is passed on, as many handlers do.
        const annotations = { ...metadata.annotations, "testing.trimtab/phase": phase };
        const pod = { restartPolicy: "Never", containers: [{ name: "migrate", image: "job" }] };
        const template = { metadata: { annotations }, spec: pod };
        const body = {
          metadata: { name: "a" },
          spec: { ttlSecondsAfterFinished: 0, backoffLimit: 0, template },
        };
        const job = await ctx.apply(Job, body, { once: true });
        await ctx.prune();
        ctx.setStatus({
          text: readiness(job).state,
          id: job.metadata.uid,
          count: Object.keys(annotations).length,
        });
      },
    });
  const creations = (s) =>
    s.proxy.writes.filter(({ resource, status }) => resource === "jobs" && status === 201);
  async function finish(s) {
    const [pod] = await waitFor(async () => (await s.list(Pod)).length > 0 && s.list(Pod));
    await s.patch(Pod, pod.metadata.name, {
      metadata: { annotations: { "testing.trimtab/phase": "Succeeded" } },
    });
  }
  const says = (s, text) => s.until(Widget, "a", ({ status }) => status.text === text, patiently);

  test.for([
    ["Succeeded", "ready"],
    ["Failed", "failed"],
  ])(
    "is not run again after it has %s and been removed, and still tells how it ended",
    async ([phase, state]) => {
      const s = await stage();
      const operator = await s.start(migrating(phase));
      await s.widget("a");
      const { id } = (await says(s, state)).status;
      await s.gone(Job, "a");
      expect((await s.edit("a", { size: 2 })).status).toMatchObject({ text: state, id, count: 1 });
      expect(creations(s)).toHaveLength(1);
      expect(await s.writesAtRestart(operator, "a")).toEqual([]);
      s.expectQuietLog();
    },
  );

  test("is not run again in a namespace that is restored under another name", async () => {
    const [s, copy] = [await stage(), await stage()];
    await s.start(migrating("Succeeded"), { namespaces: [s.namespace, copy.namespace] });
    await s.widget("a");
    const { id } = (await says(s, "ready")).status;
    await s.gone(Job, "a");
    await restore(Widget, await s.get(Widget, "a"), { namespace: copy.namespace });
    expect((await copy.ready("a")).status).toMatchObject({ text: "ready", id });
    expect(creations(s)).toHaveLength(1);
  });

  test("is not run again when kubectl replace takes the note off its owner", async () => {
    const s = await stage();
    await s.start(migrating("Succeeded"));
    await s.widget("a");
    await says(s, "ready");
    await s.gone(Job, "a");
    const { annotations } = (await s.get(Widget, "a")).metadata;
    await s.patch(Widget, "a", { metadata: { annotations: null } });
    expect((await s.edit("a", { size: 2 })).metadata.annotations).toEqual(annotations);
    expect(creations(s)).toHaveLength(1);
  });

  test("expires though the handler does not apply it again", async () => {
    const s = await stage();
    await s.start(migrating("Running"));
    await s.widget("a");
    await s.ready("a");
    await s.edit("a", { text: "moved on" });
    await finish(s);
    await s.gone(Job, "a");
  });

  test.for([true, false])(
    "takes the place of another's note only if that is not declared (%s)",
    async (isDeclared) => {
      const s = await stage();
      const names = Array.from({ length: 200 }, (_, index) => `j${index}`);
      const status = { conditions: [{ type: "Complete", status: "True" }] };
      const notes = JSON.stringify(
        Object.fromEntries(names.map((name) => [`jobs.batch/./${name}`, { uid: name, status }])),
      );
      const template = { spec: { restartPolicy: "Never", containers: [{ name: "migrate", image: "job" }] } };
      await s.start(
        defineController(Widget, {
          owns: [Job],
          async reconcile(_widget, ctx) {
            for (const name of ["a", ...(isDeclared ? names : [])])
              await ctx.apply(
                Job,
                { metadata: { name }, spec: { ttlSecondsAfterFinished: 600, template } },
                { once: true },
              );
          },
        }),
      );
      await s.widget("a", {}, { annotations: { "widget.test.trimtab.dev/notes": notes } });
      await s.until(
        Job,
        "a",
        (it) => it.status?.completionTime && (isDeclared || it.spec.ttlSecondsAfterFinished),
        patiently,
      );
      const { annotations } = (await s.edit("a", { size: 2 })).metadata;
      const noted = Object.keys(JSON.parse(annotations["widget.test.trimtab.dev/notes"]));
      expect([noted.length, noted.at(-1)]).toEqual([200, `jobs.batch/./${isDeclared ? "j199" : "a"}`]);
      expect((await s.get(Job, "a")).spec.ttlSecondsAfterFinished).toBe(isDeclared ? undefined : 600);
      expect(creations(s)).toHaveLength(1);
    },
  );

  test("waits for an operator that is down when it finishes", async () => {
    const s = await stage();
    const operator = await s.start(migrating("Running"));
    await s.widget("a");
    await s.ready("a");
    await operator.stop();
    await finish(s);
    await s.until(Job, "a", ({ status }) => status.completionTime, patiently);
    await operator.start();
    await s.gone(Job, "a");
    expect((await s.edit("a", { size: 2 })).status.text).toBe("ready");
    expect(creations(s)).toHaveLength(1);
  });

  test.for(["none", "delete"])(
    "runs again once it has been given up (%s) and is declared anew",
    async (text) => {
      const s = await stage();
      await s.start(migrating("Succeeded"));
      await s.widget("a");
      const { id } = (await says(s, "ready")).status;
      await s.gone(Job, "a");
      expect((await s.edit("a", { text })).metadata.annotations).toBeUndefined();
      expect((await s.edit("a", { text: "again" })).status.id).not.toBe(id);
    },
  );

  test("is made again if it is deleted before it has finished", async () => {
    const s = await stage();
    await s.start(migrating("Running"));
    await s.widget("a");
    const { id } = (await s.ready("a")).status;
    await s.delete(Job, "a");
    await s.until(Job, "a", ({ metadata }) => metadata.uid !== id);
  });
});
