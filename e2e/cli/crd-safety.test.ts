// No command serves versions that lose each other's fields, or puts an older CRD over a newer one.
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { readObjects } from "@trimtab/crd/input";
import { plane } from "../support/plane.ts";
import { attempt, launch, trimtab } from "./command.ts";
import { webhookProject } from "./webhook-project.ts";

const direct = `--kubeconfig ${plane.kubeconfig}`;
const NAMED = /differ in spec\.count, spec\.size[^]*defineConversion/;

test("versions that differ and have no conversion are refused by every command", async () => {
  const { cwd, crd } = webhookProject("unlike", { converts: false });
  for (const line of [`install --force ${direct}`, "manifests", "crd generate src/operator.ts"]) {
    expect(await attempt(line, { cwd })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(NAMED),
    });
  }
  const dev = launch(`dev --port 0 ${direct} --context trimtab`, { cwd });
  await waitFor(() => NAMED.test(dev.output.stderr), { timeout: { seconds: 60 } });
  expect(await plane.client.get(CustomResourceDefinition, crd)).toBeUndefined();
});

test("a CRD is generated with its conversion, and not from a module that does not tell of it", async () => {
  const { cwd, crd, save } = webhookProject("generated");
  const [{ value }] = readObjects(await trimtab("crd generate src/operator.ts", { cwd }));
  expect(value.spec.conversion.webhook.clientConfig.service).toMatchObject({ namespace: "generated-system" });

  save("alone.ts", 'import operator from "./src/operator.ts"; export const [Crate] = operator.resources;');
  for (const line of ["crd generate alone.ts", `install alone.ts --crd ${crd} ${direct}`]) {
    expect(await attempt(line, { cwd })).toMatchObject({ code: 1, stderr: expect.stringMatching(NAMED) });
  }
});

test("install keeps a field that arrives between its comparison and its write", async () => {
  const { cwd, crd } = webhookProject("overtaken");
  await trimtab(`install ${direct}`, { cwd });
  await using proxy = await startFaultProxy(plane);
  const path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/backup";
  const addition = [{ op: "add", path, value: { type: "string" } }];
  proxy.inject({
    match: { verb: "patch", name: crd },
    times: 1,
    before: () => plane.client.patch(CustomResourceDefinition, crd, addition, { type: "json" }),
  });
  expect(await attempt(`install --kubeconfig ${proxy.kubeconfig}`, { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("spec.backup (v1)"),
  });
  expect(JSON.stringify((await plane.client.get(CustomResourceDefinition, crd)).spec)).toContain('"backup"');
});
