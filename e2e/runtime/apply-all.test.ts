import { defineController, optional } from "@trimtab/core";
import { ConfigMap, Deployment, Namespace, Service } from "@trimtab/core/kinds";
import { buildModel } from "@trimtab/core/model";
import { expect, test } from "vitest";
import { Widget } from "./resources.ts";
import { condition, privateResource, stage } from "./stage.ts";

const DEFAULTS = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: web, image: web, envFrom: [{ configMapRef: { name: page } }] }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: page }
data: { html: first }
`;

const layered = (kinds = [Deployment, ConfigMap, Service], defaults = DEFAULTS) =>
  defineController(Widget, {
    owns: kinds,
    triggers: { child: () => false },
    async reconcile({ metadata: { namespace }, spec }, ctx) {
      const admin = spec.names && { name: "admin", yaml: spec.names.join("\n") };
      const model = buildModel({ kinds, namespace, layers: [{ name: "defaults", yaml: defaults }, admin] });
      const live = await ctx.applyAll(model, ({ kind }) => ({ roll: kind === Deployment }));
      await ctx.prune();
      ctx.setStatus({ text: live.map(({ kind }) => kind).join() });
    },
  });

test("configuration is applied before the workload, in one run, and at rest nothing is even tried", async () => {
  const s = await stage();
  await s.start(layered());
  await s.widget("a");
  expect((await s.ready("a")).status.text).toBe("Deployment,ConfigMap");
  const written = (await s.recordedWrites()).filter(({ outcome }) => outcome === "written");
  expect(written.map(({ target }) => target.kind).slice(0, 2)).toEqual(["ConfigMap", "Deployment"]);

  const before = s.writes().length;
  await s.patch(Widget, "a", { spec: { size: 2 } });
  await s.ready("a");
  expect(s.writes().slice(before)).toEqual(["patch widgets a status"]);
  expect(s.causes("a")).toEqual(["created", "edited"]);
});

test.each([
  ["a bad value", "        - { name: web, ports: [{ containerPort: 99999 }] }"],
  ["an unknown field", "        - { name: web, imagee: web }"],
  ["a wrong type", "        - { name: web, stdin: maybe }"],
])("%s that only the server can judge names its layer and line, and changes nothing", async (_what, line) => {
  const s = await stage();
  await s.start(layered());
  await s.widget("a");
  await s.ready("a");
  const names = [
    "{ apiVersion: v1, kind: ConfigMap, metadata: { name: page }, data: { html: second } }",
    "---",
    "apiVersion: apps/v1",
    "kind: Deployment",
    "metadata: { name: web }",
    "spec:\n  template:\n    spec:\n      containers:",
    line,
  ];
  await s.patch(Widget, "a", { spec: { names } });
  expect(condition(await s.reason("a", "InvalidLayer")).message).toMatch(/admin.*line 10/);
  expect((await s.get(ConfigMap, "page")).data.html).toBe("first");
});

test("an optional kind that is not served is left out", async () => {
  const s = await stage();
  const Gizmo = privateResource();
  const gizmo = `${DEFAULTS}---\n{ apiVersion: ${Gizmo.apiVersion}, kind: Gizmo, metadata: { name: g }, spec: {} }`;
  await s.start(layered([Deployment, ConfigMap, optional(Gizmo)], gizmo));
  await s.widget("a");
  expect((await s.ready("a")).status.text).toBe("Deployment,ConfigMap");
});

test("a Namespace is made first, and is kept", async () => {
  const s = await stage();
  const name = `${s.namespace}-made`;
  await s.start(
    layered(
      [Deployment, ConfigMap, Namespace],
      `${DEFAULTS}---\n{ apiVersion: v1, kind: Namespace, metadata: { name: ${name} } }`,
    ),
  );
  await s.widget("a");
  expect((await s.ready("a")).metadata.finalizers).toBeUndefined();
  expect((await s.recordedWrites())[0].target.kind).toBe("Namespace");
  expect((await s.get(Namespace, name)).metadata.annotations["trimtab.dev/keep"]).toBe("true");
});
