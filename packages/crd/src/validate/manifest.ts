// One manifest, through the steps that the API server takes on a strict create.
import type { Problem } from "../finding/index.ts";
import { NAMES } from "../grammar/index.ts";
import type { Crd, CrdVersion, OpenApiSchema, ValidationRule } from "../input/index.ts";
import { isObject } from "../input/json.ts";
import { decode } from "./decode.ts";
import { memberOf, refusal, shown, type Fields } from "./json.ts";
import { checkResource } from "./metadata.ts";
import { checkRules } from "./rules.ts";
import { checkSchema } from "./schema.ts";
import { didYouMean } from "./suggestion.ts";
import { asRoot } from "./value.ts";

/** What is known of a manifest. It is valid if no problem is an error. */
export interface Validation {
  readonly problems: readonly Problem[];
  /** Whether one of the CRDs is for its kind. */
  readonly hasCrd: boolean;
  /** The CEL rules that were evaluated, as the objects that the CRD holds. */
  readonly rules: ReadonlySet<ValidationRule>;
}

/** What else `validateManifest` may be told. */
export interface ValidateOptions {
  /** The object that the manifest would replace. Without it, rules that compare with `oldSelf` are left out. */
  readonly old?: Fields;
}

/** Checks a manifest against the CRD of its kind. What is compiled is kept with the CRD, so do not change one. */
export function validateManifest(
  manifest: Fields,
  crds: readonly Crd[],
  { old }: ValidateOptions = {},
): Validation {
  const only = (problem: Problem, hasCrd = false) => ({
    problems: [problem],
    hasCrd,
    rules: new Set<ValidationRule>(),
  });
  const { apiVersion, kind } = manifest;
  if (typeof apiVersion !== "string" || !apiVersion) {
    return only(
      refusal("required", ["apiVersion"], 'A manifest needs an apiVersion, such as "example.com/v1".'),
    );
  }
  if (typeof kind !== "string" || !kind)
    return only(refusal("required", ["kind"], "A manifest needs a kind."));

  const slash = apiVersion.indexOf("/");
  const inGroup = crds.filter(
    ({ spec }) => spec.group === apiVersion.slice(0, slash < 0 ? undefined : slash),
  );
  // The last one wins, as if they had been applied in order.
  const crd = inGroup.findLast(({ spec }) => spec.names.kind === kind);
  if (!crd) return only(noCrd(apiVersion, kind, crds, inGroup));

  const served = crd.spec.versions.filter((version) => version.served);
  const version = served.find(({ name }) => name === apiVersion.slice(slash + 1));
  if (!version) {
    const choices = served.map(({ name }) => `${crd.spec.group}/${name}`).join(" or ");
    const fix = choices ? `Use ${choices}.` : "Its CRD serves no version.";
    return only(
      refusal("version", ["apiVersion"], `${kind} is not served as ${shown(apiVersion)}. ${fix}`),
      true,
    );
  }

  const problems: Problem[] = [];
  if (version.deprecated) {
    const message = version.deprecationWarning ?? `${apiVersion} ${kind} is deprecated.`;
    problems.push({ severity: "warning", code: "deprecated", path: ["apiVersion"], message });
  }
  const schema = rootOf(version);
  const object = prepare(manifest, crd, version, problems);
  checkResource(object, [], problems);
  checkSchema(object, schema, [], problems);
  checkScale(object, version, problems);
  const rules = checkRules(object, old && prepare(old, crd, version, []), schema, problems);
  return { problems: withoutEchoes(problems), hasCrd: true, rules };
}

/** Where an object stands in place of another type, it does not help to hear that each of its fields is unknown. */
function withoutEchoes(problems: readonly Problem[]): Problem[] {
  const mistyped = new Set(
    problems.flatMap(({ code, path }) => (code === "type" ? JSON.stringify(path) : [])),
  );
  return problems.filter(
    ({ code, path }) => code !== "unknown-field" || !mistyped.has(JSON.stringify(path.slice(0, -1))),
  );
}

function noCrd(apiVersion: string, kind: string, crds: readonly Crd[], inGroup: readonly Crd[]): Problem {
  const kinds = inGroup.map(({ spec }) => spec.names.kind);
  const versions = crds
    .filter(({ spec }) => spec.names.kind === kind)
    .flatMap(({ spec }) => spec.versions.map(({ name }) => `${spec.group}/${name}`));
  const hint = didYouMean(kind, kinds) || didYouMean(apiVersion, versions);
  // No other CRD could serve these, so they are mistakes and not merely unknown to us.
  const lower = kind.toLowerCase();
  if (!NAMES.dns1035Label.fits(lower) || kinds.some((known) => known.toLowerCase() === lower)) {
    return refusal("kind", ["kind"], `There is no kind ${shown(kind)}.${hint}`);
  }
  const message = `Not checked, since no CRD was given for ${shown(kind)} of ${shown(apiVersion)}.${hint}`;
  return { severity: "note", code: "no-crd", path: ["kind"], message };
}

const NO_SCHEMA: OpenApiSchema = {};

function rootOf({ schema }: CrdVersion): OpenApiSchema {
  return asRoot(schema?.openAPIV3Schema ?? NO_SCHEMA);
}

/** The object as the API server has it when validation begins. */
function prepare(manifest: Fields, crd: Crd, version: CrdVersion, problems: Problem[]): Fields {
  const object = { ...(decode(manifest, rootOf(version), [], problems) as Fields) };
  const metadata = { ...(isObject(object.metadata) ? object.metadata : {}) };
  if (crd.spec.scope === "Cluster") delete metadata.namespace;
  if (typeof metadata.generateName === "string")
    metadata.name ??= `${metadata.generateName.slice(0, 58)}xxxxx`;
  if (version.subresources?.status) delete object.status;
  return { ...object, metadata };
}

function checkScale(object: Fields, { subresources }: CrdVersion, problems: Problem[]): void {
  const { specReplicasPath, statusReplicasPath, labelSelectorPath } = subresources?.scale ?? {};
  const check = (text: string | undefined, wanted: string, fits: (value: unknown) => boolean) => {
    if (!text) return;
    const path = text.split(".").slice(1);
    const value = path.reduce<unknown>(memberOf, object);
    if (value === undefined || fits(value)) return;
    problems.push(refusal("scale", path, `The scale subresource needs ${wanted} here, not ${shown(value)}.`));
  };
  const isCount = (value: unknown) => typeof value === "number" && value >= 0 && (value | 0) === value;
  check(specReplicasPath, "an integer from 0 to 2147483647", isCount);
  check(statusReplicasPath, "an integer from 0 to 2147483647", isCount);
  check(labelSelectorPath, "a string", (value) => typeof value === "string");
}
