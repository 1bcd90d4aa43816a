// A plan changes nothing, whatever its handlers try.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createSocketServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { createClient, defineWebhook } from "@trimtab/core";
import { ConfigMap, Pod } from "@trimtab/core/kinds";
import { plan } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../replay/agreement.ts";
import { Widget } from "../runtime/resources.ts";
import { counts, planStage, widgets } from "./stage.ts";

test("it sends only reads and dry runs, and no Lease, webhook, CRD or Event", async () => {
  const s = await planStage();
  await s.widget("a");
  await s.create(ConfigMap, "doomed");
  let isPluginStarted = false;
  const controller = widgets(
    [ConfigMap],
    async (_widget, ctx) => {
      await ctx.apply(ConfigMap, { metadata: { name: "a" } });
      await ctx.client.delete(ConfigMap, "doomed");
      ctx.event("Made", "A ConfigMap");
    },
    { finalize() {} },
  );
  const operator = s.operatorOf(controller, {
    leaderElection: true,
    installCrds: true,
    webhooks: [defineWebhook(Widget, { validate() {} })],
    plugins: [{ name: "test", start: () => void (isPluginStarted = true) }],
  });
  expect(counts(await plan(s.proxy, operator))).toEqual({ delete: 1 });

  expect(new Set(s.proxy.writes.map(({ query }) => query.dryRun))).toEqual(new Set(["All"]));
  expect(new Set(s.proxy.writes.map(({ resource }) => resource))).toEqual(new Set(["widgets", "configmaps"]));
  expect(s.proxy.requests.filter(({ verb, resource }) => verb === "watch" || resource === "leases")).toEqual(
    [],
  );
  expect(isPluginStarted).toBe(false);
  expect(await s.get(ConfigMap, "doomed")).toBeDefined();
  expect(await s.get(ConfigMap, "a")).toBeUndefined();
});

test("unchanged objects cost no request each", async () => {
  const s = await planStage();
  const controller = widgets([ConfigMap], async ({ metadata: { name } }, ctx) => {
    await ctx.apply(ConfigMap, { metadata: { name } });
    ctx.event("Seen", "Again");
  });
  for (const name of ["a", "b"]) await s.widget(name);
  await s.settle(controller, "a", "b");
  expect(counts(await s.plan(controller))).toEqual({ nothing: 2 });
  expect(s.proxy.requests.filter(({ verb }) => verb !== "list").map(({ resource }) => resource)).toEqual([
    "namespaces",
    "customresourcedefinitions",
  ]);
});

test("a handler's network calls are blocked, and what it does after one is not shown", async () => {
  const s = await planStage();
  let calls = 0;
  const server = createServer((_request, response) => (calls++, response.end()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  for (const name of ["calls", "careful"]) await s.widget(name);
  const controller = widgets([ConfigMap], async ({ metadata: { name } }, ctx) => {
    await ctx.apply(ConfigMap, { metadata: { name } });
    if (name === "calls" || !ctx.dryRun) await fetch(url).catch(() => undefined);
    await ctx.apply(ConfigMap, { metadata: { name: `${name}-after` } });
  });

  const blocked = await s.plan(controller);
  expect(calls).toBe(0);
  expect(blocked.incomplete).toBe(true);
  expect(blocked.objects).toMatchObject([
    {
      verdicts: ["unplanned"],
      writes: [{}],
      status: [],
      end: { reason: "Network", message: expect.stringContaining(url) },
    },
    { verdicts: ["change"], writes: [{}, {}] },
  ]);
  expect(blocked.objects[0].end.source.file).toBe(import.meta.filename);
  expect(counts(await s.plan(controller, { network: true }))).toEqual({ change: 2 });
  expect(calls).toBe(1);
  await s.settle(controller, "calls", "careful");
  expect(calls).toBeGreaterThanOrEqual(3);
});

test("a handler cannot use a Unix socket that is open already", async () => {
  const s = await planStage();
  const path = join(scratchFolder(), "db");
  const server = createSocketServer().listen(path);
  const pooled = connect(path);
  const [peer] = await once(server, "connection");
  onTestFinished(() => void (pooled.destroy(), server.close()));
  await s.widget("a");
  const { objects } = await s.plan(widgets([], () => void pooled.write("DROP TABLE orders")));
  expect(objects).toMatchObject([{ end: { reason: "Network" } }]);
  expect(await peer.toArray()).toEqual([]);
});

test("a handler cannot start another program", async () => {
  const s = await planStage();
  const file = join(scratchFolder(), "touched");
  for (const name of ["async", "sync"]) await s.widget(name);
  const planned = await s.plan(
    widgets(
      [],
      async ({ metadata }) =>
        void (await (metadata.name === "sync" ? execFileSync : promisify(execFile))("touch", [file])),
    ),
  );
  expect(planned.objects.map(({ end }) => end.message)).toEqual(
    Array(2).fill(expect.stringContaining("start touch")),
  );
  expect(existsSync(file)).toBe(false);
});

test("with the network allowed, no client of Trimtab's writes or reaches into a Pod", async () => {
  const s = await planStage();
  const own = await createClient({ kubeconfig: s.proxy.kubeconfig });
  onTestFinished(() => own.close());
  const { namespace } = s;
  const attempts = {
    own: () => own.create(ConfigMap, { metadata: { name: "own", namespace } }),
    exec: (ctx) => ctx.client.get(Pod, "a", { subresource: "exec" }),
    proxy: (ctx) =>
      ctx.client.create(Pod, { metadata: { name: "a" } }, { subresource: "proxy", dryRun: true }),
    operator: () => operator.client.create(ConfigMap, { metadata: { name: "operator", namespace } }),
  };
  for (const name of Object.keys(attempts)) await s.widget(name);
  const operator = s.operatorOf(
    widgets([], async ({ metadata }, ctx) => void (await attempts[metadata.name](ctx))),
  );

  const { objects, unknowns } = await plan(s.proxy, operator, { network: true });
  const ends = Object.fromEntries(objects.map(({ object, end }) => [object.name, end?.message]));
  const refused = expect.stringContaining("a plan sends only reads and dry runs");
  expect(ends).toEqual({ own: refused, exec: refused, proxy: refused, operator: undefined });
  expect(unknowns).toEqual([expect.stringContaining("operator.client")]);
  expect(s.proxy.requests.filter(({ resource }) => resource === "pods")).toEqual([]);
  expect(s.proxy.writes.filter(({ query }) => !query.dryRun)).toEqual([]);
});

test("it can be aborted", async () => {
  const s = await planStage();
  await s.widget("a");
  const stop = new AbortController();
  const controller = widgets(
    [],
    (_widget, ctx) => (stop.abort(), once(ctx.signal, "abort").then(() => undefined)),
  );
  await expect(s.plan(controller, { signal: stop.signal })).rejects.toThrow("aborted");
});
