import { expect, test } from "vitest";
import { isReady, readiness } from "./readiness.ts";

const metadata = { name: "a", uid: "1", resourceVersion: "1", generation: 2 };
const object = (type: string, spec: unknown, status: unknown) => {
  const [apiVersion = "", kind = ""] = type.split(" ");
  return { apiVersion, kind, metadata, spec, status };
};
const says = (type: string, status: string, more = {}) => ({ conditions: [{ type, status, ...more }] });

const rolledOut = { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2 };
const workload = (kind: string, status = {}, spec = {}) =>
  object(`apps/v1 ${kind}`, { replicas: 2, ...spec }, { ...rolledOut, ...status });
const daemons = { desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 };
const partitioned = { updateStrategy: { rollingUpdate: { partition: 1 } } };
const timedOut = says("Progressing", "False", { reason: "ProgressDeadlineExceeded" });
const crashing = { initContainerStatuses: [{ state: { waiting: { reason: "CrashLoopBackOff" } } }] };
const balancer = (status: unknown) => object("v1 Service", { type: "LoadBalancer" }, status);
const crd = (status: unknown) => object("apiextensions.k8s.io/v1 CustomResourceDefinition", {}, status);
const custom = (status: unknown) => object("example.com/v1 Deployment", {}, status);

test.each([
  ["a Deployment that has rolled out", "ready", workload("Deployment")],
  ["a new Deployment of no replicas", "progressing", object("apps/v1 Deployment", { replicas: 0 }, {})],
  ["a Deployment whose status lags", "progressing", workload("Deployment", { observedGeneration: 1 })],
  ["a Deployment with an old Pod left", "progressing", workload("Deployment", { replicas: 3 })],
  ["a Deployment short of a Pod", "progressing", workload("Deployment", { availableReplicas: 1 })],
  ["a Deployment past its deadline", "failed", workload("Deployment", timedOut)],
  ["a Deployment fixed since", "progressing", workload("Deployment", { ...timedOut, observedGeneration: 1 })],
  ["a StatefulSet half updated", "progressing", workload("StatefulSet", { updatedReplicas: 1 })],
  ["a StatefulSet at its partition", "ready", workload("StatefulSet", { updatedReplicas: 1 }, partitioned)],
  ["a DaemonSet on every Node", "ready", workload("DaemonSet", daemons)],
  [
    "a DaemonSet half updated",
    "progressing",
    workload("DaemonSet", { ...daemons, updatedNumberScheduled: 1 }),
  ],
  ["a full ReplicaSet", "ready", workload("ReplicaSet")],
  ["a running Job", "progressing", object("batch/v1 Job", {}, { active: 1 })],
  ["a complete Job", "ready", object("batch/v1 Job", {}, says("Complete", "True"))],
  ["a failed Job", "failed", object("batch/v1 Job", {}, says("Failed", "True"))],
  ["a pending Pod", "progressing", object("v1 Pod", {}, { phase: "Pending" })],
  ["a ready Pod", "ready", object("v1 Pod", {}, says("Ready", "True"))],
  ["a Pod that keeps crashing", "failed", object("v1 Pod", {}, crashing)],
  ["an unbound claim", "progressing", object("v1 PersistentVolumeClaim", {}, { phase: "Pending" })],
  ["a bound claim", "ready", object("v1 PersistentVolumeClaim", {}, { phase: "Bound" })],
  ["a load balancer with no address", "progressing", balancer({ loadBalancer: {} })],
  ["a load balancer with one", "ready", balancer({ loadBalancer: { ingress: [{ ip: "192.0.2.1" }] } })],
  ["a new CRD", "progressing", crd({ conditions: null })],
  ["a CRD whose name is taken", "failed", crd(says("NamesAccepted", "False"))],
  ["a ConfigMap", "ready", object("v1 ConfigMap", undefined, undefined)],
  ["a Role", "ready", object("rbac.authorization.k8s.io/v1 Role", undefined, undefined)],
  ["an Ingress with no address", "ready", object("networking.k8s.io/v1 Ingress", {}, { loadBalancer: {} })],
  ["a route with no status", "progressing", object("gateway.networking.k8s.io/v1 HTTPRoute", {}, undefined)],
  ["a custom object with no status", "progressing", custom(undefined)],
  ["one whose status is empty", "progressing", custom({ conditions: [], parents: [], endpoint: {} })],
  ["one whose conditions are all unknown", "progressing", custom(says("Accepted", "Unknown"))],
  ["one with other conditions", "ready", custom(says("Accepted", "True"))],
  ["a custom object never reconciled", "progressing", custom({ observedGeneration: -1 })],
  ["a custom object that is Ready", "ready", custom(says("Ready", "True"))],
  ["one whose Ready lags", "progressing", custom(says("Ready", "True", { observedGeneration: 1 }))],
  ["one whose Ready is unknown", "progressing", custom(says("Ready", "Unknown"))],
  ["one that is not Available", "progressing", custom(says("Available", "False"))],
  ["one that is Reconciling", "progressing", custom(says("Reconciling", "True"))],
  ["one that is Stalled", "failed", custom(says("Stalled", "True"))],
  ["one whose status has another shape", "ready", custom({ observedGeneration: "a", conditions: [null] })],
])("%s is %s", (_, state, subject) => {
  expect(readiness(subject).state).toBe(state);
  expect(isReady(subject)).toBe(state === "ready");
});

test("the reason and the message are the condition's own", () => {
  const words = { reason: "SecretMissing", message: "Secret tls does not exist" };
  expect(readiness(custom(says("Ready", "False", words)))).toEqual({ state: "progressing", ...words });
});

test("an object that is absent or being deleted is not ready", () => {
  const deletionTimestamp = "2024-01-01T00:00:00Z";
  expect(isReady({ ...workload("Deployment"), metadata: { ...metadata, deletionTimestamp } })).toBe(false);
  expect(isReady(undefined)).toBe(false);
});
