import { expect, onTestFinished, test, vi } from "vitest";
import { readDocuments } from "./documents.ts";

test.each(["LOG_TOKENS", "LOG_STREAM"])("nothing is printed where %s is set, and it stays set", (name) => {
  const printers = (["log", "dir"] as const).map((method) => vi.spyOn(console, method));
  vi.stubEnv(name, "stdout");
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());

  readDocuments("token: hunter2", { length: 100, tokens: 100, values: 100, expandedLength: 100 });

  for (const printer of printers) expect(printer).not.toHaveBeenCalled();
  expect(process.env[name]).toBe("stdout");
});
