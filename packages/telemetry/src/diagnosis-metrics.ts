// The diagnoses that stand, and how many objects have them.
import type { OperatorEvent } from "@trimtab/core";
import { Gauge, type Registry } from "prom-client";

const TYPES = [
  "hot-loop",
  "fight",
  "stuck-finalizer",
  "timeout",
  "rollout-stopped",
  "watch-down",
  "watch-forbidden",
];

/** Registers the metrics, and gives what feeds them. */
export function diagnosisMetrics(registry: Registry): (event: OperatorEvent) => void {
  const standing = new Map<string, { type: string; objects: Set<string> }>();
  const register = (name: string, help: string, weigh: (objects: Set<string>) => number): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: ["type"],
      registers: [registry],
      collect() {
        for (const type of TYPES) this.set({ type }, 0);
        for (const { type, objects } of standing.values()) this.inc({ type }, weigh(objects));
      },
    });
  register("trimtab_diagnoses", "Diagnoses that stand.", () => 1);
  register("trimtab_diagnosed_objects", "Objects that have a diagnosis.", ({ size }) => size);

  return (event) => {
    if (event.type === "diagnosis-began" || event.type === "diagnosis-joined") {
      const { id, type, subject } = event.diagnosis;
      const objects = standing.get(id)?.objects ?? new Set();
      if (subject) objects.add(`${subject.controller}/${subject.object.uid}`);
      standing.set(id, { type, objects });
    } else if (event.type === "diagnosis-left") {
      standing.get(event.id)?.objects.delete(`${event.subject.controller}/${event.subject.object.uid}`);
    } else if (event.type === "diagnosis-ended") {
      standing.delete(event.id);
    } else if (event.type === "operator" && event.state === "started") {
      standing.clear();
    }
  };
}
