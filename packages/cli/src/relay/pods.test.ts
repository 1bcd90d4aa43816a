import { expect, test } from "vitest";
import { gatewayPortOf, problemOf, rosterOf } from "./pods.ts";

const pod = (name, status = {}, labels = {}, containers = [{ name: "proxy" }, { name: "operator" }]) => ({
  metadata: { name, uid: name, labels },
  spec: { containers },
  status,
});
const container = (state, lastState?) => ({
  containerStatuses: [
    { name: "proxy", state: { running: {} } },
    { name: "operator", state, lastState },
  ],
});

test.each([
  [container({ running: {} }, { terminated: { exitCode: 1, reason: "Error" } }), undefined],
  [{}, "Its container has not started."],
  [
    { conditions: [{ type: "PodScheduled", status: "False", message: "0/3 nodes are available." }] },
    "It is not scheduled: 0/3 nodes are available.",
  ],
  [
    container({ waiting: { reason: "ImagePullBackOff", message: "not found" } }),
    "Its container waits (ImagePullBackOff): not found.",
  ],
  [
    container(
      { waiting: { reason: "CrashLoopBackOff", message: "back-off" } },
      { terminated: { exitCode: 137, reason: "OOMKilled" } },
    ),
    "Its container waits (CrashLoopBackOff). It ended with exit code 137 (OOMKilled).",
  ],
  [container({ terminated: { exitCode: 1, message: "first\nlast\n" } }), "It ended with exit code 1: last."],
])("what is wrong with a Pod whose status is %j", (status, problem) => {
  expect(problemOf(pod("a", status))).toBe(problem);
});

test("the roster is in order of shards, and has no Pod that was evicted", () => {
  const pods = [pod("z"), pod("gone", { phase: "Failed" }), pod("y", {}, { "trimtab.dev/runs-shard": "b" })];
  expect(rosterOf(pods)).toMatchObject([
    { name: "y", shard: "b" },
    { name: "z", shard: "default" },
  ]);
  expect(rosterOf(pods.slice(0, 2))).toMatchObject([{ name: "z", shard: undefined }]);
});

test("the gateway's port is the one of that name, in whichever container", () => {
  const named = [{ name: "proxy" }, { name: "main", ports: [{ name: "gateway", containerPort: 9000 }] }];
  expect([gatewayPortOf(pod("a", {}, {}, named)), gatewayPortOf(pod("a"))]).toEqual([9000, 7420]);
});
