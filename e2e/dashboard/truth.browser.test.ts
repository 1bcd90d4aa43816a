// What the lists and an object's page say while the operator is well. This uses the built package.
import { defineController, defineWebhook, TerminalError } from "@trimtab/core";
import { ConfigMap, Deployment, Pod } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import type { Page } from "playwright-core";
import { gateway } from "trimtab/gateway";
import { afterAll, expect, test } from "vitest";
import { trimtab } from "../cli/command.ts";
import { emptyFolder } from "../package/checkout.ts";
import { Widget } from "../runtime/resources.ts";
import { gate, patiently, stage } from "../runtime/stage.ts";
import { launchChromium } from "../support/chromium.ts";
import { plane } from "../support/plane.ts";
import { button, greenOn, heading, objectRow, region, rows, tab, verdict, visit } from "./locators.ts";
import { local, operated } from "./operated.ts";
import { openPage, openRow, pointAt, see } from "./page.ts";

process.env.TRIMTAB_GATEWAYS = emptyFolder();
const browser = await launchChromium();
afterAll(() => browser.close());

const THEIRS = "example.com/theirs";
const search = (page: Page, text: string) => page.getByRole("searchbox").fill(text);
const pointAway = (page: Page) => page.mouse.move(0, 0);
const scroller = (page: Page) => page.getByRole("rowgroup");
const scrolled = (page: Page) => scroller(page).evaluate((it) => it.scrollTop);
const until = (read: () => Promise<unknown>) => expect.poll(read, { timeout: 30_000 });
const names = (page: Page) =>
  rows(page)
    .getByRole("link")
    .allTextContents()
    .then((texts) => [...new Set(texts.map((text) => text.replace(/.*\//, "")))].sort());

/** Scrolls a list by ten rows, and waits until the page has heard of it. */
const scrollDown = (page: Page) =>
  scroller(page).evaluate(
    (it) =>
      new Promise((resolve) => {
        it.addEventListener("scroll", () => setTimeout(resolve), { once: true });
        it.scrollTo(0, 340);
      }),
  );

test("a list that is held says so and marks what is gone, no hold outlasts a search, and Back keeps the place", async () => {
  const { s, add, at } = await operated([]);
  await Promise.all(Array.from({ length: 24 }, (_, index) => add(`w${index + 10}`)));
  const page = await openPage(browser, at("objects"));
  await page.setViewportSize({ width: 1400, height: 450 });
  await see(page.getByText("24 objects", { exact: true }));

  await pointAt(objectRow(page, "w11"));
  await see(page.getByText("Held while you point at it"));
  await Promise.all([s.delete(Widget, "w10"), add("a")]);
  await see(objectRow(page, "w10", "gone").getByText("Gone"));
  await see(button(page, "1 new, 1 gone"));
  expect(await objectRow(page, "a").count()).toBe(0);

  // The table goes from under the pointer, which so never leaves it.
  await search(page, "quince");
  await see(page.getByText("0 of 24 objects"));
  await pointAway(page);
  await search(page, "");
  await see(objectRow(page, "a"));
  await s.delete(Widget, "a");
  await objectRow(page, "a").waitFor({ state: "detached" });
  await see(page.getByText("23 objects", { exact: true }));

  await scrollDown(page);
  await objectRow(page, "w24").getByRole("link").press("Enter");
  await see(heading(page, /w24/));
  await page.goBack();
  await until(() => scrolled(page)).toBe(340);

  await tab(page, "Reconciles").click();
  await see(page.getByRole("table", { name: "Runs" }));
  await scrollDown(page);
  await see(page.getByText("Held while it is scrolled"));
  const top = await page.locator('[aria-rowindex="12"]').getByRole("link").getAttribute("href");
  await tab(page, "Overview").click();
  await add("between");
  const chart = page
    .getByRole("figure")
    .first()
    .filter({ hasText: /Runs\s*[\d.]+\/s.*Peak/ });
  const [value, peak] = (await chart.innerText()).match(/[\d.]+(?=\/s)/g).map(Number);
  expect(value).toBeLessThanOrEqual(peak);
  await page.goBack();
  await until(() => scrolled(page)).toBe(374);
  expect(await page.locator('[aria-rowindex="13"]').getByRole("link").getAttribute("href")).toBe(top);

  await search(page, "created");
  await until(() => scrolled(page)).toBe(0);
  await scrollDown(page);
  await search(page, "quince");
  await see(heading(page, "No run matches"));
  await search(page, "");
  await see(rows(page, "between"));
  await add("later");
  await see(rows(page, "later"));
  expect(await page.getByText("Held while").count()).toBe(0);
});

test("an object that is being deleted says so, whether another's finalizer, its own finalize or a pause holds it", async () => {
  const finalizing = defineController(Widget, {
    reconcile() {},
    finalize({ metadata }) {
      if (metadata.name === "failing") throw new Error("The provider is down");
    },
  });
  const { s, at } = await operated(["theirs", "failing", "paused"], {}, [finalizing]);
  const { finalizers } = (await s.get(Widget, "theirs")).metadata;
  await s.patch(Widget, "theirs", { metadata: { finalizers: [...finalizers, THEIRS] } });
  await s.patch(Widget, "paused", { metadata: { annotations: { "trimtab.dev/paused": "a repair" } } });
  const page = await openPage(browser, at("objects"));
  await see(objectRow(page, "paused", "paused"));
  for (const name of ["theirs", "failing", "paused"]) await s.delete(Widget, name);

  await see(objectRow(page, "theirs", "deleting").getByText(`Waits for the finalizer ${THEIRS}`));
  await see(objectRow(page, "failing", "deleting").getByText(/Failed.*The provider is down/));
  await see(objectRow(page, "paused", "deleting").getByText(/Paused.*a repair/));
  await tab(page, "Overview").click();
  await see(
    region(page, "Needs attention")
      .getByRole("listitem")
      .filter({ hasText: /Deleting.*failing/ }),
  );
  for (const name of ["failing", "paused", "theirs"]) {
    await visit(page, `objects/widget/${s.namespace}/${name}`);
    await see(heading(page, name));
    await see(verdict(page).getByText(/It is being deleted, and .* for the finalizer/));
  }
  await see(page.getByRole("group", { name: "Root cause" }).getByText(THEIRS));
  await s.patch(Widget, "theirs", { metadata: { finalizers: null } });
  await see(verdict(page).getByText("It was deleted.", { exact: true }));
});

test("an object's page follows a status edit, a deletion and a namesake, and a double click only pauses", async () => {
  const owning = defineController(Widget, {
    owns: [ConfigMap],
    reads: [ConfigMap],
    async reconcile({ metadata: { name } }, ctx) {
      await ctx.get(ConfigMap, name);
      await ctx.apply(ConfigMap, { metadata: { name } });
    },
  });
  const { s, at } = await operated(["a"], { actions: true }, [owning]);
  const page = await openPage(browser, at(`objects/widget/${s.namespace}/a`));
  const children = page.getByRole("list", { name: "Owns" });
  await see(children.getByText("Ready"));
  await see(region(page, "Conditions").getByText("As its last run left it"));

  await s.delete(ConfigMap, "a");
  await see(rows(page, "ConfigMap a was deleted"));
  expect((await rows(page, "ConfigMap a was deleted").allInnerTexts()).join()).not.toContain("times");

  // The second click comes once "Resume" stands where "Pause" did.
  await button(page, "Pause").click();
  await button(page, "Resume").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  const { conditions } = (await s.until(Widget, "a", (it) => JSON.stringify(it.status).includes("Paused")))
    .status;
  const edited = conditions.map((it) => ({ ...it, message: "Edited by hand" }));
  await s.patch(Widget, "a", { status: { conditions: edited } }, { subresource: "status" });
  await see(region(page, "Conditions").getByText("Edited by hand"));
  await see(region(page, "Conditions").getByText("Read from the cluster"));
  expect(s.of("action-ended").map(({ action }) => action.type)).toEqual(["pause"]);

  await button(page, "Resume").click();
  await see(rows(page, "was resumed"));
  await s.flush();
  await s.patch(Widget, "a", { status: { text: "also by hand" } }, { subresource: "status" });
  await see(region(page, "Status").getByText("also by hand"));

  await s.delete(Widget, "a");
  await see(verdict(page).getByText("Gone"));
  await see(children.getByText("ConfigMap"));
  expect([await children.getByText("Ready").count(), await greenOn(page, "main")]).toEqual([0, []]);

  await s.gone(ConfigMap, "a");
  const { uid } = (await s.widget("a")).metadata;
  await see(verdict(page).getByText("Ready"));
  await waitFor(async () => {
    const count = s.ends("a").filter(({ run }) => run.object.uid === uid).length;
    expect(await rows(page).count()).toBe(count);
    return (
      (await region(page, "Runs")
        .getByText(new RegExp(`^${count} runs?$`))
        .count()) === 1
    );
  });
});

test("a search finds one name and the words that rows show, retries fold, and a long wait is on the overview", async () => {
  const held = gate();
  let failures = 0;
  const moody = defineController(Widget, {
    backoff: { first: { milliseconds: 10 } },
    timeout: { hours: 1 },
    async reconcile({ spec }, ctx) {
      if (spec.text === "wait") return ctx.wait("NoLid", "The lid has not come");
      if (spec.text === "stall") throw new TerminalError("Cracked", "It has a crack");
      if (spec.text !== "fail") return;
      if (++failures > 4) await held.opened;
      throw new Error("The lid is stuck");
    },
  });
  const { s, add, at } = await operated(["site-7", "site-70"], {}, [moody]);
  await Promise.all([add("cracked", "stall"), add("patient", "wait")]);
  const page = await openPage(browser, at());
  for (const view of ["Reconciles", "Objects"]) {
    await tab(page, view).click();
    await see(page.getByRole("table", { name: view === "Objects" ? view : "Runs" }));
    await search(page, `${s.namespace}/site-7`);
    await until(() => names(page)).toEqual(["site-7"]);
    await search(page, "stalled");
    await until(() => names(page)).toEqual(["cracked"]);
    await search(page, "");
    await page.getByLabel("Exact name").fill("site-7");
    await until(() => names(page)).toEqual(["site-7"]);
  }

  await tab(page, "Overview").click();
  const attention = region(page, "Needs attention").getByRole("listitem");
  await see(attention.filter({ hasText: "cracked" }));
  await page.evaluate("{ const { now } = Date; Date.now = () => now() + 600_000; }");
  await see(attention.filter({ hasText: /patient.*The lid has not come.*For 1\d min/ }));

  const first = await add("stuck", "fail");
  await s.ended("stuck", 4);
  for (const view of ["runs", `objects/widget/${s.namespace}/stuck`]) {
    await visit(page, view);
    await see(view === "runs" ? rows(page, "patient") : heading(page, /stuck/));
    await see(rows(page, /The Widget was created.*Failed.*3 retries/).locator(`a[href*="${first}"]`));
    expect(await rows(page, "stuck").count()).toBe(1);
    await button(page, "3 retries").click();
    await until(() => rows(page, "A retry was due").count()).toBe(3);
    await pointAway(page);
  }
  await openRow(rows(page, "A retry was due").first());
  await see(page.getByText("Attempt 4"));
  await see(page.locator(".row.selected").getByText("A retry was due"));
});

test("the root cause is on an object's page and on the overview as why tells it, also of an object that never ran", async () => {
  const labels = { app: "web" };
  const deploying = defineController(Widget, {
    selector: { labels: { tier: "ours" } },
    owns: [Deployment],
    async reconcile(_widget, ctx) {
      const spec = { containers: [{ name: "app", image: "web" }] };
      const template = { metadata: { labels, annotations: { "testing.trimtab/phase": "Pending" } }, spec };
      await ctx.apply(Deployment, {
        metadata: { name: "web" },
        spec: { selector: { matchLabels: labels }, template },
      });
      return ctx.wait("Deploying", "Its Deployment is not ready");
    },
  });
  const { s, at } = await operated([], {}, [deploying]);
  await Promise.all([s.widget("ours", {}, { labels: { tier: "ours" } }), s.widget("other")]);
  const page = await openPage(browser, at(`objects/widget/${s.namespace}/other`));
  const cause = page.getByRole("group", { name: "Root cause" }).getByRole("paragraph").first();
  await see(cause.getByText(/tier=ours/));
  const pod = await waitFor(async () => (await s.list(Pod))[0], patiently);
  const state = { waiting: { reason: "ImagePullBackOff", message: "No such image" } };
  const containerStatuses = [
    { name: "app", image: "web", imageID: "", ready: false, restartCount: 0, state },
  ];
  await s.patch(
    Pod,
    pod.metadata.name,
    { status: { conditions: [{ type: "PodScheduled", status: "True" }], containerStatuses } },
    { subresource: "status" },
  );
  await visit(page, `objects/widget/${s.namespace}/ours`);
  await see(cause.getByText(/Deployment web → .*Pod web-.*image/));
  const words = (await cause.innerText()).replace("Root cause ", "");
  expect(await trimtab("why widget/ours")).toContain(words);

  await tab(page, "Overview").click();
  await page.evaluate("{ const { now } = Date; Date.now = () => now() + 600_000; }");
  await see(region(page, "Needs attention").getByText(words));
  await visit(page, `objects/widget/${s.namespace}/nobody`);
  await see(page.getByText("The API server has no such object."));
});

test("an admission is one webhook's answer, a filter keeps its menu, and the token box takes an address", async () => {
  const [s, other] = await Promise.all([stage(), plane.namespace()]);
  await s.start([], {
    namespaces: [s.namespace, other],
    webhooks: [defineWebhook(Widget, { mutate() {} })],
    plugins: [gateway({ port: 0 })],
  });
  await expect(s.widget("refused", { size: "large" })).rejects.toThrow("spec.size");
  await plane.client.create(Widget, { metadata: { name: "elsewhere" }, spec: {} }, { namespace: other });
  const { url, at } = await local();
  const page = await openPage(browser, url);
  await page.getByLabel("Token").fill(at("admissions"));
  await page.keyboard.press("Enter");
  await see(rows(page, "elsewhere"));
  await see(page.getByText("One webhook’s answer each."));

  const menu = page.getByRole("combobox", { name: "Namespace" });
  await menu.selectOption(s.namespace);
  await page.reload();
  await until(() => names(page)).toEqual(["refused"]);
  await until(() => menu.getByRole("option").allTextContents()).toContain(other);
  await openRow(rows(page, "refused"));
  await see(verdict(page).getByText("The API server may still have refused the request"));
  expect(await greenOn(page, "main")).toEqual([]);
});
