// A Go operator's repository, which has CRDs in YAML and nothing of Trimtab's.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Editor, openEditor } from "../support/editor.ts";
import { plane } from "../support/plane.ts";

const CRD_FILE = "config/crd/bases/example.com_websites.yaml";
const CRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: websites.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Website, plural: websites }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: self.replicas <= self.maxReplicas
                  message: replicas must not be above maxReplicas
              properties:
                image: { type: string, description: The container image to serve. }
                replicas: { type: integer, default: 1, description: How many pods serve the site. }
                maxReplicas: { type: integer, default: 5 }
                tier: { type: string, enum: [Free, Premium] }
`;
const REQUIRED = /other\.yaml.*\n.*required field "image"/;
const head = (name: string) =>
  `apiVersion: example.com/v1\nkind: Website\nmetadata:\n  name: ${name}\nspec:\n`;

const root = mkdtempSync(join(tmpdir(), "trimtab-yaml-"));
const operator = join(root, "website-operator");
let editor: Editor;

function write(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

function git(...args: string[]) {
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"];
  execFileSync("git", [...settings.flatMap((it) => ["-c", it]), ...args], { cwd: operator });
}

const poll = <T>(read: () => T) => expect.poll(read, { timeout: 60_000 });
const problems = () => poll(async () => (await editor.problems()).join("\n"));
const text = () => poll(async () => (await editor.lines()).join("\n"));
const see = (selector: string, hasText: string) =>
  editor.see(editor.page.locator(selector).filter({ hasText }));
const press = (key: string) => editor.page.keyboard.press(key);

async function goTo(line: number, column: number) {
  // Left where the palette was, the mouse would raise a tab's tooltip.
  await editor.page.mouse.move(180, 500);
  await press("F1");
  await editor.answer(`:${line}:${column}`);
  await see(".statusbar-item", `Ln ${line}, Col ${column}`);
}

beforeAll(async () => {
  write(join(root, "unrelated"), {
    "compose.yaml": "services: {}\n",
    "deploy/app.yaml": "apiVersion: v1\nkind: Pod\n",
  });
  write(operator, {
    "go.mod": "module example.com/website\n",
    [CRD_FILE]: CRD,
    "node_modules/other/crd.yaml": CRD.replaceAll("example.com", "other.com"),
    "samples/wrong.yaml":
      `\uFEFF${head("blog")}  imgae: nginx\n---\n${head("shop")}  replicas: 9\n`.replaceAll("\n", "\r\n"),
    "new.yaml": "",
    "samples/half.yaml": `${head("docs")}  replicas: 2\n  ti`,
    "samples/other.yaml": `${head("a").replace("example", "other")}  nope: 1\n---\n${head("b")}  last: 1\n`,
  });
  git("init", "--quiet");
  git("add", "config");
  git("commit", "--quiet", "-m", "Add the CRD");
  // The last is there to be activated when the start has finished.
  const builtIn = ["yaml", "typescript-basics", "merge-conflict"];
  editor = await openEditor(join(root, "unrelated"), { builtIn, shared: plane.folder });
}, 300_000);

afterAll(async () => {
  await editor?.close();
  rmSync(root, { recursive: true, force: true });
});

test("it stays inactive in a workspace of other YAML", async () => {
  await editor.open("deploy/app.yaml");
  // This event comes once every workspaceContains has been answered.
  await poll(() => editor.hostLog()).toContain("onStartupFinished");
  expect(editor.hostLog()).not.toContain("_doActivateExtension trimtab.trimtab");
});

test("a misspelt field and a broken CEL rule are underlined, and the field is mended", async () => {
  await editor.openFolder(operator);
  await editor.activated();
  await editor.open("samples/wrong.yaml");
  await problems().toMatch(/Unknown field "imgae"\. Did you mean "image"\?.*\[Ln 6, Col 3\]/);
  await problems().toMatch(/replicas must not be above maxReplicas.*\[Ln 12, Col 1\]/);
  await poll(() => editor.page.locator(".squiggly-error").count()).toBe(2);
  expect(editor.hostLog()).toMatch(/_doActivateExtension trimtab\.trimtab.*workspaceContains/);

  await goTo(6, 4);
  // VS Code asks for fixes by itself 250 ms after the cursor moves, and that cancels a request that is still open.
  await editor.see(
    editor.page.locator(".lightBulbWidget, [class*=codicon-gutter-lightbulb]").filter({ visible: true }),
  );
  await press("Control+.");
  await see(".action-widget .monaco-list-row", "Change to image");
  await editor.screenshot("manifest-errors");
  await press("Enter");
  await text().toContain("  image: nginx");
  await problems().not.toContain("imgae");
}, 240_000);

test("completion offers a field and its values in a half-typed file, which has one problem", async () => {
  await editor.open("samples/half.yaml");
  await problems().toMatch(/not valid YAML.*Put a colon.*\[Ln 7, /);
  await goTo(7, 5);
  await press("Control+Space");
  await see(".suggest-widget .monaco-list-row.focused", "tier");
  await press("Enter");
  await see(".suggest-widget .monaco-list-row", "Premium");
  expect(await editor.page.locator(".suggest-widget .monaco-list-row").count()).toBe(2);
  await editor.screenshot("manifest-completion");
  await press("Enter");
  await text().toContain("  tier: Free");
  await problems().not.toContain("not valid YAML");
});

test("a field is described on hover, and leads to its definition", async () => {
  await goTo(6, 5);
  await editor.command("Show or Focus Hover");
  await editor.page.mouse.move(180, 500);
  await see(".monaco-hover", "How many pods serve the site.");
  await editor.screenshot("manifest-hover");
  await press("Escape");
  await press("F12");
  await see(".tab.active", "example.com_websites.yaml");
  await see(".statusbar-item", "Ln 24, Col 17");
});

test("an unsaved CRD is linted, compared with HEAD, and used for manifests even while it is broken", async () => {
  await goTo(26, 50);
  await editor.page.keyboard.insertText("X");
  await problems().toMatch(/Breaks the version in git HEAD.*Free/);
  await problems().toMatch(/Must be one of .*X.*not "Free"/);
  await goTo(20, 42);
  await editor.page.keyboard.insertText("<");
  await problems().toMatch(/This rule is not CEL.*\[Ln 20, /);
  await editor.screenshot("crd-lint");
  await press("Backspace");

  await goTo(3, 1);
  await editor.page.keyboard.insertText("\t");
  await problems().toContain("not valid YAML");
  await editor.open("samples/other.yaml");
  await problems().toContain('Unknown field "last"');
  await problems().not.toContain("nope");
  await editor.open(CRD_FILE);
  await press("Backspace");
  await problems().toContain("git HEAD");
});

test("a CRD is offered snippets", async () => {
  await goTo(27, 1);
  await editor.page.keyboard.insertText(`${" ".repeat(16)}crd-en`);
  await press("Control+Space");
  await see(".suggest-widget .monaco-list-row.focused", "crd-enum");
  await press("Enter");
  await text().toContain(`\n${" ".repeat(18)}enum: [Fast, Safe]`);
  await press("Escape");
  await problems().toContain("git HEAD");
});

test("a commit ends the warning", async () => {
  await press("Control+s");
  await poll(() => readFileSync(join(operator, CRD_FILE), "utf8")).toContain("X");
  git("commit", "--quiet", "-am", "Rename a tier");
  await problems().not.toContain("git HEAD");
});

test("a CRD is converted to TypeScript, in a file that is named after its kind", async () => {
  await editor.command("Trimtab: Convert to TypeScript");
  await editor.page.mouse.move(180, 500);
  await text().toContain("export const Website = defineResource(");
  await editor.screenshot("crd-convert");
  const converted = join(operator, dirname(CRD_FILE), "website.ts");
  await see(".tab.active", "website.ts");
  expect(existsSync(converted)).toBe(false);
  await press("Control+s");
  await poll(() => existsSync(converted) && readFileSync(converted, "utf8")).toContain("defineResource(");
});

test("a kind goes with its folder, and comes with a new file", async () => {
  rmSync(join(operator, "config"), { recursive: true });
  await problems().not.toContain('Unknown field "last"');
  write(operator, { "api/site.yaml": CRD });
  await problems().toContain('Unknown field "last"');
});

test("of a CRD that is both in a chart and in config/crd, the older copy does not win", async () => {
  rmSync(join(operator, "api"), { recursive: true });
  await problems().not.toContain('Unknown field "last"');
  write(operator, { "charts/site/crds/site.yaml": CRD });
  await problems().toContain('Unknown field "last"');
  const fields = "required: [image]\n              properties:\n                last: { type: integer }";
  write(operator, { "config/crd/site.yaml": CRD.replace(/properties:(?=\n +image)/, fields) });
  await problems().toMatch(REQUIRED);
  await problems().not.toContain('Unknown field "last"');
});

test("a file that a kustomization lists as a patch may leave out what is required, whatever its name", async () => {
  write(operator, { "prod/kustomization.yaml": "patches:\n  - path: ../samples/other.yaml\n" });
  await problems().not.toMatch(REQUIRED);
  rmSync(join(operator, "prod"), { recursive: true });
  await problems().toMatch(REQUIRED);
});

test("an empty file is offered a whole CRD", async () => {
  await editor.open("new.yaml");
  await editor.page.keyboard.insertText("crd");
  await press("Control+Space");
  await see(".suggest-widget .monaco-list-row.focused", "A CRD with");
  await press("Enter");
  await text().toContain("name: widgets.example.com");
});
