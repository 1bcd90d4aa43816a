import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineResource, z } from "@trimtab/core";
import { readObjects } from "@trimtab/crd/input";
import { writeYaml } from "@trimtab/yaml";
import { expect, test } from "vitest";
import { attempt, trimtab } from "../cli/command.ts";
import { plane } from "../support/plane.ts";
import { emptyProject } from "./project.ts";

const cwd = emptyProject();

const write = (name: string, text: string) => writeFileSync(join(cwd, name), text);
const read = (name: string) => readFileSync(join(cwd, name), "utf8");

const Kite = defineResource({
  group: "import.example.com",
  version: "v1",
  kind: "Kite",
  spec: z.object({ span: z.int32().default(2), maker: z.email().optional() }),
  selectableFields: [".spec.span"],
  otherVersions: { v1beta1: { deprecated: true, spec: z.object({ span: z.int32() }) } },
});
write("kite.yaml", writeYaml([Kite.crd()]));

test("each version of a resource is served, and comes back from the cluster", async () => {
  await plane.install(Kite.otherVersions.v1beta1);
  const at = { namespace: "default" };
  await plane.client.create(Kite.otherVersions.v1beta1, {
    metadata: { name: "red", ...at },
    spec: { span: 5 },
  });
  expect(await plane.client.get(Kite, "red", at)).toMatchObject({
    apiVersion: Kite.apiVersion,
    spec: { span: 5 },
  });

  const cluster = `--kubeconfig ${plane.kubeconfig} --from-cluster`;
  await trimtab(`crd import ${cluster} kites.import.example.com --out src/kite.ts`, { cwd });
  const [generated] = readObjects(await trimtab("crd generate src/kite.ts", { cwd }));
  expect(generated.value.spec).toEqual(Kite.crd().spec);

  expect(await attempt(`crd import ${cluster} none.import.example.com`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("The cluster has no CRD none.import.example.com."),
  });
});

test("import prints, and never overwrites", async () => {
  expect(await trimtab("crd import kite.yaml", { cwd })).toContain("export const Kite = defineResource({");
  write("mine.ts", "mine");
  expect(await attempt("crd import kite.yaml --out mine.ts", { cwd })).toMatchObject({ code: 1, stdout: "" });
  expect(read("mine.ts")).toBe("mine");
});

test("import warns of what the API server would refuse", async () => {
  write("wrong.yaml", read("kite.yaml").replace("scope: Namespaced", "scope: Everywhere"));
  expect(await attempt("crd import wrong.yaml", { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^wrong\.yaml:\d+:\d+: warning: .*Namespaced/),
  });
});

test.for([
  "import",
  "import kite.yaml --from-cluster a.b.c",
  "import --from-cluster Kite",
  "generate a.ts --out a.ts",
])("crd %s is wrong usage", async (line) =>
  expect(await attempt(`crd ${line}`, { cwd })).toMatchObject({ code: 2, stdout: "" }),
);

test("generate writes each CRD once, of exports and of the operator, and replaces its file", async () => {
  write(
    "operator.ts",
    `import { createOperator, defineController, defineResource, z } from "trimtab";
     const define = (kind: string) => defineResource({ group: "example.com", version: "v1", kind, spec: z.object({}) });
     export const Both = define("Both"), Exported = define("Exported"), other = null;
     const controllers = [Both, define("Active")].map((kind) => defineController(kind, { reconcile() {} }));
     export default createOperator({ name: "some", controllers });`,
  );
  const theirs = "{ apiVersion: v1, kind: ConfigMap, metadata: { name: precious } }";
  write("crds.yaml", theirs);
  expect((await attempt("crd generate operator.ts --out crds.yaml", { cwd })).code).toBe(1);
  expect(read("crds.yaml")).toBe(theirs);
  write("crds.yaml", "{ apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition }");
  await trimtab("crd generate operator.ts --out crds.yaml", { cwd });
  expect(readObjects(read("crds.yaml")).map(({ value }) => value.metadata.name)).toEqual([
    "actives.example.com",
    "boths.example.com",
    "exporteds.example.com",
  ]);
});

test("generate says so when a module has no resource", async () => {
  write("empty.ts", "export const answer = 42;");
  expect(await attempt("crd generate empty.ts", { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("empty.ts exports no resource."),
  });
});
