import { readdirSync, readFileSync } from "node:fs";
import { type Diagnosis, isReady } from "trimtab";
import { ConfigMap, Job, Service } from "trimtab/kinds";
import { checkRoundTrips, startControlPlane } from "trimtab/testing";
import { afterAll, afterEach, expect, test } from "vitest";
import operator from "../src/operator.ts";
import { conversion, MiniCluster } from "../src/resource.ts";

const samples = `${import.meta.dirname}/../samples`;
const Legacy = MiniCluster.otherVersions.v1alpha1;

const plane = await startControlPlane({ crds: operator.resources });
const diagnoses: Diagnosis[] = [];
const { kubeconfig } = await plane.serviceAccountFor(operator);
await operator.start({
  kubeconfig,
  logLevel: "warn",
  plugins: [
    {
      name: "test",
      start: (host) =>
        void host.subscribe((event) => event.type === "diagnosis-began" && diagnoses.push(event.diagnosis)),
    },
  ],
});
await operator.ready();
afterEach(() => expect(diagnoses.splice(0)).toEqual([]));
afterAll(async () => {
  await operator.stop();
  await plane.stop();
});

async function applySample(name: string) {
  const namespace = await plane.namespace();
  const kubectl = (...args: string[]) => plane.kubectl(["--namespace", namespace, ...args]);
  await kubectl("apply", "-f", `${samples}/${name}.yaml`);
  const up = (size: number) =>
    plane.waitFor(MiniCluster, name, { namespace, until: (it) => isReady(it) && it.status?.size === size });
  return { namespace, kubectl, up };
}

test.each(readdirSync(`${samples}/invalid`))(
  "kubectl refuses %s with the field and the reason",
  async (file) => {
    const path = `${samples}/invalid/${file}`;
    const [, field, reason] = /^# Refused: (\S+): (.+)/.exec(readFileSync(path, "utf8")) ?? [];
    const output = await plane.kubectl(["apply", "-f", path]).catch((error: Error) => error.message);
    expect(output.split("\n").find((line) => line.includes(`${field}: `))).toContain(reason);
  },
);

test("a good one is defaulted, gets its Job, Service and hosts, and becomes ready", async () => {
  const { namespace } = await applySample("hello");

  const { spec } = await plane.waitFor(MiniCluster, "hello", { namespace, until: isReady });
  const job = await plane.waitFor(Job, "hello", { namespace });
  const service = await plane.waitFor(Service, "hello", { namespace });
  const { data } = await plane.waitFor(ConfigMap, "hello", { namespace });

  expect(spec).toMatchObject({ size: 4, minSize: 3, maxSize: 4, containers: [{ runsManager: true }] });
  expect(job.spec).toMatchObject({
    completionMode: "Indexed",
    completions: 4,
    template: { spec: { subdomain: "hello" } },
  });
  expect(service.spec?.clusterIP).toBe("None");
  expect(job.spec?.template.metadata?.labels).toMatchObject(service.spec?.selector ?? { missing: "" });
  expect(data?.hosts).toBe([0, 1, 2, 3].map((index) => `hello-${index}.hello.${namespace}.svc\n`).join(""));
});

test("kubectl scale resizes the same Job within the bounds, and a new bound makes a new Job", async () => {
  const { namespace, kubectl, up } = await applySample("elastic");
  const scale = (size: number) => kubectl("scale", "minicluster", "elastic", `--replicas=${size}`);
  await up(2);
  const { uid } = (await plane.waitFor(Job, "elastic", { namespace })).metadata;

  await scale(4);
  await up(4);
  await expect(scale(5)).rejects.toThrow("must be at most maxSize");
  await scale(3);
  await up(3);
  expect(await plane.waitFor(Job, "elastic", { namespace })).toMatchObject({
    metadata: { uid },
    spec: { completions: 3 },
  });

  await kubectl("patch", "minicluster", "elastic", "--type=merge", "-p", '{"spec":{"size":5,"maxSize":5}}');
  await up(5);
  expect((await plane.waitFor(Job, "elastic", { namespace })).metadata.uid).not.toBe(uid);
});

test("one written as v1alpha1 is defaulted, reads as v1 and becomes ready", async () => {
  const { namespace } = await applySample("legacy");

  const { spec } = await plane.waitFor(MiniCluster, "legacy", { namespace, until: isReady });

  expect(spec).toMatchObject({ size: 2, minSize: 2, maxSize: 3, containers: [{ runsManager: true }] });
});

test("an edit as v1alpha1 keeps what only v1 has", async () => {
  const { kubectl, up } = await applySample("elastic");
  const before = await up(2);
  const legacy = `miniclusters.${Legacy.version}.${Legacy.group}`;

  await kubectl("patch", legacy, "elastic", "--type=merge", "-p", '{"spec":{"nodes":{"count":3}}}');

  expect((await up(3)).spec).toEqual({ ...before.spec, size: 3 });
});

test("generated objects of either version come back whole from the other", async () => {
  const annotated = { v1: ["spec.podAnnotations"], v1alpha1: [] };
  expect(await checkRoundTrips(conversion, { annotated })).toEqual(annotated);
});
