import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Widget } from "../runtime/resources.ts";
import { planStage, widgets, workload } from "../plan/stage.ts";
import { Deployment, Secret } from "@trimtab/core/kinds";
import { emptyProject } from "../import/project.ts";
import { plane } from "../support/plane.ts";
import { attempt } from "./command.ts";

const cwd = emptyProject();

const source = (namespace, image, more = "") => `
import { createOperator, defineController, defineKind } from "trimtab";
import { Deployment } from "trimtab/kinds";
const Widget = defineKind({ group: "${Widget.group}", version: "v1", kind: "Widget" });
const widgets = defineController(Widget, {
  owns: [Deployment],
  async reconcile({ metadata: { name } }, ctx) {
    console.log("A handler's own line");
    ${more}
    await ctx.apply(Deployment, { ...${JSON.stringify(workload("orders", image))}, metadata: { name } });
  },
});
export default createOperator({ name: "test", namespaces: ["${namespace}"], controllers: [widgets] });
`;

test("trimtab plan tells what a version would do, and its exit code says whether to go on", async () => {
  const s = await planStage();
  await s.widget("orders");
  await s.settle(
    widgets(
      [Deployment],
      async (_widget, ctx) => void (await ctx.apply(Deployment, workload("orders", "db:16.1"))),
    ),
    "orders",
  );
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  write("same.ts", source(s.namespace, "db:16.1"));
  write("next.ts", source(s.namespace, "db:16.2"));
  write("calls.ts", source(s.namespace, "db:16.1", `await fetch(${JSON.stringify(s.proxy.url)});`));
  write("floats.ts", source(s.namespace, "db:16.1", 'void Promise.reject(new Error("A bug"));'));
  write("new.yaml", `apiVersion: ${Widget.apiVersion}\nkind: Widget\nmetadata: { name: fresh }\nspec: {}\n`);
  write("bad.yaml", readFileSync(join(cwd, "new.yaml"), "utf8").replace("spec: {}", "spec: { size: many }"));
  const plan = (line) => attempt(`plan ${line} --kubeconfig ${s.proxy.kubeconfig}`, { cwd });

  const [same, next, gated, calls, floats] = await Promise.all(
    [
      "same.ts --fail-on change",
      "next.ts --fail-on delete",
      "next.ts --fail-on delete,restart --json",
      "calls.ts --fail-on restart --markdown",
      "floats.ts",
    ].map(plan),
  );
  expect(same).toMatchObject({ code: 0, stdout: expect.stringContaining("Nothing would change") });
  expect(next.code).toBe(0);
  expect(next.stdout).toMatch(/1 Widget: image 16.1 → 16.2[^]*next.ts:10[^]*\+ +- image: db:16.2/);
  expect(gated).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("1 object would have Pods restarted"),
  });
  expect(JSON.parse(gated.stdout).summary).toMatchObject({ restart: 1, total: 1 });
  expect(calls).toMatchObject({ code: 1, stderr: expect.stringContaining("a restart cannot be ruled out") });
  expect(calls.stdout).toMatch(/^#[^]*ctx\\?.dryRun/);
  expect(floats).toMatchObject({ code: 1, stdout: expect.stringContaining("A bug") });

  const [fresh, bad, absent, misspelled] = await Promise.all(
    [
      `same.ts -n ${s.namespace} -f new.yaml`,
      `same.ts -n ${s.namespace} -f bad.yaml`,
      "same.ts --object widgets/nobody",
      "same.ts --object gadget/orders",
    ].map(plan),
  );
  expect(fresh).toMatchObject({ code: 0, stdout: expect.stringContaining("Deployment created") });
  expect(bad).toMatchObject({ code: 1, stdout: expect.stringContaining("spec.size") });
  expect(absent).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("no Widget named nobody"),
  });
  expect(misspelled).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("one of these kinds: Widget"),
  });
  expect(s.proxy.writes.filter(({ query }) => !query.dryRun)).toEqual([]);
});

test("it reads YAML and reaches another cluster, though the handler may not use the network", async () => {
  const s = await planStage();
  await s.create(Secret, "far", { stringData: { value: readFileSync(s.proxy.kubeconfig, "utf8") } });
  await s.widget("orders", { text: "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: page }" });
  const more = `await (await ctx.cluster({ secret: "far" })).applyAll((await ctx.get(Widget, name)).spec.text);`;
  const code = source(s.namespace, "db:16.1", more).replace("owns:", "clusters: true, owns:");
  writeFileSync(join(cwd, "far.ts"), code);
  const result = await attempt(`plan far.ts --kubeconfig ${plane.kubeconfig}`, { cwd });
  expect(result).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Create ConfigMap page in cluster secret/far"),
  });
  expect(result.stdout).not.toContain("revisionHistoryLimit");
  expect(s.proxy.writes.map(({ query }) => query.dryRun)).toEqual(["All"]);
});
