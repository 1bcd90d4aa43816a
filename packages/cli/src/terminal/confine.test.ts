import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("a module's logs and timers neither spoil a long result nor keep the process alive", async () => {
  const script = `
    import { exitWhenWritten, logToStandardError } from ${JSON.stringify(new URL("confine.ts", import.meta.url))};
    logToStandardError();
    console.log("Connected");
    setInterval(() => undefined, 1000);
    process.stdout.write("x".repeat(900_000));
    await exitWhenWritten();`;
  const words = ["--import=tsx", "--input-type=module", "--eval", script];

  const { stdout, stderr } = await promisify(execFile)(process.execPath, words, { timeout: 50_000 });

  expect(stdout).toBe("x".repeat(900_000));
  expect(stderr).toContain("Connected\n");
}, 60_000);
