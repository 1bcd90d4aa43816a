import { randomBytes } from "node:crypto";
import { createOperator, defineController, isReady } from "@trimtab/core";
import { ConfigMap, Deployment, Job, Pod, Secret } from "@trimtab/core/kinds";
import { checkCrashes, waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { Life } from "../../packages/testing/src/crash/life.ts";
import { Sites } from "../../packages/testing/src/crash/sites.ts";
import { Widget } from "../runtime/resources.ts";
import { plane } from "../support/plane.ts";

const quiet = { milliseconds: 200 };
const operatorOf = (options) =>
  createOperator({ name: "crashing", controllers: [defineController(Widget, options)] });

async function create(namespace, name = "w") {
  await plane.client.create(Widget, { metadata: { name }, spec: {} }, { namespace });
  await plane.waitFor(Widget, name, { namespace, until: isReady });
}

async function remove(namespace) {
  await plane.client.delete(Widget, "w", { namespace });
  await plane.waitForAbsence(Widget, "w", { namespace });
}

test.concurrent("a correct operator survives a crash on either side of each write", async () => {
  const buckets = new Set<string>();
  const operator = operatorOf({
    owns: [ConfigMap],
    async reconcile({ metadata: { name, namespace, uid } }, ctx) {
      buckets.add(`${namespace}/${uid}`);
      await ctx.apply(ConfigMap, { metadata: { name }, data: { bucket: `${namespace}/${uid}` } });
    },
    finalize: ({ metadata: { namespace, uid } }) => void buckets.delete(`${namespace}/${uid}`),
  });
  const outside = (namespace) => [...buckets].filter((bucket) => bucket.startsWith(namespace));
  const { survived, missed } = await checkCrashes(plane, operator, {
    steps: [create, remove],
    outside,
    quiet,
  });

  expect(missed).toEqual([]);
  expect(survived).toEqual(
    [
      "write 1 (patch widgets w, in step 1)",
      "write 2 (patch configmaps w, in step 1)",
      "write 3 (patch widgets/status w, in step 1)",
      "write 4 (patch widgets w, in step 2)",
    ].flatMap((write) => [`before ${write}`, `after ${write}`]),
  );
});

test.concurrent("only the chosen writes are crashed at, however many others there are", async () => {
  const operator = operatorOf({
    owns: [ConfigMap],
    async reconcile(_widget, ctx) {
      for (const name of ["a", "b"]) await ctx.apply(ConfigMap, { metadata: { name } });
    },
  });
  const only = ({ name }) => name === "b";
  expect(await checkCrashes(plane, operator, { steps: [create], only, quiet })).toEqual({
    survived: ["before", "after"].map((moment) => `${moment} write 1 (patch configmaps b, in step 1)`),
    missed: [],
  });
  await expect(checkCrashes(plane, operator, { steps: [create], only: {} })).rejects.toThrow(
    "only must be a function",
  );
});

test.concurrent("an operator is not at rest while it lets go of what a deleted object held", async () => {
  const operator = operatorOf({
    writes: [Secret],
    async reconcile({ metadata }, ctx) {
      if (metadata.name === "w") await ctx.get(Secret, "held", { hold: true });
    },
    finalize() {},
  });
  const sites = await Sites.open({ plane, clusters: {} }, operator);
  const { namespace } = sites;
  const life = await Life.start(sites, operator, () => undefined);
  try {
    await plane.client.create(Secret, { metadata: { name: "held", namespace } });
    await create(namespace);
    const release = sites.all[0].proxy.inject({
      match: { verb: "patch", resource: "secrets" },
      hold: "requests",
    });
    await remove(namespace);
    await waitFor(() => release.hits > 0);
    // This one comes through the same watch as the deletion, so the operator has heard of that.
    await create(namespace, "later");
    expect(life.unfinished).toMatch(/w is still running/);
    release.clear();
    await waitFor(() => !life.unfinished);
    expect((await plane.client.get(Secret, "held", { namespace })).metadata.finalizers).toBeUndefined();
  } finally {
    await life.end();
    await sites.close();
  }
});

test.concurrent(
  "nor is it while it asks whether a hold that an earlier life has left is needed",
  async () => {
    const holding = () =>
      operatorOf({
        writes: [Secret],
        reconcile: async (_widget, ctx) => void (await ctx.get(Secret, "held", { hold: true })),
        finalize() {},
      });
    const sites = await Sites.open({ plane, clusters: {} }, holding());
    const { namespace } = sites;
    let life = await Life.start(sites, holding(), () => undefined);
    try {
      await plane.client.create(Secret, { metadata: { name: "held", namespace } });
      await create(namespace);
      await life.end();
      await plane.client.patch(Widget, "w", { metadata: { finalizers: null } }, { namespace });
      await remove(namespace);
      const { proxy } = sites.all[0];
      const read = proxy.inject({ match: { verb: "get", resource: "secrets" }, hold: "replies" });
      life = await Life.start(sites, holding(), () => undefined);
      await waitFor(() => read.hits > 0 && life.isReady);
      expect(life.unfinished).toBe("A request has no answer yet.");
      read.clear();
      await plane.waitFor(Secret, "held", { namespace, until: ({ metadata }) => !metadata.finalizers });
    } finally {
      await life.end();
      await sites.close();
    }
  },
);

test.concurrent("one that records a random name after it has made the child is caught", async () => {
  const operator = operatorOf({
    async reconcile({ status }, ctx) {
      const id =
        status?.id ??
        (await ctx.client.create(ConfigMap, { metadata: { generateName: "w-" } })).metadata.name;
      ctx.setStatus({ id });
    },
  });
  await expect(checkCrashes(plane, operator, { steps: [create], quiet })).rejects.toThrow(
    /crash after write 1 \(create configmaps, in step 1\)\.\nAfter step 1, .*\n {2}ConfigMap <random> \(2\) should not exist$/,
  );
});

test.concurrent(
  "one that leaks outside the cluster is caught, and a crashed one writes nothing more",
  async () => {
    const made = [];
    const operator = () =>
      operatorOf({
        async reconcile({ metadata: { namespace }, status }, ctx) {
          if (!status?.id) made.push(namespace);
          ctx.setStatus({ id: "made" });
        },
      });
    const outside = (namespace) => ({ databases: made.filter((it) => it === namespace).length });
    await expect(checkCrashes(plane, operator, { steps: [create], outside, quiet })).rejects.toThrow(
      /crash before write 1 \(patch widgets\/status w.*\n.*\n {2}outside: databases is 2, and should be 1$/,
    );
  },
);

const podSpec = { containers: [{ name: "main", image: "none", envFrom: [{ secretRef: { name: "w" } }] }] };
const password = () => ({
  metadata: { name: "w" },
  stringData: { password: randomBytes(16).toString("hex") },
});
const together = { steps: [create], quiet, concurrency: 4 };

test.concurrent("Pods, their revisions and a generated password make no difference", async () => {
  const operator = () =>
    operatorOf({
      owns: [Secret, Deployment, Pod],
      async reconcile({ metadata: { name, uid } }, ctx) {
        const labels = { uid };
        const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } };
        await ctx.apply(Secret, password(), { once: true });
        await ctx.apply(Pod, { metadata: { name }, spec: podSpec });
        await ctx.apply(Deployment, { metadata: { name }, spec });
      },
    });
  const running = async (namespace) => {
    await create(namespace);
    await plane.waitFor(Deployment, "w", { namespace, until: isReady });
  };
  const { survived } = await checkCrashes(plane, operator, { ...together, steps: [running] });
  expect(survived).toContain("after write 2 (patch pods w, in step 1)");
});

test.concurrent("a password that is generated again is caught once a Pod uses it", async () => {
  const operator = () =>
    operatorOf({
      owns: [Secret, Pod],
      async reconcile({ metadata: { name }, status }, ctx) {
        if (status?.id) return;
        await ctx.apply(Secret, password());
        await ctx.apply(Pod, { metadata: { name }, spec: podSpec });
        ctx.setStatus({ id: "made" });
      },
    });
  await expect(checkCrashes(plane, operator, together)).rejects.toThrow(
    /crash after write 2 \(patch pods.*\n.*\n {2}Secret w: data.password was generated again, though Pod w already used it$/,
  );
});

test.concurrent("two Jobs in place of one are caught", async () => {
  const spec = { template: { spec: { ...podSpec, restartPolicy: "Never" } } };
  const operator = () =>
    operatorOf({
      async reconcile({ status }, ctx) {
        if (status?.id) return;
        const job = await ctx.client.create(Job, { metadata: { generateName: "w-" }, spec });
        ctx.setStatus({ id: job.metadata.name });
      },
    });
  await expect(checkCrashes(plane, operator, together)).rejects.toThrow(
    /crash after write 1 \(create jobs.*\n.*\n {2}Job <random> \(2\) should not exist$/,
  );
});

test.concurrent("a scenario that could prove nothing is refused", async () => {
  const operator = operatorOf({ reconcile() {} });
  await expect(checkCrashes(plane, operator, { steps: [] })).rejects.toThrow("needs steps");
  await expect(checkCrashes(plane, operator, together)).rejects.toThrow("give a function that makes one");
  await expect(checkCrashes(plane, operator, { ...together, concurrency: 0 })).rejects.toThrow(
    "from 1 to 32",
  );
  await expect(checkCrashes(plane, operator, { steps: [create], clusters: [plane] })).rejects.toThrow(
    "a control plane for each Secret's name",
  );
  await expect(checkCrashes(plane, operator, { steps: [() => {}], quiet })).rejects.toThrow("made 0 writes");
});
