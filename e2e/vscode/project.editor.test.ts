// One journey, from an empty folder to a breakpoint. Each test builds on those before it.
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findGateways } from "@trimtab/protocol/node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { root } from "../import/project.ts";
import { emptyFolder, run } from "../package/checkout.ts";
import { type Editor, openEditor } from "../support/editor.ts";
import { plane } from "../support/plane.ts";

const scratch = emptyFolder();
// A shell would trip over this name.
const folder = join(scratch, "it's a $folder", "shop");
const GROUP = "scaffolded.example.com";
const PLANNED = "planned-carts";
const RESOURCE = "src/resources/cart.ts";
const read = (path: string) => readFileSync(join(folder, path), "utf8");
const has = (path: string) => existsSync(join(folder, path));
const change = (path: string, from: string, to: string) =>
  writeFileSync(join(folder, path), read(path).replace(from, to));
const eventually = <T>(get: () => T) => expect.poll(get, { timeout: 60_000 });

let editor: Editor;
const see = (selector: string, hasText: string | RegExp) =>
  editor.see(editor.page.locator(selector).filter({ hasText }));
const click = (selector: string, hasText: string | RegExp) =>
  editor.page.locator(selector).filter({ hasText, visible: true }).first().click();
const problems = async () => (await editor.problems()).join("\n");

beforeAll(async () => {
  mkdirSync(folder, { recursive: true });
  editor = await openEditor(folder, {
    env: { KUBECONFIG: plane.kubeconfig, TRIMTAB_GATEWAYS: join(scratch, "gateways") },
    // Once a terminal has scrolled, its first line would be repeated in a second one above it.
    settings: { "trimtab.nodePath": process.execPath, "terminal.integrated.stickyScroll.enabled": false },
    builtIn: ["yaml", "typescript-basics", "ms-vscode.js-debug"],
    shared: plane.folder,
  });
}, 300_000);
afterAll(() => editor?.close());

async function describeResource(kind: string, fields: string) {
  await editor.answer(GROUP, "The API group");
  await editor.answer(kind, "The kind");
  await editor.pick("Namespaced");
  await editor.answer(fields, "The fields");
}

async function addWebhook() {
  await editor.command("Trimtab: New Webhook");
  await editor.pick("This project's");
  await editor.answer("cart", "The webhook's name");
  await editor.see(editor.page.locator('.monaco-editor.focused[data-uri$="/webhooks/cart.ts"]'));
}

test("outside a project, a new resource is a CRD in YAML", async () => {
  await editor.command("Trimtab: New Custom Resource");
  await describeResource("Plain", "size:integer");
  await see(".tab.active", `plains.${GROUP}.yaml`);
  expect(read(`crds/plains.${GROUP}.yaml`)).toContain("kind: CustomResourceDefinition");
  await editor.command("View: Close All Editors");
  for (const name of ["crds", "samples"]) rmSync(join(folder, name), { recursive: true });
});

test("the walkthrough leads to a new project, which says when Trimtab is not installed", async () => {
  // In a narrow editor, a step has no page beside it.
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.command("Welcome: Open Walkthrough...");
  await editor.pick("Your First Operator");
  await see(".getting-started-step", "Stop at a breakpoint");
  const page = editor.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  await editor.see(page.getByText("src/resources/"));
  await editor.screenshot("walkthrough");
  await click(".getting-started-step .monaco-button", "New Operator Project");
  await editor.answer(root, "Where is Trimtab?");
  await editor.answer("shop", "The operator's name");
  await describeResource("Cart", "owner:string, limit:integer:optional");
  await see(".tab.active", "cart.ts");
  await eventually(problems).toContain("Run npm install");

  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/trimtab"));
  for (const name of ["vitest", "@types"]) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name));
  }
  writeFileSync(join(folder, "package-lock.json"), "{}");
  await eventually(problems).not.toContain("Run npm install");
  await editor.command("View: Toggle Panel Visibility");
  await editor.page.keyboard.press("Control+b");
}, 240_000);

test("the preview of a CRD follows a file that the module imports", async () => {
  await click(".codelens-decoration a", "Preview CRD");
  const preview = async () => (await editor.lines(".editor-group-container:not(.active)")).join("\n");
  await eventually(preview).toContain(`name: carts.${GROUP}`);
  await editor.screenshot("crd-preview");

  writeFileSync(join(folder, "src/names.ts"), 'export const short = "ca";\n');
  change(RESOURCE, "\n\n", '\nimport { short } from "../names.ts";\n\n');
  change(RESOURCE, "  scope:", "  shortNames: [short],\n  scope:");
  await eventually(preview).toContain("- ca");
  change("src/names.ts", '"ca"', '"trolley"');
  await eventually(preview).toContain("- trolley");
});

test("what a CRD cannot express is on its field, and what is thrown is on its line", async () => {
  // A new window, which has to find the project by itself.
  await editor.openFolder(folder);
  await editor.activated();
  await editor.command("View: Close All Editor Groups");
  await editor.open(RESOURCE);
  const line = read(RESOURCE).split("owner:")[0]!.split("\n").length;
  await see(".codelens-decoration a", "Preview CRD");
  await editor.page.locator(".view-line", { hasText: "owner:" }).getByText("string").dblclick();
  await editor.page.keyboard.insertText("bigint");
  await editor.page.keyboard.press("Control+s");
  await eventually(problems).toMatch(new RegExp(`spec\\.owner: .*\\[Ln ${line}, Col 5\\]`));
  await editor.screenshot("schema-problem");

  change(RESOURCE, "owner: z.bigint()", "owner: z.string()");
  change("src/names.ts", "\n", '\nthrow new Error("No names today");\n');
  await eventually(problems).toMatch(/names\.ts.*\n.*No names today.*\[Ln 2,/);
  change("src/names.ts", 'throw new Error("No names today");', "");
  await eventually(problems).not.toMatch(/No names today|spec\.owner/);
}, 240_000);

test("a sample takes a free name, and is checked against the TypeScript", async () => {
  await click(".codelens-decoration a", "Create sample");
  await see(".tab.active", "cart-2.yaml");
  expect(read("samples/cart-2.yaml")).toContain("owner: example");
  change("samples/cart-2.yaml", "limit:", "limmit:");
  await eventually(problems).toContain("limmit");
  change("samples/cart-2.yaml", "limmit:", "limit:");
});

test("the README's operator in one file is no problem, and its resource is known", async () => {
  const [, code] = /```ts\n(\/\/ operator\.mjs.*?)```/s.exec(readFileSync(join(root, "README.md"), "utf8"))!;
  writeFileSync(join(folder, "src/greeter.ts"), `${code}export { Greeting };\n`);
  await editor.open("src/greeter.ts");
  await click(".codelens-decoration a", "Preview CRD");
  await see(".tab.active", "greetings.example.com.yaml");
  expect(await problems()).not.toMatch(/greeter|process\.exit/);
  await editor.command("View: Close All Editor Groups");
  rmSync(join(folder, "src/greeter.ts"));
});

test("a CRD is applied after its cluster was named", async () => {
  await editor.open(RESOURCE);
  await click(".codelens-decoration a", "Apply to cluster");
  const server = await plane.kubectl(["config", "view", "--minify", "-o", "jsonpath={..server}"]);
  await see(".monaco-dialog-box", `trimtab, at ${server}`);
  const stored = () => plane.kubectl(["get", "crd", `carts.${GROUP}`, "--ignore-not-found", "-o", "name"]);
  expect(await stored()).toBe("");
  await click(".monaco-dialog-box .monaco-button", "Apply");
  await see(".notification-toast", `carts.${GROUP} created`);
  expect(await stored()).toContain("carts");
  await editor.command("Notifications: Clear All Notifications");
});

async function plan() {
  await editor.command("Trimtab: Plan Against Cluster");
  await editor.pick(/trimtab.*https:\/\/127\.0\.0\.1:\d+ \(current\)/);
  await editor.answer(PLANNED, "The namespace to plan in trimtab");
}

test("a plan lists its groups, and opens a write's diff and its line", async () => {
  const carts = ["a", "b"].map((name) => ({
    ...{ apiVersion: `${GROUP}/v1`, kind: "Cart", metadata: { name, namespace: PLANNED } },
    spec: { owner: "ada" },
  }));
  const items = [{ apiVersion: "v1", kind: "Namespace", metadata: { name: PLANNED } }, ...carts];
  writeFileSync(join(scratch, "carts.json"), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  await plane.kubectl(["create", "-f", join(scratch, "carts.json")]);

  await plan();
  await see(".pane .monaco-list-row", "2 of 2 objects would change");
  await see(".pane .message", new RegExp(`Context trimtab at https://.*only namespace ${PLANNED}`));
  await click(".pane .monaco-list-row", "2 Carts: ConfigMap created");
  await see(".tab.active", "Plan: Create ConfigMap a-cart");
  await eventually(async () => (await editor.lines(".editor.modified")).join("\n")).toContain(
    '"owner":"ada"',
  );
  await editor.screenshot("plan");

  const write = editor.page.locator(".pane .monaco-list-row", { hasText: "Create ConfigMap a-cart" });
  await write.hover();
  await write.getByRole("button", { name: "Go to Source" }).click();
  const line = read("src/controllers/cart.ts").split("ctx.apply(")[0]!.split("\n").length;
  await see(".tab.active", "cart.ts");
  await see(".statusbar-item", `Ln ${line}, Col 1`);
  expect(await plane.kubectl(["get", "configmaps", "-n", PLANNED, "-o", "name"])).not.toContain("cart");
});

test("a plan that cannot be made says why, and one that hangs can be cancelled", async () => {
  const before = read("src/operator.ts");
  const startWith = (code: string) => writeFileSync(join(folder, "src/operator.ts"), `${code}\n${before}`);
  startWith('throw new Error("No plan today");');
  await plan();
  await see(".notification-toast", /No plan was made.*No plan today/s);
  expect(await editor.page.locator(".pane .monaco-list-row", { hasText: "2 Carts" }).count()).toBe(0);
  await editor.command("Notifications: Clear All Notifications");

  startWith("console.log(`Stuck in ${process.pid}.`); await new Promise(() => setInterval(() => {}, 1000));");
  await plan();
  const progress = editor.page.locator(".notification-toast", {
    hasText: /Planning against trimtab: Stuck in/,
  });
  const pid = Number(/Stuck in (\d+)/.exec(await progress.innerText())![1]);
  await progress.getByRole("button", { name: "Cancel" }).click();
  await eventually(() => existsSync(`/proc/${pid}`)).toBe(false);
  startWith("");
  await editor.command("View: Close All Editors");
  await editor.open(RESOURCE);
});

test("a new resource is checked as it is typed, and one undo takes it back", async () => {
  const before = read("src/operator.ts");
  await editor.command("Trimtab: New Custom Resource");
  await editor.page.mouse.move(0, 400);
  await editor.answer(GROUP, "The API group");
  await see(".quick-input-widget", "The kind");
  await editor.page.keyboard.type("Cart");
  await see(".quick-input-widget", "defines Cart already");
  await editor.screenshot("new-resource");
  await editor.answer("Refund");
  await editor.pick("Namespaced");
  await editor.answer("amount:number", "The fields");
  await editor.see(editor.page.locator('.monaco-editor.focused[data-uri$="/resources/refund.ts"]'));
  const files = ["src/resources/refund.ts", "src/controllers/refund.ts", "samples/refund.yaml"];
  const state = () => [...files, "test/refund-controller.test.ts"].map(has);
  expect(state()).toEqual([true, true, true, true]);
  expect(read("src/operator.ts")).toContain("refundController");

  await editor.page.keyboard.press("Control+z");
  await eventually(state).toEqual([false, false, false, false]);
  await eventually(() => read("src/operator.ts")).toBe(before);
});

test("a new webhook is wired in, and one undo takes it back", async () => {
  const before = read("src/operator.ts");
  await addWebhook();
  const state = () => ["src/webhooks/cart.ts", "test/cart-webhook.test.ts"].map(has);
  expect(state()).toEqual([true, true]);
  expect(read("src/operator.ts")).toContain("webhooks: [cartWebhook]");
  expect(read("test/cart-webhook.test.ts")).toContain("owner:");

  await editor.page.keyboard.press("Control+z");
  await eventually(state).toEqual([false, false]);
  await eventually(() => read("src/operator.ts")).toBe(before);
});

test("Start Dev reconciles the sample of a resource that is added while it runs, and the project compiles", async () => {
  await addWebhook();
  await editor.command("Trimtab: Start Dev");
  const terminal = () => editor.page.locator(".xterm-rows:visible").innerText();
  await editor.see(editor.page.locator(".xterm-rows:visible"));
  await editor.command("View: Toggle Maximized Panel");
  await eventually(terminal).toMatch(/KUBECONFIG=\S+/);
  const kubeconfig = /KUBECONFIG='?([^\s']+)/.exec(await terminal())![1]!;
  await editor.command("View: Toggle Maximized Panel");

  await editor.command("Trimtab: New Custom Resource");
  await describeResource("Coupon", "code:string, tags:list");
  await editor.see(editor.page.locator('.monaco-editor.focused[data-uri$="/resources/coupon.ts"]'));
  await run(folder, [process.execPath, join(root, "node_modules/typescript/bin/tsc")]);
  await editor.command("View: Toggle Maximized Panel");
  await eventually(terminal).toMatch(/Coupon default\/example/);
  const wait = ["wait", "coupon/example", "--for=condition=Ready", "--timeout=45s"];
  await run(folder, [plane.binaries.kubectl, "--kubeconfig", kubeconfig, ...wait]);
  expect(await terminal()).not.toContain("was not applied");
  await editor.command("View: Toggle Maximized Panel");
}, 240_000);

test("the debugger stops in reconcile, and again after a reload", async () => {
  const controller = "src/controllers/coupon.ts";
  await editor.open(controller);
  await click(".view-line", /await.ctx\.prune/);
  await editor.page.keyboard.press("F9");
  await editor.command("Trimtab: Debug Operator");
  await click(".monaco-dialog-box .monaco-button", "Stop and Debug");
  const name = (value: string) => see(".debug-variables .monaco-list-row", value);
  await name("'example-coupon'");
  // The gateway is in the parent, which runs on. It is a new one, which the extension has to find again.
  await see(".statusbar-item", "shop: not answering");
  // Both show paths, and the terminal a token, which the picture should not.
  await click(".pane-header .title", "Call Stack");
  await editor.command("View: Toggle Panel Visibility");
  await editor.screenshot("debug-operator");

  await editor.page.keyboard.press("F5");
  change(controller, "-coupon`", "-reloaded`");
  await name("'example-reloaded'");
}, 240_000);

test("Start Dev during Debug Operator asks first, and starts no second operator", async () => {
  await editor.command("Trimtab: Start Dev");
  await see(".monaco-dialog-box", "Stop debugging the operator?");
  await click(".monaco-dialog-box .monaco-button", "Cancel");
  expect(await findGateways(join(scratch, "gateways"))).toHaveLength(1);
});

test("the walkthrough has ticked the steps that were done from the palette, before it was opened", async () => {
  await editor.command("Welcome: Open Walkthrough...");
  await editor.pick("Your First Operator");
  await eventually(() => editor.page.locator(".getting-started-step .codicon.complete").count()).toBe(5);
});
