// A project whose operator validates, mutates and converts. It is JavaScript, so that Node runs it as it is.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { defineKind } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from "@trimtab/core/kinds";
import { onTestFinished } from "vitest";
import { emptyProject } from "../import/project.ts";
import { plane } from "../support/plane.ts";

const source = (name, { options = {}, oldIsStored = false, most = 100, converts = true, old = "count" }) => `
import { createOperator, defineConversion, defineResource, defineWebhook, z } from "trimtab";
const Crate = defineResource({
  group: "${name}.example.com", version: "v1", kind: "Crate",
  spec: z.object({ size: z.int(), extra: z.json().optional() }),
  otherVersions: { v1beta1: { storage: ${oldIsStored}, spec: z.object({ ${old}: z.int(), extra: z.json().optional() }) } },
});
const rules = defineWebhook(Crate, {
  mutate({ metadata }) { metadata.labels = { ...metadata.labels, seen: "yes" }; },
  validate({ spec }, ctx) { if (spec.size > ${most}) ctx.deny("spec.size", "must be ${most} at most"); },
});
const versions = defineConversion(Crate, {
  v1beta1: {
    toHub: ({ spec }) => ({ spec: { size: spec.count, extra: spec.extra } }),
    fromHub({ spec }) {
      if (spec.size === 13) throw new Error("Unlucky");
      return { spec: { count: spec.size, extra: spec.extra } };
    },
  },
});
export default createOperator({
  name: "${name}", controllers: [], webhooks: [rules, ${converts ? "versions" : ""}], ...${JSON.stringify(options)},
});
`;

/** Makes the project. What it leaves in the cluster goes with the test. */
export function webhookProject(name: string, settings = {}) {
  const cwd = emptyProject();
  // Made within a test, the folder is too late for the hooks of its file.
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const save = (file: string, text: string) => {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  };
  const define = (changes = {}) => {
    for (const file of ["src/operator.ts", "operator.js"])
      save(file, source(name, { ...settings, ...changes }));
  };
  define();
  save(
    "main.js",
    `import operator from "./operator.js";
    await operator.start({ kubeconfig: process.argv[2], logLevel: "error" });
    await operator.ready();
    process.send("ready");`,
  );

  const group = `${name}.example.com`;
  const crd = `crates.${group}`;
  const children = [];
  onTestFinished(async () => {
    for (const child of children) child.kill("SIGKILL");
    // A dead conversion would hold up the garbage collector for every other test.
    const conversion = { strategy: "None", webhook: null };
    await plane.client.patch(CustomResourceDefinition, crd, { spec: { conversion } }).catch((error) => {
      if (error.reason !== "NotFound") throw error;
    });
    for (const kind of [ValidatingWebhookConfiguration, MutatingWebhookConfiguration]) {
      for (const { metadata } of await plane.client.list(kind)) {
        if (metadata.name.startsWith(`${name}.`)) await plane.client.delete(kind, metadata.name);
      }
    }
    await plane.client.delete(CustomResourceDefinition, crd);
  });
  return {
    cwd,
    save,
    define,
    crd,
    Crate: defineKind({ group, version: "v1", kind: "Crate" }),
    OldCrate: defineKind({ group, version: "v1beta1", kind: "Crate" }),
    conversion: async () => (await plane.client.get(CustomResourceDefinition, crd)).spec.conversion,
    /** Runs the operator until its webhooks are in force. Gives a way to kill it. */
    async run(kubeconfig = plane.kubeconfig) {
      const stdio = ["ignore", "ignore", "inherit", "ipc"] as const;
      const child = spawn(process.execPath, ["main.js", kubeconfig], { cwd, stdio: [...stdio] });
      children.push(child);
      await once(child, "message", { signal: AbortSignal.timeout(60_000) });
      return () => (child.kill("SIGKILL"), once(child, "exit"));
    },
  };
}
