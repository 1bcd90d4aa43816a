import { expect, test } from "vitest";
import { waitFor } from "./wait-for.ts";

const briefly = { timeout: { milliseconds: 50 } };

test("it returns the first answer that is not false, null or undefined", async () => {
  const answers = [false, null, undefined, 0];
  expect(await waitFor(() => answers.shift())).toBe(0);
});

test("a check that throws is tried again", async () => {
  let calls = 0;
  await waitFor(() => {
    expect(++calls).toBe(3);
    return true;
  });
  expect(calls).toBe(3);
});

test("the failure names the goal and the last error", async () => {
  const waiting = waitFor(() => Promise.reject(new Error("still cold")), {
    ...briefly,
    description: "the tea",
  });
  await expect(waiting).rejects.toThrow("Timed out after 0.05 s waiting for the tea.\nstill cold");
});

test("with no description, the failure shows the check", async () => {
  const cups: string[] = [];
  await expect(waitFor(() => cups.length > 0, briefly)).rejects.toThrow(
    /cups\.length > 0[^]*last gave false/,
  );
});

test("a check that hangs does not hold up the failure", async () => {
  await expect(waitFor(() => new Promise(() => {}), briefly)).rejects.toThrow("never finished");
});

test("an abort rejects with its reason", async () => {
  const abort = new AbortController();
  await expect(waitFor(() => abort.abort(new Error("enough")), { signal: abort.signal })).rejects.toThrow(
    /^enough$/,
  );
});

test("a bare number is refused as a timeout", async () => {
  await expect(waitFor(() => true, { timeout: 5 as never })).rejects.toThrow("{ seconds: 30 }");
});
