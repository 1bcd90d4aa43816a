import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { event, log, run, started, subject } from "../../test/events.ts";
import { answerHistory, answerObject, answerRelatives, answerRun, answerStats } from "./answers.ts";
import { matcher } from "./filter.ts";
import { HistoryReader } from "./history-reader.ts";
import { Store } from "./store.ts";
import { TableReader } from "./tables.ts";

function setUp(bytes = 1e7) {
  const store = new Store(bytes);
  const add = (...events) => events.flat(2).forEach((it) => store.add(it));
  add(started());
  return {
    store,
    add,
    history: async (params) => JSON.parse(await answerHistory(store, params)),
    runOf: (id) => JSON.parse(answerRun(store, { id })),
    object: async (name) => JSON.parse(await answerObject(store, { name })).objects[0],
  };
}

const read = (reader, size = 1e6) => JSON.parse(`{${reader.read(size)}}`);
const gone = (name) => event("object", { state: "gone", ...subject(name) });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("a shared diagnosis has a row for each of its objects, and one beginning and one end in history", async () => {
  const { add, store, history } = setUp();
  const of = (name, message = name) => ({
    diagnosis: { id: "d", type: "hot-loop", message, subject: subject(name) },
  });
  const rows = (filter = {}) =>
    read(new TableReader(store.tables, filter))
      .rows.filter(({ table }) => table === "diagnoses")
      .map(({ value }) => `${value.id} ${value.message}`);
  add(event("diagnosis-began", of("a", "a and others")));
  for (const name of "abc") add(event("diagnosis-joined", of(name)));
  expect(rows()).toEqual(["d a", "d b", "d c"]);
  expect(rows({ name: "b" })).toEqual(["d b"]);
  add(event("diagnosis-left", { id: "d", subject: subject("a") }));
  expect(rows()).toEqual(["d b", "d c"]);
  add(event("diagnosis-ended", { id: "d" }));
  expect(rows()).toEqual([]);
  const { entries } = await history({ filter: { types: ["diagnosis-began", "diagnosis-ended"] } });
  expect(entries.map(({ type }) => type)).toEqual(["diagnosis-began", "diagnosis-ended"]);
});

test("a rollout has a row while it is under way on this replica", () => {
  const { add, store } = setUp();
  const rollout = (waiting) =>
    event("rollout", { rollout: { controller: "site", atOnce: 2, restarting: [], waiting, done: 0 } });
  const waiting = (...events) => (add(events), store.tables.get("rollouts", "site")?.waiting);
  expect([waiting(rollout(3)), waiting(rollout(0)), waiting(rollout(1))]).toEqual([3, undefined, 1]);
  expect(waiting(event("replica", { replica: { identity: "a", role: "standby" } }))).toBeUndefined();
});

describe("history", () => {
  test("a noisy object loses its records, then its summaries, and a quiet one keeps both", async () => {
    const { add, runOf, store } = setUp(200_000);
    add(run("quiet", { id: "quiet" }));
    add(times(2000, (index) => run("noisy", { id: `noisy-${index}`, object: { big: "x".repeat(5000) } })));
    expect(runOf("quiet").record.run.id).toBe("quiet");
    expect(runOf("noisy-1999").record).toBeDefined();
    expect(Object.keys(runOf("noisy-1960"))).toEqual(["summary", "causedBy", "caused"]);
    expect(runOf("noisy-0")).toEqual({ causedBy: [], caused: [] });
    const texts = [...store.history.after(0)].flatMap(({ json, run, outcome }) => [
      json,
      outcome && store.history.record(run),
    ]);
    expect(texts.join("").length).toBeLessThan(200_000);
  });

  test("objects that come and go do not push out those that stay", async () => {
    const { add, history } = setUp(200_000);
    add(times(5, () => run("steady")));
    add(times(2000, (index) => [...run(`job-${index}`), gone(`job-${index}`)]));
    expect((await history({ filter: { name: "steady", types: ["run-ended"] } })).entries).toHaveLength(5);
  });

  test("an object whose history is all evicted keeps its state", async () => {
    const { add, object } = setUp(65_536);
    add(run("first", { outcome: "failed", object: { big: "x".repeat(9000) } }));
    add(times(500, (index) => run(`other-${index}`)));
    expect(await object("first")).toMatchObject({ gone: false, runs: 1, last: { outcome: "failed" } });
    expect((await object("first")).snapshot).toBeUndefined();
  });

  test("its pages join up with nothing lost or doubled", async () => {
    const { add, history } = setUp();
    add(times(1500, (index) => run(index % 100 === 0 ? "rare" : "common")));
    const seqs = [];
    let page = {};
    do {
      page = await history({
        filter: { name: "rare", types: ["run-started"] },
        before: page.before,
        limit: 4,
      });
      seqs.unshift(...page.entries.map(({ seq }) => seq));
    } while (page.before);
    expect(seqs).toEqual(times(15, (index) => 2 + 200 * index));
  });

  test.each([
    [{ namespace: "lab" }, ["operator", "run-started b", "run-ended b"]],
    [{ controller: "other" }, ["operator"]],
    [{ name: "a", types: ["log"] }, ["log a"]],
    [{ outcomes: ["failed"] }, ["run-ended b"]],
    [{ level: "warn" }, ["log a", "run-ended b"]],
    [{ run: "a-1" }, ["run-started a", "log a", "run-ended a"]],
    [{ text: 'lab/b "BOOM"' }, ["run-ended b"]],
    [{ text: "queuedFor" }, []],
  ])("the filter %j", async (filter, expected) => {
    const { add, history } = setUp();
    const [start, end] = run("a", { id: "a-1" });
    add(log("hello"), start, log("careful", { run: start.run, level: "warn" }), end);
    add(run("b", { namespace: "lab", outcome: "failed", message: 'It went "boom"' }));
    const { entries } = await history({ filter });
    expect(entries.map(({ type, run }) => (run ? `${type} ${run.object.name}` : type))).toEqual(expected);
  });

  test("a summary names the writes and their paths, and holds no value", () => {
    const { add, runOf } = setUp();
    const changes = times(10, (index) => ({ path: ["spec", index], after: "the-value" }));
    const write = {
      call: "apply",
      verb: "apply",
      target: subject("child").object,
      outcome: "written",
      changes,
    };
    add(run("a", { id: "a", writes: [{ ...write, outcome: "skipped" }, ...times(12, () => write)] }));
    const { summary } = runOf("a");
    expect(summary).toMatchObject({ skipped: 1, omittedWrites: 2 });
    expect(summary.writes[0]).toMatchObject({
      paths: times(8, (index) => `spec[${index}]`),
      omittedPaths: 2,
    });
    expect(JSON.stringify(summary)).not.toContain("the-value");
  });

  test("runs are linked both ways", () => {
    const { add, runOf } = setUp();
    add(run("a", { id: "a" }), run("b", { id: "b", causes: [{ type: "read", runs: ["a", "evicted"] }] }));
    expect(runOf("a").caused.map(({ run }) => run.id)).toEqual(["b"]);
    expect(runOf("b").causedBy.map(({ run }) => run.id)).toEqual(["a"]);
  });

  test("a flood of log lines is cut with a mark, before the run's end or when the second is over", async () => {
    const { add, history, store } = setUp();
    const [start, end] = run("a");
    add(
      start,
      times(500, () => log("again", { run: start.run, time: 5000 })),
      log("other", { time: 5000 }),
      end,
    );
    add(times(201, () => log("flood", { time: 6000 })));
    store.logs.tick(7000);
    const { entries } = await history({ limit: 1000 });
    expect(entries.filter(({ message }) => message === "again")).toHaveLength(200);
    expect(entries.slice(202, 205)).toMatchObject([
      { message: "other" },
      { omitted: 300 },
      { type: "run-ended" },
    ]);
    expect(entries.at(-1).omitted).toBe(1);
  });

  test("a reader that is cut off and resumes sees each entry once, or is told how many it missed", () => {
    const step = fc.oneof(
      fc.record({ add: fc.nat(40), name: fc.constantFrom("a", "b", "c") }),
      fc.record({ size: fc.integer({ min: 1, max: 5000 }), lost: fc.boolean() }),
    );
    let gaps = 0;
    const property = fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
      const { store, add } = setUp(65_536);
      let after = 0;
      let reader = new HistoryReader(store.history, matcher(), after);
      const receive = ({ entries, seq, missed }) => {
        const kept = [...store.history.after(after)].map((it) => it.seq).filter((it) => it <= seq);
        expect(entries.map((entry) => entry.seq)).toEqual(kept);
        expect(entries.length + missed).toBe(seq - after);
        gaps += missed;
        after = seq;
      };
      for (const { add: count, name, size, lost } of steps) {
        if (name) add(times(count, () => run(name)));
        else if (reader.behind) {
          const message = read(reader, size);
          if (lost) reader = new HistoryReader(store.history, matcher(), after);
          else receive(message);
        }
      }
      while (reader.behind) receive(read(reader));
      expect(after).toBe(store.history.seq);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
    expect(gaps).toBeGreaterThan(0);
  });
});

describe("state", () => {
  test("an object's detail", async () => {
    const { add, object } = setUp();
    const related = [{ relation: "child", object: subject("child").object, state: "progressing" }];
    const [start, end] = run("a", { related, status: { url: "x" }, next: { cause: "timer", delay: 500 } });
    const ignored = (reason, paths) => event("ignored", { ...subject("a"), reason, paths });
    add(start, end, ignored("filtered", ["spec.a"]), ignored("own-write"), ignored("filtered", ["spec.b"]));
    add(event("object", { ...subject("a"), state: "paused" }));
    expect(await object("a")).toMatchObject({
      ...{ paused: true, children: 1, readyChildren: 0, related, status: { url: "x" } },
      snapshot: { metadata: { name: "a" } },
      next: { cause: "timer", at: end.time + 500 },
      ignored: [
        { reason: "own-write", count: 1 },
        { reason: "filtered", count: 2, paths: ["spec.b"] },
      ],
    });
  });

  test("a child's owner is found among any number of readers and namesakes, in an answer of bounded size", async () => {
    const { add, store } = setUp();
    const via = (relation, kind, namespace) => [{ relation, object: { kind, namespace, name: "x" } }];
    add(times(1500, (index) => run(`reader-${index}`, { related: via("read", "Secret", "shop") })));
    add(times(50, (index) => run(`far-${index}`, { related: via("read", "Secret", `ns-${index}`) })));
    add(run("owner", { related: via("child", "Secret", "shop") }));
    add(run("other", { related: via("child", "Service", "ns-49") }));
    const ask = async (params) =>
      JSON.parse(await answerRelatives(store, params)).relatives.map(({ object }) => object.name);
    const all = await ask({ name: "x" });
    expect([all[0], all.length, all.at(-1)]).toEqual(["owner", 5 + 19 + 1, "other"]);
    expect(await ask({ name: "x", namespace: "ns-49" })).toEqual(["far-49", "other"]);
    expect(await ask({ name: "y" })).toEqual([]);

    const remote = { kind: "Secret", namespace: "shop", name: "x", cluster: "secret/far" };
    add(times(9, (index) => run(`remote-${index}`, { related: [{ relation: "child", object: remote }] })));
    expect(await ask({ name: "x", namespace: "shop" })).toEqual(
      expect.arrayContaining(["owner", "remote-8"]),
    );
  });

  test("a conflict does not hide a failure", async () => {
    const { add, object } = setUp();
    add(run("a", { outcome: "failed" }), run("a", { outcome: "conflict" }));
    expect(await object("a")).toMatchObject({ runs: 2, last: { outcome: "failed" } });
  });

  test("a run that ends after its object went does not bring it back, and is in its history", async () => {
    const { add, object, store } = setUp();
    const [start, end] = run("a", { outcome: "finalized" });
    add(run("a"), start, gone("a"), end);
    expect([...store.tables.rows.values()].map(({ table }) => table)).not.toContain("objects");
    expect(await object("a")).toMatchObject({ gone: true, runs: 2, last: { outcome: "finalized" } });
  });

  test("a reader at any pace, with any filter, ends up with the rows that match", () => {
    const step = fc.tuple(
      fc.constantFrom("run", "run", "gone", "read", "restart"),
      fc.constantFrom(..."abcd"),
    );
    const property = fc.property(
      fc.array(step, { size: "medium" }),
      fc.constantFrom("a", undefined),
      (steps, only) => {
        const { store, add } = setUp();
        const reader = new TableReader(store.tables, { name: only });
        const [expected, seen] = [new Map(), new Map()];
        const receive = () => {
          const { rows, reset } = read(reader, 1);
          if (reset) seen.clear();
          for (const { key, value } of rows.filter(({ table }) => table === "objects")) {
            if (value) seen.set(key, value.runs);
            else seen.delete(key);
          }
        };
        for (const [action, name] of steps) {
          const key = `site/uid-shop-${name}`;
          if (action === "read" && reader.behind) receive();
          if (action === "run") add(run(name));
          if (action === "run" && (only ?? name) === name) expected.set(key, (expected.get(key) ?? 0) + 1);
          if (action === "gone") add(gone(name));
          if (action === "gone") expected.delete(key);
          if (action === "restart") add(started());
          if (action === "restart") expected.clear();
        }
        while (reader.behind) receive();
        expect(seen).toEqual(expected);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("a reader that stalls while objects come and go gets a snapshot, not each removal", () => {
    const { store, add } = setUp();
    const reader = new TableReader(store.tables, {});
    read(reader);
    add(times(3000, (index) => [...run(`job-${index}`), gone(`job-${index}`)]));
    expect(read(reader)).toMatchObject({ reset: true, current: true, rows: { length: 2 } });
  });

  test("every second has a sample, and a queue keeps its depth through quiet ones", () => {
    const { store, add } = setUp();
    const zero = (Math.floor(Date.now() / 1000) + 1) * 1000;
    const at = (offset, it) => ({ ...it, time: zero + offset });
    const queue = (waiting) => event("queue", { controller: "site", waiting, running: 0 });
    add(at(0, queue(7)), at(10, run("a", { duration: 30 })[1]), at(20, run("a", { outcome: "failed" })[1]));
    add(at(2500, queue(0)));
    const samples = (since) => JSON.parse(answerStats(store, { since }, zero + 3000)).controllers[0].samples;
    expect(samples(zero)).toMatchObject([
      { time: zero, runs: 2, errors: 1, totalDuration: 35, maxDuration: 30, waiting: 7 },
      { runs: 0, waiting: 7 },
      { waiting: 7 },
      { waiting: 0 },
    ]);
    expect(samples()).toHaveLength(300);
  });
});

test("the replica is in the operator's row until a restart, and in every object's history", async () => {
  const { store, add, history } = setUp();
  const replicaNow = () => store.tables.get("operator", "operator").replica;
  const standby = { identity: "b_1", role: "standby", lease: "web", leader: "a_1" };
  add(event("replica", { replica: standby }), { ...started(), state: "ready" });
  expect(replicaNow()).toEqual(standby);
  add(started("two"));
  expect(replicaNow()).toBeUndefined();
  add(event("replica", { replica: { identity: "b_2", role: "alone" } }));
  expect(replicaNow().role).toBe("alone");
  const { entries } = await history({ filter: { name: "any", types: ["replica"] } });
  expect(entries).toMatchObject([{ replica: standby }]);
});

test("an object has a row from when it is seen, with its deletion and the first of its like runs", async () => {
  const { add, object, history } = setUp();
  const deleting = { since: 5, finalizers: ["example.com/backup"] };
  add(event("object", { ...subject("a"), state: "seen" }));
  expect(await object("a")).toMatchObject({ gone: false, runs: 0 });
  add(event("object", { ...subject("a"), state: "paused" }));
  add(event("object", { ...subject("a"), state: "deleting", deleting }));
  expect(await object("a")).toMatchObject({ paused: true, deleting });
  expect((await history({ filter: { types: ["object"] } })).entries).toMatchObject([
    { state: "paused" },
    { deleting },
  ]);

  add(run("b"), run("b", { id: "1", outcome: "failed" }));
  expect((await object("b")).last.first).toBeUndefined();
  add(["failed", "conflict", "failed"].map((outcome) => run("b", { outcome })));
  expect((await object("b")).last.first.id).toBe("1");
});

test("a deposed leader says that it stands by, and only then drops its objects and their diagnoses", () => {
  const { add, store } = setUp();
  const reader = new TableReader(store.tables, {});
  const diagnosis = (id, subject) => event("diagnosis-began", { diagnosis: { id, type: "fight", subject } });
  const [start, end] = run("a", { outcome: "cancelled" });
  read(reader);
  add(start, diagnosis("own", subject("a")), diagnosis("watch"));
  add(event("replica", { replica: { identity: "a", role: "standby" } }), end);
  expect(read(reader, 1).rows).toMatchObject([{ value: { replica: { role: "standby" } } }]);
  const rows = read(reader).rows.map(({ key, value }) => `${key} ${value ? "stays" : "goes"}`);
  expect(rows).toEqual(["site/uid-shop-a goes", "own goes", "watch stays"]);
});

test("a crash is one entry, and stays in the operator's row through the next start", async () => {
  const { add, history, store } = setUp();
  const crash = { error: { name: "Error", message: "boom" } };
  const after = (...events) => (add(events), store.tables.get("operator", "operator").crash?.error.message);
  const state = (state, more) => ({ ...started(), state, ...more });
  expect(after(state("stopping", { crash }), state("stopped", { crash }))).toBe("boom");
  expect(store.crashEvent("Killed", 0)).toBeUndefined();
  expect((await history({})).entries.slice(1)).toMatchObject([{ level: "error", crash }]);
  expect([after(started("two"), state("ready")), after(state("stopped")), after(started())]).toEqual([
    "boom",
    undefined,
    undefined,
  ]);
  add(run("a", { id: "1" })[0], run("b", { id: "2" })[0]);
  expect(after(store.crashEvent("Killed", 0))).toMatch(
    /^Killed\. These runs were in progress: \d of Site shop\/., \d of/,
  );
});

test.each([
  ["default/site-7", ["site-7"]],
  ["Site/site-7", ["site-7"]],
  ["site-7", ["site-7", "site-70", "site-7.eu"]],
  ["default/", ["site-7", "site-70", "site-7.eu"]],
  ["fault/site-7", []],
  ["failing", ["site-70"]],
  ["STALLED (", ["site-7.eu"]],
  ["retry was due", ["site-70"]],
])("a search for %s finds what rows show", async (text, expected) => {
  const { add, history } = setUp();
  const namespace = "default";
  add(
    run("site-7", { namespace }),
    run("site-70", { namespace, outcome: "failed", causes: [{ type: "retry" }] }),
  );
  add(run("site-7.eu", { namespace, outcome: "stalled" }));
  const { entries } = await history({ filter: { text, types: ["run-ended"] } });
  expect(entries.map(({ run }) => run.object.name)).toEqual(expected);
});
