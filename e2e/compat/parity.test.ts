import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ConfigMap } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import ts from "typescript";
import { expect, onTestFinished, test } from "vitest";
import { emptyFolder, run } from "../package/checkout.ts";
import { stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { crdFile } from "./crd.ts";

const folder = emptyFolder();
const source = readFileSync(join(import.meta.dirname, "notes-operator.cjs"), "utf8");

async function liveOneLife(from) {
  const s = await stage();
  const { crd, file, group, Note } = crdFile(folder);
  await plane.install(crd);
  const held = { finalizers: ["example.com/other"] };
  await s.create(Note, "early", { metadata: held, spec: { text: "one" } });

  const env = {
    ...process.env,
    KUBECONFIG: s.proxy.kubeconfig,
    CRD_FILE: file,
    NAMESPACE: s.namespace,
    TRIMTAB_GATEWAYS: join(folder, "gateways"),
  };
  const program = source.replace("@dot-i/k8s-operator", from);
  const child = spawn(process.execPath, ["--eval", program], {
    cwd: import.meta.dirname,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  const told = (pattern) =>
    waitFor(() => pattern.test(output), { description: `${pattern} from ${from}`, timeout: { seconds: 60 } });

  await Promise.all([told(/watching/), told(/early 1 .*patched/)]);
  await s.create(Note, "late", { spec: { text: "one" } });
  await told(/late 1 .*patched/);
  await s.patch(Note, "late", { spec: { text: "two" } });
  await told(/late 2 .*"patched","seen":"two"/);
  await s.create(ConfigMap, "map");
  await told(/ConfigMap map/);
  await s.delete(Note, "early");
  await told(/early 2 .*\["example.com\/other"\],true/);
  await s.delete(Note, "late");
  await told(/DELETED .* late/);

  const anonymous = (text) => text.replaceAll(group, "GROUP").replaceAll(s.namespace, "NAMESPACE");
  const lines = anonymous(output).trim().split("\n");
  // `init` goes on while the first events are handled, so where its line falls is a race.
  const events = [
    ...lines.filter((line) => line.startsWith("watching")),
    ...lines.filter((line) => !line.startsWith("watching")),
  ];
  const objects = (await s.list(Note)).map(({ metadata: { name, finalizers }, spec, status }) => ({
    name,
    finalizers,
    spec,
    status,
  }));
  return { s, Note, child, exited, told, events, objects };
}

test("one operator sees the same events and leaves the same objects on both, and ours outlives a cut", async () => {
  const [theirs, ours] = await Promise.all([
    liveOneLife("@dot-i/k8s-operator"),
    liveOneLife("trimtab/compat"),
  ]);
  expect(ours.events).toEqual(theirs.events);
  expect(ours.events).toEqual(
    expect.arrayContaining(["cleanup early", "cleanup late", "outdated: true Note"]),
  );
  expect(ours.objects).toEqual(theirs.objects);
  expect(ours.objects).toMatchObject([
    { name: "early", finalizers: ["example.com/other"], status: { seen: "one" } },
  ]);

  const outages = [theirs, ours].map(({ s }) => s.proxy.refuseConnections());
  expect(await theirs.exited).toEqual([1, null]);
  await ours.s.create(ours.Note, "meanwhile", { spec: { text: "one" } });
  await Promise.all(outages.map((outage) => outage.clear()));
  await ours.told(/meanwhile 1 .*patched/);
  // With its watches stopped, nothing keeps the process alive.
  ours.child.kill("SIGTERM");
  expect(await ours.exited).toEqual([0, null]);
});

const EXTEND =
  "class Mine extends Operator { async init() {} }; console.log(new Mine() instanceof Operator, ResourceEventType.Added)";
const IMPORT = `import Operator, { ResourceEventType } from "trimtab/compat"; ${EXTEND}`;
const compiled = ts.transpileModule(IMPORT, {
  compilerOptions: { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2020 },
});

test.concurrent.each([
  ["an ES module", "module", IMPORT],
  [
    "CommonJS",
    "commonjs",
    `const Operator = require("trimtab/compat"); const { ResourceEventType } = Operator; ${EXTEND}`,
  ],
  ["TypeScript that was compiled to CommonJS", "commonjs", compiled.outputText],
])("the class can be extended from %s", async (_, type, program) => {
  const words = ["node", `--input-type=${type}`, "--eval", program];
  expect(await run(import.meta.dirname, words, { KUBECONFIG: plane.kubeconfig })).toBe("true ADDED\n");
});
