import { ConfigMap } from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { Widget } from "../runtime/resources.ts";
import { allowedOnly, failureOf, open, openProxied } from "./fixtures.ts";

const metadata = { name: "a" };
const [MINE, THEIRS] = ["example.com/mine", "example.com/theirs"];
const firstPatch = { match: { verb: "patch" }, times: 1 } as const;

test("setStatus replaces the fields given, removes on null, and sends nothing when nothing changes", async () => {
  const { client, proxy } = await openProxied();
  await client.create(Widget, { metadata, spec: {} });
  await client.setStatus(Widget, "a", { text: "kept", id: "1", nested: { a: "1" } });
  const widget = await client.setStatus(Widget, "a", { id: null, nested: { b: "2" } });
  expect(widget?.status).toEqual({ observedGeneration: -1, text: "kept", nested: { b: "2" } });

  proxy.clearLog();
  expect(await client.setStatus(Widget, "a", { id: null, text: "kept" })).toEqual(widget);
  expect(await client.setStatus(Widget, "absent", { id: "1" })).toBeUndefined();
  await expect(client.setStatus(Widget, "a", { conditions: [] } as object)).rejects.toThrow("conditions");
  expect(proxy.writes).toEqual([]);
});

test("setStatus keeps a write that lands just ahead of it, and gives a namesake nothing", async () => {
  const { client, direct, proxy } = await openProxied();
  await client.create(Widget, { metadata, spec: {} });
  proxy.inject({ ...firstPatch, before: () => direct.setStatus(Widget, "a", { text: "theirs" }) });
  expect((await client.setStatus(Widget, "a", { id: "1" }))?.status).toMatchObject({
    text: "theirs",
    id: "1",
  });

  const recreate = () => direct.delete(Widget, "a").then(() => direct.create(Widget, { metadata, spec: {} }));
  proxy.inject({ ...firstPatch, before: recreate });
  expect(await client.setStatus(Widget, "a", { id: "2" })).toBeUndefined();
  expect((await direct.get(Widget, "a"))?.status?.id).toBeUndefined();
});

test("a finalizer goes on and off beside one that is added or removed at the same moment", async () => {
  const { client, direct, proxy } = await openProxied();
  await client.create(ConfigMap, { metadata });
  proxy.inject({ ...firstPatch, before: () => direct.addFinalizer(ConfigMap, "a", THEIRS) });
  expect((await client.addFinalizer(ConfigMap, "a", MINE))?.metadata.finalizers).toEqual([THEIRS, MINE]);
  expect((await client.addFinalizer(ConfigMap, "a", MINE))?.metadata.finalizers).toEqual([THEIRS, MINE]);

  await direct.addFinalizer(ConfigMap, "a", "example.com/last");
  proxy.inject({ ...firstPatch, before: () => direct.removeFinalizer(ConfigMap, "a", THEIRS) });
  expect((await client.removeFinalizer(ConfigMap, "a", MINE))?.metadata.finalizers).toEqual([
    "example.com/last",
  ]);
});

test("get and patch are all that finalizers need, and a deletion that has begun takes no more", async () => {
  const { client: admin, namespace } = await open();
  const client = await allowedOnly(namespace, ConfigMap, "configmaps", ["get", "patch"]);
  await admin.create(ConfigMap, { metadata });
  await client.addFinalizer(ConfigMap, "a", MINE);
  expect(await admin.delete(ConfigMap, "a")).toBe("deleting");
  expect((await client.addFinalizer(ConfigMap, "a", THEIRS))?.metadata.finalizers).toEqual([MINE]);

  await client.removeFinalizer(ConfigMap, "a", MINE);
  expect(await client.addFinalizer(ConfigMap, "a", MINE)).toBeUndefined();
  expect(await client.removeFinalizer(ConfigMap, "a", MINE)).toBeUndefined();
  expect(await admin.get(ConfigMap, "a")).toBeUndefined();
  await expect(client.addFinalizer(ConfigMap, "a", "not a name")).rejects.toThrow("not a finalizer's name");
});

test("a Role for …/finalizers does not allow it, and the error names the rule that does", async () => {
  const { client: admin, namespace } = await open();
  const client = await allowedOnly(namespace, ConfigMap, "configmaps/finalizers", ["get", "update", "patch"]);
  await admin.create(ConfigMap, { metadata });
  const { message } = await failureOf(client.addFinalizer(ConfigMap, "a", MINE));
  expect(message).toContain('resources: ["configmaps"]');
});
