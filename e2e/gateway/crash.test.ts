// History on disk, with an operator in a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Secret } from "@trimtab/core/kinds";
import { connect, findGateways } from "@trimtab/protocol/node";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { attempt } from "../cli/command.ts";
import { emptyFolder } from "../package/checkout.ts";
import { Widget } from "../runtime/resources.ts";
import { patiently, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";

const PASSWORD = "made-up-password";
const PROGRAM = `import { writeSync } from "node:fs";
import { createOperator, defineController, defineKind } from "trimtab";
import { gateway } from "trimtab/gateway";
import { Secret } from "trimtab/kinds";
const Widget = defineKind({ group: "runtime.example.com", version: "v1", kind: "Widget" });
const widgets = defineController(Widget, {
  reads: [Secret],
  async reconcile({ spec }, ctx) {
    const password = atob((await ctx.get(Secret, "login")).data.password);
    if (spec.text === "throw") setImmediate(() => { throw new Error("Cannot use " + password); });
    if (spec.text !== "block") return;
    writeSync(1, "Blocked\\n");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
});
await createOperator({ name: "fragile", namespaces: [process.argv[2]], controllers: [widgets], plugins: [gateway({ port: 0 })] }).run();
`;

async function setUp() {
  const s = await stage();
  const folder = emptyFolder();
  process.env.TRIMTAB_GATEWAYS = emptyFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(import.meta.dirname, "../.."), join(folder, "node_modules/trimtab"));
  writeFileSync(join(folder, "operator.mjs"), PROGRAM);
  await s.create(Secret, "login", { stringData: { password: PASSWORD } });
  await s.widget("sound");

  function launch(limits = "") {
    const child = spawn("sh", ["-c", `${limits} exec "$0" operator.mjs ${s.namespace}`, process.execPath], {
      cwd: folder,
      env: { ...process.env, KUBECONFIG: plane.kubeconfig, TRIMTAB_HISTORY: join(folder, "history") },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const life = { child, output: "", closed: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (life.output += chunk));
    return life;
  }
  async function watch() {
    const client = connect(await waitFor(async () => (await findGateways())[0], patiently));
    onTestFinished(() => client.close());
    const [entries, gaps] = [[], []];
    client.follow({
      recent: 1000,
      onEntries: (more) => entries.push(...more),
      onGap: (gap) => gaps.push(gap),
    });
    const ends = () => entries.filter(({ type, run }) => type === "run-ended" && run.object.name === "sound");
    const starts = () => entries.filter(({ state }) => state === "started");
    /** Waits for a run in the operator's first, second or third start. */
    const ran = (start) => waitFor(() => ends().find(({ seq }) => seq > starts()[start - 1]?.seq), patiently);
    return { client, entries, gaps, ends, ran };
  }
  return { s, launch, watch, file: join(folder, "history/fragile/history.log") };
}

test("history outlasts a kill and an uncaught error, and a follower hears each entry once", async () => {
  const { s, launch, watch, file } = await setUp();
  const first = launch();
  const { client, entries, gaps, ran } = await watch();
  const { run } = await ran(1);
  await s.widget("blocks", { text: "block" });
  await waitFor(() => first.output.includes("Blocked"));
  first.child.kill("SIGKILL");
  await first.closed;
  await s.delete(Widget, "blocks");

  const second = launch();
  await ran(2);
  await s.widget("throws", { text: "throw" });
  await second.closed;
  await s.delete(Widget, "throws");

  launch();
  await ran(3);
  expect(entries.filter(({ crash }) => crash)).toMatchObject([
    { crash: { error: { message: expect.stringContaining("killed") }, run: { object: { name: "blocks" } } } },
    {
      crash: {
        error: { message: "Cannot use [redacted]" },
        run: { object: { name: "throws" } },
        source: { line: 10 },
      },
    },
  ]);
  expect([entries.map(({ seq }) => seq), gaps]).toEqual([entries.map((_, index) => index + 1), []]);
  expect((await client.ask("run", { id: run.id })).record.run).toEqual(run);
  expect(readFileSync(file, "utf8")).not.toMatch(new RegExp(`${PASSWORD}|${btoa(PASSWORD)}`));

  const { stdout, stderr } = await attempt("why widget/sound");
  expect(stdout).toMatch(new RegExp(` since this replica[^]*${run.id}`));
  expect(stderr).toMatch(
    /crashed .* started again.*Cannot use \[redacted\].*operator\.mjs:10.*Widget \S+throws/,
  );
}, 180_000);

test("a disk that takes no more is told once, and the operator and its gateway go on", async () => {
  const { s, launch, watch } = await setUp();
  const life = launch("ulimit -f 2;");
  const { ends, ran } = await watch();
  await ran(1);
  await s.patch(Widget, "sound", { spec: { size: 2 } });
  await waitFor(() => ends().some(({ causes }) => causes.some(({ type }) => type === "edited")));
  life.child.kill("SIGTERM");
  expect(await life.closed).toEqual([0, null]);
  expect(life.output.match(/cannot keep history.*EFBIG/g)).toHaveLength(1);
}, 180_000);
