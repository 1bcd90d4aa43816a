// The doctor's checks of an operator with no webhooks. The tests follow one operator from nothing to shards.
import { CustomResourceDefinition, Deployment, Lease } from "@trimtab/core/kinds";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { writeYaml } from "@trimtab/yaml";
import { expect, test } from "vitest";
import { examine } from "../../packages/cli/src/doctor/examinations.ts";
import { checkVersion } from "../../packages/cli/src/doctor/server.ts";
import { manifestsOf } from "../../packages/cli/src/manifests/objects.ts";
import { Fleet } from "../../packages/cli/src/shards/fleet.ts";
import { targetsOf } from "../../packages/cli/src/shards/targets.ts";
import { plane } from "../support/plane.ts";
import { attempt, trimtab } from "./command.ts";
import { fleetProject, SHARD } from "./fleet-project.ts";

const { client, kubeconfig } = plane;
const { cwd, namespace, operator, Jar, install, jar, start } = await fleetProject("pantry");
const crd = "jars.pantry.example.com";

async function checks(area, options = {}) {
  const { chains } = await examine(operator, { kubeconfig, namespace, only: area && [area], ...options });
  return chains.flatMap((chain) => chain.checks);
}
const failures = async (area, options?) =>
  (await checks(area, options)).filter((it) => it.status === "failed");
const failure = (name, message) => ({ name, message: expect.stringMatching(message) });
const apply = (input) => plane.kubectl(["apply", "--server-side", "-f", "-"], { input });
const deploy = (placement) => {
  const manifests = manifestsOf(operator, { namespace, replicas: 1, ...placement });
  return apply(
    writeYaml(manifests.filter(({ file }) => !file.startsWith("crds/")).flatMap((it) => it.objects)),
  );
};

test("the server's version is told, and a server that refuses the credentials ends the examination", async () => {
  expect(await checks("server")).toMatchObject([
    { name: "reachable", status: "passed" },
    { name: "version", status: "passed", message: expect.stringMatching(/^Kubernetes v1\.\d+/) },
  ]);
  expect(["v1.29.9", "v1.31.4-eks-2d5f", ""].map((it) => checkVersion(it).status)).toEqual([
    "failed",
    "passed",
    "unchecked",
  ]);
  await using proxy = await startFaultProxy(plane);
  proxy.inject({ status: 401 });
  expect(await checks(undefined, { kubeconfig: proxy.kubeconfig })).toMatchObject([
    { ...failure("reachable", /Cannot get the server's version.*credentials/), status: "failed" },
    { status: "skipped" },
  ]);
});

test("a CRD that is missing, differs, or stores a version that the code lacks is named", async () => {
  expect(await failures("crds")).toMatchObject([failure("installed", crd)]);
  await install();
  expect(await failures("crds")).toEqual([]);

  const patch = (operations, options = {}) =>
    client.patch(CustomResourceDefinition, crd, operations, { type: "json", ...options });
  const size = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size";
  await patch([{ op: "remove", path: `${size}/minimum` }]);
  expect(await failures("crds")).toMatchObject([
    { ...failure("schema", /at spec\S+size\.minimum\.$/), fix: expect.stringContaining("breaking") },
  ]);
  await install();

  const old = { name: "v0", served: false, storage: false, schema: { openAPIV3Schema: { type: "object" } } };
  const store = (value) =>
    patch([{ op: "add", path: "/status/storedVersions", value }], { subresource: "status" });
  await patch([{ op: "add", path: "/spec/versions/-", value: old }]);
  await store(["v0", "v1"]);
  expect(await failures("crds")).toMatchObject([failure("stored", /stored in v0/)]);
  await store(["v1"]);
  await install();
});

test("the missing rules, once applied, leave nothing missing", async () => {
  const rules = [{ apiGroups: ["pantry.example.com"], resources: ["jars"], verbs: ["get", "list"] }];
  const own = await plane.serviceAccount({ namespace, name: "own", rules });
  await plane.serviceAccount({ namespace, name: "given", rules });

  const line = `doctor --kubeconfig ${kubeconfig} --service-account ${namespace}/given --missing-rules`;
  const printed = await attempt(line, { cwd });
  expect(printed).toMatchObject({ code: 1, stdout: expect.stringContaining("jars/status"), stderr: "" });
  const [found] = await failures("permissions", { kubeconfig: own.kubeconfig });
  expect(found).toMatchObject(failure("permissions", /lacks 11 of 13: /));
  await apply(`${printed.stdout}---\n${found.yaml}`);
  for (const options of [{ kubeconfig: own.kubeconfig }, { serviceAccount: { namespace, name: "given" } }]) {
    await waitFor(async () => (await checks("permissions", options)).every((it) => it.status === "passed"));
  }

  const serviceAccount = { namespace, name: "nobody" };
  expect(await failures("permissions", { serviceAccount })).toMatchObject([{ name: "account" }]);
  expect(await checks("permissions", { serviceAccount, kubeconfig: own.kubeconfig })).toMatchObject([
    { status: "unchecked" },
    { status: "unchecked" },
  ]);
});

test("a Lease counts only if it is seen to change, whatever its time says", async () => {
  expect(await checks("leases")).toMatchObject([{ status: "unchecked" }]);
  await deploy({});
  expect(await failures("leases")).toMatchObject([failure("lease", /no Lease pantry\./)]);

  const spec = {
    holderIdentity: "frozen",
    leaseDurationSeconds: 1,
    renewTime: "2100-01-01T00:00:00.000000Z",
  };
  await client.create(Lease, { metadata: { name: "pantry", namespace }, spec });
  expect(await failures("leases")).toMatchObject([failure("lease", /held by frozen, and was not renewed/)]);

  await client.delete(Lease, "pantry", { namespace });
  await start("default");
  const line = `doctor --kubeconfig ${kubeconfig} --service-account ${namespace}/pantry-operator`;
  expect(await trimtab(line, { cwd })).toMatch(/pantry is held by .* seen renewed[^]*All 10 checks passed/);
});

test("an object whose cleanup fails is found, and one that waits for another's finalizer is not", async () => {
  await Promise.all([jar("tight", {}, { lid: true }), jar("theirs", { finalizers: ["example.com/other"] })]);
  const until = (name, count) =>
    plane.waitFor(Jar, name, { namespace, until: ({ metadata }) => metadata.finalizers?.length === count });
  await Promise.all([until("tight", 1), until("theirs", 2)]);
  for (const name of ["tight", "theirs"]) await client.delete(Jar, name, { namespace });
  await until("theirs", 1);
  expect(await failures("objects")).toEqual([]);
  expect(await failures("objects", { stuckAfter: 0 })).toMatchObject([
    failure("finalizers", /operator: Jar \S+\/tight \(\d+ s\)\.$/),
  ]);

  const pause = (value) =>
    client.patch(Jar, "tight", { metadata: { annotations: { "trimtab.dev/paused": value } } }, { namespace });
  await pause("true");
  expect(await failures("objects", { stuckAfter: 0 })).toEqual([]);
  await pause(null);
});

test("objects are found whose shard is not running, once the operator is sharded", async () => {
  const shards = ["a", "b", "default"];
  await Promise.all(shards.map((shard) => jar(`in-${shard}`, { labels: { [SHARD]: shard } })));
  const spreadOver = (wishes) => targetsOf(new Fleet(client, operator, namespace), wishes);
  expect(await failures("objects")).toEqual([]);
  await expect(spreadOver({ shards: ["a"] })).rejects.toThrow("runs all objects");

  await deploy({ shards: ["a", "b"] });
  const [, b] = await Promise.all([start("a"), start("b")]);
  await b.stop();
  const [found] = await Promise.all([
    failures(),
    expect(spreadOver({})).rejects.toThrow("not running: b."),
    expect(spreadOver({ remove: ["b"] })).resolves.toEqual(["default", "a"]),
  ]);
  expect(found).toMatchObject([
    failure("lease", /pantry\.b was given up/),
    failure(
      "shards",
      /^No shard can select .*=default, .*in-default\. The shard b is not running, .*in-b\.$/,
    ),
  ]);

  await deploy({});
  expect(await failures("objects")).toMatchObject([failure("shards", /runs all objects, and/)]);
  for (const { metadata } of await client.list(Deployment, { namespace }))
    await client.delete(Deployment, metadata.name, { namespace });
});
