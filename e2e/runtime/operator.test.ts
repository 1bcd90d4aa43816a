import { spawn } from "node:child_process";
import { once } from "node:events";
import { createOperator, defineController } from "@trimtab/core";
import { ConfigMap, Event, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { plane } from "../support/plane.ts";
import { Part, Widget } from "./resources.ts";
import { condition, gate, stage } from "./stage.ts";

describe("stopping", () => {
  test("lets a run in progress end and write its status, and starts no other", async () => {
    const s = await stage();
    const { opened, open } = gate();
    await s.widget("a");
    await s.widget("b");
    const operator = await s.start(defineController(Widget, { concurrency: 1, reconcile: () => opened }), {
      drainTimeout: { minutes: 1 },
    });
    await waitFor(() => s.runs().length === 1);
    const stopped = operator.stop();
    await waitFor(() => s.of("operator").at(-1).state === "stopping");
    open();
    await stopped;
    expect((await s.list(Widget)).map((it) => condition(it)?.status)).toEqual(["True", undefined]);
    await waitFor(() => s.proxy.requests.every(({ open }) => !open));
  });

  test("aborts a run that outlasts the draining, and keeps the status that it had set", async () => {
    const s = await stage();
    let signal;
    const operator = await s.start(
      defineController(Widget, {
        reconcile(_widget, ctx) {
          signal = ctx.signal;
          ctx.setStatus({ id: "42" });
          return new Promise(() => undefined);
        },
      }),
    );
    await s.widget("a");
    await waitFor(() => signal);
    await operator.stop();
    expect(signal.aborted).toBe(true);
    expect((await s.get(Widget, "a")).status).toEqual({ id: "42", observedGeneration: -1 });
  });

  test("before it is ready rejects ready(), and a second start is refused while it runs", async () => {
    const s = await stage();
    await s.proxy.refuseConnections();
    const operator = await s.launch(defineController(Widget, { reconcile() {} }));
    await expect(operator.start()).rejects.toThrow("already running");
    const ready = expect(operator.ready()).rejects.toThrow("stopped before it was ready");
    await operator.stop();
    await ready;
  });

  test("in the middle of traffic leaves no request open, and the proxy can then stop too", async () => {
    const busy = defineController(Widget, {
      owns: [ConfigMap],
      async reconcile(_widget, ctx) {
        await ctx.get(ConfigMap, "absent");
        ctx.setStatus({ text: String(Math.random()) });
        ctx.requeueAfter({ seconds: 0 });
      },
    });
    for (let round = 0; round < 30; round++) {
      const s = await stage();
      const operator = await s.start(busy);
      await s.widget("a");
      await s.ended("a", 1);
      await operator.stop();
      await s.proxy.stop();
      await waitFor(() => s.proxy.requests.every(({ open }) => !open));
    }
  });

  test("a kubeconfig that is not there rejects start, naming the file", async () => {
    const operator = createOperator({ name: "test", controllers: [], kubeconfig: `${plane.folder}/absent` });
    await expect(operator.start()).rejects.toThrow(`${plane.folder}/absent`);
  });
});

describe("as a process", () => {
  function launch(mode, namespace, kubeconfig = plane.kubeconfig) {
    const child = spawn(process.execPath, ["--import", "tsx", "process-operator.ts", mode, namespace], {
      cwd: import.meta.dirname,
      env: { ...process.env, KUBECONFIG: kubeconfig },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    child.stdout.on("data", (chunk) => (output += chunk));
    child.stderr.on("data", (chunk) => (output += chunk));
    const lines = () =>
      output
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const logged = (text) =>
      waitFor(() => lines().find(({ msg }) => msg.includes(text)), { timeout: { seconds: 60 } });
    return { child, lines, logged, exited: once(child, "close").then(([code]) => code) };
  }

  test.for(["SIGTERM", "SIGINT"])("run() logs JSON, drains on %s and exits with 0", async (signal) => {
    const s = await stage();
    await s.widget("a");
    const { child, logged, exited } = launch("run", s.namespace);
    expect(await logged("Working")).toMatchObject({
      level: "info",
      controller: "widget",
      object: `Widget ${s.namespace}/a`,
    });
    child.kill(signal);
    await logged("Stopping");
    child.stdin.end();
    expect(await exited).toBe(0);
    expect(condition(await s.get(Widget, "a")).status).toBe("True");
  });

  test("run() with no kubeconfig says so in one line and exits with 1", async () => {
    const { lines, exited } = launch("run", "default", `${plane.folder}/absent`);
    expect(await exited).toBe(1);
    expect(lines()).toMatchObject([{ level: "error", msg: expect.stringContaining("KUBECONFIG") }]);
  });

  test("start() and stop() leave no signal handler, and nothing that keeps the process alive", async () => {
    const s = await stage();
    await s.widget("a");
    const { child, logged, exited } = launch("embed", s.namespace);
    await logged("Working");
    child.stdin.end();
    expect(await exited).toBe(0);
  });
});

describe("watching an operator", () => {
  test("a plugin that throws is dropped with one line, and the operator goes on", async () => {
    const s = await stage();
    const broken = {
      name: "broken",
      start: (host) =>
        void host.subscribe(() => {
          throw new Error("It broke");
        }),
    };
    await s.start(defineController(Widget, { reconcile() {} }), { plugins: [broken] });
    await s.widget("a");
    await s.ready("a");
    expect(s.problems()).toMatchObject([{ message: expect.stringContaining("It broke") }]);
  });

  test("with no plugin, no changed field is worked out", async () => {
    const s = await stage();
    await s.start(defineController(Widget, { reconcile() {} }), { plugins: [] });
    await s.widget("a");
    await s.ready("a");
    await s.patch(Widget, "a", { spec: { size: 2 } });
    await s.ready("a");
    expect(s.logs.flatMap(({ causes }) => causes ?? [])).toEqual([{ type: "created" }, { type: "edited" }]);
  });

  test("a Secret's values show nowhere, wherever a handler copied them", async () => {
    const s = await stage();
    const [read, made, direct] = ["marker-read-7f3a", 'marker-"made"-91bc', "marker-direct-55de"];
    const applied = {
      "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify({ stringData: { key: read } }),
    };
    await s.create(Secret, "read", { metadata: { annotations: applied }, stringData: { key: `${read}\n` } });
    await s.create(Secret, "direct", { stringData: { key: direct } });
    let carried;
    await s.start([
      defineController(Widget, {
        owns: [Secret, ConfigMap],
        async reconcile(_widget, ctx) {
          const secret = await ctx.get(Secret, "read");
          await ctx.apply(Secret, { metadata: { name: "made" }, stringData: { key: made } });
          const other = await ctx.client.get(Secret, "direct");
          carried = `${atob(secret.data.key).trim()} ${secret.data.key} ${made} ${atob(other.data.key)}`;
          ctx.log.info(`In a message: ${carried} ${JSON.stringify({ made })}`, {
            secret,
            [carried]: [Buffer.from(carried), new Error(carried)],
          });
          ctx.event("Leaky", carried);
          ctx.setCondition({ type: "Leaky", status: "True", reason: "Leaky", message: carried });
          await ctx.apply(ConfigMap, { metadata: { name: "c", labels: { invalid: carried } } });
        },
      }),
      defineController(Part, { reconcile: () => Promise.reject(new Error(`Carried over: ${carried}`)) }),
    ]);
    await s.widget("a");
    const widget = await s.reason("a", "Rejected");
    await s.create(Part, "p", { spec: {} });
    const part = await s.reason("p", "Error", Part);
    await Promise.all([s.ended("a", 1), s.ended("p", 1)]);

    const everything = JSON.stringify([s.events, s.logs, widget, part, await s.list(Event)]);
    expect(condition(part).message).toBe("Carried over: [redacted] [redacted] [redacted] [redacted]");
    for (const trace of ["marker-", btoa(`${read}\n`), btoa(made), btoa(direct)])
      expect(everything).not.toContain(trace);
    expect(JSON.parse(JSON.stringify(s.events))).toEqual(s.events);
  });
});

test("by default an operator works in all namespaces, and with a list only in those", async () => {
  const [one, two, three] = [await stage(), await stage(), await stage()];
  const labels = { suite: one.namespace };
  const controller = defineController(Widget, { selector: { labels }, reconcile() {} });
  for (const s of [three, one, two]) await s.widget("a", {}, { labels });
  const operator = await one.start(controller, { namespaces: [one.namespace, two.namespace] });
  await Promise.all([one.ready("a"), two.ready("a")]);
  await operator.stop();
  expect(condition(await three.get(Widget, "a"))).toBeUndefined();
  await one.start(controller, { namespaces: undefined });
  await three.ready("a");
});
