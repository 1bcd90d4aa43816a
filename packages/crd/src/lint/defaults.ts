// A default must be a value that its own schema takes.
import type { Problem } from "../finding/index.ts";
import { checkDefault as problemsOf } from "../validate/index.ts";
import { checkResource, decodeMetadata } from "../validate/metadata.ts";
import { refuse, type Site } from "./site.ts";

const CODE = "bad-default";

/** Checks a schema's default, if it has one. */
export function checkDefault(site: Site): void {
  const { schema, path, report, inMetadata } = site;
  if (schema.default === undefined) return;
  if (site.noDefault) return refuse(site, CODE, "default", `A default cannot be ${site.noDefault}.`);

  const problems = problemsOf(
    schema.default,
    site.isRoot ? { ...schema, "x-kubernetes-embedded-resource": true } : schema,
  );
  const relevant = inMetadata
    ? [...problems.filter(({ code }) => code !== "unknown-field"), ...asMetadata(site)]
    : problems;
  for (const { severity, code, path: below, message, atKey } of relevant) {
    const at = [...path, "default", ...below];
    if (severity === "note") report.note(code, at, message);
    // The server takes such a CRD, and then refuses each object that gets the default.
    else if (severity === "warning" || site.inMap || code === "duplicate")
      report.warn(CODE, at, `The default is not valid. ${message}`, atKey);
    else report.error(CODE, at, `The default is not valid. ${message}`, atKey);
  }
}

// What is wrong with an embedded object that holds nothing but this default.
function asMetadata({ schema, inMetadata = [] }: Site): Problem[] {
  const fields = inMetadata.reduceRight<unknown>(
    (value, step) => (typeof step === "number" ? [value] : { [step]: value }),
    schema.default,
  ) as Record<string, unknown>;
  const problems: Problem[] = [];
  const metadata = decodeMetadata(fields.metadata ?? null, [], problems);
  checkResource({ apiVersion: "v1", kind: "Embedded", ...fields, metadata }, ["embedded"], problems);
  return problems.filter(({ code }) => code !== "unknown-field").map((problem) => ({ ...problem, path: [] }));
}
