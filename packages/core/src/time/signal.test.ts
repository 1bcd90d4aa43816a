import { getEventListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { Abort, either, onAbort } from "./signal.ts";

test.each(["before", "after"])(
  "a real signal that is asked for %s the abort has its first reason",
  (when) => {
    const abort = new Abort();
    if (when === "before") expect(abort.native.aborted).toBe(false);
    abort.abort("first");
    abort.abort("second");
    expect([abort.native.aborted, abort.native.reason, abort.reason]).toEqual([true, "first", "first"]);
    expect(() => abort.throwIfAborted()).toThrow();
  },
);

test.each([
  ["a plain signal", () => new Abort()],
  ["a real signal", () => new AbortController()],
])("each listener of %s is told, though they leave as they hear, and none that has left", (_, make) => {
  const source = make();
  const signal = source.signal ?? source;
  const heard = [];
  const leaves = [0, 1, 2, 3].map((index) => onAbort(signal, () => (heard.push(index), leaves[index]())));
  leaves[2]();
  source.abort("why");
  expect(heard).toEqual([0, 1, 3]);
});

test("many calls share one listener on a real signal, and leave none", () => {
  const { signal } = new AbortController();
  const leaves = [0, 1, 2].map(() => onAbort(signal, () => undefined));
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  for (const leave of [leaves[0], ...leaves]) leave();
  expect(getEventListeners(signal, "abort")).toHaveLength(0);
});

test.each([0, 1])("a joined signal aborts with signal %i", (index) => {
  const sources = [new Abort(), new AbortController()];
  const joined = either(sources[0], sources[1].signal);
  sources[index].abort("why");
  expect(joined.reason).toBe("why");
});

test("a timeout that nothing but a joined signal refers to outlasts a collection", async () => {
  const joined = either(new Abort(), AbortSignal.timeout(200));
  // Node holds a timeout until the end of the turn that made it.
  await setImmediate();
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
  await expect.poll(() => joined.aborted, { timeout: 10_000 }).toBe(true);
});
