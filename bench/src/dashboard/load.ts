// Two cores cannot make 500 real runs a second beside a browser, so the events of an operator are made up.
import type { GatewayServer } from "@trimtab/gateway/server";
import type { RunRecord } from "@trimtab/protocol/record";

const KIND = { apiVersion: "example.com/v1", kind: "Widget" };
const TICK = 10;

/** Publishes what an operator would. One object in a hundred fails, and one in twenty waits. */
export class Load implements Disposable {
  /** How many runs it has published. */
  runs = 0;
  readonly #publish: GatewayServer["publish"];
  readonly #objects: number;
  #timer: NodeJS.Timeout | undefined;

  /** Starts the operator, and runs each object once. */
  constructor(publish: GatewayServer["publish"], objects: number) {
    this.#publish = publish;
    this.#objects = objects;
    const kind = {
      ...KIND,
      plural: "widgets",
      singular: "widget",
      shortNames: [],
      scope: "Namespaced",
    } as const;
    const controllers = [{ name: "widget", kind, concurrency: 16 }];
    for (const state of ["started", "ready"] as const) {
      const server = "https://cluster.example.com";
      publish({
        type: "operator",
        time: Date.now(),
        state,
        name: "bench",
        instance: "bench",
        server,
        controllers,
      });
    }
    while (this.runs < objects) this.runOnce();
  }

  /** Keeps up a rate of runs a second. */
  start(rate: number): void {
    const [since, before] = [performance.now(), this.runs];
    this.#timer = setInterval(() => {
      while (this.runs - before < ((performance.now() - since) * rate) / 1000) this.runOnce();
    }, TICK);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  /** Runs the next object, and gives the run's id. */
  runOnce(): string {
    const record = recordOf(`bench-${this.runs}`, this.runs++ % this.#objects);
    const { run, handler, causes, attempt, queuedFor, started, outcome, reason, message, duration } = record;
    const time = started + duration;
    this.#publish({ type: "run-started", time: started, run, handler, causes, attempt, queuedFor });
    this.#publish({ type: "log", time, run, level: "info", message: "Applying the payload" });
    this.#publish({
      type: "run-ended",
      time,
      run,
      outcome,
      reason,
      message,
      duration,
      clusterFault: false,
      writes: 1,
      record,
    });
    return run.id;
  }

  [Symbol.dispose](): void {
    this.stop();
  }
}

function recordOf(id: string, index: number): RunRecord {
  const place = { namespace: `team-${index % 50}`, name: `widget-${index}` };
  const child = { apiVersion: "v1", kind: "ConfigMap", ...place };
  const payload = id.padEnd(500, ".");
  const source = { file: "/operator/src/operator.ts", line: 12, column: 5 };
  const duration = 5 + (index % 20);
  return {
    run: { id, controller: "widget", object: { ...KIND, ...place, uid: `${index}`.padStart(36, "0") } },
    operator: "bench",
    handler: "reconcile",
    causes: [{ type: "edited", paths: ["spec.payload"], managers: ["kubectl"] }],
    attempt: 1,
    queuedFor: 2,
    started: Date.now() - duration,
    duration,
    object: { ...KIND, metadata: place, spec: { payload } },
    clock: [],
    reads: [],
    writes: [
      {
        call: "apply",
        verb: "apply",
        target: child,
        at: 1,
        duration: duration - 2,
        source,
        outcome: "written",
        effect: "updated",
        changes: [{ path: ["data", "payload"], before: "", after: payload }],
        result: { apiVersion: "v1", kind: "ConfigMap", metadata: place, data: { payload } },
      },
    ],
    logs: [{ at: 0, level: "info", message: "Applying the payload", source }],
    events: [],
    related: [{ relation: "child", object: child, state: "ready" }],
    ...(index % 100 === 99
      ? { outcome: "failed", reason: "Error", message: "The provider did not answer" }
      : index % 20 === 10
        ? { outcome: "waiting", reason: "RollingOut", message: "It is starting" }
        : { outcome: "ready", reason: "Reconciled", message: "" }),
  };
}
