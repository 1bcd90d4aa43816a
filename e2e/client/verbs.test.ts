import { createClient } from "@trimtab/core";
import { ConfigMap, Namespace, Service } from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { failureOf, open } from "./fixtures.ts";

const names = (objects: { metadata: { name: string } }[]) => objects.map(({ metadata }) => metadata.name);

test("an object is created, read, updated and deleted", async () => {
  const { client, namespace } = await open();
  expect(await client.get(ConfigMap, "a")).toBeUndefined();
  const created = await client.create(ConfigMap, { metadata: { name: "a" }, data: { text: "één 🌊" } });
  expect(created).toMatchObject({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace } });
  expect(await client.get(ConfigMap, "a")).toEqual(created);
  expect((await client.update(ConfigMap, { ...created, data: { text: "b" } })).data).toEqual({ text: "b" });

  expect(await failureOf(client.update(ConfigMap, created))).toMatchObject({ code: 409, reason: "Conflict" });
  expect(await failureOf(client.create(ConfigMap, { metadata: { name: "a" } }))).toMatchObject({
    reason: "AlreadyExists",
    transient: false,
    request: { verb: "create", apiVersion: "v1", kind: "ConfigMap", namespace, name: "a" },
  });
  expect(await client.delete(ConfigMap, "a")).toBe("deleted");
  expect(await client.delete(ConfigMap, "a")).toBe("absent");
});

test("the namespace is the option's, else the body's, and a cluster-scoped kind has none", async () => {
  const { client } = await open();
  const other = await plane.namespace();
  await client.create(ConfigMap, { metadata: { name: "a", namespace: other } });
  await client.create(ConfigMap, { metadata: { name: "b" } }, { namespace: other });
  expect(await client.get(ConfigMap, "a")).toBeUndefined();
  expect(names(await client.list(ConfigMap, { namespace: other }))).toEqual(
    expect.arrayContaining(["a", "b"]),
  );
  expect(await client.get(Namespace, other, { namespace: "ignored" })).toMatchObject({
    metadata: { name: other },
  });
  expect(await client.get(Namespace, "no-such-namespace")).toBeUndefined();
});

test("a list is paged and selected, and its items have their type", async () => {
  const { client, namespace } = await open();
  for (const [index, name] of ["a", "b", "c", "d", "e"].entries()) {
    await client.create(ConfigMap, {
      metadata: { name, labels: { set: namespace, odd: String(index % 2) } },
    });
  }
  const pages = [];
  for await (const page of client.pages(ConfigMap, { labels: "set", pageSize: 2 })) pages.push(page);
  expect(pages.map(({ items }) => names(items))).toEqual([["a", "b"], ["c", "d"], ["e"]]);
  expect(new Set(pages.map(({ resourceVersion }) => resourceVersion)).size).toBe(1);
  expect(pages[2]!.items[0]).toMatchObject({ apiVersion: "v1", kind: "ConfigMap" });

  const labels = `set=${namespace}, odd notin (1,2)`;
  expect(names(await client.list(ConfigMap, { allNamespaces: true, labels }))).toEqual(["a", "c", "e"]);
  expect(names(await client.list(ConfigMap, { fields: { "metadata.name": "d" } }))).toEqual(["d"]);
  expect(await client.list(ConfigMap, { fields: { "metadata.name": "d,x=y&limit=1" } })).toEqual([]);
});

test("a page over the size bound fails as such, and a list then asks for smaller ones", async () => {
  const { client, connection, namespace } = await open(undefined, { responseBytes: 250_000 });
  for (const name of "abcdef") {
    await client.create(ConfigMap, {
      metadata: { name, labels: { big: "" } },
      data: { x: "x".repeat(100_000) },
    });
  }
  const error = await failureOf(connection.send({ verb: "list", kind: ConfigMap, namespace }));
  expect(error).toMatchObject({ reason: "ResponseTooLarge", transient: false });
  expect(names(await client.list(ConfigMap, { labels: "big", pageSize: 6 }))).toEqual([..."abcdef"]);
});

test("metadata alone comes with the kind's own type, in a get, a list and a watch", async () => {
  const { client, connection, namespace } = await open();
  const { metadata } = await client.create(ConfigMap, { metadata: { name: "a" }, data: { x: "y" } });
  const expected = { apiVersion: "v1", kind: "ConfigMap", metadata };
  const request = { kind: ConfigMap, namespace, metadataOnly: true };
  const query = { fieldSelector: "metadata.name=a" };
  expect((await connection.send({ ...request, verb: "get", name: "a" })).body).toEqual(expected);
  expect((await connection.send({ ...request, verb: "list", query })).body).toHaveProperty("items", [
    expected,
  ]);
  const events = (await connection.watch({ ...request, verb: "watch", query }))[Symbol.asyncIterator]();
  expect((await events.next()).value).toEqual({ type: "ADDED", object: expected });
});

test("an apply leaves others' fields, conflicts over them, and takes them by force", async () => {
  const { client } = await open();
  const metadata = { name: "a" };
  await client.apply(ConfigMap, { metadata, data: { theirs: "1" } }, { fieldManager: "them" });
  expect((await client.apply(ConfigMap, { metadata, data: { ours: "1" } })).data).toEqual({
    ours: "1",
    theirs: "1",
  });

  const error = await failureOf(client.apply(ConfigMap, { metadata, data: { theirs: "2" } }));
  expect(error.message).toContain("force: true");
  expect(error.causes).toMatchObject([{ reason: "FieldManagerConflict", field: ".data.theirs" }]);
  const forced = await client.apply(ConfigMap, { metadata, data: { theirs: "2" } }, { force: true });
  expect(forced.data).toEqual({ theirs: "2" });
});

test("an apply keeps characters that YAML would refuse or fold", async () => {
  const { client } = await open();
  const data = { text: "a\u007fb\u0085c\u2028 d\ufeff/\t🌊" };
  expect((await client.apply(ConfigMap, { metadata: { name: "a" }, data })).data).toEqual(data);
});

test("each type of patch treats a list in its own way", async () => {
  const { client } = await open();
  const port = (port: number) => ({ name: `p${port}`, port });
  await client.create(Service, { metadata: { name: "a" }, spec: { clusterIP: "None", ports: [port(1)] } });
  const ports = async (
    patch: Parameters<typeof client.patch<typeof Service>>[2],
    type?: "strategic" | "json",
  ) => (await client.patch(Service, "a", patch, { type })).spec!.ports!.map(({ port }) => port);
  expect(await ports({ spec: { ports: [port(2)] } }, "strategic")).toEqual([2, 1]);
  expect(await ports([{ op: "remove", path: "/spec/ports/0" }], "json")).toEqual([1]);
  expect(await ports({ spec: { ports: [port(3)] } })).toEqual([3]);
});

test("a dry run stores nothing, for each kind of write", async () => {
  const { client } = await open();
  const dry = { dryRun: true };
  const stored = await client.create(ConfigMap, { metadata: { name: "a" } });
  await client.create(ConfigMap, { metadata: { name: "b" } }, dry);
  await client.update(ConfigMap, { ...stored, data: { x: "1" } }, dry);
  await client.apply(ConfigMap, { metadata: { name: "a" }, data: { x: "2" } }, dry);
  expect((await client.patch(ConfigMap, "a", { data: { x: "3" } }, dry)).data).toEqual({ x: "3" });
  expect(await client.delete(ConfigMap, "a", dry)).toBe("deleted");
  expect(await client.get(ConfigMap, "a")).toEqual(stored);
  expect(await client.get(ConfigMap, "b")).toBeUndefined();
});

test("a delete obeys its preconditions, and tells when something holds the object", async () => {
  const { client } = await open();
  const { metadata } = await client.create(ConfigMap, {
    metadata: { name: "a", finalizers: ["example.com/hold"] },
  });
  for (const preconditions of [{ uid: "another" }, { resourceVersion: "1" }]) {
    expect(await failureOf(client.delete(ConfigMap, "a", { preconditions }))).toMatchObject({
      reason: "Conflict",
    });
  }
  expect(await client.delete(ConfigMap, "a", { preconditions: { uid: metadata.uid } })).toBe("deleting");

  await client.create(Service, { metadata: { name: "a" }, spec: { clusterIP: "None" } });
  expect(await client.delete(Service, "a", { propagation: "Foreground", dryRun: true })).toBe("deleting");
  expect(await client.delete(Service, "a")).toBe("deleted");
});

test("a watch gives each change after a version, however its lines are cut", async () => {
  const { client } = await open();
  const { resourceVersion } = (await client.create(ConfigMap, { metadata: { name: "before" } })).metadata;
  const data = { text: "🌊é".repeat(100_000) };
  await client.create(ConfigMap, { metadata: { name: "a" } });
  await client.patch(ConfigMap, "a", { data });
  await client.delete(ConfigMap, "a");
  const seen = [];
  for await (const event of client.watch(ConfigMap, { resourceVersion, fields: "metadata.name=a" })) {
    if (seen.push(event) === 3) break;
  }
  expect(seen.map(({ type }) => type)).toEqual(["ADDED", "MODIFIED", "DELETED"]);
  expect(seen[1]!.object.data).toEqual(data);
});

test("a name cannot reach another address, and a missing one deletes nothing", async () => {
  const { client } = await open();
  await client.create(ConfigMap, { metadata: { name: "a" } });
  for (const name of ["", "..", "a/status", undefined as never]) {
    await expect(client.delete(ConfigMap, name)).rejects.toThrow(/Cannot delete ConfigMap: its name is/);
  }
  await expect(client.list(ConfigMap, { namespace: "" })).rejects.toThrow(/its namespace is ""/);
  await expect(client.get(ConfigMap, "a", "default" as never)).rejects.toThrow(/options must be an object/);
  await expect(client.delete(ConfigMap, "a", { dryrun: true } as never)).rejects.toThrow("Use dryRun");
  expect(await client.delete(ConfigMap, "a?x=#")).toBe("absent");
  expect(await client.get(ConfigMap, "a")).toBeDefined();
});

test("a created client writes under its field manager, and ends its watches when it is disposed of", async () => {
  const namespace = await plane.namespace();
  const client = await createClient({ kubeconfig: plane.kubeconfig, fieldManager: "script" });
  const { metadata } = await client.create(ConfigMap, {
    metadata: { name: "a", namespace },
    data: { x: "" },
  });
  expect(metadata.managedFields).toMatchObject([{ manager: "script" }]);
  const events = client.watch(ConfigMap, { namespace, fields: "metadata.name=a" })[Symbol.asyncIterator]();
  await events.next();
  const waiting = failureOf(events.next());
  await client[Symbol.asyncDispose]();
  expect(await waiting).toMatchObject({ reason: "Closed", transient: false });
  expect(await failureOf(client.get(ConfigMap, "a"))).toMatchObject({ reason: "Closed" });
});
