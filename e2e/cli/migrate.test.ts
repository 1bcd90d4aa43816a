import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { attempt, launch, trimtab } from "./command.ts";
import { webhookProject } from "./webhook-project.ts";

const { client } = plane;
const direct = `--kubeconfig ${plane.kubeconfig}`;
const storedVersions = async (crd) => (await client.get(CustomResourceDefinition, crd)).status.storedVersions;
const storeIn = async (crd, version) => {
  const { spec } = await client.get(CustomResourceDefinition, crd);
  const versions = spec.versions.map((each) => ({ ...each, storage: each.name === version }));
  await client.patch(CustomResourceDefinition, crd, { spec: { versions } });
};

test("objects survive a migration that is killed halfway, refused, and overtaken by changes", async () => {
  const { cwd, crd, Crate, OldCrate, define, run, conversion } = webhookProject("moving", {
    oldIsStored: true,
  });
  const namespace = await plane.namespace();
  await trimtab(`install ${direct}`, { cwd });
  const kill = await run();
  const counts = Array.from({ length: 12 }, (_, count) => count);
  await Promise.all(
    counts.map((count) =>
      client.apply(OldCrate, { metadata: { name: `c${count}`, namespace }, spec: { count } }),
    ),
  );
  const input = `{"apiVersion":"${OldCrate.apiVersion}","kind":"Crate","metadata":{"name":"big"},"spec":{"count":1,"extra":{"id":9007199254740993}}}`;
  await plane.kubectl(["create", "-n", namespace, "-f", "-"], { input });

  const registered = await conversion();
  define({ oldIsStored: false });
  await trimtab(`install ${direct}`, { cwd });
  expect(await conversion()).toEqual(registered);

  await using proxy = await startFaultProxy(plane);
  const migrate = `migrate --concurrency 2 --page-size 5 --kubeconfig ${proxy.kubeconfig}`;
  const late = proxy.inject({
    match: ({ verb, name }) => verb === "patch" && /^c[4-9]$/.test(name),
    silence: true,
  });
  const killed = launch(migrate, { cwd });
  await waitFor(() => late.hits === 2, { timeout: { seconds: 60 } });
  killed.child.kill("SIGKILL");
  expect(await killed.ended).toMatchObject({ code: "SIGKILL", stderr: expect.stringContaining("1 of 13") });
  late.clear();
  expect(await storedVersions(crd)).toEqual(["v1beta1", "v1"]);

  const refusal = proxy.inject({
    match: { verb: "patch", name: "c5" },
    status: 422,
    message: "It is too old",
  });
  const deletion = { match: { verb: "patch", name: "c6" }, times: 1 };
  proxy.inject({ ...deletion, before: () => client.delete(Crate, "c6", { namespace }) });
  const refused = await attempt(migrate, { cwd });
  expect(refused.code).toBe(1);
  expect(refused.stderr).toMatch(new RegExp(`1 of 13 objects.*\n.*${namespace}/c5.*It is too old`));
  expect(await storedVersions(crd)).toEqual(["v1beta1", "v1"]);
  refusal.clear();

  // At the last moment the storage version changes and changes back, and an object is written in between.
  proxy.inject({
    match: { verb: "patch", subresource: "status" },
    times: 1,
    async before() {
      await storeIn(crd, "v1beta1");
      await waitFor(async () => {
        const { metadata } = await client.get(Crate, "c0", { namespace });
        const patched = await client.patch(Crate, "c0", {}, { namespace });
        return patched.metadata.resourceVersion !== metadata.resourceVersion;
      });
      await storeIn(crd, "v1");
    },
  });
  const finished = await attempt(migrate, { cwd });
  expect(finished).toMatchObject({ code: 0, stderr: expect.stringContaining("Starting over") });
  expect(finished.stdout).toBe(
    `${crd} is stored only in v1: 1 rewritten, 11 unchanged, 0 deleted meanwhile\n`,
  );
  expect(await storedVersions(crd)).toEqual(["v1"]);

  // With the operator, the conversion and the old version gone, only what is stored in v1 can be read.
  await kill();
  const { spec } = await client.get(CustomResourceDefinition, crd);
  const versions = spec.versions.filter(({ name }) => name === "v1");
  await client.patch(CustomResourceDefinition, crd, {
    spec: { versions, conversion: { strategy: "None", webhook: null } },
  });
  await waitFor(() =>
    client.get(OldCrate, "c0", { namespace }).then(
      () => false,
      (error) => error.kindMissing,
    ),
  );
  const read = await client.list(Crate, { namespace });
  expect(Object.fromEntries(read.map(({ metadata, spec }) => [metadata.name, spec.size]))).toEqual({
    big: 1,
    ...Object.fromEntries(counts.filter((count) => count !== 6).map((count) => [`c${count}`, count])),
  });
  expect(await plane.kubectl(["get", "-n", namespace, crd, "big", "-o=json"])).toContain(
    '"id": 9007199254740993',
  );

  const apply = () =>
    client.apply(Crate, { metadata: { name: "c1", namespace }, spec: { size: 7 } }, { force: true });
  expect(await trimtab(`migrate --crd ${crd} ${direct}`)).toContain("rewritten");
  expect((await apply()).spec.size).toBe(7);
  expect(await trimtab(`migrate --crd ${crd} ${direct}`)).toContain("nothing to rewrite");
}, 180_000);

test("nothing is rewritten while versions that differ have no conversion", async () => {
  const { cwd, crd, OldCrate } = webhookProject("unconverted", { oldIsStored: true });
  const namespace = await plane.namespace();
  await trimtab(`install ${direct}`, { cwd });
  await client.patch(CustomResourceDefinition, crd, {
    spec: { conversion: { strategy: "None", webhook: null } },
  });
  // A request that meets the server while it swaps the CRD's storage gets a 503.
  const { metadata } = await waitFor(() =>
    client
      .create(OldCrate, { metadata: { name: "a", namespace }, spec: { count: 1 } })
      .catch((error) => (error.code === 503 ? false : Promise.reject(error))),
  );
  await storeIn(crd, "v1");
  expect(await attempt(`migrate --crd ${crd} ${direct}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("could drop fields"),
  });
  expect((await client.get(OldCrate, "a", { namespace })).metadata.resourceVersion).toBe(
    metadata.resourceVersion,
  );
});
