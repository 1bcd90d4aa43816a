import {
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { admission, log, run, started, subject } from "../../test/events.ts";
import { follow, serve } from "../../test/serve.ts";
import { answerObject, answerRun } from "../store/answers.ts";
import { Store } from "../store/store.ts";
import { Journal } from "./journal.ts";

const stopped = () => ({ ...started(), state: "stopped" });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const entriesOf = (store) => [...store.history.after(0)].map(({ json }) => JSON.parse(json));

function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-history-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { folder, file: join(folder, "history.log") };
}

/** One life of a gateway, without its server. */
async function life(folder, bytes = 1e6) {
  const store = new Store(bytes);
  const warnings = [];
  const journal = new Journal(store, { folder, bytes, warn: (it) => warnings.push(it) });
  await journal.load();
  journal.open();
  const add = (...events) => (events.flat(2).forEach((it) => store.add(it)), journal.write());
  return { store, warnings, add, close: () => journal.close() };
}

test("every release opens a file of format 1", async () => {
  const { folder, file } = emptyFolder();
  copyFileSync(join(import.meta.dirname, "../../test/history-format-1.txt"), file);
  const client = (await serve({ historyFolder: folder })).client();
  const { entries } = await client.ask("history", {});
  expect(entries.map(({ type, crash }) => crash?.error.message ?? type)).toEqual([
    ...["operator", "run-started", "run-ended", "log", "admission", "object", "boom"],
    ...["operator", "run-started", "The process was killed, and could not say why", "operator"],
  ]);
  expect(entries[9].crash.run).toMatchObject({ id: "two-1", object: { name: "b" } });
  expect((await client.ask("run", { id: "one-1" })).record.object).toEqual({ metadata: { name: "a" } });
});

test("a restart keeps entries, records, links and objects, in a file that only its user can read", async () => {
  const folder = join(emptyFolder().folder, "new");
  const first = await life(folder);
  const related = [{ relation: "child", object: subject("child").object, state: "ready" }];
  first.add(started(), run("a", { id: "a", related }), log("é\n"), admission("a"));
  first.add(run("b", { id: "b", causes: [{ type: "read", runs: ["a"] }] }), stopped());
  await first.close();
  expect([folder, join(folder, "history.log")].map((it) => statSync(it).mode & 0o777)).toEqual([
    0o700, 0o600,
  ]);

  const { store, warnings, close } = await life(folder);
  await close();
  expect(entriesOf(store)).toEqual(entriesOf(first.store));
  expect(answerRun(store, { id: "a" })).toBe(answerRun(first.store, { id: "a" }));
  expect(JSON.parse(await answerObject(store, { name: "a" })).objects).toMatchObject([
    { last: { id: "a" }, children: 1, related, snapshot: { metadata: { name: "a" } } },
  ]);
  expect([store.tables.rows.size, warnings]).toEqual([0, []]);
});

test("a file that is cut off or damaged anywhere loses only its end, and is written on", async () => {
  const { folder, file } = emptyFolder();
  const first = await life(folder);
  first.add(started(), run("a"), log("é"), run("b"), stopped());
  await first.close();
  const [whole, all] = [readFileSync(file), entriesOf(first.store)];
  const ends = [...whole.keys()].filter((at) => whole[at] === 10);
  const places = [...ends.flatMap((at) => [at, at + 1]), ...times(30, (it) => (it * 997) % whole.length)];
  for (const at of places) {
    const sound = whole.subarray(0, whole.subarray(0, at).lastIndexOf(10) + 1).toString();
    const count = sound.match(/^\w{8} entry /gm)?.length ?? 0;
    for (const bytes of [
      whole.subarray(0, at),
      Buffer.from(whole).fill(0, at, Math.min(at + 1, whole.length)),
    ]) {
      writeFileSync(file, bytes);
      const second = await life(folder);
      second.add(started("two"), stopped());
      await second.close();
      const third = await life(folder);
      await third.close();
      const entries = entriesOf(third.store);
      expect(entries.filter(({ crash }) => !crash).slice(0, -2), `at ${at}`).toEqual(all.slice(0, count));
      expect([entries, third.warnings]).toEqual([entriesOf(second.store), []]);
    }
  }
});

test("the folder keeps to its bound, and the run that first failed outlasts its retries and a restart", async () => {
  const { folder } = emptyFolder();
  const bytes = 1_000_000;
  const first = await life(folder, bytes);
  const failure = (id) => run("a", { id, outcome: "failed", object: { big: "x".repeat(8000) } });
  first.add(started(), run("quiet", { id: "quiet" }), failure("first"));
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  for (let batch = 0; batch < 100; batch++) {
    first.add(times(10, (index) => failure(`retry-${batch}-${index}`)));
    expect(sizeOf("history.log") + sizeOf("history.log.next")).toBeLessThan(4 * bytes);
    // The rename is the one step that waits for the disk.
    do await setImmediate();
    while (sizeOf("history.log") > 2.5 * bytes);
  }
  await first.close();
  expect(readdirSync(folder)).toEqual(["history.log"]);
  const { store, close } = await life(folder, bytes);
  await close();
  const kept = ["quiet", "first", "retry-0-0", "retry-99-9"].map(
    (id) => store.history.record(id) !== undefined,
  );
  expect(kept).toEqual([true, true, false, true]);
  expect(store.history.summary("first")).toBeDefined();
});

test.each([
  ["a later format", (file) => writeFileSync(file, "trimtab-history 2\nnew"), /later Trimtab.*format 2/],
  ["a file in the folder's place", (file) => writeFileSync(file, ""), /ENOTDIR/, "history.log"],
])("%s is told once and left alone, and memory has it all", async (_what, prepare, words, below = "") => {
  const { folder, file } = emptyFolder();
  prepare(file);
  const before = readFileSync(file);
  const { add, store, warnings, close } = await life(join(folder, below));
  add(started());
  add(run("a"));
  await close();
  expect(warnings).toEqual([expect.stringMatching(words)]);
  expect([entriesOf(store).length, readFileSync(file)]).toEqual([3, before]);
});

test("a gateway that finds its port taken leaves the file to the one that has it", async () => {
  const { folder, file } = emptyFolder();
  const { port } = await serve({ historyFolder: folder });
  const before = readFileSync(file, "utf8");
  await expect(serve({ historyFolder: folder, port })).rejects.toThrow("in use");
  expect(readFileSync(file, "utf8")).toBe(before);
});

test("a follower hears each entry once and no gap, even those that the disk has lost", async () => {
  const { folder, file } = emptyFolder();
  let server = await serve({ historyFolder: folder });
  const heard = await follow(
    server.client(() => server),
    { filter: { types: ["log"] } },
  );
  const said = [];
  async function say(...words) {
    server.publish(words.map((it) => log(it)));
    said.push(...words);
    await expect.poll(() => heard.entries.map(({ message }) => message)).toEqual(said);
  }
  async function restart(lostFrom) {
    await server.close();
    const text = readFileSync(file, "utf8");
    if (lostFrom) writeFileSync(file, text.slice(0, text.indexOf(`"${lostFrom}"`)));
    server = await serve({ historyFolder: folder });
  }
  await say("a", "b");
  await restart();
  await say("c", "d", "e", "f", "g");
  await restart("d");
  await say("h");
  expect(heard.gaps).toEqual([]);

  // The life that it last heard is lost whole, so there may have been more.
  await restart("b");
  await say("i");
  expect(heard.gaps).toMatchObject([{ reason: "restarted" }]);
});
