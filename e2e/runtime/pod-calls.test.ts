import { once } from "node:events";
import { createOperator, defineController, isReady } from "@trimtab/core";
import { Pod, Secret } from "@trimtab/core/kinds";
import { describeWrite } from "@trimtab/protocol/wording";
import { diffOfWrite } from "@trimtab/protocol/yaml-diff";
import { checkCrashes, given, plan, replay, waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { echo, runPod, serve } from "../support/pods.ts";
import { Widget } from "./resources.ts";
import { condition, stage } from "./stage.ts";

const controllerOf = (reconcile) => defineController(Widget, { reads: [Secret], reconcile });
const asking = controllerOf(async (_widget, ctx) => {
  const { stdout } = await ctx.exec("db", ["psql", "-c", "select role"]);
  const { exitCode } = await ctx.client.exec("db", ["false"], { allowFailure: true });
  ctx.setStatus({ text: stdout, count: exitCode });
});
const answers = { exec: ({ argv }) => (argv[0] === "false" ? { exitCode: 1 } : { stdout: "primary" }) };

test("an exec works under the generated rules, is recorded, and is replayed from the record", async () => {
  const s = await stage();
  await runPod(s.namespace, answers);
  const rules = [{ kind: Pod, subresource: "exec", verbs: ["get", "create"] }];
  const options = { name: "test", controllers: [asking], namespaces: [s.namespace], rules };
  const { kubeconfig } = await plane.serviceAccountFor(createOperator(options), { namespace: s.namespace });
  await s.start(asking, { kubeconfig });
  await s.widget("a");
  expect((await s.ready("a")).status).toMatchObject({ text: "primary", count: 1 });

  const record = JSON.parse(JSON.stringify(await s.record("a", 1)));
  const [first, second] = record.writes;
  expect([first, second].map((write) => describeWrite(write, s.namespace))).toEqual([
    'Ran psql -c "select role" in Pod db',
    "Ran false in Pod db: exit code 1",
  ]);
  expect(first.source.file).toContain("pod-calls.test.ts");
  expect(diffOfWrite(first).map(({ text }) => text)).toContain("stdout: primary");

  const run = await replay(asking, { record });
  expect(run.status).toMatchObject({ text: "primary", count: 1 });
  expect(run.writes.map(({ summary }) => summary)).toEqual([
    `exec Pod ${s.namespace}/db`,
    `client.exec Pod ${s.namespace}/db`,
  ]);
  const other = controllerOf((_widget, ctx) => ctx.exec("db", ["psql", "-c", "drop table"]));
  await expect(replay(other, { record })).rejects.toThrow("which the record lacks");
  const object = given(Widget, { metadata: { name: "a" }, spec: {} });
  const byHand = await replay(asking, { object, exec: () => ({ stdout: "replica" }) });
  expect(byHand.status).toMatchObject({ text: "replica", count: 0 });
  s.expectQuietLog();
});

test("secrets in a command, its output and its failure are told nowhere, and stdin is not recorded", async () => {
  const s = await stage();
  const password = "correct horse+battery";
  await s.create(Secret, "login", { stringData: { password } });
  await runPod(s.namespace, {
    exec: ({ argv }) => ({
      stdout: `is ${argv[1]}`,
      stderr: `bad ${argv[1]}`,
      exitCode: argv[0] === "no" ? 2 : 0,
    }),
  });
  const controller = controllerOf(async (_widget, ctx) => {
    const secret = atob((await ctx.get(Secret, "login")).data.password);
    await ctx.exec("db", ["yes", secret], { stdin: "only-in-stdin" });
    await ctx.exec("db", ["no", secret]);
  });
  await s.start(controller);
  await s.widget("a");
  const record = await s.record("a", 1);
  expect(record.writes[0]).toMatchObject({
    body: { command: ["yes", "[redacted]"] },
    result: { stdout: "is [redacted]" },
  });
  const widget = await s.reason("a", "Error");
  expect(condition(widget).message).toContain("ended with exit code 2: bad [redacted]");
  expect(JSON.stringify([s.events, s.logs, widget])).not.toMatch(/horse|only-in-stdin/);

  const reading = controllerOf(async (_widget, ctx) =>
    ctx.log.info((await ctx.exec("db", ["yes", "x"])).stdout),
  );
  await expect(replay(reading, { record })).rejects.toThrow("stdout of a command, which is redacted");
});

test("a forward is one line of the record, and is closed when its run ends", async () => {
  const s = await stage();
  const server = await serve();
  await runPod(s.namespace, { portForward: () => server.port });
  const forwards = [];
  const controller = controllerOf(async (_widget, ctx) => {
    forwards.push(await ctx.portForward("db", 5432), await ctx.client.portForward("db", 80));
    ctx.setStatus({ text: `${await echo(forwards[0], "a")}${await echo(forwards[0], "b")}` });
  });
  await s.start(controller);
  await s.widget("a");
  expect((await s.ready("a")).status.text).toBe("ab");
  const record = await s.record("a", 1);
  expect(record.writes.slice(0, -1).map((write) => describeWrite(write, s.namespace))).toEqual([
    "Forwarded port 5432 of Pod db",
    "Forwarded port 80 of Pod db",
  ]);
  for (const forward of forwards) await expect(echo(forward, "late")).rejects.toThrow("ECONNREFUSED");
  await waitFor(() => server.sockets.size === 0);
  await expect(replay(controller, { record })).rejects.toThrow("a record holds no streams");
});

test("a pause ends a command, and the run may start no other", async () => {
  const s = await stage();
  const signals = [];
  await runPod(s.namespace, {
    exec: async ({ signal }) => void (signals.push(signal), await once(signal, "abort")),
  });
  const errors = [];
  await s.start(
    controllerOf(async (_widget, ctx) => {
      for (const call of [
        () => ctx.exec("db", ["a"]),
        () => ctx.client.exec("db", ["b"]),
        () => ctx.portForward("db", 1),
      ])
        await call().catch((error) => errors.push(error.message));
    }),
  );
  await s.widget("a");
  await waitFor(() => signals.length === 1);
  await s.patch(Widget, "a", { metadata: { annotations: { "trimtab.dev/paused": "true" } } });
  await waitFor(() => errors.length === 3 && signals[0].aborted);
  expect(errors).toEqual(Array(3).fill(expect.stringContaining("paused")));
  expect(s.proxy.requests.filter(({ resource }) => resource === "pods")).toHaveLength(1);
});

test("a plan sends neither, and says that it cannot know, even if the handler catches the refusal", async () => {
  const s = await stage();
  await runPod(s.namespace, answers);
  await Promise.all(["exec", "forward"].map((name) => s.widget(name)));
  const controller = controllerOf(async ({ metadata }, ctx) => {
    await (metadata.name === "exec" ? ctx.exec("db", ["id"]) : ctx.portForward("db", 80)).catch(
      () => undefined,
    );
  });
  const operator = createOperator({ name: "test", controllers: [controller], namespaces: [s.namespace] });
  const end = {
    type: "unplanned",
    message: expect.stringContaining("cannot know what the Pod would answer"),
  };
  expect((await plan(s.proxy, operator)).objects).toMatchObject(
    Array(2).fill({ verdicts: ["unplanned"], end }),
  );
  expect(s.proxy.requests.filter(({ resource }) => resource === "pods")).toEqual([]);
});

test("checkCrashes crashes at an exec, and catches a command that must not run twice", async () => {
  const counts = new Map<string, number>();
  const controller = controllerOf(async ({ status }, ctx) => {
    if (!status?.id) await ctx.exec("db", ["increment"], { stdin: "1" });
    ctx.setStatus({ id: "done" });
  });
  async function create(namespace) {
    await runPod(namespace, { exec: () => void counts.set(namespace, (counts.get(namespace) ?? 0) + 1) });
    await plane.client.create(Widget, { metadata: { name: "w" }, spec: {} }, { namespace });
    await plane.waitFor(Widget, "w", { namespace, until: isReady });
  }
  const check = checkCrashes(plane, createOperator({ name: "crashing", controllers: [controller] }), {
    steps: [create],
    outside: (namespace) => counts.get(namespace),
    quiet: { milliseconds: 100 },
  });
  await expect(check).rejects.toThrow("a crash after write 1 (create pods/exec db, in step 1)");
});
