import { expect, test } from "vitest";
import type { Event } from "../../kinds/control-plane.ts";
import type { Pod } from "../../kinds/core.ts";
import { creationFailure, latestFirst } from "./kube-events.ts";
import { claimsOf, groupBySymptom, pendingClaim, symptomOf } from "./pods.ts";

const [EARLIER, STARTED, LATER] = ["2030-01-01T10:00:00Z", "2030-01-01T11:00:00Z", "2030-01-01T11:00:10Z"];
const NOW = Date.parse("2030-01-01T12:00:00Z");
const probe = { exec: { command: ["true"] } };

const pod = (status: object, spec: object = {}) =>
  ({
    metadata: { name: "web-0", namespace: "shop" },
    spec: { nodeName: "n1", restartPolicy: "Always", containers: [{ name: "app", image: "web:2" }], ...spec },
    status: { phase: "Pending", ...status },
  }) as Pod;
const container = (status: object, spec: object = {}) =>
  pod(
    { containerStatuses: [{ name: "app", restartCount: 0, ...status }] },
    { containers: [{ name: "app", image: "web:2", ...spec }] },
  );
const waiting = (reason: string, message?: string) => container({ state: { waiting: { reason, message } } });
const crashing = (
  terminated: object,
  spec?: object,
  state: object = { waiting: { reason: "CrashLoopBackOff" } },
) =>
  container(
    { state, lastState: { terminated: { startedAt: STARTED, ...terminated } }, restartCount: 4 },
    spec,
  );
const running = (spec: object, started = true) =>
  container({ started, state: { running: { startedAt: STARTED } } }, spec);
const unschedulable = (message: string) =>
  pod({ conditions: [{ type: "PodScheduled", status: "False", message }] }, { nodeName: undefined });
const event = (reason: string, note: string, more: object = {}) =>
  ({
    metadata: { namespace: "shop" },
    type: "Warning",
    reason,
    note,
    deprecatedLastTimestamp: LATER,
    ...more,
  }) as Event;
const normal = (reason: string, note = "") => event(reason, note, { type: "Normal" });
const MOUNT = event("FailedMount", 'MountVolume.SetUp failed for volume "tls" : secret "web-tls" not found');

test.for<[string, Pod, Event[]?]>([
  ["Container app cannot pull its image web:2: not found.", waiting("ErrImagePull", "not found")],
  [
    "Container app cannot pull its image web:2: denied.",
    waiting("ImagePullBackOff", 'Back-off pulling image "web:2": ErrImagePull: denied'),
  ],
  [
    "Container app cannot pull its image web:2.",
    waiting("ImagePullBackOff"),
    [event("Failed", 'Failed to pull image "web:1": denied')],
  ],
  [
    "Container app cannot start, because the ConfigMap env does not exist.",
    waiting("CreateContainerConfigError", 'configmap "env" not found'),
  ],
  [
    "Container app cannot start (CreateContainerConfigError): couldn't find key a.",
    waiting("CreateContainerConfigError", "couldn't find key a"),
  ],
  [
    "Container app keeps exiting, last with code 2. It has been restarted 4 times.",
    crashing({ exitCode: 2, message: "its log" }),
  ],
  [
    "Container app cannot start (StartError): no such file.",
    crashing({ exitCode: 128, reason: "StartError", message: "no such file" }),
  ],
  [
    "Container app ran out of memory and was killed (OOMKilled). Its limit is 64Mi. It has been restarted 4 times.",
    crashing({ exitCode: 137, reason: "OOMKilled" }, { resources: { limits: { memory: "64Mi" } } }),
  ],
  [
    "Container app was killed, because its liveness probe fails: timeout. It has been restarted 4 times.",
    crashing({ exitCode: 137 }, { livenessProbe: probe }),
    [
      normal("Killing", "Container app failed liveness probe, will be restarted"),
      event("Unhealthy", "Liveness probe failed: timeout"),
    ],
  ],
  [
    "Container app fails its readiness probe: HTTP probe failed with statuscode: 503.",
    running({ readinessProbe: probe }),
    [
      event("Unhealthy", "Readiness probe failed: of another", {
        regarding: { fieldPath: "spec.containers{proxy}" },
      }),
      event("Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503"),
    ],
  ],
  [
    "Container app is running, and has not passed its readiness probe.",
    running({ readinessProbe: probe }),
    [event("Unhealthy", "Readiness probe failed: in its last life", { deprecatedLastTimestamp: EARLIER })],
  ],
  [
    "Container app is running, and has not passed its startup probe.",
    running({ startupProbe: probe, readinessProbe: probe }, false),
  ],
  [
    "Init container migrate exited with code 1.",
    pod(
      {
        initContainerStatuses: [
          { name: "copy", restartCount: 0, state: { terminated: { exitCode: 0 } } },
          { name: "migrate", restartCount: 0, state: { terminated: { exitCode: 1 } } },
        ],
        containerStatuses: [{ name: "app", state: { waiting: { reason: "PodInitializing" } } }],
      },
      { initContainers: [{ name: "copy" }, { name: "migrate" }] },
    ),
  ],
  [
    "Its volume tls cannot be mounted, because the Secret web-tls does not exist.",
    waiting("ContainerCreating"),
    [
      normal("Scheduled"),
      event("FailedMount", "Unable to attach or mount volumes: timed out waiting for the condition"),
      MOUNT,
    ],
  ],
  [
    'Pulling image "web:2".',
    waiting("ContainerCreating"),
    [normal("Pulling", 'Pulling image "web:2"'), MOUNT],
  ],
  [
    "Its containers have not been created yet, on node n1.",
    waiting("ContainerCreating"),
    [event("FailedScheduling", "long ago")],
  ],
  [
    "It cannot be scheduled: 0/3 nodes are available: 3 Insufficient cpu.",
    unschedulable("0/3 nodes are available: 3 Insufficient cpu. preemption: 0/3 nodes"),
  ],
  [
    "It is not scheduled until these gates are removed: a.",
    pod({}, { nodeName: undefined, schedulingGates: [{ name: "a" }] }),
  ],
  [
    "It has failed (Evicted): The node was low on memory.",
    pod({ phase: "Failed", reason: "Evicted", message: "The node was low on memory. " }),
  ],
  [
    "Its readiness gate lb is not True.",
    pod({ phase: "Running" }, { readinessGates: [{ conditionType: "lb" }] }),
  ],
  ["Its node n1 is not ready.", pod({ phase: "Running" }), [event("NodeNotReady", "Node is not ready")]],
])("%s", ([message, given, events = []]) => {
  const symptom = symptomOf(given, NOW);
  expect((symptom.refine?.(events) ?? symptom).message).toBe(message);
});

test("Pods are in one state wherever each is in its loop of pulls or of crashes", () => {
  const pods = [
    waiting("ErrImagePull", "not found"),
    waiting("ImagePullBackOff"),
    crashing({ exitCode: 1 }),
    crashing({ exitCode: 1 }, {}, { terminated: { exitCode: 1 } }),
    crashing({ exitCode: 1 }, {}, { running: { startedAt: new Date(NOW - 1000).toISOString() } }),
    crashing({ exitCode: 2 }),
  ];
  expect(groupBySymptom(pods, NOW).map(({ count }) => count)).toEqual([3, 2, 1]);
});

test("a claim is looked at only if the scheduler blames one, and is no cause while it waits for its Pod", () => {
  expect(symptomOf(unschedulable("3 Insufficient cpu"), NOW).awaitsClaims).toBe(false);
  expect(symptomOf(unschedulable('persistentvolumeclaim "data" not found'), NOW).awaitsClaims).toBe(true);
  const volumes = [
    { name: "a", persistentVolumeClaim: { claimName: "data" } },
    { name: "tmp", ephemeral: {} },
    { name: "b" },
  ];
  expect(claimsOf(pod({}, { volumes }))).toEqual(["data", "web-0-tmp"]);
  expect(pendingClaim([normal("WaitForFirstConsumer")])).toBeUndefined();
  expect(
    pendingClaim([normal("WaitForFirstConsumer"), event("ProvisioningFailed", "no class")]),
  ).toBeUndefined();
  expect(
    pendingClaim([normal("ExternalProvisioning"), event("ProvisioningFailed", "no room")])?.message,
  ).toContain("no room");
});

test("a refusal to create a Pod counts until one has been created", () => {
  const written = (resourceVersion: string, reason: string) =>
    event(reason, "quota", { metadata: { resourceVersion } });
  expect(
    creationFailure(latestFirst([written("9", "FailedCreate"), written("10", "SuccessfulCreate")])),
  ).toBeUndefined();
  expect(
    creationFailure(latestFirst([written("11", "FailedCreate"), written("10", "SuccessfulCreate")])),
  ).toBe("quota");
});
