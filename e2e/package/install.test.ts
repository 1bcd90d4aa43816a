import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync, transformSync } from "esbuild";
import { publint } from "publint";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { emptyFolder, freshClone, lendBuilds, lendPackages, run, SLOW } from "./checkout.ts";
import { journey } from "./journey.ts";

const clone = await freshClone();
const example = readFileSync(join(clone, "examples/website/src/operator.ts"), "utf8");
const tarballs = emptyFolder();
const [fromTarball, fromGit, home] = [emptyFolder(), emptyFolder(), emptyFolder()];
const tarball = () => join(tarballs, readdirSync(tarballs)[0]!);

const MAIN = `
import { isReady } from "trimtab";
import { attachControlPlane } from "trimtab/testing";
import operator, { Website } from "./operator.mjs";

const plane = await attachControlPlane(process.argv[2]);
await plane.clientCertificate({ username: "loads-the-certificate-library" });
await plane.install(...operator.resources);
const namespace = await plane.namespace();
await operator.start({ kubeconfig: plane.kubeconfig, namespaces: [namespace] });
await plane.client.create(Website, { metadata: { name: "packed" }, spec: { html: "Hi" } }, { namespace });
const { status } = await plane.waitFor(Website, "packed", { namespace, until: isReady });
await operator.stop();
await plane.stop();
console.log("Ready at", status.url);
`;

// Prints the gateway's page, and the status of each file that it names.
const SERVE = `
import { gateway } from "trimtab/gateway";

const plugin = gateway({ port: 0 });
let url;
const log = { info: (line) => (url = /http:[/\\d.:]+\\d/.exec(line)[0]) };
plugin.start({ name: "packed", log, subscribe() {} }).then(async () => {
  const page = await (await fetch(url)).text();
  const files = {};
  for (const [, name] of page.matchAll(/(?:src|href)="(.+?)"/g)) {
    files[name] = (await fetch(new URL(name, url))).status;
  }
  console.log(JSON.stringify({ page, files }));
  await plugin.stop();
});
`;

// Were a declaration not to resolve, its types would be `any`, and these errors would not come.
const MISUSE = `
import { defineResource, type ObjectOf, z } from "trimtab";
import Operator from "trimtab/compat";
import { ConfigMap } from "trimtab/kinds";
import { Container, PodTemplateSpec } from "trimtab/schemas";
import { metrics } from "trimtab/telemetry";
import { startControlPlane } from "trimtab/testing";
import type { Website } from "./operator.js";

// @ts-expect-error
export const html: ObjectOf<typeof Website>["spec"]["html"] = 1;
const plane = await startControlPlane();
// @ts-expect-error
await plane.waitFor(ConfigMap, "a", { until: (map) => map.spec });
// @ts-expect-error
metrics({ port: "8080" });
export const spec = z.object({ template: PodTemplateSpec, sidecar: Container.partial() });
export const App = defineResource({ group: "example.com", version: "v1", kind: "App", spec });
// @ts-expect-error
PodTemplateSpec.default({ sepc: {} });
export class Notes extends Operator {
  protected async init() {
    await this.watchResource("a.b", "v1", "notes", async ({ object }) => void object.status?.phase);
    // @ts-expect-error
    await this.k8sApi.readNamespace("in the style of 0.x");
  }
}
`;

async function install(project: string, spec: string): Promise<void> {
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await run(project, ["npm", "install", spec]);
}

// It takes longest and needs only the commit, so it goes on beside everything else.
const installingFromGit = install(fromGit, `git+${pathToFileURL(clone).href}`);
const settled = installingFromGit.catch(() => {});
afterAll(() => settled, SLOW);

beforeAll(async () => {
  // The install from git is the one that runs `npm install` in a checkout with no packages and no build.
  await lendPackages(clone);
  lendBuilds(clone);
  await run(clone, ["npm", "install"]);
  writeFileSync(join(clone, "dist/chunks/of-another-build.js"), "");
  await run(clone, ["npm", "pack", "--pack-destination", tarballs]);
  await install(fromTarball, tarball());
}, SLOW);

test("after npm install, the checkout itself is the package", async () => {
  const script = 'console.log(typeof (await import("trimtab")).createOperator)';
  for (const folder of [clone, join(clone, "examples/website")]) {
    expect(await run(folder, ["node", "--input-type=module", "--eval", script])).toBe("function\n");
  }
});

test("the tarball holds only built code", async () => {
  const files = (await run(tarballs, ["tar", "-tzf", tarball()])).trim().split("\n");
  const allowed =
    /^package\/(package\.json|README\.md|CHANGELOG\.md|LICENSE|dist\/.*\.(js|js\.map|d\.ts)|dist\/dashboard\/(LICENSES\.md|.*\.(html|css|svg|woff2)))$/;

  expect(files).toEqual(
    expect.arrayContaining(["package/dist/index.js", "package/CHANGELOG.md", "package/dist/index.js.map"]),
  );
  expect(files.filter((file) => !allowed.test(file) || /\.test|node_modules/.test(file))).toEqual([]);
  expect(files).not.toContain("package/dist/chunks/of-another-build.js");
});

test("the dashboard comes with the licences of its libraries and fonts", async () => {
  const licences = await run(tarballs, ["tar", "-xzOf", tarball(), "package/dist/dashboard/LICENSES.md"]);
  for (const part of ["## react-dom", "## @fontsource-variable/", "SIL OPEN FONT LICENSE"]) {
    expect(licences).toContain(part);
  }
});

test("publint has nothing to say", async () => {
  const { buffer } = new Uint8Array(readFileSync(tarball()));
  expect((await publint({ pack: { tarball: buffer }, level: "suggestion" })).messages).toEqual([]);
});

test("the lockfile holds no download address", () => {
  expect(readFileSync(join(clone, "package-lock.json"), "utf8")).not.toMatch(/"resolved": "[a-z+]+:/);
});

test("from the tarball, a new project is tested, developed, deployed and built", { timeout: SLOW }, () =>
  journey(join(fromTarball, "node_modules/.bin/trimtab"), home),
);

describe.each([
  { source: "the tarball", project: fromTarball, installing: undefined },
  { source: "a git URL", project: fromGit, installing: installingFromGit },
])("installed from $source", { timeout: SLOW }, ({ project, installing }) => {
  const write = (name: string, text: string) => writeFileSync(join(project, name), text);
  beforeAll(() => installing, SLOW);

  test("the command is there", async () => {
    const command = join(project, "node_modules/.bin/trimtab");
    expect(await run(project, [command, "record", "--help"])).toContain("Examples:");
  });

  const serve = async (folder: string, file: string) =>
    JSON.parse(await run(folder, ["node", file], { TRIMTAB_GATEWAYS: join(folder, "gateways") }));

  test("the gateway serves the dashboard", async () => {
    write("serve.mjs", SERVE);
    const { page, files } = await serve(project, "serve.mjs");
    expect(page).toMatch(/<script type="module".* src="\.\/assets\//);
    expect(new Set(Object.values(files))).toEqual(new Set([200]));
  });

  const elsewhere = emptyFolder();
  test.each(["esm", "cjs"] as const)(
    "bundled into one %s file, it starts with no dashboard",
    async (format) => {
      const outfile = join(elsewhere, format === "esm" ? "bundle.mjs" : "bundle.cjs");
      const stdin = { contents: SERVE, resolveDir: project };
      buildSync({ stdin, outfile, format, bundle: true, platform: "node", logLevel: "error" });
      expect((await serve(elsewhere, outfile)).page).toContain("no dashboard");
    },
  );

  test("the example runs from an .mjs file, and its process then ends by itself", async () => {
    write("operator.mjs", transformSync(example, { loader: "ts" }).code);
    write("main.mjs", MAIN);
    expect(await run(project, ["node", "main.mjs", plane.folder])).toContain("Ready at http://packed.");
  });
});

// So whatever compiles against the one, or is made by it, holds for the other.
test("a git URL installs the same files and packages as the tarball", { timeout: SLOW }, async () => {
  await installingFromGit;
  await run(home, ["diff", "-r", ...[fromTarball, fromGit].map((it) => join(it, "node_modules/trimtab"))]);
  const packagesOf = (project: string) =>
    Object.entries<{ version?: string }>(
      JSON.parse(readFileSync(join(project, "package-lock.json"), "utf8")).packages,
    ).map(([path, { version }]) => `${path}@${version}`);
  expect(packagesOf(fromGit)).toEqual(packagesOf(fromTarball));
});

test.each([
  { module: "nodenext", moduleResolution: "nodenext", skipLibCheck: false },
  { module: "esnext", moduleResolution: "bundler", skipLibCheck: true },
])("the example type-checks from a .ts file under $moduleResolution", { timeout: SLOW }, async (options) => {
  const write = (name: string, text: string) => writeFileSync(join(fromTarball, name), text);
  write("operator.ts", example);
  write("misuse.ts", MISUSE);
  // With declarations on, every inferred type must also be nameable through the package's exports.
  const compilerOptions = { ...options, strict: true, target: "es2022", noEmit: true, declaration: true };
  write("tsconfig.json", JSON.stringify({ compilerOptions }));
  // The compiler that a new project gets, and not the native one that checks this repository.
  expect(await run(fromTarball, ["node", join(clone, "node_modules/typescript/bin/tsc")])).toBe("");
});
