import { expect, test, vi } from "vitest";
import { Pending } from "./pending.ts";

const error = new Error("refused");
const soon = () => new Promise((resolve) => setImmediate(resolve));

test("a failure that nobody awaited is reported, and is no unhandled rejection", async () => {
  const pending = new Pending();
  void pending.handOut(soon().then(() => Promise.reject(error)));
  expect(await pending.settled()).toMatchObject({ error });
});

test("a failure that the handler looked at, early or late, is the handler's business", async () => {
  const pending = new Pending();
  await Promise.allSettled([pending.handOut(Promise.reject(error))]);
  const late = pending.handOut(Promise.reject(error));
  await soon();
  await expect(async () => await late).rejects.toBe(error);
  expect(await pending.settled()).toBeUndefined();
});

test("calls that start while others are waited for are waited for too", async () => {
  const pending = new Pending();
  void pending.handOut(soon()).then(() => void pending.handOut(soon().then(() => Promise.reject(error))));
  expect(await pending.settled()).toMatchObject({ error });
});

test("many who wait for the same calls follow each of them once", async () => {
  const pending = new Pending();
  const call = pending.include(Promise.resolve());
  const follow = vi.spyOn(call, "then");
  await Promise.all(Array.from({ length: 20 }, () => pending.settled()));
  expect(follow).toHaveBeenCalledOnce();
});
