import { readFileSync, statSync } from "node:fs";
import { isReady } from "@trimtab/core";
import { ConfigMap, Deployment, Job, Namespace, Pod, Secret, StatefulSet } from "@trimtab/core/kinds";
import { attachControlPlane } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";

// A wait has a state to show only if one check has finished, on a new connection.
const briefly = { timeout: { seconds: 5 } };
const containers = [{ name: "main", image: "none" }];
const template = { metadata: { labels: { app: "a" } }, spec: { containers } };
const workload = {
  metadata: { name: "a" },
  spec: { replicas: 2, selector: { matchLabels: { app: "a" } }, template },
};

test("only the user can read the plane's credentials", () => {
  expect(statSync(plane.folder).mode & 0o777).toBe(0o700);
  expect(statSync(plane.kubeconfig).mode & 0o777).toBe(0o600);
  expect(readFileSync(plane.kubeconfig, "utf8")).toContain(plane.url);
});

test("each namespace is new, and takes Pods at once", async () => {
  const [first, second] = await Promise.all([plane.namespace(), plane.namespace()]);
  expect(first).not.toBe(second);

  await plane.client.create(Pod, { metadata: { name: "a" }, spec: { containers } }, { namespace: first });
  const pod = await plane.waitFor(Pod, "a", { namespace: first, until: isReady });
  expect(pod.status?.message).toContain("runs no containers");
  expect((await plane.waitFor(Namespace, second)).status?.phase).toBe("Active");
});

test("Deployments and StatefulSets roll out, and Jobs complete or fail as asked", async () => {
  const namespace = await plane.namespace();
  const job = (name: string, annotations = {}) => ({
    metadata: { name },
    spec: {
      backoffLimit: 0,
      template: { metadata: { annotations }, spec: { containers, restartPolicy: "Never" } },
    },
  });
  await plane.client.create(Deployment, workload, { namespace });
  await plane.client.create(StatefulSet, workload, { namespace });
  await plane.client.create(Job, job("good"), { namespace });
  await plane.client.create(Job, job("bad", { "testing.trimtab/phase": "Failed" }), { namespace });

  await plane.waitFor(Deployment, "a", { namespace, until: ({ status }) => status?.availableReplicas === 2 });
  await plane.waitFor(StatefulSet, "a", { namespace, until: ({ status }) => status?.readyReplicas === 2 });
  await plane.waitFor(Job, "good", { namespace, until: ({ status }) => status?.completionTime });
  await plane.waitFor(Job, "bad", { namespace, until: ({ status }) => status?.failed === 1 });
});

test("installing what is no CRD says what to give", async () => {
  await expect(plane.install(ConfigMap)).rejects.toThrow(/Cannot install ConfigMap.*defineResource/);
});

test("a service account may do only what its rules say", async () => {
  const namespace = await plane.namespace();
  const { kubeconfig, username } = await plane.serviceAccount({
    namespace,
    rules: [{ apiGroups: [""], resources: ["configmaps"], verbs: ["list", "create"] }],
    clusterRules: [{ apiGroups: [""], resources: ["nodes"], verbs: ["list"] }],
  });

  await plane.kubectl(["get", "configmaps,nodes"], { kubeconfig });
  await expect(plane.kubectl(["get", "configmaps", "-A"], { kubeconfig })).rejects.toThrow(username);

  const owner = { apiVersion: "v1", kind: "Secret", name: "a", uid: "1", blockOwnerDeletion: true };
  const input = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", ownerReferences: [owner] } };
  await expect(
    plane.kubectl(["create", "--validate=false", "-f", "-"], { kubeconfig, input }),
  ).rejects.toThrow("cannot set blockOwnerDeletion");
});

test("a client certificate is accepted", async () => {
  const { kubeconfig } = await plane.clientCertificate({ username: "tester", groups: ["red", "blue"] });
  expect(await plane.kubectl(["auth", "whoami"], { kubeconfig })).toMatch(/tester[^]*red blue/);
});

test("a wait that fails shows the object's last state", async () => {
  const namespace = await plane.namespace();
  await plane.client.create(ConfigMap, { metadata: { name: "a" }, data: { tea: "cold" } }, { namespace });
  await plane.client.create(Secret, { metadata: { name: "a" }, stringData: { pin: "1234" } }, { namespace });
  const options = { namespace, ...briefly };

  await Promise.all([
    expect(
      plane.waitFor(ConfigMap, "a", { ...options, until: ({ data }) => data?.tea === "hot" }),
    ).rejects.toThrow(new RegExp(`ConfigMap ${namespace}/a to satisfy .*hot[^]*tea: cold`)),
    expect(plane.waitFor(ConfigMap, "b", options)).rejects.toThrow("It does not exist."),
    expect(plane.waitForAbsence(Secret, "a", options)).rejects.toThrow(/to be gone[^]*pin: \(hidden\)/),
  ]);
});

test("stopping an attached plane leaves it running for the others", async () => {
  await (await attachControlPlane(plane.folder)).stop();
  expect(await plane.kubectl(["get", "--raw", "/api/v1/namespaces/default"])).toContain('"Active"');
  await expect(attachControlPlane(`${plane.folder}/none`)).rejects.toThrow("No control plane is running");
});
