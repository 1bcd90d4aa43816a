// This uses the built package, whose dist/ holds the dashboard.
import { Lease } from "@trimtab/core/kinds";
import { findGateways } from "@trimtab/protocol/node";
import { metrics } from "@trimtab/telemetry";
import { waitFor } from "@trimtab/testing";
import { gateway } from "trimtab/gateway";
import { afterAll, expect, test } from "vitest";
import { freePort } from "../../packages/testing/src/process/port.ts";
import { trimtab } from "../cli/command.ts";
import { emptyFolder } from "../package/checkout.ts";
import { Widget } from "../runtime/resources.ts";
import { fleet, version } from "../runtime/rollouts.ts";
import { launchChromium } from "../support/chromium.ts";
import { flawsOf, openPage, see } from "./page.ts";

process.env.TRIMTAB_GATEWAYS = emptyFolder();
const browser = await launchChromium();
afterAll(() => browser.close());

test("a rollout that has stopped shows on the page, in why and in the metrics, until the replica is deposed", async () => {
  const s = await fleet(4);
  const port = await freePort();
  await s.patch(Widget, "w3", { metadata: { annotations: { "trimtab.dev/paused": "a repair" } } });
  const listener = { name: "test", start: (host) => void host.subscribe((event) => s.events.push(event)) };
  await s.upgrade(version("bad", { rollout: { atOnce: 1, progressDeadline: { milliseconds: 500 } } }), {
    leaderElection: { namespace: s.namespace, retryPeriod: { milliseconds: 200 } },
    plugins: [gateway({ port: 0 }), metrics({ port, host: "127.0.0.1" }), listener],
  });
  const { holders, others } = await s.stands(1, 2);
  await waitFor(() => s.diagnoses()[0]);
  const gauges = async () =>
    (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text())
      .split("\n")
      .filter((line) => /^trimtab_(rollout|paused|objects|diagnoses)/.test(line) && !line.endsWith(" 0"))
      .sort();
  expect(await gauges()).toEqual([
    'trimtab_diagnoses{type="rollout-stopped"} 1',
    'trimtab_objects{controller="widget",state="pending"} 2',
    'trimtab_objects{controller="widget",state="waiting"} 1',
    'trimtab_paused_objects{controller="widget"} 1',
    'trimtab_rollout_restarting_objects{controller="widget"} 1',
    'trimtab_rollout_waiting_objects{controller="widget"} 2',
  ]);

  const progress = "1 restarting, 2 pending, 1 at a time";
  const [holder, waiter, paused] = await Promise.all(
    [holders[0], others[0], "w3"].map((name) => trimtab(`why widget/${name}`)),
  );
  expect(holder).toMatch(new RegExp(`Rollout\\n +${progress}\\n.*It has had a place for.*has stopped`, "s"));
  expect(waiter).toMatch(
    new RegExp(`stays as it is.*Restarting Widget ${holders[0]}.*It waits for a place.*has stopped`, "s"),
  );
  expect(paused).toContain("w3 is paused: a repair");
  expect(paused).not.toContain("Rollout");

  const [{ url, token }] = await findGateways();
  const page = await openPage(browser, `${url}/#token=${token}`);
  const bar = page.getByRole("group", { name: "Rollout progress" });
  await see(bar.getByText(`Rollout stopped ${progress}`));
  await see(bar.getByRole("link", { name: holders[0] }));
  expect(await page.getByRole("region", { name: "Needs attention" }).getByRole("listitem").count()).toBe(1);
  await page.getByRole("link", { name: "2 Pending" }).click();
  await page.getByRole("link", { name: others[0] }).click();
  await see(page.getByRole("region", { name: "Rollout" }).getByText("It waits for a place"));
  await see(page.getByRole("list", { name: "Diagnoses" }).getByText("Rollout stopped"));
  expect(await flawsOf(page)).toEqual([]);

  await page.getByRole("navigation").getByRole("link", { name: "Objects" }).click();
  await see(page.getByRole("row").filter({ hasText: /w3.*Paused.*a repair/ }));
  await page.getByRole("navigation").getByRole("link", { name: "Overview" }).click();
  await see(bar);
  await s.patch(Lease, "test", { spec: { holderIdentity: "other_1", leaseDurationSeconds: 3600 } });
  await bar.waitFor({ state: "detached" });
  expect(await gauges()).toEqual([]);
});
