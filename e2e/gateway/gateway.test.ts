import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineController } from "@trimtab/core";
import { ConfigMap, Secret } from "@trimtab/core/kinds";
import { gateway } from "@trimtab/gateway";
import { connect, findGateways } from "@trimtab/protocol/node";
import { waitFor } from "@trimtab/testing";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Widget } from "../runtime/resources.ts";
import { stage } from "../runtime/stage.ts";
import { startRelay } from "./relay.ts";

beforeEach(() => {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-gateways-"));
  vi.stubEnv("TRIMTAB_GATEWAYS", folder);
  return () => rmSync(folder, { recursive: true });
});

const copier = defineController(Widget, {
  owns: [ConfigMap],
  async reconcile({ metadata: { name }, spec }, ctx) {
    ctx.log.info(`Copying ${spec.text}`);
    await ctx.apply(ConfigMap, { metadata: { name }, data: { text: spec.text } });
  },
});

/** An operator with a gateway, and a client that mirrors and follows it through a relay. */
async function watched(controller, options = {}) {
  const s = await stage();
  const recorder = { name: "test", start: (host) => void host.subscribe((event) => s.events.push(event)) };
  const operator = await s.start(controller, { plugins: [gateway({ port: 0, ...options }), recorder] });
  const [local] = await findGateways();
  const relay = await startRelay(local.url);
  return { s, operator, local, relay, ...(await watch({ url: relay.url, token: local.token })) };
}

async function watch(address) {
  const client = connect(address);
  onTestFinished(() => client.close());
  const [entries, gaps] = [[], []];
  await new Promise((onCurrent, onError) => {
    const [onEntries, onGap] = [(more) => entries.push(...more), (gap) => gaps.push(gap)];
    client.follow({ recent: 1000, onEntries, onGap, onCurrent, onError });
  });
  const ends = (name) => entries.filter(({ type, run }) => type === "run-ended" && run.object.name === name);
  const ended = (name, count) =>
    waitFor(() => ends(name)[count - 1], { description: `run ${count} of ${name}` });
  return { client, mirror: client.mirror(), entries, gaps, ends, ended };
}

test("a run arrives as it happens, with its record and its object, and the token is in no log", async () => {
  const { s, client, mirror, entries, ended, local } = await watched(copier);
  await s.widget("a");
  await ended("a", 1);
  await s.patch(ConfigMap, "a", { data: { text: "meddled" } });
  const summary = await ended("a", 2);
  expect(summary).toMatchObject({
    outcome: "ready",
    causes: [{ type: "child", paths: ["data.text"] }],
    writes: [{ target: { kind: "ConfigMap" }, paths: ["data.text"], source: { file: import.meta.filename } }],
  });
  const ofRun = entries.filter(({ run, level }) => run?.id === summary.run.id && level !== "debug");
  expect(ofRun.map(({ type }) => type)).toEqual(["run-started", "log", "run-ended"]);
  expect((await client.ask("run", { id: summary.run.id })).record).toEqual(s.ends("a")[1].record);
  expect((await client.ask("object", { name: "a" })).objects).toMatchObject([
    { snapshot: { spec: { text: "one" } }, related: [{ relation: "child", object: { kind: "ConfigMap" } }] },
  ]);
  await waitFor(() => [...mirror.objects.values()][0]?.runs === 2);
  expect(mirror.operator).toMatchObject({ state: "ready", controllers: [{ kind: { kind: "Widget" } }] });
  expect([...mirror.watches.values()].map(({ kind }) => kind)).toContain("ConfigMap");

  await s.delete(Widget, "a");
  await waitFor(() => mirror.objects.size === 0);
  expect((await client.ask("object", { name: "a" })).objects).toMatchObject([{ gone: true }]);
  expect(JSON.stringify(s.logs)).toContain(local.url);
  expect(JSON.stringify(s.logs)).not.toContain(local.token);
});

test("a Secret's value is in no byte from the gateway, wherever the handler copied it", async () => {
  const markers = ["marker-first-5f3a9c", "marker-second-77b1e0"];
  const leaky = defineController(Widget, {
    owns: [ConfigMap, Secret],
    async reconcile({ metadata: { name }, spec }, ctx) {
      const encoded = (await ctx.get(Secret, "source")).data.password;
      const plain = atob(encoded);
      ctx.log.info(`The password is ${plain}`, { plain, encoded, [plain]: true });
      ctx.event("Copied", `Copied ${plain}`);
      ctx.setStatus({ text: plain, nested: { [plain]: encoded } });
      await ctx.apply(Secret, { metadata: { name }, stringData: { copy: plain } });
      await ctx.apply(ConfigMap, { metadata: { name, annotations: { plain } }, data: { [plain]: encoded } });
      if (spec.text === "rejected") await ctx.apply(ConfigMap, { metadata: { name: `${plain}!` } });
      if (spec.text === "throws") throw new Error(`Cannot log in with ${plain}`);
      return ctx.wait("Copied", `Waiting with ${plain}`);
    },
  });
  const { s, client, relay, entries, ends, ended } = await watched(leaky);
  const names = ["waits", "throws", "rejected"];
  await s.create(Secret, "source", { stringData: { password: markers[0] } });
  for (const name of names) await s.widget(name, { text: name });
  for (const name of names) await ended(name, 1);
  await s.patch(Secret, "source", { stringData: { password: markers[1] } });
  for (const name of names) {
    await waitFor(() =>
      ends(name).some(({ causes }) => causes.some(({ object }) => object?.name === "source")),
    );
    await client.ask("object", { name });
    for (const { run } of ends(name)) expect((await client.ask("run", { id: run.id })).record).toBeDefined();
  }
  await client.ask("history", { limit: 1000 });

  expect((await s.get(ConfigMap, "waits")).metadata.annotations.plain).toBe(markers[1]);
  expect(names.map((name) => ends(name)[0].outcome)).toEqual([
    "waiting",
    "failed",
    expect.stringMatching(/failed|stalled/),
  ]);
  expect(entries.map(({ message }) => message)).toContain("The password is [redacted]");
  expect(ends("waits").flatMap(({ writes }) => writes.flatMap(({ paths }) => paths))).toContain("data.copy");
  for (const marker of markers.flatMap((plain) => [plain, btoa(plain).replace(/=+$/, "")])) {
    expect(relay.bytes().match(new RegExp(`.{0,200}${marker}.{0,40}`, "g"))).toBeNull();
  }
});

test("a client that is cut off again and again misses nothing, and sees nothing twice", async () => {
  const { s, relay, entries, gaps, ended, client } = await watched(copier);
  for (let round = 0; round < 4; round++) {
    await Promise.all([0, 1, 2, 3].map((index) => s.widget(`w${round}-${index}`)));
    relay.cut();
    await s.widget(`unseen-${round}`);
    await s.ended(`unseen-${round}`, 1);
    relay.mend();
    await waitFor(() => client.status.state === "connected");
  }
  await s.flush();
  await ended(s.ends().at(-1).run.object.name, 1);
  expect(entries.map(({ seq }) => seq)).toEqual(entries.map((_, index) => index + 1));
  const ids = (events) => events.filter(({ type }) => type === "run-ended").map(({ run }) => run.id);
  expect(ids(entries)).toEqual(ids(s.events));
  expect(gaps).toEqual([]);
});

test("a client that was away for longer than history lasts is told how much it missed", async () => {
  const { s, operator, relay, entries, gaps } = await watched(copier, { historyBytes: 65_536 });
  relay.cut();
  await Promise.all(Array.from({ length: 30 }, (_, index) => s.widget(`w${index}`)));
  await waitFor(() => s.ends().length >= 30);
  relay.mend();
  await waitFor(() => gaps.length > 0);
  await operator.stop();
  await waitFor(() => entries.at(-1).state === "stopped");
  expect(gaps.reduce((sum, { missed }) => sum + missed, entries.length)).toBe(entries.at(-1).seq);
});

test("a local client finds a restarted operator by itself", async () => {
  const { s, operator, local } = await watched(copier);
  const { mirror, gaps, ended } = await watch(local);
  await mirror.ready();
  const { instance } = mirror.operator;
  await operator.stop();
  expect(await findGateways()).toEqual([]);
  await s.widget("a");
  await s.start(copier, { plugins: [gateway({ port: 0 })] });
  await ended("a", 1);
  await waitFor(() => mirror.operator.instance !== instance);
  expect(gaps).toEqual([{ reason: "restarted", after: expect.any(Number) }]);
});

test("an object is reconciled, paused and resumed by hand", async () => {
  const { s, client, ended, ends } = await watched(copier, { actions: true });
  await s.widget("a");
  const { controller } = (await ended("a", 1)).run;
  const act = (type, name = "a") => client.ask("act", { type, controller, namespace: s.namespace, name });
  const detail = async () => (await client.ask("object", { name: "a" })).objects[0];
  await act("reconcile");
  expect((await ended("a", 2)).causes).toMatchObject([{ type: "manual" }]);

  await act("pause");
  await s.patch(Widget, "a", { spec: { text: "two" } });
  await waitFor(async () => (await detail()).ignored.some(({ reason }) => reason === "paused"));
  expect(await detail()).toMatchObject({ paused: true, runs: 2 });
  await expect(act("reconcile")).rejects.toThrow("Could not reconcile the object: It is paused.");
  s.proxy.inject({ match: { verb: "patch", resource: "widgets", subresource: "" }, status: 403, times: 1 });
  await expect(act("resume")).rejects.toThrow(/^Could not resume the object: .*patch/);
  await act("resume");
  await s.until(ConfigMap, "a", ({ data }) => data.text === "two");
  await waitFor(() => ends("a").length === 3);
  await expect(act("pause", "absent")).rejects.toMatchObject({ code: "not-found" });
});

test("an operator whose port is in use does not start, and one that cannot announce itself does", async () => {
  const { s, local } = await watched(copier);
  const port = Number(new URL(local.url).port);
  await expect(s.launch(copier, { plugins: [gateway({ port })] })).rejects.toThrow(`port ${port} is in use`);

  const file = join(process.env.TRIMTAB_GATEWAYS, "file");
  writeFileSync(file, "");
  vi.stubEnv("TRIMTAB_GATEWAYS", file);
  await s.start(copier, { plugins: [gateway({ port: 0 })] });
  expect(s.problems()).toMatchObject([{ message: expect.stringContaining("Give gateway() a token") }]);
});
