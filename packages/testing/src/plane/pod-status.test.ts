import { expect, test } from "vitest";
import { PHASE_ANNOTATION, type SimulatedPod, simulatedStatus } from "./pod-status.ts";

test.each([
  { restartPolicy: "Always", from: "Pending", to: "Running" },
  { restartPolicy: "Never", from: "Pending", to: "Succeeded" },
  { restartPolicy: "Always", from: "Running", to: undefined },
  { restartPolicy: "Never", from: "Running", to: undefined },
  { restartPolicy: "Always", from: "Pending", asked: "Pending", to: undefined },
  { restartPolicy: "Never", from: "Pending", asked: "Running", to: "Running" },
  { restartPolicy: "Never", from: "Running", asked: "Failed", to: "Failed" },
  { restartPolicy: "Never", from: "Failed", asked: "Running", to: undefined },
  { restartPolicy: "Never", from: "Pending", ofNamespace: "Failed", to: "Failed" },
  { restartPolicy: "Always", from: "Pending", ofNamespace: "Failed", to: "Running" },
  { restartPolicy: "Always", from: "Pending", ofNamespace: "Pending", to: undefined },
  { restartPolicy: "Always", from: "Pending", ofNamespace: "Pending", asked: "Running", to: "Running" },
])(
  "a $from Pod with $restartPolicy that asks for $asked, and its namespace for $ofNamespace, becomes $to",
  ({ restartPolicy, from, asked, ofNamespace, to }) => {
    const pod = {
      metadata: { annotations: asked ? { [PHASE_ANNOTATION]: asked } : {} },
      spec: { restartPolicy, containers: [{ name: "a" }] },
      status: { phase: from },
    } as SimulatedPod;
    expect((simulatedStatus(pod, "2030-01-01T00:00:00Z", ofNamespace) as SimulatedPod["status"])?.phase).toBe(
      to,
    );
  },
);
