import { expect, test } from "vitest";
import { outputOf, run } from "./child.ts";

const options = { cwd: ".", seconds: 30, signal: new AbortController().signal };
const node = (code) => [process.execPath, "-e", code];

test("a program that spins is stopped", async () => {
  await expect(run(node("for (;;);"), { ...options, seconds: 0.2 })).rejects.toThrow("within 0.2 s");
});

test("a child that the program leaves behind holds nothing up", async () => {
  const leave = `child_process.spawn(process.execPath, ["-e", "setInterval(() => {}, 1e3)"], { stdio: "inherit" })`;
  expect(await outputOf(node(`${leave}.unref(); console.log("done")`), options)).toBe("done");
});

test("a failure has the program's words, and a missing program is named", async () => {
  await expect(outputOf(node("console.error('error: No.'); process.exit(1)"), options)).rejects.toThrow(
    /^No\.$/,
  );
  await expect(run(["/absent/node"], options)).rejects.toThrow("Cannot run /absent/node");
});
