import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineController, isReady } from "@trimtab/core";
import { Deployment, Secret } from "@trimtab/core/kinds";
import { gateway } from "@trimtab/gateway";
import { startGateway } from "@trimtab/gateway/server";
import { loadRecord } from "@trimtab/protocol";
import { connect, findGateways } from "@trimtab/protocol/node";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import * as told from "../../packages/gateway/test/events.ts";
import { emptyFolder } from "../package/checkout.ts";
import { Widget } from "../runtime/resources.ts";
import { condition, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { attempt, launch, trimtab } from "./command.ts";

process.env.TRIMTAB_GATEWAYS = emptyFolder();
const project = emptyFolder();

const web = (name, replicas, annotations) => ({
  metadata: { name: `${name}-web`, annotations },
  spec: {
    replicas,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: "web", image: "web" }] } },
  },
});

const widgets = defineController(Widget, {
  owns: [Deployment],
  reads: [Secret],
  async reconcile({ metadata: { name }, spec }, ctx) {
    ctx.log.info(`Saw ${spec.text}`);
    if (spec.text.startsWith("throw")) throw new Error(spec.text);
    if (spec.text === "secret" && !(await ctx.get(Secret, "key"))) return ctx.wait("NoKey", "It has no key");
    if (!["serve", "loop"].includes(spec.text)) return;
    const annotations = spec.text === "loop" ? { stamp: ctx.now().toISOString() } : {};
    const deployment = await ctx.apply(Deployment, web(name, spec.size, annotations));
    if (!isReady(deployment)) return ctx.wait("RollingOut", "It is starting");
  },
});

const lineOf = (text: string) => {
  const lines = readFileSync(import.meta.filename, "utf8").split("\n");
  return `e2e/cli/cli.test.ts:${lines.findIndex((line) => line.includes(text)) + 1}`;
};

function start(s, options = {}) {
  const listener = { name: "test", start: (host) => void host.subscribe((event) => s.events.push(event)) };
  return s.start(widgets, { plugins: [gateway({ port: 0, actions: true }), listener], ...options });
}

test("why tells the story of kubectl scale, and record shows it, saves it and makes a test of it", async () => {
  const s = await stage();
  await start(s);
  await s.widget("a", { text: "serve", size: 2 });
  await s.ready("a");
  await plane.kubectl(["scale", "deployment/a-web", "--replicas=5", "-n", s.namespace]);
  const { run } = await waitFor(() =>
    s
      .ends("a")
      .find(({ record }) => record.writes.some(({ changes }) => changes?.some((it) => it.before === 5))),
  );

  const [story, byChild, json, whole] = await Promise.all([
    trimtab("why widget/a"),
    trimtab(`why deploy a-web -n ${s.namespace}`),
    trimtab("why Widgets.runtime.example.com/a --json"),
    trimtab(`record ${run.id}`),
  ]);
  expect(story).toMatch(/why +Deployment a-web changed: .*spec\.replicas.*, by kubectl/);
  expect(story).toContain(`Updated Deployment a-web: spec.replicas 5 → 2  ${lineOf("ctx.apply(")}`);
  expect(story).toMatch(/Caused no run\n +\d+ changes? made by the controller itself/);
  expect(story).toMatch(/\nNext\n +\S/);
  expect(byChild).toContain(`Deployment ${s.namespace}/a-web is a child of Widget ${s.namespace}/a.`);
  expect(JSON.parse(json).objects[0].runs.map(({ record }) => record.run.id)).toContain(run.id);
  expect(whole).toMatch(/- +replicas: 5\n +\+ +replicas: 2\n/);
  expect(whole).not.toContain("resourceVersion");

  const here = { cwd: project };
  writeFileSync(join(project, "operator.ts"), "");
  await trimtab(`record ${run.id} --test test/a.test.ts --entry operator.ts`, here);
  const saved = readFileSync(join(project, "test/a.record.json"), "utf8");
  expect(loadRecord(saved).run).toEqual(run);
  expect(readFileSync(join(project, "test/a.test.ts"), "utf8")).toMatch(
    /"\.\.\/operator\.[jt]s".*a\.record\.json/s,
  );

  writeFileSync(join(project, "newer.json"), saved.replace('"version": 1', '"version": 99'));
  const [again, reread, newer, other] = await Promise.all([
    attempt("record widget/a --test b.test.ts --out test/a.record.json --entry operator.ts", here),
    trimtab(`record ${join(project, "test/a.record.json")}`),
    attempt("record newer.json", here),
    attempt("record operator.ts", here),
  ]);
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("exists already") });
  expect(existsSync(join(project, "b.test.ts"))).toBe(false);
  expect(readFileSync(join(project, "test/a.record.json"), "utf8")).toBe(saved);
  expect(reread).toBe(whole);
  expect(newer).toMatchObject({ code: 1, stderr: expect.stringContaining("from a newer Trimtab") });
  expect(other).toMatchObject({ code: 1, stderr: expect.stringContaining("not a Trimtab record") });
});

test("why explains an object that waits, is paused, is gone, is unknown, is ambiguous or loops", async () => {
  const s = await stage();
  const elsewhere = await plane.namespace();
  await start(s, { namespaces: [s.namespace, elsewhere] });
  await s.widget("waits", { text: "secret" });
  for (const name of ["paused", "gone", "twin"]) await s.widget(name);
  await plane.client.create(Widget, { metadata: { name: "twin" }, spec: {} }, { namespace: elsewhere });
  await Promise.all([s.ended("waits", 1), s.ended("paused", 1), s.ended("gone", 1), s.ended("twin", 2)]);
  const client = connect((await findGateways())[0]!);
  onTestFinished(() => client.close());
  await client.ask("act", {
    type: "pause",
    controller: "widget",
    namespace: s.namespace,
    name: "paused",
    reason: "a repair",
  });
  // An edit that the operator sees together with the pause is told as one change with it.
  await s.until(Widget, "paused", (it) => condition(it, "Paused"));
  await s.patch(Widget, "paused", { spec: { size: 2 } });
  await s.delete(Widget, "gone");
  await waitFor(() => s.of("ignored", "paused").some(({ reason }) => reason === "paused"));
  await waitFor(() => s.states("gone").includes("gone"));

  const [key, paused, gone, unknown, twin] = await Promise.all(
    ["secret/key", "widget/paused", "widget/gone", "widget/nobody", "widget/twin"].map((it) =>
      attempt(`why ${it}`),
    ),
  );
  expect(key.stdout).toMatch(/is read by Widget.*waits is waiting \(NoKey\).*Secret key does not exist/s);
  expect(paused.stdout).toMatch(
    /is paused: a repair.*while it was paused \(spec\.size.*until it is resumed/s,
  );
  expect(gone.stdout).toContain("gone is gone");
  expect(unknown).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/has not run Widget nobody.*\/waits/s),
  });
  expect(unknown.stderr).toMatch(/does not exist|no such/);
  expect(unknown.stderr).not.toContain("Either");
  expect(twin).toMatchObject({ code: 2, stderr: expect.stringContaining(elsewhere) });

  await s.widget("loops", { text: "loop" });
  await waitFor(() => s.diagnoses()[0]);
  expect(await trimtab("why widget/loops")).toMatch(/Diagnoses\n +A hot loop.*stamp.*\n +Fix: /);
});

test("why names what leaves an object out or holds it, and why and logs keep a first failure in view", async () => {
  const s = await stage();
  const outside = await plane.namespace();
  await plane.client.create(Widget, { metadata: { name: "far" }, spec: {} }, { namespace: outside });
  await start(s);
  await s.widget("fails", { text: "throw up" });
  await s.widget("held", {}, { finalizers: ["example.com/backup"] });
  await s.ended("held", 1);
  await s.delete(Widget, "held");
  await waitFor(() => s.states("held").includes("deleting"));
  await s.ended("fails", 4);

  const [far, held, fails, logs] = await Promise.all([
    attempt(`why widget/far -n ${outside}`),
    trimtab("why widget/held"),
    trimtab("why widget/fails --runs 1"),
    trimtab("logs widget/fails --no-follow --tail 3"),
  ]);
  expect(far).toMatchObject({ code: 1, stderr: expect.stringMatching(/has not run Widget.*\n.*namespace/) });
  expect(held).toMatch(
    /^Widget \S+ is being deleted, and .* example\.com\/backup\n +\S.*example\.com\/backup/,
  );
  for (const output of [fails, logs]) {
    expect(output.match(/Failed: throw up/g), output).toHaveLength(1);
    expect(output).toMatch(/why +The Widget was created\n[^]*then +\d+ retries failed in the same way/);
  }
});

test("why does not call an object deleted on a deposed leader's word, and says that it knows no root cause", async () => {
  const server = await startGateway({ port: 0, explain: () => Promise.reject(new Error("It timed out.")) });
  onTestFinished(() => server.close());
  const standby = told.event("replica", { replica: { identity: "old", role: "standby", leader: "new" } });
  [told.started(), ...told.run("a"), standby].forEach(server.publish);
  const { stdout, stderr } = await attempt(`why site/a --url ${server.url}`, {
    env: { TRIMTAB_TOKEN: server.token },
  });
  expect(stderr).toMatch(/^This replica is a standby\. .*on the leader, new\.\n/);
  expect(stdout).toMatch(
    /^Site shop\/a is ready \(as of .*\)\n +The root cause is not known\..*It timed out\.\n/,
  );
  expect(stdout).not.toMatch(/gone|deleted/);
});

test("text from the cluster cannot command the terminal or forge a line", async () => {
  const s = await stage();
  await start(s);
  await s.widget("a", { text: "throw \u001b[2J\u009b\u202e\r\nFORGED" });
  await s.ended("a", 1);
  const lines = ["why widget/a", "record widget/a", "logs --no-follow"].flatMap((it) => [it, `${it} --json`]);
  for (const output of await Promise.all(lines.map((line) => trimtab(line)))) {
    expect(output).toContain("FORGED");
    expect(output).not.toMatch(/(?!\n)[\p{Cc}\u202e]|^\s*FORGED/mu);
  }
});

test("logs filters, and follows across a restart with nothing lost or doubled", async () => {
  const s = await stage();
  const first = await start(s);
  await s.widget("a", { text: "before" });
  await s.widget("b", { text: "secret" });
  await Promise.all([s.ended("a", 1), s.ended("b", 1)]);

  const all = launch("logs --json");
  const one = launch("logs widgets/a");
  const piped = launch("logs");
  const narrow = launch("logs --grep Saw");
  const waiting = await trimtab("logs --outcome waiting,failed --no-follow");
  expect(waiting).toMatch(
    /^\S+ INFO +Widget \S+\/b \S+ +Waiting \(NoKey\).*\n +why +The Widget was created\n/,
  );
  expect(waiting).not.toContain("/a ");
  await Promise.all([all, one, piped, narrow].map((it) => it.printed("Saw before")));
  piped.child.stdout.destroy();

  await first.stop();
  await s.patch(Widget, "a", { spec: { text: "after" } });
  await start(s);
  await Promise.all([s.ended("a", 2), s.ended("b", 2)]);
  const ids = s.ends().map(({ run }) => run.id);
  const shown = () =>
    all.output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .flatMap((entry) =>
        entry.type === "run-ended" ? [entry.run.id] : entry.type === "gap" ? ["gap"] : [],
      );
  await waitFor(() => shown().length >= ids.length);
  expect(shown()).toEqual(ids);

  await one.printed("Saw after");
  await waitFor(() => /has stopped[^]*is live/.test(one.output.stderr));
  one.child.kill("SIGINT");
  const { stdout, stderr } = await one.ended;
  expect(stdout.match(/Saw \w+|Gap/g)).toEqual(["Saw before", "Saw after"]);
  // A starved operator looks frozen for a moment.
  const withoutLulls = (text) =>
    text.replace(
      /(?<!stopped\.\n)The operator does not answer.*\n(The operator is live\.\n)?|The operator does not answer.*\n/g,
      "",
    );
  expect(withoutLulls(stderr)).toBe("The operator has stopped.\nThe operator is live.\n");
  await narrow.printed("Saw after");
  expect(narrow.output.stdout).not.toContain("Gap");
  const unread = await piped.ended;
  expect([unread.code, withoutLulls(unread.stderr)]).toEqual([0, ""]);
});

test("the gateway is found or named, and a local token never goes to a --url", async () => {
  expect(await attempt("logs")).toMatchObject({ code: 1, stderr: expect.stringContaining("No operator") });
  const s = await stage();
  await start(s, { name: "one" });
  await start(s, { name: "two" });
  const { url, token } = (await findGateways()).find(({ operator }) => operator === "one")!;

  const [several, named, tokenless, wrong, remote] = await Promise.all([
    attempt("logs --no-follow"),
    trimtab("logs --no-follow --operator two"),
    attempt(`logs --no-follow --url ${url}`),
    attempt(`logs --no-follow --url ${url} --token wrong`),
    trimtab(`logs --no-follow --url ${url}`, { env: { TRIMTAB_TOKEN: token } }),
  ]);
  expect(several).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--operator two.*--operator one/s),
  });
  expect(named).toContain("Operator two started");
  expect(tokenless).toMatchObject({ code: 2, stderr: expect.stringContaining("TRIMTAB_TOKEN") });
  expect(wrong).toMatchObject({ code: 1, stderr: expect.stringContaining("token") });
  expect(remote).toContain("Operator one started");
});

test("each command's help has an example, and wrong usage exits 2", async () => {
  const commands = [...(await trimtab("--help")).matchAll(/^ {2}(?!help|trimtab)([a-z]+) /gm)].map(
    ([, it]) => it,
  );
  expect(commands).toContain("why");
  await Promise.all([
    ...commands.map(async (it) =>
      expect(await trimtab(`${it} --help`)).toContain(`Examples:\n  trimtab ${it}`),
    ),
    ...["", "wyh", "why a/b/c", "logs --tail many"].map(async (line) => {
      expect(await attempt(line), line).toMatchObject({ code: 2, stdout: "" });
    }),
  ]);
});
