// An operator that is deployed from its own manifests, with a process for each of its Pods. The API server forwards
// ports to those processes, and this file does the rest of a kubelet's work.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { defineKind } from "@trimtab/core";
import { CustomResourceDefinition, Deployment, Lease, Pod } from "@trimtab/core/kinds";
import { findGateways } from "@trimtab/protocol/node";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { afterAll } from "vitest";
import { accountOf, manifestsOf } from "../../packages/cli/src/manifests/objects.ts";
import { emptyProject } from "../import/project.ts";
import { shellEnv } from "../package/checkout.ts";
import { plane } from "../support/plane.ts";

export const SHARD = "trimtab.dev/shard";
export const PATIENT = { timeout: { seconds: 60 } };
export const ON_CALL_RULES = [
  { apiGroups: [""], resources: ["pods"], verbs: ["list"] },
  { apiGroups: [""], resources: ["pods/portforward"], verbs: ["get", "create"] },
];

const source = (name, namespace) => `
import { existsSync, rmSync } from "node:fs";
import { createOperator, defineController, defineResource, TerminalError, z } from "trimtab";
import { gateway } from "trimtab/gateway";
const Jar = defineResource({
  group: "${name}.example.com", version: "v1", kind: "Jar",
  spec: z.object({ mode: z.enum(["ready", "waiting", "failed", "stalled"]).default("ready"), size: z.int().default(0) }),
});
const jars = defineController(Jar, {
  reconcile({ metadata, spec }, ctx) {
    if (existsSync("crash-" + metadata.name)) {
      rmSync("crash-" + metadata.name);
      setTimeout(() => { throw new RangeError("The jar has burst"); });
    }
    if (spec.mode === "waiting") return ctx.wait("NoLid", "The lid has not come");
    if (spec.mode === "stalled") throw new TerminalError("The jar is cracked");
    if (spec.mode === "failed") throw new Error("The lid is stuck");
  },
});
export default createOperator({
  name: "${name}", controllers: [jars], namespaces: ["${namespace}"],
  leaderElection: { leaseDuration: { seconds: 4 } },
  plugins: [gateway({ actions: true, port: process.env.POD_NAME ? 0 : undefined })],
});`;

// A Pod's name is its host's.
const MAIN = `
import os from "node:os";
import { syncBuiltinESMExports } from "node:module";
os.hostname = () => process.env.POD_NAME;
syncBuiltinESMExports();
await (await import("./operator.js")).default.run();`;

/**
 * Deploys the operator, for a whole file, and waits until each shard has a leader. Reach it with `flags`, or with
 * `--context trimtab` and `KUBECONFIG` set to `kubeconfig`, whose user has only the rights that this takes.
 */
export async function deployFleet({ shards = ["default", "b"], replicas = 2 } = {}) {
  const cwd = emptyProject();
  const name = `jars-${randomBytes(3).toString("hex")}`;
  const namespace = await plane.namespace();
  writeFileSync(join(cwd, "operator.js"), source(name, namespace));
  writeFileSync(join(cwd, "main.js"), MAIN);
  const { default: operator } = createRequire(import.meta.url)(join(cwd, "operator.js"));
  const placement = { namespace, replicas, userRoles: false, shards: shards.length > 1 ? shards : undefined };
  const items = manifestsOf(operator, placement).flatMap(({ objects }) => objects);

  /** By the Pod's name. One that was killed stays here until it is started again. */
  const containers = new Map();
  await plane.simulatePods(namespace, {
    async portForward({ pod, port }) {
      if (port !== 7420 || !containers.has(pod)) return undefined;
      const [found] = await findGateways(join(cwd, pod, "gateways"));
      return found && Number(new URL(found.url).port);
    },
  });
  await plane.install(operator.resources[0]);
  const rest = items.filter(({ kind }) => kind !== "CustomResourceDefinition");
  await plane.kubectl(["create", "-f", "-"], { input: { apiVersion: "v1", kind: "List", items: rest } });
  const proxy = await startFaultProxy(plane, await plane.serviceAccount(accountOf(operator, placement)));
  const { kubeconfig } = await plane.serviceAccount({ namespace, rules: ON_CALL_RULES });

  function start(pod) {
    const { name: podName, uid } = pod.metadata;
    const variables = pod.spec.containers[0].env.map(({ name, value, valueFrom }) => [
      name,
      valueFrom?.fieldRef.fieldPath === "metadata.uid"
        ? uid
        : value.replace(/^\/tmp\//, `${cwd}/${podName}/`),
    ]);
    const env = {
      ...shellEnv,
      ...Object.fromEntries(variables),
      TRIMTAB_HEALTH_PORT: undefined,
      TRIMTAB_GATEWAYS: join(cwd, podName, "gateways"),
      KUBECONFIG: proxy.kubeconfig,
      POD_NAME: podName,
    };
    const child = spawn(process.execPath, ["main.js"], { cwd, env, stdio: "ignore" });
    containers.set(podName, { pod, child, ended: once(child, "exit") });
  }

  async function kill(pod, signal = "SIGKILL") {
    const { child, ended } = containers.get(pod);
    child.kill(signal);
    await ended;
  }

  const leaseOf = (shard) => (shard === "default" ? name : `${name}.${shard}`);
  const isUp = (pod) => containers.get(pod)?.child.exitCode === null && !containers.get(pod).child.signalCode;
  const fleet = {
    name,
    namespace,
    cwd,
    kubeconfig,
    flags: `--kubeconfig ${kubeconfig} --context trimtab`,
    /** Between the operator and the API server. */
    proxy,
    Jar: defineKind({ group: `${name}.example.com`, version: "v1", kind: "Jar" }),
    /** Makes or changes a Jar. Its `mode` is how its runs end. */
    jar: (jar, { shard = "default", ...spec } = {}, metadata = {}) =>
      plane.client.apply(
        fleet.Jar,
        {
          metadata: {
            name: jar,
            namespace,
            labels: shard === "default" ? {} : { [SHARD]: shard },
            ...metadata,
          },
          spec,
        },
        { fieldManager: "test", force: true },
      ),
    /** The names of a shard's Pods, or of all. */
    pods: (shard?: string) =>
      [...containers.values()]
        .filter(({ pod }) => !shard || (pod.metadata.labels["trimtab.dev/runs-shard"] ?? "default") === shard)
        .map(({ pod }) => pod.metadata.name),
    /** Waits until a running Pod, other than `except`, holds a shard's Lease, and gives its name. */
    leader: (shard = "default", except?: string): Promise<string> =>
      waitFor(async () => {
        const holder = (await plane.client.get(Lease, leaseOf(shard), { namespace }))?.spec.holderIdentity;
        const pod = holder?.split("_")[0];
        return pod !== except && isUp(pod) && pod;
      }, PATIENT),
    kill,
    signal: (pod, signal) => containers.get(pod).child.kill(signal),
    /** Has the next run of a Jar throw what nothing catches. */
    crashAt: (jar) => writeFileSync(join(cwd, `crash-${jar}`), ""),
    /** Waits until the process of some Pod has ended, and gives the Pod's name. */
    ended: () => waitFor(() => fleet.pods().find((pod) => !isUp(pod)), PATIENT),
    /** Waits until a Pod's process has ended, and starts another with the same volume. */
    async restart(pod) {
      await containers.get(pod).ended;
      start(containers.get(pod).pod);
    },
    /** Stops and deletes a Pod, and runs the one that its Deployment makes. */
    async replace(pod) {
      await kill(pod, "SIGTERM");
      await plane.client.delete(Pod, pod, { namespace, gracePeriod: { seconds: 0 } });
      containers.delete(pod);
      await runPods();
    },
  };

  const runPods = () =>
    waitFor(async () => {
      for (const pod of await plane.client.list(Pod, { namespace })) {
        if (!containers.has(pod.metadata.name) && pod.spec.nodeName && !pod.metadata.deletionTimestamp)
          start(pod);
      }
      return containers.size === shards.length * replicas;
    }, PATIENT);

  afterAll(async () => {
    await Promise.all(fleet.pods().map((pod) => kill(pod)));
    await proxy.stop();
    for (const { kind, metadata } of items)
      if (kind === "Deployment") await plane.client.delete(Deployment, metadata.name, { namespace });
    await plane.client.delete(CustomResourceDefinition, `jars.${name}.example.com`);
  });
  await runPods();
  await Promise.all(shards.map((shard) => fleet.leader(shard)));
  // A standby may start later than its leader.
  for (const pod of fleet.pods())
    await waitFor(async () => (await findGateways(join(cwd, pod, "gateways")))[0], PATIENT);
  return fleet;
}
