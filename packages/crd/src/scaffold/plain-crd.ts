import { writeYaml } from "@trimtab/yaml";
import { FORMS } from "./fields.ts";
import type { Plan } from "./plan.ts";
import { resourceOf, sampleFile, type ResourceRequest } from "./resource.ts";

/** A CRD in YAML and a sample, for a project that does not use Trimtab. */
export function planCrd(request: ResourceRequest): Plan {
  const resource = resourceOf(request);
  const { group, version, kind, plural, scope, fields } = resource;
  const required = fields.filter(({ optional }) => !optional).map(({ name }) => name);
  const properties = Object.fromEntries(
    fields.map(({ name, type }) => [name, structuredClone(FORMS[type].schema)]),
  );
  const openAPIV3Schema = {
    type: "object",
    ...(required.length > 0 && { required: ["spec"] }),
    properties: {
      spec: { type: "object", ...(required.length > 0 && { required }), properties },
      status: { type: "object", properties: { observedGeneration: { type: "integer", format: "int64" } } },
    },
  };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural, singular: kind.toLowerCase() },
      scope,
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: { status: {} },
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
  const file = { path: `crds/${crd.metadata.name}.yaml`, text: writeYaml([crd]) };
  return { files: [file, sampleFile(resource)], insertions: [], byHand: [] };
}
