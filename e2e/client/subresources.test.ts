import { webcrypto } from "node:crypto";
import { defineController, defineResource, type Kind, z } from "@trimtab/core";
import {
  CertificateSigningRequest,
  ConfigMap,
  Deployment,
  Namespace,
  Pod,
  PodDisruptionBudget,
  ServiceAccount,
} from "@trimtab/core/kinds";
import { expect, test } from "vitest";
import { Widget } from "../runtime/resources.ts";
import { stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { allowedOnly, failureOf, kubeconfigFor, open, openProxied, whoIs } from "./fixtures.ts";

const EDITS = ["get", "update", "patch"];
const metadata = { name: "a" };
const labels = { app: "a" };
const containers = [{ name: "main", image: "main", resources: { requests: { cpu: "100m" } } }];
const pendingPod = {
  metadata: { ...metadata, annotations: { "testing.trimtab/phase": "Pending" } },
  spec: { containers },
};
const deployment = {
  metadata,
  spec: {
    replicas: 0,
    paused: true,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  },
};

/** An object, and a client that is allowed nothing but one of its subresources. */
async function given<K extends Kind>(kind: K, body: object, subresource: string, verbs: string[]) {
  const { client: admin, namespace } = await open();
  const { name } = (await admin.create(kind, body)).metadata;
  const client = await allowedOnly(namespace, kind, `${kind.plural}/${subresource}`, verbs);
  expect(await failureOf(client.get(kind, name))).toMatchObject({ code: 403 });
  return { client, admin, namespace, name, stored: () => admin.get(kind, name) };
}

test("status is read, updated, patched, applied and set", async () => {
  const { client, stored } = await given(Widget, { metadata, spec: {} }, "status", EDITS);
  const at = { subresource: "status" } as const;
  const widget = (await client.get(Widget, "a", at))!;
  await client.update(Widget, { ...widget, status: { text: "updated" } }, at);
  await client.patch(Widget, "a", { status: { count: 1 } }, at);
  await client.patch(Widget, "a", [{ op: "add", path: "/status/id", value: "x" }], { ...at, type: "json" });
  await client.apply(Widget, { metadata, status: { nested: { a: "b" } } }, at);
  const set = await client.setStatus(Widget, "a", { count: 2 });

  expect(set?.status).toMatchObject({ text: "updated", count: 2, id: "x", nested: { a: "b" } });
  expect(await stored()).toEqual(set);
  expect(await client.get(Widget, "absent", at)).toBeUndefined();
  expect(await client.setStatus(Widget, "absent", { count: 2 })).toBeUndefined();
});

const Flock = defineResource({
  group: "client.example.com",
  version: "v1",
  kind: "Flock",
  spec: z.object({ replicas: z.int32() }),
  status: z.object({ replicas: z.int32() }),
  scale: { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" },
});
await plane.install(Flock);

test.each([
  { kind: Deployment, body: deployment },
  { kind: Flock, body: { metadata, spec: { replicas: 0 } } },
])("the scale of a $kind.kind is read, updated and patched", async ({ kind, body }) => {
  const { client, stored } = await given(kind, body, "scale", EDITS);
  const at = { subresource: "scale" } as const;
  const replicas = async () => (await stored())?.spec?.replicas;
  const first = (await client.get(kind, "a", at))!;
  expect(first).toMatchObject({ apiVersion: "autoscaling/v1", kind: "Scale", metadata });

  await client.update(kind, { metadata, spec: { replicas: 1 } }, at);
  expect(await replicas()).toBe(1);
  expect(await client.patch(kind, "a", { spec: { replicas: 2 } }, at)).toMatchObject({ kind: "Scale" });
  expect(await replicas()).toBe(2);
  expect(await failureOf(client.update(kind, first, at))).toMatchObject({ reason: "Conflict" });
});

test("a built-in kind's scale can be applied, and for a custom kind's the error says what to call", async () => {
  const { client, admin, stored } = await given(Deployment, deployment, "scale", ["patch"]);
  const scale = { metadata, spec: { replicas: 3 } };
  const options = { subresource: "scale", force: true } as const;
  await client.apply(Deployment, scale, options);
  expect((await stored())?.spec?.replicas).toBe(3);

  await admin.create(Flock, { metadata, spec: { replicas: 0 } });
  const error = await failureOf(admin.apply(Flock, scale, options));
  expect(error).toMatchObject({ transient: false, message: expect.stringContaining("Call patch or update") });
});

test("a token is issued, and is the ServiceAccount's", async () => {
  const { client, namespace } = await given(ServiceAccount, { metadata }, "token", ["create"]);
  const body = { metadata, spec: { expirationSeconds: 600 } };
  const issued = await client.create(ServiceAccount, body, { subresource: "token" });

  expect(issued).toMatchObject({ apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest", ...body });
  const holder = await open({ kubeconfig: kubeconfigFor({ token: issued.status.token }) });
  expect((await whoIs(holder.client)).username).toBe(`system:serviceaccount:${namespace}:a`);
});

test("an eviction deletes a Pod, unless it is a dry run", async () => {
  const { client, stored } = await given(Pod, pendingPod, "eviction", ["create"]);
  await client.create(Pod, { metadata }, { subresource: "eviction", dryRun: true });
  expect(await stored()).toBeDefined();

  const answer = await client.create(Pod, { metadata }, { subresource: "eviction" });
  expect(answer).toMatchObject({ apiVersion: "v1", kind: "Status", status: "Success" });
  expect(await stored()).toBeUndefined();
  expect(await failureOf(client.create(Pod, { metadata }, { subresource: "eviction" }))).toMatchObject({
    reason: "NotFound",
    kindMissing: false,
  });
});

test("a disruption budget's refusal is sent once, and is no fault of the cluster", async () => {
  const { client, proxy, namespace } = await openProxied();
  await client.create(Pod, { metadata: { ...metadata, labels }, spec: { containers } });
  await plane.waitFor(Pod, "a", { namespace, until: ({ status }) => status?.phase === "Running" });
  const spec = { minAvailable: 1, selector: { matchLabels: labels } };
  await client.create(PodDisruptionBudget, { metadata, spec });
  const evict = () => failureOf(client.create(Pod, { metadata }, { subresource: "eviction" }));

  const refusal = await evict();
  expect(refusal).toMatchObject({ code: 429, reason: "DisruptionBudget", transient: false });
  expect(refusal.message).toMatch(/eviction of Pod .*\/a: The disruption budget a /);
  expect(proxy.writes.filter(({ subresource }) => subresource === "eviction")).toHaveLength(1);

  await client.create(PodDisruptionBudget, { metadata: { name: "b" }, spec });
  expect(await evict()).toMatchObject({ code: 500, reason: "Invalid", transient: false });
});

test("a binding assigns a Pod to a Node", async () => {
  const { client, stored } = await given(Pod, pendingPod, "binding", ["create"]);
  const binding = { metadata, target: { name: "node-1" } };
  expect(await client.create(Pod, binding, { subresource: "binding" })).toMatchObject({ status: "Success" });
  expect((await stored())?.spec?.nodeName).toBe("node-1");
});

test("ephemeral containers are added by update and by patch", async () => {
  const { client, stored } = await given(Pod, pendingPod, "ephemeralcontainers", EDITS);
  const at = { subresource: "ephemeralcontainers" } as const;
  const debug = (name: string) => ({ ephemeralContainers: [{ name, image: "busybox" }] });
  const pod = (await client.get(Pod, "a", at))!;
  await client.update(Pod, { ...pod, spec: { ...pod.spec, ...debug("one") } }, at);
  await client.patch(Pod, "a", { spec: debug("two") }, { ...at, type: "strategic" });
  expect((await stored())?.spec?.ephemeralContainers?.map(({ name }) => name).sort()).toEqual(["one", "two"]);
});

test("a Pod is resized by patch and by update", async () => {
  const { client, stored } = await given(Pod, pendingPod, "resize", EDITS);
  const at = { subresource: "resize" } as const;
  const cpu = async () => (await stored())?.spec?.containers[0]?.resources?.requests?.cpu;
  const spec = { containers: [{ name: "main", resources: { requests: { cpu: "200m" } } }] };
  await client.patch(Pod, "a", { spec }, { ...at, type: "strategic" });
  expect(await cpu()).toBe("200m");

  const pod = (await client.get(Pod, "a", at))!;
  pod.spec!.containers[0]!.resources = { requests: { cpu: "300m" } };
  await client.update(Pod, pod, at);
  expect(await cpu()).toBe("300m");
});

async function certificateRequest(): Promise<string> {
  await import("reflect-metadata");
  const { Pkcs10CertificateRequestGenerator } = await import("@peculiar/x509");
  const signingAlgorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, false, ["sign", "verify"]);
  const request = await Pkcs10CertificateRequestGenerator.create({ name: "CN=a", keys, signingAlgorithm });
  return btoa(request.toString("pem"));
}

test("a certificate request is approved, by someone who may also approve for its signer", async () => {
  const signerName = "example.com/signer";
  const spec = { request: await certificateRequest(), signerName, usages: ["client auth"] };
  const kind = CertificateSigningRequest;
  const body = { metadata: { generateName: "approval-" }, spec };
  const { client, namespace, name, stored } = await given(kind, body, "approval", EDITS);
  const at = { subresource: "approval" } as const;
  const conditions = [{ type: "Approved", status: "True", reason: "Tested" }];
  const approved = { ...(await client.get(kind, name, at))!, status: { conditions } };

  // An admission plugin asks for this second rule, whatever the client does.
  const { message } = await failureOf(client.update(kind, approved, at));
  const rule = `resources: ["signers"], resourceNames: ["${signerName}"], verbs: ["approve"]`;
  expect(message).toContain(rule);
  const apiGroups = [kind.group];
  const { kubeconfig } = await plane.serviceAccount({
    namespace,
    clusterRules: [
      { apiGroups, resources: [`${kind.plural}/approval`], verbs: ["update"] },
      { apiGroups, resources: ["signers"], resourceNames: [signerName], verbs: ["approve"] },
    ],
  });
  await (await open({ kubeconfig })).client.update(kind, approved, at);
  expect((await stored())?.status?.conditions).toMatchObject(conditions);
});

test("a subresource that is given only by name works: a Namespace's finalize", async () => {
  const body = { metadata: { generateName: "by-name-" } };
  const { client, name, stored } = await given(Namespace, body, "finalize", ["update"]);
  const spec = { finalizers: ["kubernetes", "example.com/mine"] };
  const answer = await client.update(Namespace, { metadata: { name }, spec }, { subresource: "finalize" });
  expect(answer).toMatchObject({ kind: "Namespace", spec });
  expect((await stored())?.spec).toEqual(spec);
});

test("what is no subresource is refused with the way to do it", async () => {
  const { client } = await open();
  await expect(
    client.update(Deployment, deployment, { subresource: "finalizers" as string }),
  ).rejects.toThrow(
    /deployments\/finalizers exists only in RBAC.*addFinalizer.*resources: \["deployments"\], verbs: \["get", "patch"\]/,
  );
  await expect(client.get(Pod, "a", { subresource: "log" as string })).rejects.toThrow("Call logs(name)");
  await expect(client.create(Pod, {}, { subresource: "eviction" })).rejects.toThrow("metadata.name");

  await client.create(ConfigMap, { metadata });
  await expect(client.delete(ConfigMap, "a", { subresource: "status" } as object)).rejects.toThrow(
    "delete takes no subresource",
  );
  expect(await failureOf(client.get(ConfigMap, "a", { subresource: "scael" }))).toMatchObject({
    reason: "NoSubresource",
  });
});

test("in a reconcile, a Scale does not stand in for its object, and a token is redacted", async () => {
  const s = await stage();
  await s.create(Deployment, "a", deployment);
  await s.create(ServiceAccount, "a");
  let read, token;
  const controller = defineController(Widget, {
    reads: [Deployment],
    async reconcile(_widget, ctx) {
      await ctx.get(Deployment, "a");
      await ctx.client.patch(Deployment, "a", { spec: { replicas: 2 } }, { subresource: "scale" });
      read ??= await ctx.get(Deployment, "a");
      const issued = await ctx.client.create(ServiceAccount, { metadata }, { subresource: "token" });
      token ??= issued.status.token;
      ctx.log.info(`Got ${token}`, { issued });
    },
  });
  await s.start(controller);
  await s.widget("a");
  await s.ready("a");

  expect(read).toMatchObject({ kind: "Deployment", spec: { paused: true } });
  expect(s.logs.map(({ message }) => message)).toContainEqual(expect.stringContaining("Got [redacted]"));
  expect(JSON.stringify([s.logs, s.events])).not.toContain(token);
});
