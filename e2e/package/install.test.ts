import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { transformSync } from "esbuild";
import { publint } from "publint";
import { beforeAll, describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { emptyFolder, freshClone, run } from "./checkout.ts";

const SLOW = 300_000;
const clone = await freshClone();
const example = readFileSync(join(clone, "examples/website/src/operator.ts"), "utf8");
const tarballs = emptyFolder();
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

// Were a declaration not to resolve, its types would be `any`, and these errors would not come.
const MISUSE = `
import type { ObjectOf } from "trimtab";
import { ConfigMap } from "trimtab/kinds";
import { startControlPlane } from "trimtab/testing";
import type { Website } from "./operator.js";

// @ts-expect-error
export const html: ObjectOf<typeof Website>["spec"]["html"] = 1;
const plane = await startControlPlane();
// @ts-expect-error
await plane.waitFor(ConfigMap, "a", { until: (map) => map.spec });
`;

beforeAll(async () => {
  await run(clone, ["npm", "install"]);
  await run(clone, ["npm", "pack", "--ignore-scripts", "--pack-destination", tarballs]);
}, SLOW);

test("after npm install, the checkout itself is the package", async () => {
  const script = 'console.log(typeof (await import("trimtab")).createOperator)';
  for (const folder of [clone, join(clone, "examples/website")]) {
    expect(await run(folder, ["node", "--input-type=module", "--eval", script])).toBe("function\n");
  }
});

test("the tarball holds only built code", async () => {
  const files = (await run(tarballs, ["tar", "-tzf", tarball()])).trim().split("\n");
  const allowed = /^package\/(package\.json|README\.md|LICENSE|dist\/.*\.(js|js\.map|d\.ts))$/;

  expect(files).toEqual(expect.arrayContaining(["package/dist/index.js", "package/dist/index.js.map"]));
  expect(files.filter((file) => !allowed.test(file) || /\.test|node_modules/.test(file))).toEqual([]);
});

test("publint has nothing to say", async () => {
  const { buffer } = new Uint8Array(readFileSync(tarball()));
  expect((await publint({ pack: { tarball: buffer }, level: "suggestion" })).messages).toEqual([]);
});

test("the lockfile holds no download address", () => {
  expect(readFileSync(join(clone, "package-lock.json"), "utf8")).not.toMatch(/"resolved": "[a-z+]+:/);
});

describe.each([
  { source: "the tarball", spec: tarball },
  { source: "a git URL", spec: () => `git+${pathToFileURL(clone).href}` },
])("installed from $source", { timeout: SLOW }, ({ spec }) => {
  const project = emptyFolder();
  const write = (name: string, text: string) => writeFileSync(join(project, name), text);
  beforeAll(async () => {
    write("package.json", '{ "type": "module" }');
    await run(project, ["npm", "install", spec()]);
  }, SLOW);

  test("the command is there", async () => {
    const command = join(project, "node_modules/.bin/trimtab");
    expect(await run(project, [command, "record", "--help"])).toContain("Examples:");
  });

  test("the example runs from an .mjs file, and its process then ends by itself", async () => {
    write("operator.mjs", transformSync(example, { loader: "ts" }).code);
    write("main.mjs", MAIN);
    expect(await run(project, ["node", "main.mjs", plane.folder])).toContain("Ready at http://packed.");
  });

  test.each([
    { module: "nodenext", moduleResolution: "nodenext", skipLibCheck: false },
    { module: "esnext", moduleResolution: "bundler", skipLibCheck: true },
  ])("the example type-checks from a .ts file under $moduleResolution", async (options) => {
    write("operator.ts", example);
    write("misuse.ts", MISUSE);
    // With declarations on, every inferred type must also be nameable through the package's exports.
    const compilerOptions = { ...options, strict: true, target: "es2022", noEmit: true, declaration: true };
    write("tsconfig.json", JSON.stringify({ compilerOptions }));
    expect(await run(project, [join(clone, "node_modules/.bin/tsc")])).toBe("");
  });
});
