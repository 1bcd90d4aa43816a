// The real API server's verdict on a manifest, beside ours.
import { ApiError, defineKind } from "@trimtab/core";
import type { Crd, OpenApiSchema } from "@trimtab/crd/input";
import { validateManifest } from "@trimtab/crd/validate";
import { plane } from "../support/plane.ts";
import { sitesOf, type Json } from "./mutations.ts";

/** `TRIMTAB_SEED=2 TRIMTAB_MUTATIONS=10` tries other manifests, and ten times as many. */
export const SEED = Number(process.env.TRIMTAB_SEED ?? 1);
export const TIMES = Number(process.env.TRIMTAB_MUTATIONS ?? 1);

/** A CRD with one version, whose `spec` has this schema. */
export function crdWith(
  kind: string,
  spec: OpenApiSchema,
  { version = {}, root = {}, scope = "Namespaced" } = {},
): Crd {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { type: "object", properties: { spec }, ...root };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.validate.test` },
    spec: {
      group: "validate.test",
      scope,
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema }, ...version }],
    },
  };
}

/** A manifest for such a CRD. */
export const manifestOf = (crd: Crd, fields: Json): Json => ({
  apiVersion: "validate.test/v1",
  kind: crd.spec.names.kind,
  metadata: { name: "a" },
  ...fields,
});

/** The schema that applies to a manifest. */
export const schemaFor = (crd: Crd, { apiVersion }: Json) =>
  crd.spec.versions.find(({ name }) => String(apiVersion).endsWith(`/${name}`))!.schema!.openAPIV3Schema!;

/** What the client needs to send a manifest. */
export const kindOf = ({ spec }: Crd, { apiVersion }: Json) =>
  defineKind({
    group: spec.group,
    version: String(apiVersion).split("/")[1]!,
    kind: spec.names.kind,
    plural: spec.names.plural,
    scope: spec.scope as "Namespaced",
  });

/** Why a strict dry run refuses the manifest, or nothing. With `old`, it is an update. */
async function refusalOf(crd: Crd, manifest: Json, old?: Json): Promise<ApiError | undefined> {
  try {
    await plane.client[old ? "update" : "create"](kindOf(crd, manifest), manifest as never, { dryRun: true });
    return undefined;
  } catch (error) {
    // Metadata of the wrong type in an embedded resource is a 500.
    if (error instanceof ApiError && [400, 422, 500].includes(error.code!)) return error;
    throw error;
  }
}

const messages = new WeakMap<OpenApiSchema, string[]>();
function messagesOf(schema: OpenApiSchema): string[] {
  const rulesOf = () => sitesOf(schema).flatMap((site) => site.schema["x-kubernetes-validations"] ?? []);
  if (!messages.has(schema))
    messages.set(schema, [...new Set(rulesOf().flatMap(({ message }) => message?.trim() ?? []))]);
  return messages.get(schema)!;
}

/** Asks both. They differ if one alone refuses the manifest, or if they name different rules. */
export async function compare(crd: Crd, manifest: Json, old?: Json) {
  const refusal = await refusalOf(crd, manifest, old);
  const { problems, rules } = validateManifest(manifest, [crd], { old });
  const errors = problems.filter(({ severity }) => severity === "error");
  const causes = refusal?.causes.map(({ message = "" }) => message) ?? [];

  const differences = problems.flatMap(({ message }) => (message.startsWith("Not checked") ? message : []));
  if (refusal && errors.length === 0) differences.push(`Only the server refuses: ${refusal.message}`);
  if (!refusal && errors.length > 0) differences.push(`Only we refuse: ${JSON.stringify(errors)}`);
  // A 400 comes before any rule is run, and some errors of the schema keep the rules from running.
  const skipped = causes.some((cause) => cause.includes("some validation rules were not checked"));
  if (refusal?.code === 422 && !skipped && rules.size > 0) {
    const ours = errors.flatMap(({ code, message }) =>
      code === "rule" && !message.startsWith("The rule cannot")
        ? message.replace("Breaks the rule", "failed rule:")
        : [],
    );
    const theirs = (message: string) =>
      causes.some((cause) => cause.endsWith(`: ${message}`) && !cause.endsWith(`rule: ${message}`));
    for (const message of new Set([...ours, ...messagesOf(schemaFor(crd, manifest))])) {
      if (ours.includes(message) === theirs(message)) continue;
      const like = causes.filter((cause) => cause.includes(message.slice(0, 12))).slice(0, 3);
      differences.push(
        `Only ${theirs(message) ? "the server says" : "we say"}: ${message} (${like.join("; ")})`,
      );
    }
  }
  const input = JSON.stringify(manifest).slice(0, 700);
  return { errors, causes, rules, differences: differences.map((text) => `${text.slice(0, 600)}\n${input}`) };
}

/** Compares many manifests, a few at a time. */
export async function compareAll(cases: readonly (readonly [Crd, Json])[]) {
  const results: Awaited<ReturnType<typeof compare>>[] = [];
  for (let at = 0; at < cases.length; at += 16) {
    results.push(...(await Promise.all(cases.slice(at, at + 16).map((given) => compare(...given)))));
  }
  return {
    results,
    differences: results.flatMap(({ differences }) => differences).slice(0, 40),
    valid: results.filter(({ errors }) => errors.length === 0).length,
    codes: [...new Set(results.flatMap(({ errors }) => errors.map(({ code }) => code)))],
  };
}
