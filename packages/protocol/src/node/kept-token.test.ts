import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { keepToken } from "./kept-token.ts";

let folder;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "trimtab-tokens-"));
  return () => rmSync(folder, { recursive: true });
});

const files = () => readdirSync(folder).map((name) => join(folder, name));

async function tokenOf(operator) {
  const kept = await keepToken(operator, folder);
  await kept.release();
  return kept.token;
}

function age(hours) {
  const then = new Date(Date.now() - hours * 3_600_000);
  for (const file of files()) utimesSync(file, then, then);
}

test("an operator gets its token again, another gets its own, and only this user can read them", async () => {
  const token = await tokenOf("web");
  expect(await tokenOf("web")).toBe(token);
  expect(await tokenOf("../dns")).not.toBe(token);
  expect(files().map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
});

test("a token expires after a day unused, and any gateway deletes it", async () => {
  const token = await tokenOf("web");
  await tokenOf("dns");
  age(23);
  expect(await tokenOf("web")).toBe(token);
  age(25);
  expect(await tokenOf("web")).not.toBe(token);
  expect(files()).toHaveLength(1);
});

test("a token does not expire while it is in use", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const kept = await keepToken("web", folder);
  age(25);
  vi.advanceTimersByTime(3_600_000);
  await expect
    .poll(() => statSync(files()[0]).mtimeMs, { timeout: 30_000 })
    .toBeGreaterThan(Date.now() - 3_600_000);
  age(25);
  await kept.release();
  expect(await tokenOf("web")).toBe(kept.token);
});

test.each([
  ["others could read", (file) => chmodSync(file, 0o644)],
  ["is empty", (file) => writeFileSync(file, "")],
  ["was deleted", (file) => rmSync(file)],
])("a token whose file %s is replaced", async (_, spoil) => {
  const first = await tokenOf("web");
  spoil(files()[0]);
  const second = await tokenOf("web");
  expect(second).toHaveLength(32);
  expect(second).not.toBe(first);
  expect(await tokenOf("web")).toBe(second);
});

test("no token is kept in a folder that others can write to", async () => {
  chmodSync(folder, 0o777);
  await expect(tokenOf("web")).rejects.toThrow("Other users can write");
  expect(files()).toEqual([]);
});
