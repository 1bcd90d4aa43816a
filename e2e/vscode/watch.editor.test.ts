// One story, in order: an operator under `trimtab dev`, and then its bundle, run from elsewhere as in an image, and
// last another that is deployed.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { loadRecord } from "@trimtab/protocol";
import { connect, findGateways } from "@trimtab/protocol/node";
import { describeRootCause } from "@trimtab/protocol/wording";
import { waitFor } from "@trimtab/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { RUNS_LABEL } from "../../packages/cli/src/manifests/names.ts";
import { trimtab } from "../cli/command.ts";
import { deployFleet, ON_CALL_RULES } from "../on-call/fleet.ts";
import { emptyFolder, shellEnv } from "../package/checkout.ts";
import { type Editor, openEditor } from "../support/editor.ts";
import { plane } from "../support/plane.ts";

const root = join(import.meta.dirname, "../..");
const gateways = (process.env.TRIMTAB_GATEWAYS = emptyFolder());
const project = join(emptyFolder(), "notes");
const image = emptyFolder();
const namespace = await plane.namespace("shop");
const fleet = await deployFleet({ shards: ["default"] });
const kubeconfig = join(emptyFolder(), "kubeconfig");
const PATIENT = { timeout: 60_000 };

const SOURCE = `import { createOperator, defineController, defineResource, defineWebhook, z } from "trimtab";
import { gateway } from "trimtab/gateway";
import { ConfigMap, Deployment } from "trimtab/kinds";

const spec = z.object({ text: z.string() });
const Note = defineResource({ group: "watch.example.com", version: "v1", kind: "Note", spec });

const notes = defineController(Note, {
  owns: [ConfigMap, Deployment],
  async reconcile({ metadata: { name }, spec: { text } }, ctx) {
    ctx.log.info(\`Saw \${text}\`);
    if (text === "") throw new Error("A note needs some text");
    await ctx.apply(ConfigMap, { metadata: { name }, data: { text } });
    if (text === "burst") setTimeout(() => { throw new RangeError("The note has burst"); });
    if (text !== "serve") return;
    const metadata = { labels: { name }, annotations: { "testing.trimtab/phase": "Pending" } };
    const template = { metadata, spec: { containers: [{ name, image: "typo" }] } };
    await ctx.apply(Deployment, { metadata: { name }, spec: { selector: { matchLabels: { name } }, template } });
    return ctx.wait("NotServed", "Its Deployment is not available");
  },
});

const rules = defineWebhook(Note, {
  selector: { labels: "checked" },
  mutate: ({ spec }) => void (spec.text = spec.text.trim()),
  validate({ spec }) {
    if (spec.text === "boom") throw new Error("The rule broke");
  },
});

export default createOperator({
  name: "notes",
  controllers: [notes],
  webhooks: [rules],
  namespaces: ["${namespace}"],
  plugins: [gateway({ port: 0, token: process.env.TRIMTAB_TOKEN })],
});
`;
const lineOf = (text: string) => SOURCE.split("\n").findIndex((line) => line.includes(text)) + 1;
const THROWN_AT = lineOf("throw");

// The operator does not import it, so only the extension would run it.
const evaluated = join(image, "evaluated");
const TELLTALE = `import { writeFileSync } from "node:fs";
import { defineResource, z } from "trimtab";
writeFileSync(${JSON.stringify(evaluated)}, "");
export const Tale = defineResource({ group: "example.com", version: "v1", kind: "Tale", spec: z.object({}) });
`;

let editor: Editor;
let operator: ChildProcess | undefined;

async function start(cwd: string, args: string[], more = {}) {
  const env = {
    ...shellEnv,
    KUBECONFIG: plane.kubeconfig,
    TRIMTAB_GATEWAYS: gateways,
    TRIMTAB_TOKEN: "right",
    ...more,
  };
  operator = spawn(process.execPath, args, { cwd, env, stdio: ["ignore", "ignore", "inherit"] });
  await waitFor(async () => (await history()).some(({ state }) => state === "ready"), {
    timeout: { seconds: 60 },
  });
}

async function stop() {
  if (operator?.kill("SIGTERM")) await once(operator, "exit");
}

async function ask(type, params) {
  const [gateway] = await findGateways();
  if (!gateway) return undefined;
  const client = connect(gateway);
  try {
    return await client.ask(type, params);
  } finally {
    client.close();
  }
}

const history = async () => (await ask("history", { limit: 1000 }))?.entries ?? [];

const runIds = async () =>
  (await history())
    .filter(({ type, run }) => type === "run-ended" && run.object.name === "hello")
    .map(({ run }) => run.id);

function note(name: string, text: string, labels = {}) {
  const object = {
    apiVersion: "watch.example.com/v1",
    kind: "Note",
    metadata: { name, namespace, labels },
    spec: { text },
  };
  return plane.kubectl(["apply", "--server-side", "-f", "-"], { input: JSON.stringify(object) });
}

const status = (text: string) => editor.see(editor.page.locator(".statusbar-item", { hasText: text }));
const row = (text: string | RegExp) =>
  editor.page.locator(".part.sidebar").getByRole("treeitem").filter({ hasText: text }).first();
const log = async () => (await editor.lines(".part.panel")).join("\n");
const logged = (text: string | RegExp) => expect.poll(log, PATIENT).toMatch(text);
const problems = async () =>
  (await editor.problems()).filter((text) => /is failing|crashed|did not load/.test(text));
const problemsAre = (...patterns: string[]) =>
  expect.poll(problems, PATIENT).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
const greenIcons = () =>
  editor.page.locator(".part.sidebar .custom-view-tree-node-item-icon").evaluateAll(
    (icons) =>
      icons.filter((icon) => {
        const [red, green, blue] = getComputedStyle(icon).color.match(/\d+/g).map(Number);
        return green > Math.max(red, blue) + 20;
      }).length,
  );

/** The processes of `trimtab open` that the extension runs. */
const relays = () =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(
        `${project}/node_modules/trimtab/dist/cli.js\0open`,
      );
    } catch {
      return false;
    }
  });

async function find(name: string) {
  await editor.command("Trimtab: Find Object");
  await editor.pick(name);
}

async function tail(what: string) {
  await editor.command("Trimtab: Tail Reconcile Logs");
  await editor.pick(what);
}

async function giveToken(token: string) {
  await editor.page.locator(".quick-input-widget input[type=password]").fill(token);
  await editor.page.keyboard.press("Enter");
}

beforeAll(async () => {
  mkdirSync(join(project, "src"), { recursive: true });
  mkdirSync(join(project, "node_modules"));
  symlinkSync(root, join(project, "node_modules/trimtab"));
  writeFileSync(join(project, "package.json"), '{ "type": "module", "dependencies": { "trimtab": "*" } }');
  writeFileSync(join(project, "src/operator.ts"), SOURCE);
  const context = (await plane.kubectl(["config", "current-context"])).trim();
  writeFileSync(join(project, "src/telltale.ts"), TELLTALE);
  const options = {
    env: { TRIMTAB_GATEWAYS: gateways, KUBECONFIG: kubeconfig },
    settings: {
      "output.smartScroll.enabled": false,
      "trimtab.nodePath": process.execPath,
    },
    builtIn: ["yaml", "typescript-basics", "log"],
    shared: plane.folder,
    workspaceTrust: true,
    proxy: true,
  };
  [editor] = await Promise.all([
    openEditor(project, options),
    start(project, [join(root, "dist/cli.js"), "dev", "--port", "0", "--context", context]),
  ]);
  await editor.activated();
}, 300_000);

afterAll(() => Promise.all([stop(), editor?.close()]));

test("an untrusted workspace is watched, and none of its code is run until it is trusted", async () => {
  await status("notes: 0 failing");
  for (const command of ["Start Dev", "Plan Against Cluster"]) {
    await editor.command(`Trimtab: ${command}`);
    await editor.see(editor.page.locator(".notification-toast", { hasText: "needs a trusted workspace" }));
    await editor.command("Notifications: Clear All Notifications");
  }
  await editor.command("Workspaces: Manage Workspace Trust");
  const trust = editor.page.locator(".workspace-trust-editor .monaco-button", {
    hasText: /^Trust(?! Parent)/,
  });
  await editor.see(trust);
  expect(existsSync(evaluated)).toBe(false);
  await trust.first().click();
  await expect.poll(() => existsSync(evaluated), PATIENT).toBe(true);
  await editor.command("View: Close All Editors");
});

test("it finds the operator, and the tail shows a run as it happens, with a link to its line", async () => {
  await editor.command("Trimtab: Focus on Operator View");
  await status("notes: 0 failing");
  await tail("Everything");
  await logged("Operator notes is ready");
  await note("hello", "one");
  await logged(
    /Saw one\n.*\/hello \S+ +Ready.*\n +why .*\n +did +Created ConfigMap hello +src\/operator\.ts:13/,
  );
  // The panel scrolls as lines come, and a click that it has scrolled the link away from would wait for good.
  const link = editor.page.locator(".part.panel .detected-link", { hasText: "operator" }).last();
  await waitFor(
    async () => {
      await editor.page.locator(".part.panel .view-lines").hover({ timeout: 3000, force: true });
      await editor.page.mouse.wheel(0, 1000);
      await link.click({ modifiers: ["ControlOrMeta"], timeout: 3000 });
      return true;
    },
    { timeout: { seconds: 60 } },
  );
  await status("Ln 13,");
  await editor.screenshot("tail");
});

test("admissions are in the tail and the tree, and a handler that throws leads to its line", async () => {
  await expect(note("loud", " boom ", { checked: "yes" })).rejects.toThrow("The rule broke");
  await logged(/loud +Mutated CREATE by admin.*\n.*replace \/spec\/text = "boom"\n.*loud +Failed/);
  await row("Mutated CREATE by admin").locator(".monaco-tl-twistie").click();
  await editor.see(row('replace /spec/text = "boom"'));
  await row("Failed CREATE by admin").click({ position: { x: 80, y: 10 } });
  await status(`Ln ${lineOf("The rule broke")},`);
  await editor.screenshot("admissions");
  // The controller's lens is drawn only while its line is in view.
  await editor.page.keyboard.press("Control+Home");
  await row("Webhooks").click();
});

test("a thrown error lands on its line, shows in the tree, lens and status bar, and clears", async () => {
  await note("empty", "");
  await status("notes: 1 failing");
  await editor.see(row(/\/empty.*Failed: A note needs some text/).locator(".codicon-error"));
  await editor.see(editor.page.locator(".codelens-decoration", { hasText: "1 failing, 1 ready" }));
  await expect
    .poll(problems, PATIENT)
    .toEqual([expect.stringMatching(`A note needs some text.*Ln ${THROWN_AT},`)]);
  await editor.screenshot("failing-run");
  await note("empty", "mended");
  await expect.poll(problems, PATIENT).toEqual([]);
  await status("notes: 0 failing");
  await editor.see(editor.page.locator(".codelens-decoration", { hasText: "2 ready" }));
});

test("a write opens in the diff editor", async () => {
  await note("hello", "two");
  // The run's end redraws the object's rows, and a click on a row that is being replaced is lost.
  await editor.see(editor.page.getByRole("treeitem", { name: /hello is ready\s+2 runs/ }));
  await row("/hello").click();
  await row("spec.text").click({ position: { x: 60, y: 10 } });
  await editor.see(row("Updated ConfigMap hello"));
  await row("Updated ConfigMap hello").click();
  await expect.poll(() => editor.lines(".editor.original"), PATIENT).toContain("  text: one");
  await expect.poll(() => editor.lines(".editor.modified"), PATIENT).toContain("  text: two");
  await editor.screenshot("write-diff");
});

test("Reconcile Now runs an object, and Save as Test keeps that run", async () => {
  await editor.command("Trimtab: Reconcile Now");
  await editor.pick("/hello");
  const { run } = await waitFor(async () =>
    (await history()).find(({ type, causes }) => type === "run-ended" && causes[0].type === "manual"),
  );
  await editor.see(editor.page.getByRole("treeitem", { name: `Run ${run.id},` }));
  await editor.command("Trimtab: Save as Test");
  await editor.pick("/hello");
  await editor.answer("test/hello.test.ts", "The test's file");
  await expect.poll(() => editor.lines(), PATIENT).toContain('import operator from "../src/operator.ts";');
  expect(loadRecord(readFileSync(join(project, "test/hello.record.json"))).run).toEqual(run);
});

test("an object is paused with a reason, and resumed", async () => {
  await editor.command("Trimtab: Pause Object");
  await editor.pick("/empty");
  await editor.answer("a repair", "Why it is paused");
  await editor.see(row(/\/empty.*Paused: a repair/));
  await editor.command("Trimtab: Resume Object");
  await editor.pick("/empty");
  await editor.see(row(/\/empty.*Ready/));
});

test("a failure's underline stays on its line at each retry while the file is edited, and the retries are one row", async () => {
  await editor.open("src/operator.ts");
  await note("empty", "");
  await problemsAre(`Ln ${THROWN_AT},`);
  await editor.page.locator(".editor-group-container.active .view-lines").click();
  await editor.page.keyboard.press("Control+Home");
  await editor.page.keyboard.insertText("// One\n// Two\n");
  await problemsAre(`Ln ${THROWN_AT + 2},`);
  const attempts = async () => Number(/(\d+) times in a row/.exec((await problems()).join())?.[1] ?? 1);
  const before = await attempts();
  await expect.poll(attempts, { timeout: 120_000 }).toBeGreaterThan(before);
  await problemsAre(`Ln ${THROWN_AT + 2},`);
  await editor.command("File: Revert File");
  await problemsAre(`Ln ${THROWN_AT},`);

  await find("/empty");
  await editor.see(row(/ and \d+ retr.*The Note was /));
  await tail("Everything");
  await logged(/empty \S+: \d+ retr\w+ ha\w+ failed in the same way/);
  await note("empty", "mended");
  await status("notes: 0 failing");
}, 240_000);

test("the tree gives the root cause that `why` gives, and says what holds an object that is being deleted", async () => {
  await editor.command("View: Toggle Panel Visibility");
  await note("web", "serve");
  const patch = (what: string, body: object, ...flags: string[]) =>
    plane.kubectl(["patch", what, "-n", namespace, "--type=merge", "-p", JSON.stringify(body), ...flags]);
  const state = { waiting: { reason: "ImagePullBackOff", message: 'Back-off pulling image "typo"' } };
  const containerStatuses = [
    { name: "web", image: "typo", imageID: "", ready: false, restartCount: 0, state },
  ];
  const pod = await waitFor(
    async () => (await plane.kubectl(["get", "pods", "-n", namespace, "-o", "name"])).trim() || undefined,
    { timeout: { seconds: 60 } },
  );
  const conditions = [{ type: "PodScheduled", status: "True" }];
  await patch(pod, { status: { conditions, containerStatuses } }, "--subresource=status");
  const cause = await waitFor(
    async () => {
      const { causes } = await ask("explain", { controller: "note", namespace, name: "web" });
      return causes.find(({ message }) => message.includes("typo"));
    },
    { timeout: { seconds: 60 } },
  );
  await editor.see(row(/\/web.*Waiting/));
  await find("/web");
  await editor.see(editor.page.getByRole("treeitem", { name: describeRootCause(cause, namespace) }));
  await editor.screenshot("root-cause");

  const web = "notes.watch.example.com/web";
  await patch(web, { metadata: { finalizers: ["example.com/backup"] } });
  await plane.kubectl(["delete", web, "-n", namespace, "--wait=false"]);
  await editor.see(row(/\/web.*Being deleted, held by example\.com\/backup/));
  await patch(web, { metadata: { finalizers: null } });
  await row("/web").waitFor({ state: "detached" });
});

test("a save that throws as it loads shows in the tree, the status bar, an object's tail and on its line", async () => {
  await tail("/empty");
  await logged(/Saw mended[^]*Ready/);
  writeFileSync(join(project, "src/operator.ts"), `// One\nthrow new Error("Half done");\n${SOURCE}`);
  await status("notes: 0 failing, last save did not load");
  await editor.see(row("The last save did not load"));
  await editor.see(row("The earlier code runs on"));
  await logged(/Half done/);
  await expect
    .poll(problems, PATIENT)
    .toContainEqual(expect.stringMatching("did not load.*Half done.*Ln 2,"));
});

test("after a crash nothing is green, rows say how old they are, and it shows in the tail and on its line", async () => {
  await tail("Everything");
  await expect.poll(greenIcons, PATIENT).toBeGreaterThan(0);
  await note("loose", "burst");
  await status("notes: crashed");
  await logged(/Operator notes crashed: RangeError: The note has burst/);
  await editor.see(row("The operator has crashed"));
  await editor.see(row(/\/hello.*as of .*Ready/));
  await expect.poll(greenIcons, PATIENT).toBe(0);
  // The code that crashed is from before the save that did not load, which has two more lines.
  const line = lineOf("has burst") + 2;
  await expect
    .poll(problems, PATIENT)
    .toContainEqual(expect.stringMatching(`crashed.*has burst.*Ln ${line},`));
  await row("RangeError: The note has burst").click();
  await status(`Ln ${line},`);
  await editor.screenshot("crash");

  await plane.kubectl(["delete", "notes.watch.example.com/loose", "-n", namespace]);
  writeFileSync(join(project, "src/operator.ts"), SOURCE);
  await problemsAre();
  await editor.see(editor.page.locator(".statusbar-item", { hasText: /notes: 0 failing\s*$/ }));
  await expect.poll(greenIcons, PATIENT).toBeGreaterThan(0);
});

test("an object's tail has each of its runs once, across a reload and then a new gateway", async () => {
  await editor.page.setViewportSize({ width: 1280, height: 1600 });
  await tail("/hello");
  await editor.page.locator(".part.panel .codicon-panel-maximize").click();
  await logged("Tailing Note");
  writeFileSync(join(project, "src/operator.ts"), SOURCE.replace("Saw", "Read"));
  await trimtab("build", { cwd: project });
  await logged(/Read two[^]*Ready/);
  const before = await runIds();
  await stop();
  await status("notes: not reachable");
  await editor.see(editor.page.getByText("The operator cannot be reached"));
  await editor.see(row(/\/hello.*as of /));

  await note("hello", "while away");
  await start(project, ["dist/operator.mjs"]);
  await logged(/Read while away[^]*Updated ConfigMap hello/);
  const shown = async () => [...(await log()).matchAll(/ (\w+-\d+) +Ready/g)].map(([, id]) => id);
  await waitFor(async () => (expect(await shown()).toEqual([...before, ...(await runIds())]), true));
  expect(await log()).not.toMatch(/Gap|empty/);
});

test("after Disconnect and Connect, an object's tail goes on with that object, and repeats nothing", async () => {
  await editor.command("Trimtab: Disconnect");
  await logged("No operator is connected");
  await note("empty", "unseen");
  await note("hello", "meanwhile");
  await editor.command("Trimtab: Connect");
  await editor.pick("pid");
  await logged(/No operator is connected.*\n--- Tailing Note \S+hello [^]*Read meanwhile/);
  expect((await log()).match(/Read while away/g)).toHaveLength(1);
  expect(await log()).not.toMatch(/Gap|unseen/);
});

test("a wrong token is a clear state, and with the right one a remote error lands on the workspace's line", async () => {
  await stop();
  await editor.page.setViewportSize({ width: 1280, height: 760 });
  cpSync(join(project, "dist"), join(image, "dist"), { recursive: true });
  await start(image, ["--enable-source-maps", "dist/operator.mjs"], {
    TRIMTAB_LEADER_ELECTION: "true",
    TRIMTAB_SHARD: "default",
  });
  const [{ url }] = await findGateways();
  const connectByAddress = async (address = url) => {
    await editor.command("Trimtab: Connect");
    await editor.pick("Enter an address");
    await editor.answer(address, "The gateway's address");
  };
  await connectByAddress();
  await giveToken("wrong");
  await status("wrong token");
  await editor.see(editor.page.getByText("The gateway refused the token"));
  // The tail has the paths of the image, which the picture should not.
  await editor.command("View: Toggle Panel Visibility");
  await editor.screenshot("wrong-token");
  await editor.page.getByRole("button", { name: "Enter Token" }).click();
  await giveToken("right");
  await status("notes: 0 failing");
  await note("empty", "");
  await expect
    .poll(problems, PATIENT)
    .toEqual([expect.stringMatching(`/empty is failing.*Ln ${THROWN_AT},.*own copy is ${image}`)]);

  // It is refused under another name, so that the status bar tells when the next connection stands.
  await connectByAddress(url.replace("127.0.0.1", "localhost"));
  await giveToken("wrong");
  await status("wrong token");
  // The token is kept, so it is not asked for again. This gateway allows no actions, and says so.
  await connectByAddress();
  await status("notes: 1 failing");
  await editor.command("Trimtab: Reconcile Now");
  await editor.pick("/empty");
  await editor.see(editor.page.locator(".notification-list-item", { hasText: "actions" }));

  await editor.command("Trimtab: Disconnect");
  await editor.see(editor.page.getByText("Disconnected."));
  await expect.poll(problems, PATIENT).toEqual([]);
});

test("Open Dashboard opens it in the browser, signed in", async () => {
  await editor.command("Trimtab: Connect");
  await editor.pick("pid");
  await status("notes: 1 failing");
  const opened = editor.page.context().waitForEvent("page");
  await editor.command("Trimtab: Open Dashboard");
  const dashboard = (await opened).locator("body");
  await expect.poll(() => dashboard.innerText(), PATIENT).toContain("A note needs some text");
});

test("it shows that the replica leads its shard, and when it no longer does, who has taken over", async () => {
  await editor.page.bringToFront();
  await status("notes: 1 failing (leader, shard default)");
  await editor.see(editor.page.getByText(/Replica \S+ leads shard default/));
  const patch = JSON.stringify({ spec: { holderIdentity: "other_1", leaseDurationSeconds: 3600 } });
  await plane.kubectl(["patch", "lease", "notes", "--type=merge", "-p", patch]);
  await status("notes: standby, shard default");
  await editor.see(editor.page.getByText("Runs happen on the leader, other_1"));
});

test("a watch that a compat operator begins while the editor is connected gets its branch", async () => {
  await stop();
  const source = `import Operator from "trimtab/compat";
    class Late extends Operator {
      async init() {
        process.on("SIGUSR2", () => this.watchResource("", "v1", "configmaps", async () => {}, "${namespace}"));
        await this.watchResource("watch.example.com", "v1", "notes", async () => {}, "${namespace}");
      }
    }
    await new Late().start();`;
  writeFileSync(join(project, "late.js"), source);
  await start(project, ["late.js"]);
  await editor.command("Trimtab: Connect");
  await editor.pick("late");
  await status("late: 0 failing");
  await editor.see(row(/^note/));
  operator?.kill("SIGUSR2");
  await editor.see(row(/^configmap/));
});

async function connectToContext() {
  await editor.command("Trimtab: Connect");
  await editor.pick(/trimtab.*https:\/\/127\.0\.0\.1:\d+ \(current\)/);
}

test("Connect to a context tells an identity without the right which rule it lacks", async () => {
  await stop();
  const rules = ON_CALL_RULES.slice(0, 1);
  cpSync((await plane.serviceAccount({ namespace: fleet.namespace, rules })).kubeconfig, kubeconfig);
  expect(relays()).toEqual([]);
  await connectToContext();
  const dialog = editor.page.locator(".monaco-dialog-box");
  await editor.see(dialog.filter({ hasText: 'resources: ["pods/portforward"]' }));
  await dialog.getByRole("button", { name: "OK" }).click();
});

test("picking a context is all that it takes to see a deployed operator, and which of its Pods cannot be reached", async () => {
  await fleet.jar("jam");
  cpSync(fleet.kubeconfig, kubeconfig);
  const metadata = { name: "other", namespace: fleet.namespace, labels: { [RUNS_LABEL]: "jugs" } };
  const other = {
    apiVersion: "v1",
    kind: "Pod",
    metadata,
    spec: { containers: [{ name: "a", image: "a" }] },
  };
  await plane.kubectl(["create", "-f", "-"], { input: other });
  await connectToContext();
  await editor.pick(fleet.name);
  await status(`${fleet.name} in trimtab: 0 failing`);
  await editor.see(row(/\/jam.*Ready/));
  const seePod = (name: string | RegExp) => editor.see(editor.page.getByRole("treeitem", { name }));
  await seePod(/^Pod \S+: standby/);

  const leader = await fleet.leader();
  await fleet.kill(leader);
  await seePod(`Pod ${await fleet.leader("default", leader)}: leader`);
  await seePod(`Pod ${leader}: unreachable`);
  await status(`${fleet.name} in trimtab: 0 failing, 1 of 2 Pods not reachable`);
  await editor.screenshot("pods");

  const opened = editor.page.context().waitForEvent("page");
  await editor.command("Trimtab: Open Dashboard");
  const dashboard = await opened;
  await expect.poll(() => dashboard.locator("body").innerText(), PATIENT).toContain(fleet.name);
  await dashboard.close();
}, 240_000);

test("the command that reaches a context ends with Disconnect", async () => {
  expect(relays()).toHaveLength(1);
  await editor.command("Trimtab: Disconnect");
  await expect.poll(relays, PATIENT).toEqual([]);
});
