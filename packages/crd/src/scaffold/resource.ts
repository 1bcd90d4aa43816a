// The files of one new resource.
import { writeYaml } from "@trimtab/yaml";
import { checkFields, FORMS, type Field } from "./fields.ts";
import { camel, checkName, kebab, regularPlural } from "./names.ts";
import type { NewFile } from "./plan.ts";

/** A new custom resource. */
export interface ResourceRequest {
  readonly group: string;
  readonly kind: string;
  /** `v1` by default. */
  readonly version?: string | undefined;
  /** By default the regular English plural. */
  readonly plural?: string | undefined;
  /** `Namespaced` by default. */
  readonly scope?: "Namespaced" | "Cluster" | undefined;
  /** By default one string, `message`. */
  readonly fields?: readonly Field[] | undefined;
}

/** A request that was checked, with its defaults. */
export type Resource = { readonly [Key in keyof ResourceRequest]-?: NonNullable<ResourceRequest[Key]> };

/** The specifier by which one file of the project imports another. */
export type Link = (from: string, to: string) => string;

/** Checks a request, and fills in its defaults. */
export function resourceOf(request: ResourceRequest): Resource {
  const { group, kind, version = "v1", plural = regularPlural(kind), scope = "Namespaced" } = request;
  const fields = request.fields?.length ? request.fields : [{ name: "message", type: "string" } as const];
  checkName("group", group);
  checkName("kind", kind);
  checkName("version", version);
  checkName("plural", plural);
  checkFields(fields);
  return { group, kind, version, plural, scope, fields };
}

/** The module that defines the resource. `source` is the folder of the operator's module, with its slash. */
export function resourceFile(
  { group, version, kind, plural, scope, fields }: Resource,
  source: string,
): NewFile {
  const lines = fields.map(
    (it) => `    ${it.name}: ${FORMS[it.type].zod}${it.optional ? ".optional()" : ""},`,
  );
  const text = `import { defineResource, z } from "trimtab";

// This one declaration gives the types, the CRD and the validation.
export const ${kind} = defineResource({
  group: "${group}",
  version: "${version}",
  kind: "${kind}",
  plural: "${plural}",
  scope: "${scope}",
  spec: z.object({
${lines.join("\n")}
  }),
  status: z.object({
    configMap: z.string().describe("The ConfigMap that holds a copy of the spec."),
  }),
});
`;
  return { path: `${source}resources/${kebab(kind)}.ts`, text };
}

/** One object of the kind. */
export function sampleFile({ group, version, kind, fields }: Resource): NewFile {
  const spec = Object.fromEntries(fields.map(({ name, type }) => [name, structuredClone(FORMS[type].value)]));
  const sample = { apiVersion: `${group}/${version}`, kind, metadata: { name: "example" }, spec };
  return { path: `samples/${kebab(kind)}.yaml`, text: writeYaml([sample]) };
}

/** A controller that keeps a ConfigMap for each object, and its test. */
export function firstController(
  { kind, scope, fields }: Resource,
  { source, definition, link }: { source: string; definition: string; link: Link },
): { identifier: string; controller: NewFile; test: NewFile } {
  const stem = kebab(kind);
  const identifier = `${camel(stem)}Controller`;
  const [path, testPath] = [`${source}controllers/${stem}.ts`, `test/${stem}-controller.test.ts`];
  // The user's kind may hide either of these.
  const child = kind === "ConfigMap" ? "CoreConfigMap" : "ConfigMap";
  const json = kind === "JSON" ? "globalThis.JSON" : "JSON";
  const importChild = `import { ConfigMap${kind === "ConfigMap" ? ` as ${child}` : ""} } from "trimtab/kinds";`;

  const controller = `import { defineController } from "trimtab";
${importChild}
import { ${kind} } from "${link(path, definition)}";

export const ${identifier} = defineController(${kind}, {
  // This gives the watches and the RBAC rules. Kinds that are only read go in \`reads\`.
  owns: [${child}],
  // Once it owns a workload, a new version of this operator restarts two objects at a time.
  rollout: { atOnce: 2 },

  // It runs when the object, a child or anything that it read has changed, so it must be safe to repeat.
  async reconcile({ metadata, spec }, ctx) {
    const name = \`\${metadata.name}-${stem}\`;
    await ctx.apply(${child}, {
      metadata: { name${scope === "Cluster" ? ', namespace: "default"' : ""} },
      data: { "spec.json": ${json}.stringify(spec) },
    });
    await ctx.prune();

    // To return means Ready. \`return ctx.wait(reason, message)\` means not yet, and an error is retried.
    ctx.setStatus({ configMap: name });
  },
});
`;
  const test = `// This needs no cluster, and takes milliseconds.
${importChild}
import { given, replay } from "trimtab/testing";
import { expect, test } from "vitest";
import { ${identifier} } from "${link(testPath, path)}";
import { ${kind} } from "${link(testPath, definition)}";

test("each ${kind} gets a ConfigMap with its spec, and becomes ready", async () => {
  const spec = {
${fields.map(({ name, type }) => `    ${name}: ${FORMS[type].code},`).join("\n")}
  };
  const object = given(${kind}, { metadata: { name: "example" }, spec });

  const run = await replay(${identifier}, { object });

  expect(run.outcome, run.message).toBe("ready");
  expect(run.status.configMap).toBe("example-${stem}");
  const data = run.applied(${child}, "example-${stem}")?.data;
  expect(${json}.parse(data?.["spec.json"] ?? "null")).toMatchObject(spec);
});
`;
  return { identifier, controller: { path, text: controller }, test: { path: testPath, text: test } };
}
