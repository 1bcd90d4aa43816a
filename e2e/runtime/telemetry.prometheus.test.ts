import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineController, defineWebhook, TerminalError } from "@trimtab/core";
import { ConfigMap } from "@trimtab/core/kinds";
import { metrics } from "@trimtab/telemetry";
import { waitFor } from "@trimtab/testing";
import { Counter, Registry } from "prom-client";
import { expect, test } from "vitest";
import { freePort } from "../../packages/testing/src/process/port.ts";
import { Scratch } from "../../packages/testing/src/process/scratch.ts";
import { ensurePrometheus } from "../support/prometheus.ts";
import { Widget } from "./resources.ts";
import { gate, stage } from "./stage.ts";

test("Prometheus scrapes controller-runtime's metrics, ours and the user's, and promtool finds no fault", async () => {
  const { prometheus, promtool } = await ensurePrometheus();
  const [port, prometheusPort] = [await freePort(), await freePort()];
  await using scratch = new Scratch(tmpdir(), "trimtab-prometheus-");
  const scrape = {
    job_name: "operator",
    // It is also the time that a scrape may take.
    scrape_interval: "1s",
    static_configs: [{ targets: [`127.0.0.1:${port}`] }],
  };
  writeFileSync(join(scratch.folder, "prometheus.yml"), JSON.stringify({ scrape_configs: [scrape] }));
  scratch.spawn(prometheus, [`--web.listen-address=127.0.0.1:${prometheusPort}`], {});

  const s = await stage();
  const registry = new Registry();
  const greetings = new Counter({ name: "greetings_total", help: "Greetings.", registers: [registry] });
  const broken = { metrics: () => Promise.reject(new Error("No luck")) };
  const { opened } = gate();
  const records = [];
  const light = {
    name: "light",
    start: (host) => void host.subscribe((event) => event.record && records.push(event), { details: false }),
  };
  const controller = defineController(Widget, {
    owns: [ConfigMap],
    async reconcile({ metadata: { name } }, ctx) {
      if (name === "stalled") throw new TerminalError("No");
      if (name === "hung") await opened;
      greetings.inc();
      for (let times = 0; times < 2; times++) await ctx.apply(ConfigMap, { metadata: { name } });
    },
  });
  await s.start(controller, {
    plugins: [metrics({ port, host: "127.0.0.1", registries: [registry, broken] }), light],
    leaderElection: { namespace: s.namespace },
    webhooks: [
      defineWebhook(Widget, {
        validate: ({ spec }, ctx) => void (spec.size > 9 && ctx.deny("spec.size", "no")),
      }),
    ],
  });
  // The watch expires after the takeover's list and before there is a child, whose echo it could take with it.
  await s.widget("paused", {}, { annotations: { "trimtab.dev/paused": "true" } });
  await s.widget("stalled");
  await s.reason("stalled", "TerminalError");
  const match = (it) => it.resource === "configmaps" && it.verb === "watch" && !it.metadataOnly;
  const watches = () => s.proxy.requests.filter(match);
  await waitFor(() => s.proxy.closeWatches({ match, status: 410 }) > 0);
  await waitFor(() => watches().some(({ open }) => open));

  for (const name of ["ready", "gone", "hung"]) await s.widget(name);
  await expect(s.widget("large", { size: 10 })).rejects.toThrow("no");
  await Promise.all([s.ready("ready"), s.ready("gone")]);
  await s.delete(Widget, "gone");

  const expected = {
    'controller_runtime_reconcile_total{controller="widget",result="success"}': 2,
    'controller_runtime_reconcile_total{result="requeue"}': 0,
    controller_runtime_reconcile_errors_total: 1,
    controller_runtime_terminal_reconcile_errors_total: 1,
    controller_runtime_reconcile_time_seconds_count: 3,
    controller_runtime_active_workers: 1,
    controller_runtime_max_concurrent_reconciles: 16,
    'workqueue_depth{name="widget"}': 0,
    "workqueue_adds_total >= bool 4": 1,
    workqueue_queue_duration_seconds_count: 4,
    "workqueue_longest_running_processor_seconds > bool 0": 1,
    'rest_client_requests_total{code="201",method="PATCH"} >= bool 3': 1,
    'leader_election_master_status{name="test"}': 1,
    'controller_runtime_webhook_requests_total{webhook="/validate/widget",code="200"}': 6,
    controller_runtime_webhook_requests_in_flight: 0,
    'trimtab_admissions_total{verdict="denied"}': 1,
    'trimtab_objects{state="ready"}': 1,
    'trimtab_objects{state="stalled"}': 1,
    trimtab_paused_objects: 1,
    trimtab_skipped_writes_total: 2,
    'trimtab_watch_restarts_total{kind="ConfigMap",reason="expired"}': 1,
    "sum(trimtab_diagnoses)": 0,
    "process_resident_memory_bytes > bool 0": 1,
    greetings_total: 2,
  };
  const ask = async (query) => {
    const response = await fetch(
      `http://127.0.0.1:${prometheusPort}/api/v1/query?query=${encodeURIComponent(query)}`,
    );
    return [query, Number((await response.json()).data.result[0]?.value[1])];
  };
  const check = async () =>
    expect(Object.fromEntries(await Promise.all(Object.keys(expected).map(ask)))).toEqual(expected);
  await waitFor(() => check().then(() => true), {
    timeout: { seconds: 60 },
    interval: { milliseconds: 500 },
  }).catch(check);

  const input = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  const { stdout, stderr, status } = spawnSync(promtool, ["check", "metrics"], { input, encoding: "utf8" });
  expect({ output: stdout + stderr, status }).toEqual({ output: "", status: 0 });
  expect(input).not.toContain(s.namespace);
  expect(records).toEqual([]);
});
