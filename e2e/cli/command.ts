import { spawn } from "node:child_process";
import { join } from "node:path";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished } from "vitest";
import { shellEnv } from "../package/checkout.ts";

const root = join(import.meta.dirname, "../..");

/** Starts the built command. It finds the gateways that are announced in `TRIMTAB_GATEWAYS`. */
export function launch(line: string, { cwd = root, env = {} } = {}) {
  const child = spawn(process.execPath, [join(root, "dist/cli.js"), ...line.split(" ").filter(Boolean)], {
    cwd,
    env: { ...shellEnv, TRIMTAB_TOKEN: undefined, TRIMTAB_GATEWAYS: process.env.TRIMTAB_GATEWAYS, ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  return {
    child,
    output,
    ended: new Promise<typeof output & { code: number | string }>((resolve) =>
      child.on("close", (code, signal) => resolve({ ...output, code: code ?? signal! })),
    ),
    printed: (text: string) => waitFor(() => (expect(output.stdout).toContain(text), true)),
  };
}

/** Runs the built command to its end. */
export const attempt = (...given: Parameters<typeof launch>) => launch(...given).ended;

/** What the built command prints when it succeeds. */
export async function trimtab(...given: Parameters<typeof launch>): Promise<string> {
  const { code, stdout, stderr } = await attempt(...given);
  expect(code, stderr).toBe(0);
  return stdout;
}
