// These use the built package, as the examples and generated tests do.
import { execFile } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { saveRecord, testSourceFor } from "@trimtab/protocol";
import { replay, waitFor } from "trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import backstage from "../../examples/backstage/src/operator.ts";
import website from "../../examples/website/src/operator.ts";
import { plane } from "../support/plane.ts";
import { expectAgreement, scratchFolder } from "./agreement.ts";

const root = join(import.meta.dirname, "../..");

async function recording(operator) {
  const namespace = await plane.namespace();
  const records = [];
  const note = (event) => void (event.type === "run-ended" && records.push(event.record));
  const silent = () => undefined;
  onTestFinished(() => operator.stop());
  await operator.start({
    kubeconfig: plane.kubeconfig,
    namespaces: [namespace],
    installCrds: true,
    logger: { debug: silent, info: silent, warn: silent, error: silent },
    plugins: [{ name: "records", start: (host) => void host.subscribe(note) }],
  });
  await operator.ready();
  return {
    records,
    kubectl: (...words) => plane.kubectl(["--namespace", namespace, ...words]),
    first: (outcome) => waitFor(() => records.find((record) => record.outcome === outcome)),
  };
}

test.each([
  { name: "website", operator: website, sample: "hello" },
  { name: "backstage", operator: backstage, sample: "portal" },
])("every run of the $name example replays as it ran", async ({ name, operator, sample }) => {
  const { records, kubectl, first } = await recording(operator);
  await kubectl("apply", "-f", join(root, `examples/${name}/samples/${sample}.yaml`));
  await first("ready");
  await operator.stop();

  expect(records.map(({ outcome }) => outcome)).toContain("waiting");
  for (const record of records.filter(({ outcome }) => outcome !== "cancelled")) {
    await expectAgreement(replay, operator, record);
  }
});

test("a failure becomes a test that fails until the bug is fixed, whatever text the cluster held", async () => {
  const folder = scratchFolder();
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const fixed = readFileSync(join(root, "examples/website/src/operator.ts"), "utf8");
  const buggy = fixed.replace("targetPort: 8080", "targetPort: 80800");
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  write("package.json", '{ "type": "module" }');
  write("operator.ts", buggy);
  cpSync(join(folder, "operator.ts"), join(folder, "deployed.ts"));

  const hostile = [
    '"); throw new Error("escaped"); ("',
    "`${process.exit(3)}` */ </script> \\ \u2028 \u202e \u001b[2J",
    ["// @vitest", "environment planted"].join("-"),
    ["//# source", "MappingURL=data:application/json;base64,e30="].join(""),
    'import.meta.env.MODE import.meta.vitest vi.mock("node:path") process.env.NODE_ENV',
  ].join("\n");
  const records = {};
  for (const [name, operator, outcome] of [
    ["bad", (await import(join(folder, "deployed.ts"))).default, "failed"],
    ["good", website, "ready"],
  ]) {
    const { kubectl, first } = await recording(operator);
    const site = {
      apiVersion: "example.com/v1",
      kind: "Website",
      metadata: { name },
      spec: { html: hostile },
    };
    write("site.json", JSON.stringify(site));
    await kubectl("apply", "-f", join(folder, "site.json"));
    records[name] = await first(outcome);
  }
  records.bad = { ...records.bad, message: hostile.replaceAll("\n", " ") };
  for (const [name, record] of Object.entries(records)) {
    const recordPath = `${name} #1 100%.json`;
    write(recordPath, saveRecord(record));
    write(`${name}.test.ts`, testSourceFor({ record, recordPath, operatorPath: "operator.ts" }));
  }

  const vitest = async () => {
    const command = [
      join(root, "node_modules/vitest/vitest.mjs"),
      "run",
      "--reporter=json",
      "--testTimeout=60000",
    ];
    const options = { cwd: folder, env: { PATH: process.env.PATH } };
    const { stdout } = await promisify(execFile)(process.execPath, [...command, "--no-cache"], options).catch(
      (error) => error,
    );
    const files = JSON.parse(stdout).testResults.sort((left, right) => left.name.localeCompare(right.name));
    return files.flatMap((file) => file.assertionResults);
  };
  const [bad, good] = await vitest();
  expect([bad.status, good.status]).toEqual(["failed", "failed"]);
  expect(bad.failureMessages[0]).toContain("Cannot apply Service");
  write("operator.ts", fixed);
  expect((await vitest()).map(({ status, failureMessages }) => failureMessages[0] ?? status)).toEqual([
    "passed",
    "passed",
  ]);
}, 180_000);
