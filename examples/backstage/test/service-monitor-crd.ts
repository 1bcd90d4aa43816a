import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineResource, z } from "trimtab";

// A folder of real CRDs, which is no part of the repository.
const folder = process.env.TRIMTAB_CORPUS ?? join(import.meta.dirname, "../../../../shared/corpus");
const real = join(folder, "crds/prometheus-operator--servicemonitors.yaml");

const StandIn = defineResource({
  group: "monitoring.coreos.com",
  version: "v1",
  kind: "ServiceMonitor",
  managesStatus: false,
  spec: z.object({
    selector: z.object({ matchLabels: z.record(z.string(), z.string()) }),
    endpoints: z.array(z.object({ port: z.string() })),
  }),
});

/** The Prometheus operator's CRD if it is at hand, and otherwise a small one of the same name. */
export const serviceMonitorCrd = existsSync(real)
  ? { isReal: true, title: "the real CRD", text: readFileSync(real, "utf8") }
  : { isReal: false, title: "a small stand-in for the CRD", text: JSON.stringify(StandIn.crd()) };
