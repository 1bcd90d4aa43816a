// A CRD's versions, and what each declares beside its schema.
import type { Path } from "../finding/index.ts";
import { bytesIn } from "../grammar/index.ts";
import { type Crd, type CrdVersion, type OpenApiSchema, propertyOf } from "../input/index.ts";
import { follow } from "./field-path.ts";
import { checkLabel } from "./names.ts";
import { checkChoice, quote, repeatsIn, type Report } from "./report.ts";
import { checkSchema } from "./schema.ts";

const COLUMN_TYPES = ["string", "integer", "number", "boolean", "date"];
const COLUMN_FORMATS = ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];
const MOST_SELECTABLE = 8;
// The status is validated on its own, which these would make meaningless.
const NOT_AT_ROOT_WITH_STATUS = [
  ...["allOf", "anyOf", "oneOf", "not", "enum", "default", "minProperties", "maxProperties"],
  ...[
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-map-type",
    "x-kubernetes-list-map-keys",
  ],
  ...["definitions", "patternProperties"],
];

/** Checks every version. */
export function checkVersions({ spec: { versions } }: Crd, report: Report): void {
  const stored = versions.filter(({ storage }) => storage).length;
  if (stored !== 1) {
    report.error(
      "bad-version",
      ["spec", "versions"],
      `Exactly one version must have storage: true, and ${stored} have.`,
      true,
    );
  }
  for (const index of repeatsIn(versions.map(({ name }) => name))) {
    report.error("bad-version", ["spec", "versions", index, "name"], "An earlier version has this name.");
  }
  if (versions.length > 0 && !versions.some(({ served }) => served)) {
    report.warn(
      "not-served",
      ["spec", "versions"],
      "No version has served: true, so no object can be read or written.",
      true,
    );
  }
  versions.forEach((version, index) => checkVersion(version, ["spec", "versions", index], report));
}

function checkVersion(version: CrdVersion, path: Path, report: Report): void {
  checkLabel(report, [...path, "name"], version.name);
  const { deprecationWarning: warning, subresources } = version;
  if (warning !== undefined) {
    const at = [...path, "deprecationWarning"];
    if (!version.deprecated)
      report.error("bad-version", at, "A deprecationWarning needs deprecated: true.", true);
    if (bytesIn(warning) > 256 || !/^[ \p{L}\p{M}\p{N}\p{P}\p{S}]+$/u.test(warning)) {
      report.error(
        "bad-version",
        at,
        "A deprecationWarning is one line of printable text, of 1 to 256 bytes.",
      );
    }
  }

  const root = version.schema?.openAPIV3Schema;
  const rootPath = [...path, "schema", "openAPIV3Schema"];
  checkColumns(version, path, report);
  checkScale(version, path, report);
  if (!root) {
    const fix = "To accept anything, use type: object with x-kubernetes-preserve-unknown-fields: true.";
    return report.error("no-schema", rootPath, `Each version needs schema.openAPIV3Schema. ${fix}`);
  }
  checkSchema(root, rootPath, report);
  checkSelectable(version, root, path, report);

  if (subresources?.status) {
    for (const keyword of NOT_AT_ROOT_WITH_STATUS.filter((it) => it in root)) {
      const message = `With a status subresource, ${keyword} cannot be at the root. Move it into spec, or use a CEL rule.`;
      report.error("not-structural", [...rootPath, keyword], message, true);
    }
    if (!propertyOf(root, "status") && !root["x-kubernetes-preserve-unknown-fields"]) {
      const message =
        "The schema has no status, so all that is written to this subresource is dropped. Declare it.";
      report.warn("no-status-schema", [...path, "subresources", "status"], message, true);
    }
  } else if (propertyOf(root, "status")) {
    report.warn(
      "no-status-subresource",
      [...rootPath, "properties", "status"],
      "There is no status subresource, so users can write the status, and each write of it raises the generation. Add subresources: { status: {} } to the version.",
      true,
    );
  }
}

function checkColumns(version: CrdVersion, path: Path, report: Report): void {
  version.additionalPrinterColumns?.forEach(({ name, type, format, jsonPath }, index) => {
    const at = (field: string): Path => [...path, "additionalPrinterColumns", index, field];
    if (name === "") report.error("bad-column", at("name"), "A column needs a name.");
    checkChoice(report, "bad-column", at("type"), type, COLUMN_TYPES);
    if (format) checkChoice(report, "bad-column", at("format"), format, COLUMN_FORMATS);
    if (!jsonPath.startsWith(".")) {
      report.error(
        "bad-column",
        at("jsonPath"),
        "A column needs a jsonPath that starts with a dot, such as .spec.size.",
      );
    } else if (leadsNowhere(version, jsonPath)) {
      report.warn(
        "no-such-field",
        at("jsonPath"),
        `The schema has no ${quote(jsonPath)}, so this column stays empty.`,
      );
    }
  });
}

function checkScale(version: CrdVersion, path: Path, report: Report): void {
  const scale = version.subresources?.scale;
  const starts = {
    specReplicasPath: [".spec."],
    statusReplicasPath: [".status."],
    labelSelectorPath: [".spec.", ".status."],
  };
  for (const [field, allowed] of Object.entries(starts)) {
    const given = scale?.[field as keyof typeof starts];
    if (given === undefined) continue;
    const at = [...path, "subresources", "scale", field];
    if (!allowed.some((start) => given.startsWith(start))) {
      report.error(
        "bad-scale",
        at,
        `scale needs a ${field} that starts with ${allowed.map(quote).join(" or ")}.`,
      );
    } else if (leadsNowhere(version, given)) {
      report.warn("no-such-field", at, `The schema has no ${quote(given)}, so scaling cannot use it.`);
    }
  }
}

function checkSelectable(version: CrdVersion, root: OpenApiSchema, path: Path, report: Report): void {
  const at = [...path, "selectableFields"];
  const seen = new Set<string>();
  version.selectableFields?.forEach(({ jsonPath }, index) => {
    const refuse = (why: string) =>
      report.error(
        "bad-selectable-field",
        [...at, index, "jsonPath"],
        `${quote(jsonPath)} cannot be selected by: ${why}.`,
      );
    const found = follow(root, jsonPath, false);
    if (typeof found === "string") refuse(found);
    else if (found.names[0] === "metadata") refuse("it is in metadata");
    else if (!["string", "integer", "boolean"].includes(found.schema.type ?? ""))
      refuse("it must lead to a string, an integer or a boolean");
    else if (seen.has(jsonPath)) refuse("it is listed twice");
    seen.add(jsonPath);
  });
  if (seen.size > MOST_SELECTABLE) {
    report.error(
      "bad-selectable-field",
      at,
      `A version has at most ${MOST_SELECTABLE} selectable fields.`,
      true,
    );
  }
}

// Only the plain start of a JSONPath is followed, and only while the schema lists every field.
function leadsNowhere(version: CrdVersion, jsonPath: string): boolean {
  const names = /^(?:\.[\w-]+)+(?=$|[.[])/.exec(jsonPath)?.[0].split(".").slice(1) ?? [];
  if (["metadata", "kind", "apiVersion"].includes(names[0] ?? "")) return false;
  let schema = version.schema?.openAPIV3Schema;
  for (const name of names) {
    if (!schema?.properties || schema["x-kubernetes-preserve-unknown-fields"]) return false;
    if (schema["x-kubernetes-embedded-resource"]) return false;
    schema = propertyOf(schema, name);
    if (!schema) return true;
  }
  return false;
}
