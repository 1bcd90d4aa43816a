import { InputError } from "@trimtab/yaml";
import type { SourceObject } from "../finding/index.ts";
import { checkShape } from "./shape.ts";
import type { SourceCrd } from "./types.ts";

/** Whether an object says that it is a CRD, of any version and however malformed. */
export function isCrd({ value }: SourceObject): boolean {
  return value.kind === "CustomResourceDefinition";
}

/**
 * The CRDs among some objects. Each field has the type that `Crd` gives it, and a field that is `null` is
 * left out, as the API server does. Whether the values make sense is for the linter to say.
 *
 * @throws InputError
 */
export function crdsIn(objects: readonly SourceObject[]): SourceCrd[] {
  return objects.filter(isCrd).map((object) => {
    const problem = apiVersionProblem(object.value.apiVersion);
    if (problem) throw new InputError(problem, object.locate(["apiVersion"]));
    return { ...object, value: checkShape(object) };
  });
}

/** What is wrong with a CRD's `apiVersion`, if anything. */
export function apiVersionProblem(apiVersion: unknown): string | undefined {
  if (apiVersion === "apiextensions.k8s.io/v1") return undefined;
  return apiVersion === "apiextensions.k8s.io/v1beta1"
    ? "This is a v1beta1 CRD, which Kubernetes has refused since 1.22. Convert it to apiextensions.k8s.io/v1, with a schema under each of spec.versions"
    : "A CRD needs apiVersion: apiextensions.k8s.io/v1";
}
