import { defineKind, defineResource, k8s, type ObjectOf, z } from "trimtab";

const names = z.array(z.string().min(1)).max(20).check(k8s.unique()).default([]);

/** A Backstage developer portal. */
export const Backstage = defineResource({
  group: "example.com",
  version: "v1",
  kind: "Backstage",
  spec: z.object({
    image: z.string().min(1).describe("The image of your Backstage app."),
    replicas: z.int().min(0).optional().describe("Leave it out to let an autoscaler decide."),
    appConfig: z
      .object({
        configMaps: names.describe("Each of their keys is an app-config file. Later ones win."),
        secrets: names.describe("Each of their keys is an environment variable, which app-config can use."),
      })
      .prefault({}),
    database: z
      .object({
        local: z.boolean().default(true).describe("Runs PostgreSQL. Turning it off keeps the data."),
        storage: k8s.quantity().optional().describe("The size of its volume."),
      })
      .prefault({}),
    overrides: z.string().optional().describe("A ConfigMap of YAML to merge onto the operator's defaults."),
  }),
  status: z.object({ url: z.string().describe("The portal's address inside the cluster.") }),
});
/** A stored Backstage. */
export type Backstage = ObjectOf<typeof Backstage>;

/** Tells the Prometheus operator, where it is installed, what to scrape. */
export const ServiceMonitor = defineKind({
  group: "monitoring.coreos.com",
  version: "v1",
  kind: "ServiceMonitor",
  readyWhen: "exists",
});
