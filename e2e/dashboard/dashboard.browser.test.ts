// These use the built package, whose dist/ holds the dashboard.
import { readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { defineController, defineWebhook } from "@trimtab/core";
import { ConfigMap, Lease, Secret } from "@trimtab/core/kinds";
import { loadRecord } from "@trimtab/protocol";
import { writeRedirect } from "@trimtab/protocol/node";
import { startControlPlane, waitFor } from "@trimtab/testing";
import { gateway } from "trimtab/gateway";
import { afterAll, expect, onTestFinished, test } from "vitest";
import website, { Website } from "../../examples/website/src/operator.ts";
import { attempt, launch, trimtab } from "../cli/command.ts";
import { startRelay } from "../gateway/relay.ts";
import { emptyFolder } from "../package/checkout.ts";
import { bundler, configMap, manifest, yaml } from "../runtime/bundles.ts";
import { Part, Widget } from "../runtime/resources.ts";
import { stage } from "../runtime/stage.ts";
import { launchChromium } from "../support/chromium.ts";
import { plane } from "../support/plane.ts";
import { button, heading, link, live, region, rows, tab } from "./locators.ts";
import { local, operated, widgets } from "./operated.ts";
import { download, flawsOf, focused, openPage, openRow, pointAt, see, tabTo } from "./page.ts";

process.env.TRIMTAB_GATEWAYS = emptyFolder();
const downloads = emptyFolder();
const samples = join(import.meta.dirname, "../../examples/website/samples");
const browser = await launchChromium();
afterAll(() => browser.close());

const parts = defineController(Part, { reconcile() {} });

/** The website example, with a gateway. */
async function websites() {
  const s = await stage();
  const silent = () => undefined;
  const start = async (port = 0) => {
    await website.start({
      kubeconfig: plane.kubeconfig,
      namespaces: [s.namespace],
      logger: { debug: silent, info: silent, warn: silent, error: silent },
      plugins: [gateway({ port, actions: true })],
    });
    await website.ready();
  };
  onTestFinished(() => website.stop());
  await plane.install(...website.resources);
  await start();
  const apply = (name = "") => plane.kubectl(["-n", s.namespace, "apply", "-f", join(samples, name)]);
  return { s, start, apply, ...(await local()) };
}

test("a Website's run arrives and tells its cause and diff, a broken one needs attention, and a restart is survived", async () => {
  const { s, start, apply, url } = await websites();
  const page = await openPage(browser, (await trimtab("open")).trim(), { outages: true });
  await see(page.getByText("Nothing needs attention"));
  expect(page.url()).toBe(`${url}/#/`);
  await tab(page, "Reconciles").click();
  await see(heading(page, "No runs yet"));

  await apply("hello.yaml");
  await see(rows(page, "The Website was created"));
  await s.ready("hello", Website);
  await s.patch(Website, "hello", { spec: { html: "Edited" } });
  await openRow(rows(page, "spec.html"));
  await see(region(page, "Why it ran").getByText("The Website was edited: spec.html"));
  const writes = region(page, "What it wrote");
  await see(writes.getByRole("deletion").filter({ hasText: "<h1>Hello from Trimtab</h1>" }));
  await see(writes.getByRole("insertion").filter({ hasText: "index.html: Edited" }));
  expect(await writes.getByRole("link").first().getAttribute("href")).toMatch(/^vscode:.*operator\.ts:\d+/);

  await tab(page, "Overview").click();
  await s.patch(ConfigMap, "hello", { immutable: true });
  await s.patch(Website, "hello", { spec: { html: "Refused" } });
  await see(region(page, "Needs attention").getByText(/Cannot apply ConfigMap.*immutable/));

  await website.stop();
  await see(page.getByRole("alert").getByText("The connection is lost."));
  await see(region(page, "Needs attention"));
  await waitFor(() => page.evaluate("sessionStorage.length === 0"));
  const sent = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => sent.push(JSON.parse(payload).type)),
  );
  await s.delete(ConfigMap, "hello");
  await start(Number(new URL(url).port));
  await see(live(page));
  expect(sent[0]).toBe("challenge");
  await see(page.getByText("Nothing needs attention"));
  await page.getByRole("alert").waitFor({ state: "detached" });
  await tab(page, "Reconciles").click();
  await see(rows(page, "The operator started"));
});

test(
  "no view has a serious flaw in either theme, or overflows a side panel",
  { timeout: 240_000 },
  async () => {
    const { s, apply, url, token } = await websites();
    const page = await openPage(browser, url);
    const flaws = {};
    const check = async (name: string, landmark) => {
      await see(landmark);
      for (const flaw of await flawsOf(page)) (flaws[name] ??= []).push(flaw);
    };
    await apply();
    await check("no token", heading(page, "This dashboard needs a token"));
    await s.ready("hello", Website);
    await page.goto(`${url}/#token=${token}`);
    await check("overview", region(page, "Needs attention"));
    await link(page, "See the run").press("Enter");
    await check("failed run", region(page, "Why it ran"));
    await button(page, "Save as test").click();
    await check("save as test", page.getByRole("dialog"));
    await page.goto(`${url}/#/runs`);
    await check("runs", rows(page));
    await page.goto(`${url}/#/runs?q=created&name=hello`);
    await rows(page, "shop").first().waitFor({ state: "detached" });
    await openRow(rows(page, /hello.*The Website was created/));
    await check("run", page.getByRole("insertion"));
    await tab(page, "Objects").click();
    await check("objects", rows(page, "shop"));
    await link(page, /hello/).press("Enter");
    await check("object", region(page, "Spec").getByText("replicas"));
    await page.goto(`${url}/#/record`);
    await check("record", heading(page, "Open a saved record"));
    expect(flaws).toEqual({});
  },
);

test("markup in a log line, an error and a spec shows as text", async () => {
  const markup = '<script>document.title = "ran"</script><img src="x" alt="planted">';
  const { add, at } = await operated([]);
  const page = await openPage(browser, at(`runs/${await add("a", `throw ${markup}`)}`));
  await see(region(page, "What it said").getByText(`Saw throw ${markup}`));
  await heading(page, /\/a$/).getByRole("link").click();
  await see(region(page, "Spec").getByText("<script>"));
  await tab(page, "Overview").click();
  await see(region(page, "Needs attention").getByText(markup));
  expect(await page.getByAltText("planted").count()).toBe(0);
});

test("filters are in the address, and survive a reload, with no token there", async () => {
  const { add, at, url } = await operated(["redcurrant", "pear"]);
  await add("whitecurrant", "throw");
  const page = await openPage(browser, at("runs"));
  for (const [view, hash, choice, label] of [
    ["Reconciles", "runs?q=%2F+currant&outcome=ready", "Outcome", "Search runs"],
    ["Objects", "objects?q=%2F+currant&state=ready", "State", "Search objects"],
  ]) {
    await tab(page, view).click();
    await page.getByRole("searchbox", { name: label }).fill("/ currant");
    await page.getByRole("combobox", { name: choice }).selectOption("Ready");
    expect(page.url()).toBe(`${url}/#/${hash}`);
    await page.reload();
    await see(rows(page, "redcurrant"));
    expect(await rows(page).count()).toBe(1);
    expect(await page.getByRole("searchbox").inputValue()).toBe("/ currant");
    await page.getByRole("searchbox").fill("quince");
    await link(page, "Clear the filters").click();
    await see(rows(page, "pear"));
  }
});

test("the private file that a browser is given leads to the dashboard, signed in", async () => {
  const { at } = await operated(["a"]);
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(`file://${await writeRedirect(at("objects"))}`, { waitUntil: "commit" });
  await see(rows(page, /\/a/));
});

test("a wrong token says so, and the right one can be typed in", async () => {
  const { url, token } = await operated(["a"]);
  const page = await openPage(browser, `${url}/#token=wrong&view=objects`);
  await see(heading(page, "The token is wrong"));
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await see(rows(page, /\/a/));
  await see(page.getByRole("table", { name: "Objects" }));
  expect(page.url()).toBe(`${url}/#/objects`);
});

test("a page that was cut off says so, and then marks the gap in its list", async () => {
  const { add, at, url } = await operated(["first"], { historyBytes: 65_536 });
  const relay = await startRelay(url);
  const page = await openPage(browser, at("runs", relay.url), { outages: true });
  await page.setViewportSize({ width: 1400, height: 1600 });
  await see(rows(page, "first"));
  relay.cut();
  await see(page.getByRole("alert").getByText("The connection is lost."));
  await Promise.all(Array.from({ length: 30 }, (_, index) => add(`w${index}`)));
  await add("last");
  relay.mend();
  await see(rows(page, "last"));
  await see(rows(page, /Gap: \d+ entries were dropped/));
  await see(live(page));
});

test("the list holds still while it is pointed at, and counts the new runs", async () => {
  const { add, at } = await operated(["first"]);
  const page = await openPage(browser, at("runs"));
  await pointAt(rows(page, "first"));
  await add("second");
  await add("third");
  await see(button(page, "2 new runs"));
  expect(await rows(page).count()).toBe(1);
  await button(page, "2 new runs").click();
  await see(rows(page, "third"));

  await tab(page, "Reconciles").hover();
  await add("fourth");
  await see(rows(page, "fourth"));
  expect(await rows(page).getByRole("link").allInnerTexts()).toEqual(
    ["fourth", "third", "second", "first"].map((name) => expect.stringContaining(name)),
  );
});

test("a run and the run that its write caused link to each other", async () => {
  const { s, add } = await operated([], {}, [widgets, parts]);
  const cause = await add("a", "part");
  const effect = (await s.ended("a-part", 1)).run.id;
  const page = await openPage(browser, (await trimtab(`open ${cause}`)).trim());
  await link(page, `Led to run ${effect}`).click();
  await see(heading(page, /Part .*a-part/));
  await link(page, `Caused by run ${cause}`).click();
  await see(heading(page, /Widget .*\/a$/));
});

test("objects in one hot loop are one diagnosis, whose link lists them alone", async () => {
  let turns = 0;
  const counting = defineController(Widget, {
    owns: [Part],
    async reconcile({ metadata: { name }, spec }, ctx) {
      if (spec.text === "loop") await ctx.apply(Part, { metadata: { name }, spec: { text: `${turns++}` } });
    },
  });
  const echoing = defineController(Part, {
    reconcile: ({ spec }, ctx) => ctx.setStatus({ text: spec.text }),
  });
  const { s, at } = await operated(["calm"], {}, [counting, echoing]);
  await Promise.all([..."abc"].map((name) => s.widget(name, { text: "loop" })));
  const page = await openPage(browser, at());
  await see(link(page, /Shared with \d other objects/));
  expect(await region(page, "Needs attention").getByRole("listitem").count()).toBe(1);
  await link(page, /Shared with/).click();
  for (const name of "abc") await see(rows(page, new RegExp(`Widget .*/${name}.*Hot loop`)));
  expect(await rows(page, "calm").count()).toBe(0);

  for (const name of "abc") await s.delete(Widget, name);
  await tab(page, "Overview").click();
  await see(page.getByText("Nothing needs attention"));
});

test("an object is reconciled, paused and resumed from its page", async () => {
  const { s, add } = await operated([], { actions: true });
  await add("a", "part");
  const page = await openPage(browser, (await trimtab("open widget/a")).trim());
  await see(page.getByRole("list", { name: "Owns" }).getByText("a-part"));
  await button(page, "Reconcile now").click();
  await see(rows(page, "Someone asked for a run"));

  s.proxy.inject({ match: { verb: "patch", resource: "widgets", subresource: "" }, status: 403, times: 1 });
  await button(page, "Pause").click();
  await see(page.getByRole("alert").filter({ hasText: "Could not pause the object" }));
  await page.getByLabel("Why pause it").fill("<b>a repair</b>");
  await button(page, "Pause").click();
  await see(button(page, "Resume"));
  await see(page.locator(".verdict").getByText("<b>a repair</b>"));
  expect((await s.get(Widget, "a")).metadata.annotations).toEqual({
    "trimtab.dev/paused": "<b>a repair</b>",
  });
  await s.patch(Widget, "a", { spec: { text: "two" } });
  await see(region(page, "Changes that caused no run").getByText("made while it was paused"));
  const sawEdit = () => s.logs.some(({ message }) => message === "Saw two");
  expect(sawEdit()).toBe(false);
  await button(page, "Resume").click();
  await waitFor(sawEdit);
  await see(button(page, "Pause"));
});

test("a run is saved as a test and as a record, which opens with no operator", async () => {
  const { s, operator, add, at } = await operated([]);
  const id = await add("a", "part");
  const page = await openPage(browser, at(`runs/${id}`), { outages: true });
  const record = await download(button(page, "Download record"));
  expect(loadRecord(record.text)).toEqual(await s.record("a", 1));
  await button(page, "Save as test").click();
  const saved = await download(button(page, "Download the test"));
  expect(await download(button(page, "Download its record"))).toEqual(record);
  await operator.stop();

  const file = join(downloads, record.name);
  writeFileSync(file, record.text);
  expect(saved.name).toMatch(/\.test\.ts$/);
  for (const part of [record.name, "replay(", "../src/operator.ts"]) expect(saved.text).toContain(part);

  const command = launch(`open ${file} --no-browser`);
  await command.printed("\n");
  const viewer = await openPage(browser, command.output.stdout.trim(), { outages: true });
  await see(region(viewer, "What it said").getByText("Saw part"));
  await see(viewer.getByRole("status").getByText("No operator"));
  expect(viewer.url()).toMatch(new RegExp(`^http://127\\.0\\.0\\.1:\\d+/#/runs/${id}$`));

  const choose = async (files) => {
    const chooser = viewer.waitForEvent("filechooser");
    await button(viewer, "Open a saved record or plan").click();
    await (await chooser).setFiles(files);
  };
  await choose({ name: "other.json", mimeType: "application/json", buffer: Buffer.from("{}") });
  await see(heading(viewer, "The file cannot be opened"));
  await choose(file);
  await see(viewer.getByText("A saved record of the test operator"));
  await viewer.reload();
  await see(viewer.getByRole("insertion").filter({ hasText: "a-part" }));

  command.child.kill("SIGINT");
  expect(await command.ended).toMatchObject({ code: 0, stderr: expect.stringContaining("until Ctrl-C") });
});

test("an admission tells its verdict, problems, patch or error, in the dashboard and in the CLI", async () => {
  const rules = defineWebhook(Widget, {
    mutate(draft) {
      if (draft.spec.text === "short") draft.spec.text = "made longer";
    },
    validate({ spec }, ctx) {
      if (spec.text === "crash") throw new Error("Out of ideas");
      if (spec.text !== "bad") return;
      ctx.deny("spec.text", "must not be <b>bad</b>");
      ctx.warn("Try good");
    },
  });
  const { s, add, at } = await operated([], { webhooks: [rules] });
  const page = await openPage(browser, at("admissions"));
  await see(heading(page, "No admissions yet"));
  await add("good", "short");
  await expect(s.widget("evil", { text: "bad" })).rejects.toThrow("must not be");
  await expect(s.widget("odd", { text: "crash" })).rejects.toThrow("Out of ideas");

  await openRow(rows(page, "Mutated"));
  await see(region(page, "Patch").getByText('/spec/text "made longer"'));
  await page.goto(at("admissions%3Fverdict=failed"));
  await rows(page, "Mutated").waitFor({ state: "detached" });
  await openRow(rows(page, "Failed"));
  await see(page.getByText("The request was refused."));
  await page.getByRole("combobox", { name: "Verdict" }).selectOption("");
  await openRow(rows(page, "Denied"));
  await page.reload();
  await see(region(page, "Problems").getByText("spec.text must not be <b>bad</b>"));
  await see(region(page, "Warnings").getByText("Try good"));
  await see(link(page, /dashboard\.browser\.test\.ts:\d+/));
  expect(await flawsOf(page)).toEqual([]);

  await page.goto(at(`objects/widget/${s.namespace}/good`));
  await see(region(page, "Recent admissions").getByText("Mutated"));
  expect(await rows(page, "evil").count()).toBe(0);

  const [logs, good, evil] = await Promise.all(
    ["logs --no-follow", "why widget/good", "why widget/evil"].map((line) => trimtab(line)),
  );
  expect(logs).toMatch(/evil +Denied CREATE by .*\n +deny +spec\.text: must not be/);
  expect(good).toMatch(/Last admissions\n.*Mutated CREATE.*\n +patch replace \/spec\/text = "made longer"/);
  expect(evil).toMatch(/has not been reconciled[^]*deny +spec\.text/);
});

test("an operator with no controllers shows its admissions on the overview", async () => {
  const { s, at } = await operated([], { webhooks: [defineWebhook(Widget, { validate() {} })] }, []);
  const page = await openPage(browser, at());
  await see(region(page, "Recent admissions").getByText("This operator has no controllers."));
  await s.widget("a", { text: "one" });
  await see(region(page, "Recent admissions").getByText("Allowed"));
  expect(await trimtab("logs widgets --no-follow")).toContain("Allowed CREATE");
});

test("a standby names its leader, on the page and in the CLI, until it leads", async () => {
  const s = await stage();
  await s.create(Lease, "test.b", { spec: { holderIdentity: "other_1", leaseDurationSeconds: 3600 } });
  await s.start(widgets, {
    shard: "b",
    leaderElection: { namespace: s.namespace },
    plugins: [gateway({ port: 0 })],
  });
  const page = await openPage(browser, (await local()).at());
  const standby = "is a standby of shard b. Runs happen on the leader, other_1";
  await see(page.getByRole("note").getByText(standby));
  await see(page.getByRole("banner").getByText(`${hostname()}_`));
  expect(await flawsOf(page)).toEqual([]);
  expect(await Promise.all([attempt("why widget/a"), attempt("logs widget/a --no-follow")])).toMatchObject([
    { code: 1, stderr: expect.stringContaining(standby) },
    { code: 0, stderr: expect.stringContaining(standby), stdout: expect.stringContaining(standby) },
  ]);

  await s.patch(Lease, "test.b", { spec: { holderIdentity: "" } });
  await see(page.getByRole("banner").getByText("leader, shard b"));
  expect(await page.getByRole("note").count()).toBe(0);
});

test("the keyboard alone finds a run, opens it and closes it", async () => {
  const { at } = await operated(["redcurrant", "whitecurrant", "pear"]);
  const page = await openPage(browser, at());
  await tabTo(tab(page, "Reconciles"));
  await page.keyboard.press("Enter");
  await see(rows(page, "pear"));
  await page.keyboard.press("/");
  await focused(page.getByRole("searchbox"));
  await page.keyboard.type("/ currant");
  await rows(page, "pear").waitFor({ state: "detached" });
  await tabTo(link(page, /whitecurrant/));
  await page.keyboard.press("ArrowDown");
  await focused(link(page, /redcurrant/));
  await page.keyboard.press("Enter");
  await see(heading(page, /redcurrant/));

  await tabTo(button(page, "Save as test"));
  await page.keyboard.press("Enter");
  await see(page.getByRole("dialog"));
  await page.keyboard.press("Escape");
  await focused(button(page, "Save as test"));
  await page.keyboard.press("Escape");
  await heading(page, /redcurrant/).waitFor({ state: "detached" });
  expect(page.url()).toMatch(/#\/runs\?q=%2F\+currant$/);
});

test("open says what it cannot find, and uses a token that is given", async () => {
  const { s, url } = await operated(["a"], { token: "a b&c" });
  const [remote, ...failures] = await Promise.all([
    trimtab(`open widget a --url ${url}`, { env: { TRIMTAB_TOKEN: "a b&c" } }),
    ...["widget/b", "abc-1", "absent.json"].map((what) => attempt(`open ${what}`)),
  ]);
  expect(remote).toBe(`${url}/#token=a+b%26c&view=objects%2Fwidget%2F${s.namespace}%2Fa\n`);
  expect(failures).toMatchObject(
    ["has not run Widget b", "no run abc-1", "no such file"].map((words) => ({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(words),
    })),
  );
});

test("a child in another cluster is named with it, and is not taken for its namesake here", async () => {
  await using second = await startControlPlane({ crds: [Part], controllers: false, simulatedNode: false });
  const { s, at } = await operated([], {}, [bundler({ clusters: true }), parts]);
  const { namespace } = s;
  await second.kubectl(["create", "namespace", namespace]);
  await s.create(Secret, "far", { stringData: { value: readFileSync(second.kubeconfig, "utf8") } });
  await s.widget("there", { names: ["secret/far"], text: yaml(configMap("page"), configMap("only")) });
  await s.widget("here", { text: yaml(configMap("page")) });
  await s.widget("both", { names: ["", "secret/far"], text: yaml(manifest(Part, "p", { spec: {} })) });
  for (const name of ["there", "here", "both"]) await s.ready(name);
  await second.client.patch(ConfigMap, "page", { data: { text: "edited" } }, { namespace });
  const { run } = await waitFor(() =>
    s.ends("there").find(({ record }) => record.causes[0].paths?.includes("data.text")),
  );

  const [here, there, record] = await Promise.all(
    ["why configmap/page", "why configmap/only", `record ${run.id}`].map((line) => trimtab(line)),
  );
  expect(here).toContain(`ConfigMap ${namespace}/page is a child of Widget ${namespace}/here.`);
  expect(here).not.toContain("secret/far");
  expect(there).toContain(`ConfigMap ${namespace}/only in cluster secret/far is a child of`);
  expect(there).toContain("Created ConfigMap page in cluster secret/far");
  expect(record).toContain("Updated ConfigMap page in cluster secret/far");

  const page = await openPage(browser, at(`/runs/${run.id}`));
  await see(region(page, "Why it ran").getByText("ConfigMap page in cluster secret/far changed: data.text"));
  await see(region(page, "What it wrote").getByText("Updated ConfigMap page in cluster secret/far"));
  await page.goto(at(`/objects/widget/${namespace}/both`));
  const children = page.getByRole("list", { name: "Owns" }).getByRole("listitem");
  const remote = children.filter({ hasText: "in cluster secret/far" });
  await see(remote);
  expect([await children.count(), await children.getByRole("link").count()]).toEqual([2, 1]);
  expect(await remote.getByRole("link").count()).toBe(0);
});
