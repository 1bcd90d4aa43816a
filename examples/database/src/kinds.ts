import { defineKind, defineResource, k8s, type ObjectOf, z } from "trimtab";
import { ResourceRequirements } from "trimtab/schemas";

const release = z.string().regex(/^1[4-9]\.\d+$/);
const grows = k8s.rule("self >= oldSelf", { message: "can only grow" });
const sameMajor = k8s.rule("self.split('.')[0] == oldSelf.split('.')[0]", { message: "must keep its major" });

export const Database = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Database",
  root: z.object({}).check(k8s.rule("self.metadata.name.matches('^[a-z][a-z0-9-]{0,39}$')")),
  spec: z.object({
    version: release.max(8).check(sameMajor).describe("A release of PostgreSQL, such as 17.5."),
    servers: z.int().min(1).max(9).check(grows).default(3).describe("The primary and its replicas."),
    storageGi: z.int().min(1).check(grows).default(10).describe("The size of each volume."),
    resources: ResourceRequirements.optional(),
    issuer: z.string().min(1).optional().describe("A cert-manager Issuer, which turns on TLS."),
    backup: z.object({ periodSeconds: z.int32().min(1), keep: z.int().min(1).max(100) }).optional(),
  }),
  status: z.object({ primary: z.string() }),
});
export type Database = ObjectOf<typeof Database>;

export const Certificate = defineKind({ group: "cert-manager.io", version: "v1", kind: "Certificate" });
