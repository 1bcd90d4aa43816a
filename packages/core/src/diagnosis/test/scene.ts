// Plays runs and changes to a detector, through a real queue on a manual clock.
import type { Cause, EventBody } from "@trimtab/protocol/record";
import { idOf } from "../../cache/key.ts";
import { Write } from "../../cache/write.ts";
import { type Job, Queue } from "../../queue/queue.ts";
import { Trace } from "../../record/trace.ts";
import { Redactor } from "../../redaction/redactor.ts";
import { ManualClock } from "../../time/test/manual-clock.ts";
import { Detector, type DetectorState } from "../detector.ts";
import { Diagnoses } from "../diagnoses.ts";

/** One object of a controller. Every object in a scene is a Thing, and is known by its name. */
interface Actor {
  readonly controller?: string;
  readonly owns?: string;
  readonly reads?: string;
  readonly redactor?: Redactor;
  /** Gives the fields to merge into the spec of each object, or into its own status. */
  run(): { spec?: Record<string, object>; status?: object; waits?: boolean; timer?: number };
}

const kind = { apiVersion: "example.com/v1", kind: "Thing" };

/** Each run takes `duration`, and writes at its end. `delay` is about how long others take to answer. */
export function scene({ duration = 10, concurrency = 16, delay = 1 } = {}) {
  const clock = new ManualClock();
  const events: EventBody[] = [];
  const diagnoses = new Diagnoses({ emit: (event) => void events.push(event) }, clock);
  const detector = new Detector(diagnoses, clock);
  const actors = new Map<string, Actor & { state: DetectorState }>();
  const objects = new Map();
  const answers = new Map<string, () => void>();
  const backoff = { first: 100, longest: 100 };
  const queue = new Queue({ clock, concurrency, backoff, run: start });
  let runs = 0;
  queue.open();

  function get(name: string) {
    return (
      objects.get(name) ?? { ...kind, metadata: { name, uid: name, generation: 1 }, spec: {}, status: {} }
    );
  }

  function change(name: string, part: "spec" | "status", fields: object, writer?: DetectorState) {
    const previous = get(name);
    const current = structuredClone(previous);
    Object.assign(current[part], fields);
    if (JSON.stringify(current) === JSON.stringify(previous)) return undefined;
    if (part === "spec") current.metadata.generation++;
    objects.set(name, current);
    const writes = writer ? [new Write(writer, name, { verb: "patch" } as never, previous, "run")] : [];
    for (const [key, { owns, reads, state }] of actors) {
      const isEdit = key === name && part === "spec";
      const type: Cause["type"] | false = isEdit
        ? "edited"
        : owns === name
          ? "child"
          : reads === name && "read";
      if (!type || (state === writer && !isEdit)) continue;
      detector.noteChange(state, type, { key: name, previous, current, source: "watch", writes });
      queue.add(key, { type });
    }
    if (part === "spec") answers.get(name)?.();
    return { before: previous, result: current };
  }

  function start(job: Job) {
    const actor = actors.get(job.key)!;
    const { controller = "thing", state, redactor = new Redactor() } = actor;
    const run = { id: String(++runs), controller, object: { ...kind, name: job.key, uid: job.key } };
    detector.begin(state, run, job);
    const trace = detector.wantsEvidence(state) ? new Trace(clock) : undefined;
    const { spec = {}, status = {}, waits, timer } = actor.run();
    clock.after(duration, () => {
      let written: string[] | undefined;
      const send = (name: string, part: "spec" | "status", fields: object) => {
        if (Object.entries(fields).every(([key, value]) => get(name)[part][key] === value)) return;
        if (!written) detector.noteLineage(run, job.causes);
        written = [...(written ?? []), ...(part === "spec" ? [idOf({ ...kind, name })] : [])];
        const versions = change(name, part, fields, state);
        trace?.noteWrite({
          ...versions,
          call: part === "spec" ? "apply" : "status",
          place: { kind, name, subresource: part === "spec" ? undefined : part },
          effect: "updated",
          source: { file: `/${controller}.ts`, line: part === "spec" ? 1 : 2, column: 1 },
        } as never);
      };
      for (const [name, fields] of Object.entries(spec)) send(name, "spec", fields);
      send(job.key, "status", status);
      const next = job.finish({ type: "done", timer });
      const ending = {
        outcome: waits ? "waiting" : "ready",
        reason: "",
        message: "",
        deleting: undefined,
      } as const;
      const settings = { timeout: Infinity, fieldManager: "us", finalizer: "ours" };
      const { isBusy } = job;
      if (actors.has(job.key))
        detector.examine(state, {
          ...ending,
          run,
          isBusy,
          next,
          written,
          trace,
          redactor,
          controller: settings,
        });
      job.unlock();
    });
  }

  return {
    clock,
    get,
    isSuspect: (name: string) => detector.wantsEvidence(actors.get(name)!.state),
    of: (type: EventBody["type"]) => events.filter((event) => event.type === type),
    /** A change by someone else. */
    change: (name: string, part: "spec" | "status", fields: object) => void change(name, part, fields),
    add(name: string, actor: Actor) {
      actors.set(name, { ...actor, state: { uid: name } });
      queue.add(name, { type: "created" });
    },
    remove(name: string) {
      const { controller = "thing", state } = actors.get(name)!;
      actors.delete(name);
      queue.forget(name);
      detector.forget(controller, state);
    },
    /** Has someone else answer each new spec of an object. By default that is with its `observedGeneration`. */
    answer(name: string, delay: number, answer?: () => void) {
      const acknowledge = () => change(name, "status", { observedGeneration: get(name).metadata.generation });
      answers.set(name, () => clock.after(delay, answer ?? acknowledge));
    },
    /** Moves on until this many runs have begun, or nothing is left to happen, and a little further. */
    play(count: number) {
      const goal = runs + count;
      while (runs < goal && clock.waiting > 0) clock.advance(Math.max(duration, delay));
      // Long enough for what has been found to be told.
      clock.advance(Math.min(40_000, 600 + 10 * (duration + delay)));
    },
  };
}
