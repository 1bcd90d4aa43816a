import type { Problem, SourceObject } from "../finding/index.ts";
import { apiVersionProblem } from "../input/crds.ts";
import { checkConversion } from "./conversion.ts";
import { decode } from "./decode.ts";
import { checkMetadata, checkNames } from "./names.ts";
import { Report } from "./report.ts";
import { checkVersions } from "./versions.ts";

/**
 * What the API server would refuse in a new CRD, as errors, and advice, as warnings. The types and the cost of
 * CEL rules are not checked, and a note says so where there are any.
 */
export function lintCrd({ value: source, integerAt }: Pick<SourceObject, "value" | "integerAt">): Problem[] {
  const problem = apiVersionProblem(source.apiVersion);
  if (problem)
    return [{ severity: "error", code: "bad-api-version", path: ["apiVersion"], message: `${problem}.` }];
  const report = new Report();
  const crd = decode(source, report, integerAt);
  if (!crd) return report.problems;
  checkMetadata(crd, report);
  checkNames(crd, report);
  checkConversion(crd, report);
  if (crd.spec.preserveUnknownFields) {
    const message =
      "preserveUnknownFields cannot be true. Set x-kubernetes-preserve-unknown-fields in the schema.";
    report.error("forbidden-keyword", ["spec", "preserveUnknownFields"], message);
  }
  checkVersions(crd, report);
  return report.problems;
}
