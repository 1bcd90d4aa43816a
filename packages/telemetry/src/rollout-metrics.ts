// How far each controller's paced rollout has come.
import type { OperatorEvent } from "@trimtab/core";
import { Gauge, type Registry } from "prom-client";

/** Registers the metrics, and gives what feeds them. A controller with no `rollout` has no series. */
export function rolloutMetrics(registry: Registry): (event: OperatorEvent) => void {
  const register = (name: string, help: string) =>
    new Gauge({ name, help, labelNames: ["controller"], registers: [registry] });
  const restarting = register(
    "trimtab_rollout_restarting_objects",
    "Objects that have a place in a rollout.",
  );
  const waiting = register("trimtab_rollout_waiting_objects", "Objects that wait for a place in a rollout.");
  const controllers = new Set<string>();
  const set = (controller: string, places: number, inLine: number): void => {
    controllers.add(controller);
    restarting.set({ controller }, places);
    waiting.set({ controller }, inLine);
  };

  return (event) => {
    if (event.type === "rollout")
      set(event.rollout.controller, event.rollout.restarting.length, event.rollout.waiting);
    // The next leader counts the same objects, and a sum over the replicas must not have them twice.
    const isOver =
      (event.type === "replica" && event.replica.role === "standby") ||
      (event.type === "operator" && event.state === "stopping");
    if (isOver) for (const controller of controllers) set(controller, 0, 0);
  };
}
