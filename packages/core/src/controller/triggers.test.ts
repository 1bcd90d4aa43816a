import { expect, test } from "vitest";
import type { Change } from "../cache/overlay.ts";
import { website } from "../definition/test/website.ts";
import { causeOf } from "../record/causes.ts";
import type { KubeObject } from "../resource/kind.ts";
import { isProgress, triggerOf } from "./triggers.ts";

const change = (previous?: KubeObject, current?: KubeObject, source: Change<never>["source"] = "watch") => ({
  key: "shop/home",
  previous,
  current,
  source,
  writes: [],
});
const deletionTimestamp = "2030-01-01T00:00:00Z";

test.each([
  ["an object in the first list", "startup", change(undefined, website(), "first-list")],
  ["a new object", "created", change(undefined, website())],
  ["a namesake", "created", change(website(), website({ uid: "uid-2" }), "relist")],
  ["a new generation", "edited", change(website(), website({ generation: 2 }))],
  ["a label", "edited", change(website(), website({ labels: { a: "b" } }))],
  ["an annotation", "edited", change(website({ annotations: { a: "b" } }), website())],
  [
    "anything, without generations",
    "edited",
    change(website({ generation: undefined }), website({ generation: undefined })),
  ],
  ["anything, after a relist", "edited", change(website(), website({ resourceVersion: "9" }), "relist")],
  ["the loss of our finalizer", "edited", change(website({ finalizers: ["ours"] }), website())],
  ["a deletion", "deleting", change(website(), website({ deletionTimestamp, generation: 2 }))],
  ["status", undefined, change(website(), website({}, { status: { url: "a" } }))],
  ["another's finalizer", undefined, change(website({ finalizers: ["theirs"] }), website())],
  [
    "our finalizer coming off at the end",
    undefined,
    change(website({ deletionTimestamp, finalizers: ["ours"] }), website({ deletionTimestamp })),
  ],
  ["an object that is gone", undefined, change(website(), undefined)],
])("the trigger for %s is %s", (_, expected, step) => {
  expect(triggerOf(step, "ours")).toBe(expected);
});

test.each([
  ["v1", "Pod", "edited"],
  ["v1", "Service", "edited"],
  ["v1", "Node", "edited"],
  ["v1", "PersistentVolumeClaim", "edited"],
  ["autoscaling/v2", "HorizontalPodAutoscaler", "edited"],
  ["certificates.k8s.io/v1", "CertificateSigningRequest", "edited"],
  ["resource.k8s.io/v1", "ResourceClaim", "edited"],
  ["apps/v1", "Deployment", undefined],
  ["batch/v1", "Job", undefined],
  ["networking.k8s.io/v1", "Ingress", undefined],
  ["gateway.networking.k8s.io/v1", "Gateway", undefined],
  ["example.com/v1", "Pod", undefined],
])("the trigger for the status of a %s %s that has a generation is %s", (apiVersion, kind, expected) => {
  const before = { ...website(), apiVersion, kind };
  const after = { ...before, status: { phase: "Failed" } };
  expect(triggerOf(change(before, after), "ours")).toBe(expected);
  expect(triggerOf(change(before, after), "ours", false)).toBeUndefined();
});

test("a cause says what changed and by whom, but only if somebody listens", () => {
  const managedFields = [{ manager: "kubectl", fieldsV1: { "f:spec": { "f:html": {} } } }];
  const edit = change(
    website({}, { spec: { html: "a" } }),
    website({ generation: 2, managedFields }, { spec: { html: "b" } }),
  );
  expect(causeOf("edited", edit, true)).toEqual({
    type: "edited",
    paths: ["spec.html"],
    managers: ["kubectl"],
  });
  expect(causeOf("edited", edit, false)).toEqual({ type: "edited" });
});

test("the cause for another object names it and what happened to it", () => {
  const object = { apiVersion: "example.com/v1", kind: "Website", namespace: "shop", name: "home" };
  expect(causeOf("child", change(website(), undefined), true)).toEqual({
    type: "child",
    object,
    change: "deleted",
  });
  expect(causeOf("read", change(website(), website({ uid: "uid-2" })), true).change).toBe("created");
});

const deployment = (availableReplicas, generation = 1) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "a", uid: "a", generation },
  spec: { replicas: 2 },
  status: {
    observedGeneration: 1,
    replicas: 2,
    updatedReplicas: 2,
    readyReplicas: availableReplicas,
    availableReplicas,
  },
});
const metadataOf = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, metadata });

test.each([
  ["one more Pod", change(deployment(0), deployment(1)), [true, true]],
  ["the last Pod", change(deployment(1), deployment(2)), [false, true]],
  ["a lost Pod", change(deployment(2), deployment(1)), [false, true]],
  [
    "what metadata does not show",
    change(metadataOf(deployment(0)), metadataOf(deployment(1))),
    [false, false],
  ],
  ["a finalizer", change(website(), website({ finalizers: ["theirs"] })), [false, false]],
  ["a new spec", change(deployment(0), deployment(1, 2)), [false, false]],
  ["a creation", change(undefined, deployment(0)), [false, false]],
  ["a deletion", change(deployment(0), undefined), [false, false]],
  ["a relist", change(deployment(0), deployment(1), "relist"), [false, false]],
])("whether %s is only progress, by name and in a list", (_name, given, wanted) => {
  expect([false, true].map((isListed) => isProgress(given, { isListed }))).toEqual(wanted);
});
