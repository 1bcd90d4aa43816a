import { join } from "node:path";
import { defineResource, isReady, k8s, readiness, z, type BodyOf } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";

const group = "features.example.com";
const fixed = z.string().max(20).check(k8s.immutable());

const Pool = defineResource({
  group,
  version: "v1",
  kind: "Pool",
  description: "A pool of workers.",
  shortNames: ["fpl"],
  categories: ["featured"],
  spec: z.object({
    replicas: z.int32().min(0).default(1).describe("How many workers run."),
    range: z
      .object({ min: z.int().default(0), max: z.int().default(5) })
      .check(k8s.rule("self.min <= self.max", { message: "min is above max", fieldPath: ".min" }))
      .prefault({}),
    engine: fixed.default("v8"),
    "storage-class": fixed.optional(),
    namespace: fixed.nullish(),
    "example.com/zone": z.string().optional().check(k8s.immutable()),
    users: z
      .array(z.object({ name: z.string().max(20), id: z.int().check(k8s.immutable()) }))
      .max(10)
      .optional()
      .check(k8s.keyedBy("name")),
    tags: z.array(z.string()).check(k8s.unique()).optional(),
    selector: z.record(z.string(), z.string()).check(k8s.atomic()).optional(),
    source: z
      .discriminatedUnion("type", [
        z.object({ type: z.literal("git"), url: z.string(), branch: fixed.optional() }),
        z.object({ type: z.literal("s3"), bucket: z.string() }).check(k8s.rule("self.bucket != 'root'")),
      ])
      .optional(),
  }),
  status: z.object({ replicas: z.int32(), selector: z.string() }),
  columns: [
    { name: "Wanted", jsonPath: ".spec.replicas" },
    { name: "Engine", jsonPath: ".spec.engine", priority: 1 },
  ],
  scale: {
    specReplicasPath: ".spec.replicas",
    statusReplicasPath: ".status.replicas",
    labelSelectorPath: ".status.selector",
  },
});

const Region = defineResource({
  group,
  version: "v1alpha1",
  kind: "Region",
  scope: "Cluster",
  managesStatus: false,
  spec: z
    .object({ a: z.int().optional(), b: z.int().optional() })
    .check(k8s.rule("has(self.a) != has(self.b)")),
});

type Spec = BodyOf<typeof Pool>["spec"];

let namespace: string;
const apply = (name: string, spec: Spec, fieldManager = "test") =>
  plane.client.apply(Pool, { metadata: { name, namespace }, spec }, { fieldManager, force: true });
// Another file's kubectl could fill the shared cache with what it discovered before these kinds were installed.
const cache = join(plane.folder, "features-cache");
const kubectl = (...args: string[]) =>
  plane.kubectl([...args, "--namespace", namespace, "--cache-dir", cache]);

beforeAll(async () => {
  [namespace] = await Promise.all([plane.namespace(), plane.install(Pool, Region)]);
  // kubectl reads the discovery of all groups, which lags behind that of one.
  await waitFor(async () => (await kubectl("api-resources", "--api-group", group)).includes("pools"));
});

test("the server stores the CRD whole, and it counts as ready once it is served", async () => {
  const crd = await plane.client.apply(CustomResourceDefinition, Pool.crd(), { force: true });
  expect(crd.spec).toMatchObject(Pool.crd().spec);
  expect(readiness(crd)).toMatchObject({ state: "ready", reason: "Established" });
});

test("an object with no spec gets every default from the server", async () => {
  const { spec } = await apply("bare", undefined);
  expect(spec).toEqual({ replicas: 1, range: { min: 0, max: 5 }, engine: "v8" });
});

test("a new object is not ready until its controller says so, nor after its spec changes", async () => {
  const created = await apply("fresh", {});
  expect(created.status).toEqual({ observedGeneration: -1 });
  expect(readiness(created)).toMatchObject({ state: "progressing", reason: "NotObserved" });

  const write = (status: BodyOf<typeof Pool>["status"]) =>
    plane.client.apply(Pool, { metadata: { name: "fresh", namespace }, status }, { subresource: "status" });
  expect(isReady(await write({ replicas: 1 }))).toBe(false);

  const lastTransitionTime = "2024-01-01T00:00:00Z";
  const conditions = [
    { type: "Ready", status: "True" as const, reason: "Done", message: "", lastTransitionTime },
  ];
  expect(isReady(await write({ observedGeneration: 1, conditions }))).toBe(true);
  expect(await kubectl("get", "fpl", "fresh")).toMatch(
    /^NAME +READY +REASON +WANTED +AGE\nfresh +True +Done +1 /,
  );
  expect(isReady(await apply("fresh", { replicas: 2 }))).toBe(false);
});

test("kubectl knows the category, the wide column and the descriptions", async () => {
  await apply("listed", {});
  expect(await kubectl("get", "featured", "-o", "wide")).toMatch(/WANTED +ENGINE +AGE[^]*listed .* v8 /);
  // The server publishes a CRD's OpenAPI a moment after it serves the kind.
  const explained = await waitFor(() => kubectl("explain", `pools.${group}`).catch(() => undefined));
  expect(explained).toContain("A pool of workers.");
  expect(await kubectl("explain", "fpl.spec.replicas")).toContain("How many workers run.");
});

test("kubectl scale sets the replicas", async () => {
  await apply("scaled", {});
  await kubectl("scale", "fpl", "scaled", "--replicas=4");
  expect((await plane.client.get(Pool, "scaled", { namespace }))?.spec.replicas).toBe(4);
});

test("a CEL rule refuses with its message and its field", async () => {
  await expect(apply("range", { range: { min: 6 } })).rejects.toThrow(/spec\.range\.min.*min is above max/);
});

test("a union's option is held to its own rules and fields, and to no other's", async () => {
  await expect(apply("union", { source: { type: "s3", bucket: "root" } })).rejects.toThrow(
    "failed rule: self.bucket != 'root'",
  );
  await expect(apply("union", { source: { type: "s3" } as never })).rejects.toThrow(
    /spec\.source\.bucket: Required value/,
  );
  await apply("union", { source: { type: "s3", bucket: "b" } });
  await apply("union", { source: { type: "git", url: "u", branch: "main" } });
  await expect(apply("union", { source: { type: "git", url: "u" } })).rejects.toThrow(/branch.*is immutable/);
});

describe("an immutable field", () => {
  const cases: [string, Spec, Spec][] = [
    ["changed", { engine: "a" }, { engine: "b" }],
    ["reset to its default", { engine: "a" }, {}],
    ["added", {}, { "storage-class": "a" }],
    ["removed", { "storage-class": "a" }, {}],
    ["removed when its name needs escaping", { "example.com/zone": "a" }, {}],
    ["set to null", { namespace: "a" }, { namespace: null }],
    ["set after null", { namespace: null }, { namespace: "a" }],
    ["changed in a keyed list", { users: [{ name: "a", id: 1 }] }, { users: [{ name: "a", id: 2 }] }],
  ];
  test.each(cases)("cannot be %s, while other fields can change", async (title, before, after) => {
    const name = title.replaceAll(" ", "-");
    await apply(name, before);
    await expect(apply(name, after)).rejects.toThrow("is immutable");
    expect((await apply(name, { ...before, replicas: 7 })).spec.replicas).toBe(7);
  });
});

test("two writers share a keyed list and a set, and an atomic map is replaced whole", async () => {
  await apply("shared", { users: [{ name: "a", id: 1 }], tags: ["a"], selector: { a: "1" } }, "one");
  const { spec } = await apply(
    "shared",
    { users: [{ name: "b", id: 2 }], tags: ["b"], selector: { b: "2" } },
    "two",
  );
  expect(spec.users?.map(({ name }) => name)).toEqual(["a", "b"]);
  expect(spec.tags).toEqual(["a", "b"]);
  expect(spec.selector).toEqual({ b: "2" });
});

test("leaving out spec does not get round its rules", async () => {
  await expect(plane.client.create(Region, { metadata: { name: "none" } })).rejects.toThrow(/spec: Required/);
});

test("a cluster-scoped kind whose status is someone else's keeps any status, and gets none from us", async () => {
  const region = await plane.client.create(Region, { metadata: { name: "north" }, spec: { a: 1 } });
  expect(region.metadata.namespace).toBeUndefined();
  expect(region.status).toBeUndefined();
  const status = { anything: { goes: true } };
  const patched = await plane.client.patch(Region, "north", { status }, { subresource: "status" });
  expect(patched.status).toEqual(status);
});
