// What `--context` says when it cannot simply connect.
import { isReady } from "@trimtab/core";
import { Deployment, Pod } from "@trimtab/core/kinds";
import { startGateway } from "@trimtab/gateway/server";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { attempt, launch } from "../cli/command.ts";
import { plane } from "../support/plane.ts";
import { ON_CALL_RULES, PATIENT } from "./fleet.ts";

async function runPod(namespace, name, operator, labels = {}) {
  const metadata = { name, namespace, labels: { "trimtab.dev/runs": operator, ...labels } };
  await plane.client.create(Pod, { metadata, spec: { containers: [{ name: "operator", image: "a" }] } });
  return plane.waitFor(Pod, name, { namespace, until: isReady });
}

async function flagsFor(account) {
  return `--kubeconfig ${(await plane.serviceAccount(account)).kubeconfig} --context trimtab`;
}

test("an identity is told which rule it lacks, and which operators it may choose from", async () => {
  const namespace = await plane.namespace();
  await plane.simulatePods(namespace, {});
  await Promise.all([runPod(namespace, "a", "jars"), runPod(namespace, "b", "lids")]);
  const [none, lister] = await Promise.all([
    flagsFor({ namespace }),
    flagsFor({ namespace, rules: ON_CALL_RULES.slice(0, 1) }),
  ]);
  const [unlisted, unforwarded, unchosen, misnamed] = await Promise.all([
    attempt(`why jar/a ${none}`),
    attempt(`open ${lister} --operator jars`),
    attempt(`logs ${lister}`),
    attempt(`record jar/a ${lister} --operator jugs --operator-namespace ${namespace}`),
  ]);
  expect(unlisted).toMatchObject({ code: 1, stdout: "" });
  expect(unlisted.stderr).toContain(
    'needs the rule { apiGroups: [""], resources: ["pods"], verbs: ["list"] }',
  );
  expect(unforwarded).toMatchObject({ code: 1, stdout: "" });
  expect(unforwarded.stderr).toMatch(`"system:serviceaccount:${namespace}:`);
  expect(unforwarded.stderr).toContain(
    `may not port-forward to Pods in namespace ${namespace}. It needs the rule { apiGroups: [""], resources: ["pods/portforward"], verbs: ["get", "create"] }`,
  );
  const choices = ["jars", "lids"]
    .map((name) => `  --operator ${name} --operator-namespace ${namespace}\n`)
    .join("");
  expect(unchosen).toMatchObject({ code: 2, stderr: expect.stringContaining(`Choose one:\n${choices}`) });
  expect(misnamed).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`named jugs. These run there:\n${choices}`),
  });
});

test("when no Pod can be reached, each is named with its cause", async () => {
  const namespace = await plane.namespace();
  const locked = await startGateway({ port: 0 });
  onTestFinished(() => locked.close());
  await plane.simulatePods(namespace, {
    portForward: ({ pod }) => (pod === "locked" ? Number(new URL(locked.url).port) : undefined),
  });
  await Promise.all(["locked", "looping", "mute"].map((name) => runPod(namespace, name, "jars")));
  const containerStatuses = [
    {
      ...{ name: "operator", image: "a", imageID: "", ready: false, restartCount: 3 },
      state: { waiting: { reason: "CrashLoopBackOff" } },
      lastState: { terminated: { exitCode: 137, reason: "OOMKilled", message: "\u001b[2Jbye" } },
    },
  ];
  const patch = JSON.stringify({ status: { containerStatuses } });
  await plane.kubectl([
    "patch",
    "pod/looping",
    "-n",
    namespace,
    "--subresource=status",
    "--type=merge",
    "-p",
    patch,
  ]);

  const { code, stderr } = await attempt(
    `logs --no-follow ${await flagsFor({ namespace, rules: ON_CALL_RULES })}`,
  );
  expect([code, ...stderr.trimEnd().split("\n")]).toEqual([
    1,
    "error: No Pod of the operator jars can be reached.",
    expect.stringMatching(/^Pod locked: Its gateway wants a token, .*TRIMTAB_POD_UID/),
    "Pod looping: Its container waits (CrashLoopBackOff). It ended with exit code 137 (OOMKilled): \\u001b[2Jbye.",
    expect.stringMatching(/^Pod mute: No gateway answers on its port 7420/),
  ]);
});

test("a shard with no Pods is missed by its Deployment, or else by the Pod that it had, and is never called live", async () => {
  const namespace = await plane.namespace();
  const ofShard = { "trimtab.dev/runs-shard": "b" };
  const ports = new Map();
  await plane.simulatePods(namespace, { portForward: ({ pod }) => ports.get(pod) });
  for (const [name, shard, labels] of [
    ["a1", "default", {}],
    ["b1", "b", ofShard],
  ]) {
    const { metadata } = await runPod(namespace, name, "jars", labels);
    const gateway = await startGateway({ port: 0, podUid: metadata.uid });
    onTestFinished(() => gateway.close());
    gateway.publish({
      type: "operator",
      time: 1,
      state: "ready",
      name: "jars",
      instance: name,
      server: "",
      controllers: [],
    });
    gateway.publish({ type: "replica", time: 1, replica: { identity: name, role: "leader", shard } });
    ports.set(name, Number(new URL(gateway.url).port));
    const own = { app: name };
    await plane.client.create(Deployment, {
      metadata: { name, namespace, labels: metadata.labels },
      spec: {
        replicas: 0,
        selector: { matchLabels: own },
        template: { metadata: { labels: own }, spec: { containers: [{ name: "a", image: "a" }] } },
      },
    });
  }
  const following = launch(`logs ${await flagsFor({ namespace, rules: ON_CALL_RULES })}`);
  await waitFor(() => following.output.stdout.includes("[b1]"), PATIENT);
  await plane.client.delete(Pod, "b1", { namespace, gracePeriod: { seconds: 0 } });
  await waitFor(() => following.output.stderr.includes("Shard b has no Pods."), PATIENT);

  const rules = [...ON_CALL_RULES, { apiGroups: ["apps"], resources: ["deployments"], verbs: ["list"] }];
  const later = await attempt(`logs --no-follow ${await flagsFor({ namespace, rules })}`);
  expect(later).toMatchObject({ code: 0, stderr: expect.stringContaining("Shard b has no Pods.") });
  expect(following.output.stderr).not.toMatch(/Shard b has no Pods.*Shard b is live/s);
});
