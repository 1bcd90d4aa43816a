import { type Diagnosis, isReady } from "trimtab";
import { ConfigMap, Deployment, Service } from "trimtab/kinds";
import { startControlPlane } from "trimtab/testing";
import { afterAll, afterEach, expect, test } from "vitest";
import operator, { Website } from "../src/operator.ts";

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
afterEach(() => expect(diagnoses.splice(0)).toEqual([]));
afterAll(async () => {
  await operator.stop();
  await plane.stop();
});

async function applySample(name: string) {
  const namespace = await plane.namespace();
  const kubectl = (...args: string[]) => plane.kubectl(["--namespace", namespace, ...args]);
  await kubectl("apply", "-f", `${import.meta.dirname}/../samples/${name}.yaml`);
  return { namespace, kubectl };
}

test("a Website gets its page, its web servers and a Service, and becomes ready", async () => {
  const { namespace } = await applySample("hello");

  const site = await plane.waitFor(Website, "hello", { namespace, until: isReady });
  const page = await plane.waitFor(ConfigMap, "hello", { namespace });
  const deployment = await plane.waitFor(Deployment, "hello", { namespace });
  const service = await plane.waitFor(Service, "hello", { namespace });

  expect(site.status?.url).toBe(`http://hello.${namespace}.svc`);
  expect(page.data?.["index.html"]).toBe("<h1>Hello from Trimtab</h1>");
  expect(deployment.status?.readyReplicas).toBe(2);
  expect(service.spec?.selector).toEqual(deployment.spec?.template.metadata?.labels);
});

test("an edit reaches the page", async () => {
  const { namespace, kubectl } = await applySample("hello");
  await plane.waitFor(Website, "hello", { namespace, until: isReady });

  await kubectl("patch", "website", "hello", "--type=merge", "-p", '{"spec":{"html":"Edited"}}');

  await plane.waitFor(ConfigMap, "hello", {
    namespace,
    until: ({ data }) => data?.["index.html"] === "Edited",
  });
});

test("a Website waits for its Secret, and rolls its Pods when the certificate is renewed", async () => {
  const { namespace, kubectl } = await applySample("shop");
  await plane.waitFor(Website, "shop", {
    namespace,
    until: ({ status }) => status?.conditions?.some(({ reason }) => reason === "SecretMissing"),
  });

  await kubectl("create", "secret", "generic", "shop-tls", "--from-literal=tls.crt=first");
  const site = await plane.waitFor(Website, "shop", { namespace, until: isReady });
  expect(site.status?.url).toBe(`https://shop.${namespace}.svc`);

  const before = await plane.waitFor(Deployment, "shop", { namespace });
  await kubectl("patch", "secret", "shop-tls", "-p", '{"stringData":{"tls.crt":"second"}}');
  await plane.waitFor(Deployment, "shop", {
    namespace,
    until: ({ metadata }) => metadata.generation !== before.metadata.generation,
  });
});

test("a Website whose Service the server rejects says so in its status", async () => {
  const { namespace, kubectl } = await applySample("docs");

  const { status } = await plane.waitFor(Website, "docs.example.com", {
    namespace,
    until: ({ status }) => status?.conditions?.some(({ reason }) => reason === "Rejected"),
  });

  expect(status?.conditions?.find(({ type }) => type === "Ready")?.message).toContain("Cannot apply Service");
  await kubectl("delete", "website", "docs.example.com");
});

test("deleting a Website removes its children", async () => {
  const { namespace, kubectl } = await applySample("hello");
  await plane.waitFor(Website, "hello", { namespace, until: isReady });

  await kubectl("delete", "website", "hello");

  for (const kind of [ConfigMap, Deployment, Service])
    await plane.waitForAbsence(kind, "hello", { namespace });
});
