import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { contextsIn } from "./contexts.ts";

const folder = mkdtempSync(join(tmpdir(), "trimtab-contexts-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test("files are merged as kubectl merges them, and the current context comes first", () => {
  const first = `
contexts: [{ name: dev, context: { cluster: one } }]
clusters: [{ name: one, cluster: { server: "https://me:hunter2@one.test" } }]`;
  const second = `
current-context: 2024
contexts: [{ name: dev, context: { cluster: two } }, { name: 2024, context: { cluster: two } }, { name: bare }]
clusters: [{ name: two, cluster: { server: "https://two.test" } }]`;
  expect(
    contextsIn([join(folder, "absent"), file("empty", ""), file("a", first), file("b", second)]),
  ).toEqual([
    { name: "2024", server: "https://two.test", isCurrent: true },
    { name: "dev", server: "https://one.test", isCurrent: false },
    { name: "bare", server: undefined, isCurrent: false },
  ]);
});

test.each(["users: [{ token: hunter2 ]", "hunter2"])("a broken file is named, and not quoted: %s", (text) => {
  const path = file("broken", text);
  expect(() => contextsIn([path])).toThrow(`${path} cannot be read as a kubeconfig`);
  expect(() => contextsIn([path])).not.toThrow("hunter2");
});
