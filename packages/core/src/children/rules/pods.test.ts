import { expect, test } from "vitest";
import { replacesPods, runsPods } from "./pods.ts";

const workload = (image: string, spec = {}, [apiVersion, kind] = ["apps/v1", "Deployment"]) => ({
  apiVersion,
  kind,
  spec: { template: { spec: { containers: [{ image }] } }, ...spec },
});
const pod = (spec: object, phase = "Running") => ({
  apiVersion: "v1",
  kind: "Pod",
  spec: { containers: [{ image: "1" }], ...spec },
  status: { phase },
});

test.each([
  ["a new template", workload("1"), workload("2"), true],
  ["more replicas", workload("1"), workload("1", { replicas: 3 }), false],
  ["a new template with no Pods", workload("1", { replicas: 0 }), workload("2"), false],
  [
    "a new template under OnDelete",
    workload("1"),
    workload("2", { updateStrategy: { type: "OnDelete" } }),
    false,
  ],
  ["a new template that is paused", workload("1"), workload("2", { paused: true }), false],
  [
    "the end of a pause, which lets out what has piled up",
    workload("1", { paused: true }),
    workload("1"),
    true,
  ],
  ["a lower partition", workload("1", partition(3)), workload("1", partition(2)), true],
  ["a higher partition", workload("1", partition(2)), workload("1", partition(3)), false],
  ["the end of OnDelete", workload("1", behind("OnDelete")), workload("1", behind("RollingUpdate")), true],
  ["a Job's template", workload("1", {}, ["batch/v1", "Job"]), workload("2", {}, ["batch/v1", "Job"]), false],
  ["a custom workload's", workload("1", {}, ["x.io/v1", "Set"]), workload("2", {}, ["x.io/v1", "Set"]), true],
  ["a Pod's image", pod({}), pod({ containers: [{ image: "2" }] }), true],
  [
    "a sidecar's image",
    pod({ initContainers: [{ image: "1" }] }),
    pod({ initContainers: [{ image: "2" }] }),
    true,
  ],
  ["a Pod's toleration", pod({}), pod({ tolerations: [] }), false],
])("%s", (_what, before, after, expected) => {
  const withOldPods = { ...before, status: { replicas: 3, updatedReplicas: 0 } };
  expect(replacesPods(withOldPods, after)).toBe(expected);
});

test("to let out a template that all Pods have already restarts nothing", () => {
  const before = { ...workload("1", { paused: true }), status: { replicas: 3, updatedReplicas: 3 } };
  expect(replacesPods(before, workload("1"))).toBe(false);
});

test("what is scaled to zero, or has ended, runs no Pods", () => {
  const all = [workload("1"), workload("1", { replicas: 0 }), pod({}), pod({}, "Succeeded")];
  expect(all.map(runsPods)).toEqual([true, false, true, false]);
});

function partition(number: number): object {
  return { updateStrategy: { rollingUpdate: { partition: number } } };
}

function behind(type: string): object {
  return { updateStrategy: { type } };
}
