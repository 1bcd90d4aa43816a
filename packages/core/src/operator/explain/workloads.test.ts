import { expect, test } from "vitest";
import type { Pod } from "../../kinds/core.ts";
import type { ReplicaSet } from "../../kinds/workloads.ts";
import type { KubeObject } from "../../resource/kind.ts";
import { controlledBy, newestOf, suspectsOf } from "./workloads.ts";

const pod = (name: string, phase: string, metadata: object = {}) =>
  ({ apiVersion: "v1", kind: "Pod", metadata: { name, ...metadata }, status: { phase } }) as Pod;
const workload = (kind: string, rest: object) =>
  ({ kind, metadata: { uid: "now" }, ...rest }) as unknown as KubeObject;
const names = (pods: readonly Pod[]) => pods.map(({ metadata }) => metadata.name);

test("the Pods of a namesake are not a workload's", () => {
  const of = (uid: string) => pod(uid, "Pending", { ownerReferences: [{ uid, controller: true }] });
  expect(names(controlledBy([workload("Job", {})], [of("before"), of("now")]))).toEqual(["now"]);
});

test("a Deployment's present ReplicaSet has the highest revision", () => {
  const sets = ["9", "10", "2"].map((it) => ({
    metadata: { name: it, annotations: { "deployment.kubernetes.io/revision": it } },
  }));
  expect(newestOf(sets as unknown as ReplicaSet[])?.metadata.name).toBe("10");
});

test("a StatefulSet's Pods are told apart by their revision, and from those that are going", () => {
  const at = (hash: string) => ({ labels: { "controller-revision-hash": hash } });
  const pods = [
    pod("a", "Pending", at("old")),
    pod("b", "Pending", at("new")),
    pod("c", "Running", { ...at("new"), deletionTimestamp: "now" }),
  ];
  const { current, outdated, terminating, isShort } = suspectsOf(
    workload("StatefulSet", { spec: { replicas: 3 }, status: { updateRevision: "new" } }),
    pods,
  );
  expect([names(current), names(outdated), names(terminating), isShort]).toEqual([["b"], ["a"], ["c"], true]);
});

test("a Pod that failed counts only while none has taken its place, and then the last one does", () => {
  const failed = ["1", "3", "2"].map((it) => pod(it, "Failed", { creationTimestamp: it }));
  expect(names(suspectsOf(workload("Job", {}), failed).failed)).toEqual(["3"]);
  expect(suspectsOf(workload("Job", {}), [...failed, pod("4", "Running")]).failed).toEqual([]);
});
