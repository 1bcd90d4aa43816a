import type { Entry, EntryBody } from "@trimtab/protocol/messages";
import type { Diagnosis, LogLevel, OperatorEvent } from "@trimtab/protocol/record";
import { withinBudget } from "./admissions.ts";
import { Diagnoses } from "./diagnoses.ts";
import { History, type Source } from "./history.ts";
import { LogLimit } from "./log-limit.ts";
import { Objects } from "./objects.ts";
import { silentCrash, Starts } from "./starts.ts";
import { Stats } from "./stats.ts";
import { summarize } from "./summary.ts";
import { Tables } from "./tables.ts";

type EventOf<Type> = Extract<OperatorEvent, { type: Type }>;

/** All that a gateway knows, made from an operator's events alone. It does no I/O and reads no clock. */
export class Store {
  readonly history: History;
  readonly tables = new Tables();
  readonly objects: Objects;
  readonly logs: LogLimit;
  /** By controller. Like history, they outlast a restart of the operator. */
  readonly stats = new Map<string, Stats>();
  readonly #diagnoses = new Diagnoses(this.tables);
  readonly #starts = new Starts();
  readonly #operator: Source = { gone: false };
  // No flood of log lines may push out a crash.
  readonly #startsAndStops: Source = { gone: false };
  // The API server retries a conversion without end, which must not push out the operator's own lines.
  readonly #conversions: Source = { gone: false };
  // Charged to the objects, a flood of admitted Pods would be many small owners, and the runs would make room for them.
  // What was refused is rare and is what people look for, so it is an owner of its own.
  readonly #passed: Source = { gone: false };
  readonly #refused: Source = { gone: false };

  constructor(historyBytes: number) {
    this.history = new History(historyBytes);
    this.objects = new Objects(this.tables, this.history);
    this.logs = new LogLimit(this.history);
  }

  /** Takes in one event. One of a type that this release does not know is passed over. */
  add(event: OperatorEvent): void {
    const { time } = event;
    switch (event.type) {
      case "operator":
        return this.#operatorChanged(event);
      case "replica":
        return this.#replicaChanged(event);
      case "run-started": {
        const { type, run, handler, causes, attempt, queuedFor } = event;
        const body = { type, run, handler, causes, attempt, queuedFor };
        return this.history.add(this.objects.started(run, time), time, "info", body);
      }
      case "run-ended":
        return this.#runEnded(event);
      case "log":
        return this.logs.add(event.run ? this.objects.find(event.run, event.run.id) : this.#operator, event);
      case "ignored":
        return this.objects.ignored(event);
      case "object": {
        const { type, state, controller, object, pause, deleting } = event;
        const source = this.objects.changed(event);
        // Its first run says as much.
        if (state === "seen") return;
        return this.history.add(source, time, "info", { type, state, controller, object, pause, deleting });
      }
      case "action-ended":
        return;
      case "admission":
        return this.#admitted(event);
      case "conversion": {
        const { webhook, error } = event;
        if (!error) return;
        return this.history.add(this.#conversions, time, "error", {
          type: "conversion-failed",
          webhook,
          error,
        });
      }
      case "queue":
        this.stats.get(event.controller)?.queue(time, event.waiting);
        return this.tables.set("queues", event.controller, {
          waiting: event.waiting,
          running: event.running,
        });
      case "rollout": {
        const { rollout } = event;
        return rollout.restarting.length + rollout.waiting > 0
          ? this.tables.set("rollouts", rollout.controller, rollout)
          : this.tables.delete("rollouts", rollout.controller);
      }
      case "watch": {
        const { type, watch } = event;
        if (watch.state === "closed") this.tables.delete("watches", watch.id);
        else this.tables.set("watches", watch.id, watch);
        const broken = watch.state === "down" || watch.state === "forbidden";
        return this.#note(time, broken ? "warn" : "debug", { type, watch });
      }
      case "diagnosis-began": {
        const { type, diagnosis } = event;
        this.#diagnoses.set(diagnosis, time);
        return this.history.add(this.#sourceOf(diagnosis), time, "warn", { type, diagnosis });
      }
      case "diagnosis-joined":
        return this.#diagnoses.set(event.diagnosis, time);
      case "diagnosis-left":
        return this.#diagnoses.leave(event.id, event.subject);
      case "diagnosis-ended": {
        const diagnosis = this.#diagnoses.end(event.id);
        if (!diagnosis) return;
        return this.history.add(this.#sourceOf(diagnosis), time, "info", { type: event.type, diagnosis });
      }
      case "fault-began": {
        const { type, fault, level, error, source } = event;
        this.tables.set("faults", fault, { level, error, source, since: time });
        return this.#note(time, level, { type, fault, error, source });
      }
      case "fault-ended":
        this.tables.delete("faults", event.fault);
        return this.#note(time, "info", { type: event.type, fault: event.fault, duration: event.duration });
    }
  }

  /** Takes in an entry of an earlier life, with the JSON that it was read from. */
  restore(entry: Entry, json: string): void {
    this.history.put(this.#restoredSource(entry), { seq: entry.seq, level: entry.level, json }, entry);
  }

  /** After the last `restore`. It leaves history, with an entry for a process that was killed, and no state. */
  endRestoring(time: number): void {
    const crash = this.crashEvent("The process was killed, and could not say why", time);
    if (crash) this.add(crash);
    this.objects.forget();
    this.tables.clear();
  }

  /** The event that a process would have sent if it could tell how it ended, unless it has told that. */
  crashEvent(message: string, time: number): OperatorEvent | undefined {
    const { last, isOpen } = this.#starts;
    if (!last || !isOpen) return undefined;
    const { server = "", controllers = [] } = this.tables.get("operator", "operator") ?? {};
    const crash = silentCrash(message, this.objects.running());
    return { ...last, type: "operator", time, state: "stopped", server, controllers, crash };
  }

  #restoredSource(entry: Entry): Source {
    switch (entry.type) {
      case "operator":
        this.#starts.change(entry, entry.time);
        if (entry.state === "started") this.objects.forget();
        return this.#startsAndStops;
      case "run-started":
        return this.objects.started(entry.run, entry.time);
      case "run-ended":
        return this.objects.restored(entry, entry.time);
      case "log":
        return entry.run ? this.objects.find(entry.run, entry.run.id) : this.#operator;
      case "object":
        return this.objects.changed(entry);
      case "admission":
        return entry.level === "info" ? this.#passed : this.#refused;
      case "conversion-failed":
        return this.#conversions;
      case "diagnosis-began":
      case "diagnosis-ended":
        return this.#sourceOf(entry.diagnosis);
      default:
        return this.#operator;
    }
  }

  #operatorChanged(event: EventOf<"operator">) {
    const { type, time, state, name, instance, server, controllers } = event;
    const isNews = this.#starts.change(event, time);
    const { crash } = this.#starts;
    if (state === "started") {
      this.tables.clear();
      this.objects.forget();
      this.#diagnoses.restart();
    }
    // An operator whose watches begin one by one names more controllers later.
    const earlier = new Map(this.stats);
    if (state === "started") this.stats.clear();
    for (const controller of controllers.filter(({ name }) => !this.stats.has(name))) {
      const stats = earlier.get(controller.name) ?? new Stats();
      stats.queue(time, 0);
      this.stats.set(controller.name, stats);
      this.tables.set("queues", controller.name, { waiting: 0, running: 0 });
    }
    const { started = time, replica } = this.tables.get("operator", "operator") ?? {};
    this.tables.set("operator", "operator", {
      name,
      instance,
      state,
      server,
      started,
      controllers,
      replica,
      crash,
    });
    this.logs.mark(this.#operator, time);
    const body = { type, state, name, instance, ...(event.crash && { crash: event.crash }) };
    if (isNews) this.history.add(this.#startsAndStops, time, event.crash ? "error" : "info", body);
  }

  #replicaChanged({ type, time, replica }: EventOf<"replica">) {
    const operator = this.tables.get("operator", "operator");
    if (operator) this.tables.set("operator", "operator", { ...operator, replica });
    // Another replica carries them on.
    if (replica.role === "standby") {
      for (const name of this.stats.keys()) this.tables.delete("rollouts", name);
      this.objects.forget();
      this.#diagnoses.forgetObjects();
    }
    // That an operator is one process is no news.
    if (replica.role !== "alone" || replica.shard) this.#note(time, "info", { type, replica });
  }

  #runEnded(event: EventOf<"run-ended">) {
    const { time, run, outcome, duration, record } = event;
    const summary = summarize(event);
    const source = this.objects.ended(summary, time, record?.related);
    this.logs.mark(source, time);
    this.history.add(
      source,
      time,
      outcome === "failed" ? "error" : outcome === "stalled" ? "warn" : "info",
      summary,
    );
    if (record) this.history.addRecord(source, record.run.id, JSON.stringify(record));
    this.stats.get(run.controller)?.run(time, outcome, duration);
  }

  #admitted({ type, time, admission }: EventOf<"admission">) {
    const { verdict, patch } = admission;
    const level = verdict === "failed" ? "error" : verdict === "denied" ? "warn" : "info";
    const body = { type, admission: { ...admission, patch: withinBudget(patch) } };
    this.history.add(level === "info" ? this.#passed : this.#refused, time, level, body);
  }

  #sourceOf({ subject }: Diagnosis): Source {
    return subject ? this.objects.find(subject) : this.#operator;
  }

  #note(time: number, level: LogLevel, body: EntryBody) {
    this.history.add(this.#operator, time, level, body);
  }
}
