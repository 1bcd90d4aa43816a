import { defineController, defineConversion, z } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { privateResource, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";

async function versioned({ storage = false } = {}) {
  const port = z.object({ name: z.string(), port: z.int() });
  const Gizmo = privateResource({
    spec: z.object({
      size: z.object({ count: z.int(), unit: z.string().optional() }),
      ports: z.array(port.extend({ tls: z.boolean().optional() })).optional(),
      extra: z.json().optional(),
    }),
    status: z.object({ seen: z.int() }),
    otherVersions: {
      v1beta1: {
        storage,
        spec: z.object({ count: z.int(), ports: z.array(port).optional(), legacy: z.string().optional() }),
      },
    },
  });
  const conversion = defineConversion(Gizmo, {
    v1beta1: {
      toHub({ spec: { count, ports } }) {
        if (count === 13) throw new Error("Unlucky");
        return { spec: { size: { count }, ports } };
      },
      fromHub: ({ spec: { size, ports } }) => ({ spec: { count: size.count, ports } }),
    },
  });
  const s = await stage();
  const crd = Gizmo.crd().metadata.name;
  const controller = defineController(Gizmo, {
    reconcile: ({ spec }, ctx) => ctx.setStatus({ seen: spec.size.count }),
  });
  const operator = await s.start(controller, { webhooks: [conversion], installCrds: true });
  onTestFinished(async () => {
    await operator.stop();
    await plane.client.delete(CustomResourceDefinition, crd);
  });
  // The API server takes up the CRD's new CA bundle a moment after storing it. One of these needs a conversion.
  const Old = Gizmo.otherVersions.v1beta1;
  const tryOut = (kind, spec) =>
    plane.client.apply(kind, { metadata: { name: "trial", namespace: s.namespace }, spec }, { dryRun: true });
  await waitFor(() => Promise.all([tryOut(Old, { count: 1 }), tryOut(Gizmo, { size: { count: 1 } })]));
  return { s, Gizmo, Old, operator, crd };
}

test.each([false, true])(
  "no edit in one version loses the other's fields (old one stored: %s)",
  async (storage) => {
    const { s, Gizmo, Old } = await versioned({ storage });
    const ports = [{ name: "web", port: 80, tls: true }];
    const input = `{"apiVersion":"${Gizmo.apiVersion}","kind":"Gizmo","metadata":{"name":"a"},"spec":{"size":{"count":2,"unit":"GB"},"ports":${JSON.stringify(ports)},"extra":{"id":9007199254740993}}}`;
    await plane.kubectl(["create", "-n", s.namespace, "-f", "-"], { input });
    await s.ready("a", Gizmo);

    const old = await s.get(Old, "a");
    expect(old.spec).toEqual({ count: 2, ports: [{ name: "web", port: 80 }] });
    expect(old.status.conditions).toMatchObject([{ type: "Ready", status: "True" }]);
    old.spec = {
      count: 3,
      legacy: "kept",
      ports: [
        { name: "admin", port: 1 },
        { name: "web", port: 8080 },
      ],
    };
    await plane.client.update(Old, old);

    const { spec } = await s.until(Gizmo, "a", ({ status }) => status.seen === 3);
    expect(spec).toMatchObject({
      size: { count: 3, unit: "GB" },
      ports: [
        { name: "admin", port: 1 },
        { name: "web", port: 8080, tls: true },
      ],
    });
    expect(
      await plane.kubectl(["get", "-n", s.namespace, `gizmos.v1.${Gizmo.group}`, "a", "-o=json"]),
    ).toContain('"id": 9007199254740993');
    expect((await s.get(Old, "a")).spec).toEqual(old.spec);
    s.expectQuietLog();
  },
);

test("server-side apply works across versions, though it converts half-emptied objects", async () => {
  const { s, Gizmo, Old } = await versioned();
  const metadata = { name: "a", namespace: s.namespace };
  await plane.client.apply(Old, { metadata, spec: { count: 1, legacy: "x" } }, { fieldManager: "old" });
  await s.ready("a", Gizmo);
  await plane.client.apply(Old, { metadata, spec: { count: 2 } }, { fieldManager: "old" });
  await plane.client.apply(
    Gizmo,
    { metadata, spec: { size: { count: 2, unit: "GB" } } },
    { fieldManager: "new" },
  );
  await plane.client.apply(
    Gizmo,
    { metadata, spec: { size: { count: 4, unit: "MB" } } },
    { fieldManager: "new", force: true },
  );
  await plane.client.apply(Old, { metadata, spec: { count: 5 } }, { fieldManager: "old", force: true });
  expect((await s.get(Gizmo, "a")).spec).toEqual({ size: { count: 5, unit: "MB" } });
  expect((await s.get(Old, "a")).spec).toEqual({ count: 5 });
});

test("a conversion that throws names the object, and a stop takes the registration back", async () => {
  const { s, Old, operator, crd } = await versioned();
  await expect(s.create(Old, "a", { spec: { count: 13 } })).rejects.toThrow(
    /Cannot convert Gizmo .*a to .*\/v1: Unlucky/,
  );
  expect(s.problems()[0].message).toContain("Unlucky");
  await operator.stop();
  expect((await plane.client.get(CustomResourceDefinition, crd)).spec.conversion).toEqual({
    strategy: "None",
  });
});
