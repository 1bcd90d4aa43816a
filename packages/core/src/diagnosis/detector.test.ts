import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Redactor } from "../redaction/redactor.ts";
import { scene } from "./test/scene.ts";

const seeded = { seed: 1, numRuns: 6 };
const paces = fc.record({
  duration: fc.constantFrom(10, 3000, 90_000),
  concurrency: fc.integer({ min: 1, max: 8 }),
  delay: fc.constantFrom(1, 500, 20_000),
});
const forAnyPace = (check) => fc.assert(fc.property(paces, check), seeded);

let stamps = 0;
const fresh = () => `token-${(++stamps).toString(2).replaceAll("0", "a").replaceAll("1", "b")}`;

/** An object whose child's controller answers each of its writes. */
function addLoop(s, name, { delay = 1, field = "stamp", value = fresh, ...actor } = {}) {
  const owns = `${name}-child`;
  s.answer(owns, delay);
  s.add(name, { owns, run: () => ({ spec: { [owns]: { [field]: value() } } }), ...actor });
}

const names = (count) => Array.from({ length: count }, (_, index) => `o${index}`);
const shown = (s) =>
  new Set(
    [...s.of("diagnosis-began"), ...s.of("diagnosis-joined")].map((it) => it.diagnosis.subject.object.name),
  );

test.each([
  ["status", { observedGeneration: 1 }, false],
  ["status", { phase: "Progressing" }, false],
  ["spec", { size: 7 }, true],
] as const)(
  "a child's %s that changes while a run writes it makes its owner suspect: %j, %s",
  (part, fields, wanted) => {
    const s = scene();
    s.add("a", { owns: "child", run: () => ({ spec: { child: { size: 1 } } }) });
    s.clock.advance(1);
    s.change("child", part, fields);
    s.clock.advance(1000);
    expect(s.isSuspect("a")).toBe(wanted);
  },
);

describe("a hot loop", () => {
  test("is one diagnosis at any pace and for any number of objects, and ends when the last has stopped", () => {
    fc.assert(
      fc.property(paces, fc.integer({ min: 1, max: 8 }), (pace, count) => {
        const s = scene(pace);
        const stopped = new Set();
        for (const name of names(count))
          addLoop(s, name, { delay: pace.delay, value: () => (stopped.has(name) ? "still" : fresh()) });
        s.play(20 * count);
        expect(s.of("diagnosis-began")).toMatchObject([
          { diagnosis: { type: "hot-loop", path: "spec.stamp" } },
        ]);
        expect(shown(s).size).toBe(count);
        expect(s.of("diagnosis-left")).toEqual([]);

        for (const name of names(count).slice(1)) stopped.add(name);
        s.play(6 * count + 10);
        expect(s.of("diagnosis-ended")).toEqual([]);
        stopped.add("o0");
        s.clock.advance(1e8);
        expect(s.of("diagnosis-left")).toHaveLength(count - 1);
        expect(s.of("diagnosis-ended")).toHaveLength(1);
        expect(s.clock.waiting).toBe(0);
      }),
      seeded,
    );
  });

  test("counts the objects that share it, and names a few", () => {
    const s = scene({ duration: 200 });
    for (const name of names(242)) addLoop(s, name);
    s.play(242 * 16);
    expect(s.of("diagnosis-began")).toHaveLength(1);
    expect(s.of("diagnosis-began")[0].diagnosis.message).toMatch(
      /242 objects .* such as Thing o0, Thing o1, Thing o2\.$/,
    );
    for (const name of names(242)) s.remove(name);
    expect(s.of("diagnosis-ended")).toHaveLength(1);
  });

  test("stands while its object waits behind a backlog", () => {
    const s = scene({ duration: 100, concurrency: 1 });
    addLoop(s, "a");
    s.play(20);
    for (const name of names(300)) s.add(name, { run: () => ({}) });
    s.play(320);
    expect(s.of("diagnosis-began")).toHaveLength(1);
    expect(s.of("diagnosis-ended")).toEqual([]);
  });

  test("is found when the child's controller takes minutes to say that it has seen the write", () => {
    const s = scene({ duration: 1000 });
    addLoop(s, "a", { delay: 120_000 });
    s.play(15);
    expect(s.of("diagnosis-began")).toHaveLength(1);
  });

  test("through three of our controllers is one diagnosis, which each object shows", () => {
    forAnyPace((pace) => {
      const s = scene(pace);
      for (const [name, reads] of ["ab", "bc", "ca"])
        s.add(name, { controller: name, reads, run: () => ({ status: { stamp: fresh() } }) });
      s.play(100);
      expect(s.of("diagnosis-began")).toHaveLength(1);
      expect(shown(s).size).toBe(3);
    });
  });

  test("is found through one of our controllers and then someone else's", () => {
    forAnyPace((pace) => {
      const s = scene(pace);
      s.answer("workload", pace.delay);
      s.add("part", {
        controller: "part",
        owns: "workload",
        run: () => ({
          spec: { workload: s.get("part").spec },
          status: { seen: s.get("workload").status.observedGeneration },
        }),
      });
      s.add("a", { owns: "part", run: () => ({ spec: { part: { stamp: fresh() } } }) });
      s.play(80);
      expect(shown(s)).toContain("a");
      expect(s.of("diagnosis-began")).toHaveLength(1);
    });
  });

  test("in another controller is another diagnosis", () => {
    const s = scene();
    addLoop(s, "a");
    addLoop(s, "b", { controller: "other" });
    s.play(100);
    expect(s.of("diagnosis-began")).toHaveLength(2);
  });

  test("shows each object its own field, without its own secrets", () => {
    const s = scene();
    for (const name of "ab") {
      const redactor = new Redactor();
      redactor.learnText(`the-password-of-${name}`);
      addLoop(s, name, { redactor, field: `only-${name}-the-password-of-${name}` });
    }
    s.play(100);
    const joined = s.of("diagnosis-joined").map(({ diagnosis }) => JSON.stringify(diagnosis));
    expect(joined.map((text) => [...new Set(text.match(/only-./g))])).toEqual([["only-a"], ["only-b"]]);
    expect(JSON.stringify([joined, s.of("diagnosis-began")])).not.toContain("password");
  });
});

describe("at any pace, there is no diagnosis of", () => {
  function expectNone(setUp) {
    forAnyPace((pace) => {
      const s = scene(pace);
      s.answer("child", pace.delay);
      setUp(s, pace);
      s.play(120);
      expect(s.of("diagnosis-began")).toEqual([]);
    });
  }
  function often(s, { duration, delay }, act) {
    const pause = fc.sample(fc.integer({ min: 1, max: 2 * (duration + delay) }), {
      seed: duration + delay,
      numRuns: 60,
    });
    let at = 0;
    for (const [index, each] of pause.entries()) s.clock.after((at += each), () => act(index));
  }

  test.each(["a", "settings"])("a user who edits %s often", (edited) => {
    expectNone((s, pace) => {
      s.add("a", { owns: "child", reads: "settings", run: () => ({ spec: { child: s.get(edited).spec } }) });
      often(s, pace, () => s.change(edited, "spec", { text: fresh() }));
    });
  });

  test("edits that reach a child through another of our controllers", () => {
    expectNone((s, pace) => {
      s.add("a", {
        owns: "part",
        run: () => ({ spec: { part: s.get("a").spec }, status: s.get("part").status }),
      });
      s.add("part", {
        controller: "part",
        owns: "child",
        run: () => ({ spec: { child: s.get("part").spec }, status: s.get("child").status }),
      });
      often(s, pace, () => s.change("a", "spec", { text: fresh() }));
    });
  });

  test("edits that each take two steps", () => {
    expectNone((s, pace) => {
      s.add("a", {
        owns: "child",
        run() {
          const { metadata, spec, status } = s.get("child");
          const done = status.observedGeneration === metadata.generation && { done: spec.text };
          return { spec: { child: { ...s.get("a").spec, ...done } } };
        },
      });
      often(s, pace, () => s.change("a", "spec", { text: fresh() }));
    });
  });

  test("a timer that writes a fresh value", () => {
    expectNone((s, { delay }) => {
      s.add("a", {
        owns: "note",
        run: () => ({ spec: { note: { at: fresh() } }, status: { at: fresh() }, timer: delay }),
      });
      s.add("reader", { controller: "reader", reads: "a", run: () => ({ status: s.get("a").status }) });
    });
  });

  test("a rollout whose progress is copied to the status, and onto the workload itself", () => {
    expectNone((s, pace) => {
      const progress = () => ({ progress: `${s.get("child").status.ready ?? 0} of 60` });
      s.add("a", { owns: "child", run: () => ({ spec: { child: progress() }, status: progress() }) });
      often(s, pace, (ready) => s.change("child", "status", { ready }));
    });
  });

  test("a scale-up by one replica at a time", () => {
    expectNone((s) => {
      const replicas = () => Math.min(50, s.get("child").status.observedGeneration ?? 1);
      s.add("a", { owns: "child", run: () => ({ spec: { child: { replicas: replicas() } }, waits: true }) });
    });
  });
});

test("a fight is one diagnosis at any pace and for any number of objects", () => {
  forAnyPace((pace) => {
    const s = scene(pace);
    for (const name of names(12)) {
      const owns = `${name}-child`;
      s.answer(owns, pace.delay, () => s.change(owns, "spec", { mode: "theirs" }));
      s.add(name, { owns, run: () => ({ spec: { [owns]: { mode: "ours" } } }) });
    }
    s.play(12 * 10);
    expect(s.of("diagnosis-began")).toMatchObject([{ diagnosis: { type: "fight", path: "spec.mode" } }]);
    expect(shown(s).size).toBe(12);
    expect(s.of("diagnosis-left")).toEqual([]);
  });
});
