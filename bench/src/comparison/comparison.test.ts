// Building the Go and Python peers takes minutes, so they run only in the benchmark, which verifies their work too.
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { measureBacklog } from "../backlog/measure.ts";
import { build, type Command } from "../contenders/contenders.ts";
import { judgeImport } from "../import/import.ts";
import { judgeSecrets, measureSecrets } from "../secrets/secrets.ts";
import { Arena } from "./arena.ts";
import { buildAll, runRounds } from "./rounds.ts";

vi.setConfig({ testTimeout: 180_000, hookTimeout: 120_000 });
let trimtab: Command;
beforeAll(async () => {
  trimtab = await build("trimtab");
});

test("by the API server's count, a new object or an edit costs two writes and a restart none", async () => {
  expect(await measureBacklog(trimtab, 25)).toMatchObject({ writesEach: 2, restartWrites: 0 });
});

test("dot-i reads its Secret", async () => {
  expect((await measureSecrets(await build("dot-i"), 3)).peakMegabytes).toBeGreaterThan(20);
});

describe("in one arena, in turn", () => {
  let arena: Arena;
  beforeAll(async () => {
    arena = await Arena.open();
    await arena.fill(3);
    return () => arena[Symbol.asyncDispose]();
  });

  test("work that is left undone gives no figure", async () => {
    await expect(arena.verify()).rejects.toThrow("Only 0 of 3 Widgets have the right ConfigMap.");
  });

  test("the floor's requests go over the slow link", async () => {
    const converge = (operator) => arena.reach(3).then(() => operator.seconds);
    // A handshake, a list, a write, and another's way there. A busy machine only adds to that.
    expect(await arena.stage.with(await build("floor"), converge, 500)).toBeGreaterThan(3.5 * 0.5);
    await arena.verify();
  });

  test("a contender that exits gives no figure", async () => {
    const crash: Command = [process.execPath, "-e", 'console.error("no luck"); process.exit(3)'];
    await expect(arena.stage.with(crash, () => arena.reach(4))).rejects.toThrow(/exited with 3[^]*no luck/);
  });
});

test("a peer whose toolchain is missing is skipped by name", async () => {
  vi.stubEnv("PATH", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const lines = [];
  const built = await buildAll(["floor", "go-16", "kopf"], (line) => lines.push(line));
  expect(built.map(([name]) => name)).toEqual(["floor"]);
  expect(lines).toEqual([
    "Skipped controller-runtime, tuned: it needs Go 1.26 or later on PATH.",
    "Skipped kopf: it needs Python 3 with its venv module on PATH.",
  ]);
});

test.each([
  [false, ["floor", "dot-i", "dot-i", "floor", "floor", "dot-i"]],
  [true, ["floor", "dot-i", "floor", "floor"]],
])("contenders take turns to go first, and with long: %s the order is %o", async (long, wanted) => {
  const order = [];
  await runRounds({ name: "test", long }, { contenders: ["floor", "dot-i"], log() {} }, async ([, script]) =>
    order.push(/([\w-]+)\.js$/.exec(script)[1]),
  );
  expect(order).toEqual(wanted);
});

test("half of controller-runtime's memory, and 150 ms for the import, are limits", () => {
  const against = (peakMegabytes) =>
    judgeSecrets(1, { trimtab: [{ peakMegabytes: 100 }], go: [{ peakMegabytes }] });
  expect([against(200), against(199)].map(({ targets }) => targets[0].met)).toEqual([true, false]);
  expect([189, 190].map((loaded) => judgeImport([40], [loaded]).targets[0].met)).toEqual([true, false]);
});
