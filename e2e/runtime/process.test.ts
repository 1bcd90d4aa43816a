import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Widget } from "./resources.ts";
import { condition, patiently, stage } from "./stage.ts";

const TOKEN = "made/up/token";
const SOURCE = readFileSync(new URL("careless-operator.ts", import.meta.url), "utf8").split("\n");
const lineOf = (text) => `careless-operator.ts:${SOURCE.findIndex((line) => line.includes(text)) + 1}`;

async function launch() {
  const s = await stage();
  await s.create(Secret, "login", { stringData: { token: TOKEN } });
  await s.widget("sound");
  const child = spawn(process.execPath, ["--import", "tsx", "careless-operator.ts", s.namespace], {
    cwd: import.meta.dirname,
    env: { ...process.env, KUBECONFIG: plane.kubeconfig },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const [exited, closed] = [once(child, "exit"), once(child, "close")];
  await s.until(Widget, "sound", (it) => condition(it), patiently);
  const lines = () =>
    output
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { s, child, exited, closed, lines, output: () => output };
}

test("a stray rejection fails its own run with its line, and a thrown error is a crash that is told", async () => {
  const { s, child, closed, lines, output } = await launch();
  const says = (name, text) => s.until(Widget, name, (it) => condition(it)?.message?.includes(text));
  for (const text of ["refused", "rejected", "late"]) await s.widget(text, { text });

  expect(condition(await says("refused", lineOf("ctx.apply")))).toMatchObject({
    status: "False",
    reason: "Rejected",
  });
  await says("rejected", `has failed at ${lineOf("throw new")}: It was [redacted]`);
  expect(
    lines().filter(({ msg, object }) => msg === "Reconciled" && /refused|rejected/.test(object)),
  ).toEqual([]);

  // The handler succeeds each time, and the retries back off all the same.
  const retries = () =>
    lines().flatMap(
      ({ msg, object }) => (object?.endsWith("/late") && msg.match(/retried in (\d+) ms/)?.[1]) || [],
    );
  for (const count of [1, 2, 3]) {
    await waitFor(
      () =>
        lines().filter(({ msg, object }) => msg === "Reconciled" && object.endsWith("/late")).length ===
        count,
    );
    child.kill("SIGUSR2");
    await waitFor(() => retries().length === count);
  }
  expect(Number(retries()[2])).toBeGreaterThanOrEqual(300);
  await s.edit("sound", { size: 2 });

  // A plugin's stray is not the fault of the run that it was listening to.
  await s.widget("told", { text: "told" });
  await s.ready("told");
  await waitFor(() => output().includes("gets no more events: No answer"));
  expect(lines().filter(({ level, object }) => level === "error" && object?.endsWith("/told"))).toEqual([]);

  await s.widget("thrown", { text: "thrown" });
  expect((await closed)[0]).toBe(1);
  const last = lines().slice(lines().findIndex(({ msg }) => msg?.startsWith("Nobody caught")));
  expect(last[0]).toMatchObject({
    level: "error",
    object: `Widget ${s.namespace}/thrown`,
    error: { message: "It was [redacted]", stack: expect.stringContaining(lineOf("throw new")) },
    source: expect.stringContaining(lineOf("throw new")),
  });
  expect(last.slice(-2)).toMatchObject([
    {
      state: "stopped",
      crash: {
        error: { message: "It was [redacted]" },
        run: { object: { name: "thrown" } },
        source: {
          file: expect.stringMatching(/careless-operator.ts$/),
          line: Number(lineOf("throw new").split(":")[1]),
        },
      },
    },
    { msg: "The plugin has stopped" },
  ]);
  expect(output()).not.toContain(TOKEN);
});

test("a rejection that comes from no handler is a crash", async () => {
  const { child, closed, lines } = await launch();
  child.kill("SIGHUP");
  expect((await closed)[0]).toBe(1);
  expect(lines().at(-2)).toMatchObject({
    state: "stopped",
    crash: { error: { message: "It came from no handler" } },
  });
});

test.for([
  ["with 0", [], [0, null]],
  ["also if a listener of the exit never returns", ["SIGWINCH"], [null, "SIGKILL"]],
])(
  "when nobody reads its output, it goes on working, and SIGTERM ends it %s",
  async ([, signals, ending]) => {
    const { s, child, exited } = await launch();
    child.stdout.pause();
    for (const signal of signals) child.kill(signal);
    await s.widget("noisy", { text: "noisy" });
    await s.ready("noisy");
    await s.edit("sound", { size: 2 });
    child.kill("SIGTERM");
    expect(await exited).toEqual(ending);
  },
);
