import type { Cause } from "@trimtab/protocol/record";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ManualClock } from "../time/test/manual-clock.ts";
import { Queue, type Ending, type Job, type QueueOptions } from "./queue.ts";

const DAY = 86_400_000;

function setUp(options: Partial<QueueOptions> = {}) {
  const clock = new ManualClock();
  const jobs: Job[] = [];
  const backoff = { first: 100, longest: 1000 };
  const run = (job: Job) => void jobs.push(job);
  const queue = new Queue({ clock, concurrency: 1, backoff, random: () => 0, run, ...options });
  queue.open();
  const end = (ending: Ending) => {
    clock.advance();
    const job = jobs.shift()!;
    const next = job.finish(ending);
    job.unlock();
    return { job, next };
  };
  const delays = (endings: Ending[]) => {
    queue.add("a", { type: "created" });
    return endings.map((ending) => {
      const { next } = end(ending);
      clock.advance(next?.delay);
      return next?.delay;
    });
  };
  return { clock, queue, jobs, end, delays };
}

const anyKey = fc.constantFrom("a", "b", "c", "d");
const anyEnding = fc.constantFrom<Ending>(
  { type: "done" },
  { type: "done", timer: 0 },
  { type: "done", timer: 150 },
  { type: "done", timer: 90 * DAY },
  { type: "failed" },
  { type: "conflict" },
  { type: "over" },
);
const anyStep = fc.oneof(
  fc.record({ do: fc.constant("add"), key: anyKey, type: fc.constantFrom("edited", "child", "startup") }),
  fc.record({ do: fc.constant("finish"), index: fc.nat(), ending: anyEnding, hangs: fc.boolean() }),
  fc.record({ do: fc.constant("advance"), by: fc.constantFrom(0, 0, 99, 100, 1000, 90 * DAY) }),
  { arbitrary: fc.record({ do: fc.constant("unlock"), index: fc.nat() }), weight: 1 },
  fc.record({ do: fc.constant("forget"), key: anyKey }),
);

test("in any interleaving a key runs alone, for exactly the causes that it is owed, when there is room", () => {
  const steps = fc.array(anyStep, { maxLength: 80, size: "max" });
  const property = fc.property(fc.integer({ min: 1, max: 3 }), steps, (concurrency, steps) => {
    const fresh = () => ({ owed: new Set<string>(), failures: 0, due: Infinity, dueAs: "" });
    const model = new Map(["a", "b", "c", "d"].map((key) => [key, fresh()]));
    const active: { job: Job; entry: ReturnType<typeof fresh> }[] = [];
    const hung: Job[] = [];
    const isLocked = (key: string) =>
      [...hung, ...active.map(({ job }) => job)].some((job) => job.key === key);
    const { clock, queue } = setUp({
      concurrency,
      run(job) {
        const entry = model.get(job.key)!;
        expect(isLocked(job.key)).toBe(false);
        expect(active.length).toBeLessThan(concurrency);
        const causes = new Set<string>(job.causes.map(({ type }) => type));
        // A timer that falls due in the very instant of a run may or may not be among its causes.
        if (entry.due < clock.now() || (entry.due === clock.now() && causes.has(entry.dueAs))) {
          entry.owed.add(entry.dueAs);
        }
        expect([...causes].sort()).toEqual([...entry.owed].sort());
        expect(causes.size).toBeGreaterThan(0);
        expect(job.attempt).toBe(entry.failures + 1);
        Object.assign(entry, { owed: new Set(), due: Infinity });
        active.push({ job, entry });
      },
    });
    const finish = (index: number, ending: Ending) => {
      const { job, entry } = active.splice(index, 1)[0]!;
      const next = job.finish(ending);
      hung.push(job);
      if (entry !== model.get(job.key)) return expect(next).toBeUndefined();
      if (ending.type !== "conflict") entry.failures = ending.type === "failed" ? entry.failures + 1 : 0;
      if (ending.type === "failed") expect(next?.delay).toBe(Math.min(1000, 50 * 2 ** entry.failures));
      if (ending.type === "done") expect(next?.delay).toBe(ending.timer);
      if (next) Object.assign(entry, { due: clock.now() + next.delay, dueAs: next.cause });
    };
    const advance = (by: number) => {
      clock.advance(by);
      const runnable = [...model].filter(
        ([key, { owed, due }]) => !isLocked(key) && (owed.size > 0 || due <= clock.now()),
      );
      if (active.length < concurrency) expect(runnable).toEqual([]);
    };

    for (const step of steps) {
      if (step.do === "add") {
        model.get(step.key)!.owed.add(step.type);
        queue.add(step.key, { type: step.type });
      } else if (step.do === "forget") {
        model.set(step.key, fresh());
        queue.forget(step.key);
      } else if (step.do === "finish" && active.length > 0) {
        finish(step.index % active.length, step.ending);
        if (!step.hangs) hung.pop()!.unlock();
      } else if (step.do === "unlock" && hung.length > 0) {
        hung.splice(step.index % hung.length, 1)[0]!.unlock();
      } else if (step.do === "advance") {
        advance(step.by);
      }
    }
    do {
      while (active.length > 0) finish(0, { type: "done" });
      for (const job of hung.splice(0)) job.unlock();
      advance(100 * DAY);
    } while (active.length > 0);
    expect([queue.size, clock.waiting]).toEqual([0, 0]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("whatever arrives, the first fresh change waits for one run at most, and no line for more than nine", () => {
  const arrivals = fc.array(
    fc.array(fc.constantFrom("edited", "edited", "retry", "startup"), { maxLength: 4 }),
    {
      maxLength: 60,
      size: "max",
    },
  );
  const property = fc.property(arrivals, (rounds) => {
    const { queue, end } = setUp();
    const lines = (["edited", "retry", "startup"] as const).map((type) => ({
      type,
      keys: [] as string[],
      passedOver: 0,
    }));
    let count = 0;
    for (const types of rounds) {
      for (const type of types) {
        lines.find((line) => line.type === type)!.keys.push(String(++count));
        queue.add(String(count), { type });
      }
      if (lines.every(({ keys }) => keys.length === 0)) continue;
      const { job } = end({ type: "done" });
      for (const line of lines) {
        if (line.type === job.causes[0]!.type) {
          expect(job.key).toBe(line.keys.shift());
          line.passedOver = 0;
        } else if (line.keys.length > 0) {
          expect(++line.passedOver).toBeLessThanOrEqual(line.type === "edited" ? 1 : 9);
        }
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("an edit takes an object out of the backlog and to the front", () => {
  const { queue, end } = setUp();
  for (const key of ["a", "b", "c"]) queue.add(key, { type: "startup" });
  queue.add("c", { type: "edited" });
  expect([1, 2, 3].map(() => end({ type: "done" }).job.key)).toEqual(["c", "a", "b"]);
});

test("failures back off up to the longest delay, within the bounds that the ending gives", () => {
  const failed: Ending = { type: "failed" };
  const bounded: Ending[] = [
    { type: "failed", atLeast: 5000 },
    { type: "failed", atMost: 300 },
  ];
  expect(
    setUp().delays([...Array<Ending>(5).fill(failed), ...bounded, { type: "done", timer: 7 }, failed]),
  ).toEqual([100, 200, 400, 800, 1000, 5000, 300, 7, 100]);
});

test("five conflicts are retried at once, and later ones back off", () => {
  expect(setUp().delays(Array<Ending>(8).fill({ type: "conflict" }))).toEqual([0, 0, 0, 0, 0, 10, 20, 40]);
});

test("the earlier of timer and resync wins, and an object that is over gets neither", () => {
  const endings: Ending[] = [
    { type: "done", timer: 10 },
    { type: "done", timer: DAY },
    { type: "done" },
    { type: "over" },
  ];
  expect(setUp({ resync: 500 }).delays(endings)).toEqual([10, 500, 500, undefined]);
});

test("the time queued counts from the first cause", () => {
  const { queue, clock, end } = setUp();
  const cause: Cause = { type: "edited" };
  queue.add("a", cause);
  queue.add("b", cause);
  clock.advance(30);
  queue.add("b", cause);
  clock.advance(12);
  end({ type: "done" });
  expect(end({ type: "done" }).job.queuedFor).toBe(42);
});

test("a closed queue starts nothing and leaves no timer", () => {
  const { queue, clock, jobs, end } = setUp();
  for (const key of ["a", "b", "c"]) queue.add(key, { type: "created" });
  end({ type: "done", timer: DAY });
  clock.advance();
  queue.close();
  expect(end({ type: "failed" }).next).toBeUndefined();
  queue.open();
  clock.advance();
  expect([jobs.length, clock.waiting]).toEqual([0, 0]);
});

test("a job that vacates its slot lets one other start, and still keeps its own key from running twice", () => {
  const { clock, queue, jobs, end } = setUp();
  for (const key of ["a", "b", "c"]) queue.add(key, { type: "created" });
  clock.advance();
  queue.add("a", { type: "edited" } as Cause);
  jobs[0]!.vacate();
  jobs[0]!.vacate();
  clock.advance();
  expect(jobs.map(({ key }) => key)).toEqual(["a", "b"]);
  end({ type: "done" });
  clock.advance();
  expect(jobs.map(({ key }) => key)).toEqual(["b"]);
});

test("a retry does not wait behind the backlog because its object had joined that", () => {
  const { clock, queue, jobs, end } = setUp();
  queue.add("failing", { type: "created" });
  clock.advance();
  for (let index = 0; index < 100; index++) queue.add(`other-${index}`, { type: "startup" });
  queue.add("failing", { type: "child" }, "backlog");
  clock.advance(end({ type: "failed" }).next?.delay);
  end({ type: "done" });
  clock.advance();
  expect(jobs.map(({ key }) => key)).toEqual(["failing"]);
});
