// The CRDs and manifests that are measured.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeYaml } from "@trimtab/yaml";

/** The text of a CRD, and of a manifest that is valid against it. */
export interface Subject {
  readonly name: string;
  readonly crd: string;
  readonly manifest: string;
}

/** With this many sections, the generated CRD is a little longer than the Prometheus one. */
export const SECTIONS = 190;

const GROUP = "monitoring.coreos.com";
const PROSE = "It says at some length what the field is for, and what happens if it is left out.\n";

/** The Prometheus operator's CRD if a folder of real CRDs is at hand, and otherwise one of its size. */
export function largeSubject(): Subject {
  const folder = process.env.TRIMTAB_CORPUS ?? join(import.meta.dirname, "../../../../shared/corpus");
  const path = join(folder, "crds/prometheus-operator--prometheuses.yaml");
  // A manifest that fills every section would be far above a usual one.
  if (!existsSync(path)) return generatedSubject(SECTIONS, 10);
  const containers = ["proxy", "reloader", "backup"].map((name) => ({
    name,
    image: `example.com/${name}:1`,
    ports: [{ containerPort: 8080 }],
    env: [{ name: "POD", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }],
    resources: { limits: { cpu: "500m", memory: "1Gi" } },
  }));
  const spec = {
    replicas: 2,
    retention: "30d",
    serviceMonitorSelector: { matchLabels: { team: "web" } },
    remoteWrite: [{ url: "https://example.com/write" }],
    containers,
  };
  return { name: "Prometheus", crd: readFileSync(path, "utf8"), manifest: manifestOf(spec) };
}

/** A CRD of like sections, each with a pattern, a keyed list and a rule of its own, and a manifest that fills some or all. */
export function generatedSubject(sections: number, filled = sections): Subject {
  const each = (length: number, make: (index: number) => object) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [`section${index}`, make(index)]));
  const field = (type: string, rest: object = {}) => ({ description: PROSE.repeat(4), type, ...rest });
  const name = field("string", { maxLength: 63, pattern: "^[a-z][a-z0-9-]*$" });
  const properties = each(sections, (index) =>
    field("object", {
      properties: {
        least: field("integer", { minimum: 0, default: 1 }),
        most: field("integer", { format: "int32" }),
        mode: field("string", { enum: ["Fast", "Safe"] }),
        ports: field("array", {
          items: field("object", { required: ["name"], properties: { name, open: field("boolean") } }),
          maxItems: 16,
          "x-kubernetes-list-type": "map",
          "x-kubernetes-list-map-keys": ["name"],
        }),
      },
      "x-kubernetes-validations": [{ rule: `self.least <= self.most + ${index}` }],
    }),
  );
  const openAPIV3Schema = { type: "object", properties: { spec: { type: "object", properties } } };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `prometheuses.${GROUP}` },
    spec: {
      group: GROUP,
      scope: "Namespaced",
      names: { kind: "Prometheus", plural: "prometheuses" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
  const spec = each(filled, () => ({ most: 3, mode: "Safe", ports: [{ name: "web" }, { name: "admin" }] }));
  return { name: "Generated", crd: writeYaml([crd]), manifest: manifestOf(spec) };
}

function manifestOf(spec: object): string {
  return writeYaml([{ apiVersion: `${GROUP}/v1`, kind: "Prometheus", metadata: { name: "main" }, spec }]);
}
