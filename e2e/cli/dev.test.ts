import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { KubeConfig } from "@kubernetes/client-node";
import { createClient, defineKind } from "@trimtab/core";
import {
  ConfigMap,
  CustomResourceDefinition,
  Lease,
  ValidatingWebhookConfiguration,
} from "@trimtab/core/kinds";
import { connect, findGateways } from "@trimtab/protocol/node";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { freePort } from "../../packages/testing/src/process/port.ts";
import { emptyFolder } from "../package/checkout.ts";
import { patiently } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { descendantsOf, survivors } from "../support/processes.ts";
import { attempt, launch } from "./command.ts";
import { webhookProject } from "./webhook-project.ts";

process.env.TRIMTAB_GATEWAYS = emptyFolder();

const OPERATOR = (group: string, spec: string) => `
import { createOperator, defineController, defineResource, z } from "trimtab";
import { gateway } from "trimtab/gateway";
import { ConfigMap } from "trimtab/kinds";
import { metrics } from "trimtab/telemetry";
import { greeting } from "./greeting.ts";
const Note = defineResource({ group: "${group}", version: "v1", kind: "Note", spec: z.object({ ${spec} }) });
const notes = defineController(Note, {
  owns: [ConfigMap],
  async reconcile({ metadata: { name }, spec }, ctx) {
    await ctx.apply(ConfigMap, { metadata: { name }, data: { text: greeting(spec.text), kubeconfig: process.env.KUBECONFIG ?? "", pid: String(process.pid) } });
  },
});
export default createOperator({ name: "${group.split(".")[0]}", controllers: [notes], plugins: [gateway(), metrics()], context: "production", leaderElection: true, shard: "elsewhere" });
`;

function project(group: string) {
  const folder = emptyFolder();
  const save = (file: string, text: string) => {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  };
  const greet = (word: string) =>
    save("src/greeting.ts", `export const greeting = (text: string) => "${word} " + text;`);
  const sample = (name: string, spec: string, namespace = "default") =>
    save(
      `samples/${name}.yaml`,
      `{ apiVersion: ${group}/v1, kind: Note, metadata: { name: ${name}, namespace: ${namespace} }, spec: { ${spec} } }`,
    );
  save("package.json", '{ "type": "module" }');
  save("src/operator.ts", OPERATOR(group, "text: z.string()"));
  greet("Hello");
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(import.meta.dirname, "../.."), join(folder, "node_modules/trimtab"));
  return { folder, save, greet, sample };
}

const said = (dev, text: string | RegExp) =>
  waitFor(() => (expect(dev.output.stdout + dev.output.stderr).toMatch(text), true), {
    timeout: { seconds: 60 },
  });

test("dev reloads on each save, waits out mistakes and crashes, and keeps objects, history and address", async () => {
  const { folder, save, greet, sample } = project("local.example.com");
  const Note = defineKind({ group: "local.example.com", version: "v1", kind: "Note" });
  save("usersKubeconfig", "not: [to be read");
  save("src/greeting.ts", "export const greeting = (;");
  sample("a", "text: world");
  sample("b", "text: early, loud: true");
  sample("large", "text: large, id: 9007199254740993");
  const dev = launch("dev --port 0", { cwd: folder, env: { KUBECONFIG: join(folder, "usersKubeconfig") } });
  await said(dev, /greeting\.ts:1:\d+[^]*Waiting for the next save/);
  greet("Hello");
  await said(dev, "Ctrl-C");
  expect(dev.output.stderr).toMatch(/samples.b\.yaml was not applied.*loud/);
  expect(dev.output.stderr).toMatch(/large\.yaml was not applied.*above 2\^53.*kubectl/);

  const kubeconfig = /export KUBECONFIG=(\S+)/.exec(dev.output.stdout)[1];
  await using client = await createClient({ kubeconfig });
  const shows = (name, text) =>
    waitFor(async () => (await client.get(ConfigMap, name))?.data.text === text, {
      description: text,
      timeout: { seconds: 60 },
    });
  await shows("a", "Hello world");
  expect((await client.get(ConfigMap, "a")).data.kubeconfig).toBe(kubeconfig);
  const [announced, ...others] = await findGateways();
  expect(others).toEqual([]);
  expect(dev.output.stdout).toContain(`${announced.url}/#token=${announced.token}`);
  const gateway = connect(announced);
  onTestFinished(() => gateway.close());
  const { gateway: life } = await gateway.ready();
  const [, metrics] = /Its metrics are at (http:\/\/127\.0\.0\.1:\d{5}\/metrics)/.exec(dev.output.stdout);

  await client.patch(Note, "a", { spec: { text: "by hand" } });
  greet("Hi");
  await shows("a", "Hi by hand");
  await said(dev, "Reloaded in");
  const state = gateway.mirror();
  const inquiry = { controller: "note", namespace: "default", name: "nobody" };
  expect(await gateway.ask("explain", inquiry)).toMatchObject({ presence: "absent" });

  save("src/greeting.ts", "\nexport const greeting = (;");
  expect(await waitFor(() => state.faults.get("load"), patiently)).toMatchObject({
    level: "error",
    error: { message: expect.stringMatching(/Unexpected ";"\. The earlier code runs on\.$/) },
    source: { file: expect.stringMatching(/src.greeting\.ts$/), line: 2 },
  });
  save("src/greeting.ts", 'export { greeting } from "./later.ts";');
  await said(dev, /later\.ts[^]*The earlier code runs on/);
  await client.patch(Note, "a", { spec: { text: "meanwhile" } });
  await shows("a", "Hi meanwhile");
  save("src/later.ts", "export const greeting = (): string => process.exit(3);");
  await said(dev, "ended with code 3");
  await waitFor(() => state.outages[0]?.reason === "crashed");
  expect(state.operator.crash.error.message).toContain("ended with code 3");

  greet("Hey");
  save("src/operator.ts", OPERATOR("local.example.com", "text: z.string(), loud: z.boolean().optional()"));
  await shows("b", "Hey early");
  sample("c", "text: late");
  await shows("c", "Hey late");
  await waitFor(() => state.outages.length === 0 && !state.faults.has("load"));

  const worker = Number((await client.get(ConfigMap, "c")).data.pid);
  process.kill(worker, "SIGSTOP");
  await waitFor(() => state.faults.has("frozen"), patiently).finally(() => process.kill(worker, "SIGCONT"));
  await waitFor(() => !state.faults.has("frozen"));

  expect((await gateway.ready()).gateway).toBe(life);
  expect(await (await fetch(metrics)).text()).toContain('controller="note"');
  // Linux answers on all of 127.0.0.0/8 for a server that listens on every address.
  await expect(fetch(metrics.replace("127.0.0.1", "127.0.0.2"))).rejects.toThrow();
  await gateway.ask("act", { type: "reconcile", controller: "note", namespace: "default", name: "a" });
  const runs = async () =>
    (await gateway.ask("history", { filter: { name: "a", types: ["run-ended"] } })).entries;
  await waitFor(async () => (await runs()).some(({ causes }) => causes[0].type === "manual"));
  const [first] = await runs();
  const { record } = await gateway.ask("run", { id: first.run.id });
  expect(record.writes[0]).toMatchObject({ body: { data: { text: "Hello world" } }, source: { line: 11 } });

  const started = descendantsOf(dev.child.pid);
  dev.child.kill("SIGINT");
  expect((await dev.ended).code).toBe(0);
  await waitFor(() => survivors(started).length === 0);
  expect(await findGateways()).toEqual([]);
  expect(readFileSync(join(folder, "usersKubeconfig"), "utf8")).toBe("not: [to be read");
}, 180_000);

test("dev uses a real cluster only by its context's name, and breaks no CRD there", async () => {
  const { folder, save, sample } = project("named.example.com");
  const namespace = await plane.namespace();
  sample("a", "text: there", namespace);
  expect(await attempt(`dev --kubeconfig ${plane.kubeconfig}`, { cwd: folder })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--context"),
  });

  const users = readFileSync(plane.kubeconfig, "utf8").replace(
    /(current-context"?: *"?)trimtab/,
    "$1production",
  );
  expect(users).toContain("production");
  save("usersKubeconfig", users);
  const env = {
    TRIMTAB_HEALTH_PORT: String(await freePort()),
    TRIMTAB_SHARD: "other",
    KUBECONFIG: join(folder, "usersKubeconfig"),
    TMPDIR: emptyFolder(),
  };
  const dev = launch("dev --port 0 --context trimtab", { cwd: folder, env });
  await said(dev, "Ctrl-C");
  expect(await plane.client.get(Lease, "named.elsewhere")).toBeUndefined();
  await expect(fetch(`http://127.0.0.1:${env.TRIMTAB_HEALTH_PORT}/healthz`)).rejects.toThrow();
  const { data } = await plane.waitFor(ConfigMap, "a", { namespace });
  expect(data.text).toBe("Hello there");

  // A client that is made with the operator's environment reaches the same cluster.
  vi.stubEnv("KUBECONFIG", data.kubeconfig);
  onTestFinished(() => void vi.unstubAllEnvs());
  await using own = await createClient();
  expect(await own.get(ConfigMap, "a", { namespace })).toBeDefined();
  const theirs = new KubeConfig();
  theirs.loadFromDefault();
  expect(theirs.getCurrentContext()).toBe("trimtab");
  const kubectl = await promisify(execFile)(plane.binaries.kubectl, ["config", "current-context"]);
  expect(kubectl.stdout).toBe("trimtab\n");
  expect(readFileSync(env.KUBECONFIG, "utf8")).toBe(users);

  save("src/operator.ts", OPERATOR("named.example.com", "text: z.int()"));
  await said(dev, /spec\.text[^]*The earlier code runs on/);
  const { spec } = await plane.client.get(CustomResourceDefinition, "notes.named.example.com");
  expect(spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.text.type).toBe("string");

  // With its parent gone, the operator's process must not run on.
  const started = descendantsOf(dev.child.pid);
  dev.child.kill("SIGKILL");
  await waitFor(() => survivors(started).length === 0);
});

test("dev has webhooks in force before the first sample, all through a reload, and until it ends", async () => {
  const webhookServer = { service: { namespace: "elsewhere" }, certificates: "/certificates" };
  const { cwd, save, define, Crate, OldCrate, conversion } = webhookProject("hooked", {
    options: { webhookServer },
  });
  const namespace = await plane.namespace();
  const crate = (name, count) => ({
    apiVersion: OldCrate.apiVersion,
    kind: "Crate",
    metadata: { name, namespace },
    spec: { count },
  });
  save("samples/a.yaml", JSON.stringify(crate("a", 101)));
  save("samples/b.yaml", JSON.stringify(crate("b", 2)));
  save("samples/invalid/c.yaml", JSON.stringify(crate("c", 3)));
  const registration = () => plane.client.get(ValidatingWebhookConfiguration, "hooked.dev.trimtab.dev");
  const line = `dev --port 0 --kubeconfig ${plane.kubeconfig} --context trimtab`;
  const env = { TMPDIR: emptyFolder() };
  const contextFiles = () => readdirSync(env.TMPDIR).filter((name) => name.startsWith("trimtab-context-"));
  const dev = launch(line, { cwd, env });
  await said(dev, "Ctrl-C");
  expect(dev.output.stderr).toMatch(/a\.yaml was not applied.*must be 100 at most/);
  expect(await plane.client.list(Crate, { namespace })).toMatchObject([
    { metadata: { name: "b", labels: { seen: "yes" } }, spec: { size: 2 } },
  ]);

  define({ most: 50 });
  const tryOut = (count) => plane.client.create(OldCrate, crate("d", count), { dryRun: true });
  while (!dev.output.stdout.includes("Reloaded in")) await expect(tryOut(101)).rejects.toThrow("at most");
  await expect(tryOut(51)).rejects.toThrow("must be 50 at most");

  expect(contextFiles()).toHaveLength(1);
  dev.child.kill("SIGINT");
  expect((await dev.ended).code).toBe(0);
  expect(contextFiles()).toEqual([]);
  expect(await registration()).toBeUndefined();
  expect((await conversion()).strategy).toBe("Webhook");

  expect((await attempt("dev --webhook-url https://127.0.0.1:9443", { cwd })).code).toBe(2);
  const url = `https://127.0.0.1:${await freePort()}`;
  const remote = launch(`${line} --webhook-url ${url}`, { cwd, env });
  await said(remote, "Ctrl-C");
  expect((await registration()).webhooks[1].clientConfig.url).toBe(`${url}/validate/crate`);
  remote.child.kill("SIGKILL");
  await waitFor(async () => !(await registration()));
}, 180_000);
