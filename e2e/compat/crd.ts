import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineKind } from "@trimtab/core";
import { writeYaml } from "@trimtab/yaml";

/** A CRD of a group that no other test knows, in a file. It has what client-node's models lose. */
export function crdFile(folder: string, { status = true } = {}) {
  const group = `t${randomBytes(4).toString("hex")}.example.com`;
  const spec = {
    type: "object",
    properties: {
      text: { type: "string" },
      tier: { type: "string", enum: ["free", "gold"], default: "free" },
    },
    "x-kubernetes-validations": [{ rule: "self.text != 'forbidden'" }],
  };
  const statusSchema = { type: "object", properties: { seen: { type: "string" }, more: { type: "string" } } };
  const version = {
    name: "v1",
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: "object", properties: { spec, status: statusSchema } } },
    ...(status && { subresources: { status: {} } }),
  };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `notes.${group}` },
    spec: { group, scope: "Namespaced", names: { kind: "Note", plural: "notes" }, versions: [version] },
  };
  const file = join(folder, `${group}.yaml`);
  writeFileSync(file, writeYaml([crd]));
  return { crd, file, group, Note: defineKind({ group, version: "v1", kind: "Note", plural: "notes" }) };
}
