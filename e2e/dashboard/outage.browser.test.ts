// What the page says while an operator does not lead, is frozen or has crashed. This uses the built package.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Lease } from "@trimtab/core/kinds";
import { HISTORY_VARIABLE } from "@trimtab/protocol";
import { findGateways } from "@trimtab/protocol/node";
import { waitFor } from "@trimtab/testing";
import type { Page } from "playwright-core";
import { gateway } from "trimtab/gateway";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { freePort } from "../../packages/testing/src/process/port.ts";
import { launch } from "../cli/command.ts";
import { emptyProject } from "../import/project.ts";
import { deployFleet, PATIENT } from "../on-call/fleet.ts";
import { emptyFolder, shellEnv } from "../package/checkout.ts";
import { Widget } from "../runtime/resources.ts";
import { stage } from "../runtime/stage.ts";
import { launchChromium } from "../support/chromium.ts";
import { plane } from "../support/plane.ts";
import { greenOn, link, live, objectRow, region, rows, tab, verdict, visit } from "./locators.ts";
import { local, widgets } from "./operated.ts";
import { flawsOf, openPage, openRow, see } from "./page.ts";

process.env.TRIMTAB_GATEWAYS = emptyFolder();
const cwd = emptyProject();
const [browser, fleet] = await Promise.all([launchChromium(), deployFleet({ shards: ["default"] })]);
afterAll(() => browser.close());

const CLAIMS = /\bLive\b|Loading|No \w+ yet|Nothing needs attention|was deleted|A retry (in|any)|has run yet/;
const alert = (page: Page, words: string | RegExp) => page.getByRole("alert").filter({ hasText: words });

/** Waits for what a view should say in an outage, and holds it to claiming nothing else. */
async function expectDoubt(page: Page, view: string, words: string | RegExp) {
  await visit(page, view);
  await see(page.getByRole("main").getByText(words));
  await waitFor(async () => {
    expect(await page.locator("body").innerText()).not.toMatch(CLAIMS);
    expect(await greenOn(page)).toEqual([]);
    return true;
  });
}

test("a standby and a deposed leader call no object absent, a takeover says so, and the header keeps to one line", async () => {
  const s = await stage();
  const lease = { holderIdentity: "other_1", leaseDurationSeconds: 3600 };
  await Promise.all([
    s.create(Lease, "test.a-long-name", { spec: lease }),
    s.widget("a", {}, { labels: { "trimtab.dev/shard": "a-long-name" } }),
  ]);
  await s.start(widgets, {
    shard: "a-long-name",
    leaderElection: { namespace: s.namespace, retryPeriod: { milliseconds: 200 } },
    plugins: [gateway({ port: 0 })],
  });
  const page = await openPage(browser, (await local()).at());
  const object = `objects/widget/${s.namespace}/a`;
  await expectDoubt(page, "", "What needs attention is not known");
  await expectDoubt(page, "objects", "The objects are not known");
  await expectDoubt(page, "runs", "No runs are known");
  await expectDoubt(page, object, `Nothing is known of ${s.namespace}/a`);
  await page.setViewportSize({ width: 800, height: 900 });
  expect((await page.getByRole("banner").boundingBox()).height).toBeLessThan(50);

  await s.patch(Lease, "test.a-long-name", { spec: { holderIdentity: "" } });
  await see(rows(page, "This replica took over the lead"));
  await see(live(page));

  await s.patch(Lease, "test.a-long-name", { spec: lease });
  await see(page.getByRole("note").getByText("This replica is a standby"));
  await expectDoubt(page, object, "It may have changed since");
  await see(verdict(page).filter({ hasText: /Ready.*as of/ }));
  await expectDoubt(page, "objects", "1 object known");
  await see(objectRow(page, "a", "ready").getByText(/as of/));
});

const fragile = (namespace: string, port: number) => `
import { createOperator, defineController, defineKind } from "trimtab";
import { gateway } from "trimtab/gateway";
const Widget = defineKind({ group: "runtime.example.com", version: "v1", kind: "Widget" });
const widgets = defineController(Widget, {
  backoff: { first: { hours: 1 }, longest: { hours: 1 } },
  reconcile({ spec }) {
    if (spec.text === "fail") throw new Error("The lid is stuck");
    if (spec.text === "crash") setTimeout(() => { throw new RangeError("It has burst"); });
  },
});
const plugins = [gateway({ port: ${port}, token: "the-same-after-a-restart" })];
await createOperator({ name: "test", controllers: [widgets], namespaces: ["${namespace}"], plugins }).run();`;

test("a frozen or crashed operator is not live in any view, and its crash is told after the restart too", async () => {
  const [s, port] = await Promise.all([stage(), freePort()]);
  writeFileSync(join(cwd, "fragile.js"), fragile(s.namespace, port));
  const folder = join(cwd, "gateways");
  const start = () => {
    const env = {
      ...shellEnv,
      KUBECONFIG: plane.kubeconfig,
      TRIMTAB_GATEWAYS: folder,
      [HISTORY_VARIABLE]: join(cwd, "history"),
    };
    const child = spawn(process.execPath, ["fragile.js"], { cwd, env, stdio: "ignore" });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  const child = start();
  await Promise.all([s.widget("sound"), s.widget("stuck", { text: "fail" })]);
  const { url, token } = await waitFor(async () => (await findGateways(folder))[0], PATIENT);
  const page = await openPage(browser, `${url}/#token=${token}`, { outages: true });
  await see(page.getByText(/A retry in/));
  await see(link(page, "1 Ready"));
  const run = (await link(page, "See the run").getAttribute("href")).slice(2);

  child.kill("SIGSTOP");
  await see(alert(page, /The operator does not answer.*as of/));
  await expectDoubt(page, "", /^as of/);
  await expectDoubt(page, `objects/widget/${s.namespace}/stuck`, "when it runs next is not known");
  await expectDoubt(page, "runs", "Cannot show the runs now");
  child.kill("SIGCONT");
  await see(rows(page, "stuck"));
  await visit(page, run);
  await see(verdict(page).getByText(/A retry in/));

  const ended = once(child, "exit");
  await s.patch(Widget, "sound", { spec: { text: "crash" } });
  await ended;
  const crash = /RangeError: It has burst.*fragile\.js:9.*Widget .*sound/;
  await see(alert(page, "The operator has crashed").filter({ hasText: crash }));
  await see(alert(page, "The connection is lost"));
  await expectDoubt(page, run, "The next run was due");
  await expectDoubt(page, "admissions", "Cannot show the admissions now");
  await expectDoubt(page, "objects", "2 objects known");
  await expectDoubt(page, "", "Last crash");
  expect(await page.locator("figcaption strong").allTextContents()).toEqual(["–", "–", "–", "–"]);
  await see(page.getByRole("img", { name: /^Runs .* not known/ }));

  await Promise.all([s.delete(Widget, "stuck"), s.patch(Widget, "sound", { spec: { text: "mended" } })]);
  start();
  await see(live(page));
  await see(
    region(page, "Last crash").filter({ hasText: /It has burst.*sound.*Started again.*fragile\.js:9/ }),
  );
  expect(await page.getByText("Nothing needs attention").count()).toBe(0);
}, 180_000);

test("through a relay the page names the context and each Pod, a run's Pod, and a standby that cannot be reached", async () => {
  await fleet.jar("jam");
  const command = launch(`open --no-browser ${fleet.flags}`);
  const address = await waitFor(() => /^http.*(?=\n)/.exec(command.output.stdout)?.[0], PATIENT);
  const page = await openPage(browser, address, { outages: true });
  await see(page.getByRole("banner").getByText("trimtab", { exact: true }));
  const pods = region(page, "Replicas").getByRole("listitem");
  await see(pods.getByText("leader"));
  await see(pods.getByText("standby"));

  const leader = await fleet.leader();
  const standby = fleet.pods().find((pod) => pod !== leader);
  await fleet.kill(standby);
  await see(pods.filter({ hasText: standby }).getByText("unreachable"));
  await see(region(page, "Needs attention").getByText(standby, { exact: true }));
  await see(live(page));
  expect(await flawsOf(page)).toEqual([]);

  await tab(page, "Reconciles").click();
  await openRow(rows(page, "jam").filter({ hasText: leader }).first());
  await see(page.getByText(`Pod ${leader}`, { exact: true }));
}, 180_000);
