// Releases of one operator that follow each other, or start together, with `installCrds`.
import {
  createOperator,
  defineController,
  defineConversion,
  defineResource,
  defineWebhook,
  z,
} from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { privateResource, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";

const { client } = plane;
const text = z.string().optional();

async function releases() {
  const s = await stage();
  const { group, version, kind } = privateResource();
  const name = `gizmos.${group}`;
  const operators = [];
  onTestFinished(async () => {
    await Promise.all(operators.map((operator) => operator.stop()));
    await client.delete(CustomResourceDefinition, name);
  });
  async function launch(Gizmo, by, options = {}) {
    const controller = defineController(Gizmo, {
      reconcile: (_, ctx) => ctx.setStatus({ by }),
      finalize() {},
    });
    operators.push(await s.launch(controller, { installCrds: true, ...options }));
    return operators.at(-1);
  }
  return {
    s,
    name,
    launch,
    crd: () => client.get(CustomResourceDefinition, name),
    define: (shape, more = {}) =>
      defineResource({
        group,
        version,
        kind,
        spec: z.object(shape),
        status: z.object({ by: z.string() }),
        ...more,
      }),
    /** Runs a release until it has written to the object "a". */
    async run(Gizmo, by, options = {}) {
      const operator = await launch(Gizmo, by, options);
      await s.until(Gizmo, "a", ({ status }) => status.by === by);
      await operator.stop();
    },
    // A CRD that has no objects left can be deleted at once.
    release: (Gizmo) => s.patch(Gizmo, "a", { metadata: { finalizers: null } }),
    warnings: () => s.problems().filter(({ message }) => message.startsWith(`The CRD ${name} has`)),
  };
}

test("an older release runs on the newer CRD with only create and patch, and warns once", async () => {
  const { s, name, define, run, crd, warnings, release } = await releases();
  const item = z.object({ name: z.string() });
  const Old = define({ items: z.array(item), map: z.record(z.string(), item), free: z.object({}) });
  const richer = item.extend({ note: text });
  const New = define(
    { items: z.array(richer), map: z.record(z.string(), richer), free: z.looseObject({}), backup: text },
    { status: z.object({ by: z.string(), id: z.string() }) },
  );
  await plane.install(New);
  const noted = { name: "a", note: "kept" };
  const spec = { items: [noted], map: { a: noted }, free: { any: 1 }, backup: "s3" };
  await s.create(New, "a", { spec });
  await client.setStatus(New, "a", { id: "made once" }, { namespace: s.namespace });
  const before = await crd();

  const { kubeconfig } = await plane.serviceAccount({
    clusterRules: [
      { apiGroups: [Old.group, "events.k8s.io"], resources: ["*"], verbs: ["*"] },
      {
        apiGroups: [CustomResourceDefinition.group],
        resources: [CustomResourceDefinition.plural],
        resourceNames: [name],
        verbs: ["create", "patch"],
      },
    ],
  });
  await run(Old, "old", { kubeconfig });
  expect((await crd()).spec).toEqual(before.spec);
  expect(await s.get(New, "a")).toMatchObject({ spec, status: { id: "made once" } });
  expect(s.problems()).toEqual(warnings());
  expect(warnings()).toMatchObject([
    { level: "warn", message: expect.stringContaining("spec.items[*].note") },
  ]);
  await release(New);
});

test("a release that renames a field gets the new one, and the old one stays", async () => {
  const { s, define, run, warnings, release } = await releases();
  const [Old, New] = [define({ length: z.int() }), define({ size: z.int().optional() })];
  await plane.install(Old);
  await s.create(Old, "a", { spec: { length: 1 } });
  await run(New, "new");
  await waitFor(() => s.patch(New, "a", { spec: { size: 2 } }));
  await run(Old, "old");
  await run(New, "new again");
  expect((await s.get(New, "a")).spec).toEqual({ length: 1, size: 2 });
  await waitFor(() => s.create(New, "b", { spec: { size: 3 } }));
  expect(warnings()).toHaveLength(3);
  await release(New);
});

test.each(["absent", "installed"])(
  "a newer CRD that lands just before the write is kept (%s)",
  async (state) => {
    const { s, define, launch, crd, warnings } = await releases();
    const [Old, New] = [define({ a: text }), define({ a: text, b: text })];
    if (state === "installed") await plane.install(define({}));
    let requests = 0;
    s.proxy.inject({
      match: { verb: "patch", resource: CustomResourceDefinition.plural },
      before: () => ++requests === 2 && plane.install(New),
    });
    await (await launch(Old, "old")).ready();
    expect((await crd()).spec.versions).toEqual(New.crd().spec.versions);
    expect(s.problems()).toEqual(warnings());
    expect(warnings()).toHaveLength(1);
  },
);

test("a release that cannot share a CRD with the installed one changes nothing, and says so", async () => {
  const { s, define, launch, crd, warnings } = await releases();
  await plane.install(define({ a: z.string().default("old") }));
  const before = await crd();
  await launch(define({ a: z.string().default("new") }, { version: "v2" }), "new");
  await waitFor(() => s.problems().length > 0);
  expect(s.problems()).toMatchObject([
    { level: "error", message: expect.stringMatching(/version v1.*conversion/) },
  ]);
  expect(warnings().filter(({ level }) => level === "warn")).toEqual([]);
  expect((await crd()).spec).toEqual(before.spec);
});

test("an older release's conversion and mutation lose no field of the newer CRD", async () => {
  const { s, define, launch, release } = await releases();
  const versioned = (more) =>
    define(
      { size: z.int(), ...more },
      { otherVersions: { v0: { spec: z.object({ length: z.int(), ...more }) } } },
    );
  const [Old, New] = [versioned({}), versioned({ backup: text })];
  await plane.install(New);
  await s.create(New, "a", { spec: { size: 1, backup: "s3" } });
  const webhooks = [
    defineConversion(Old, {
      v0: {
        toHub: ({ spec }) => ({ spec: { size: spec.length } }),
        fromHub: ({ spec }) => ({ spec: { length: spec.size } }),
      },
    }),
    defineWebhook(Old, { mutate: ({ metadata }) => void (metadata.labels = { seen: "yes" }) }),
  ];
  const operator = await launch(Old, "old", { webhooks, kubeconfig: plane.kubeconfig });
  await operator.ready();
  const { v0 } = New.otherVersions;
  await waitFor(async () => (await s.get(v0, "a")).spec.length === 1);
  await s.patch(v0, "a", { spec: { length: 2 } });
  expect((await s.get(New, "a")).spec).toEqual({ size: 2, backup: "s3" });
  await operator.stop();
  await release(New);
});

test("versions that differ are refused without a conversion, and those that are alike are served", async () => {
  const { define, launch, crd } = await releases();
  const size = z.int();
  const withOld = (shape) =>
    define(shape, {
      otherVersions: { v0: { spec: z.object({ size }), status: z.object({ by: z.string() }) } },
    });
  const controllers = [
    defineController(withOld({ size, durable: z.boolean().default(true) }), { reconcile() {} }),
  ];
  expect(() => createOperator({ name: "test", controllers })).toThrow(
    /v0 and v1 differ in spec\.durable\..*defineConversion\(Gizmo/,
  );
  await (await launch(withOld({ size: size.min(1) }), "alike")).ready();
  expect((await crd()).spec.versions.map(({ served }) => served)).toEqual([true, true]);
});
