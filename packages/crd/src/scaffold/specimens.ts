// An object that the API server takes, for a webhook's test. A validating webhook hears of no other.
import { readObjects } from "../input/index.ts";

const labels = { app: "example" };
const containers = [{ name: "app", image: "nginx" }];
const workload = {
  selector: { matchLabels: labels },
  template: { metadata: { labels }, spec: { containers } },
};
const job = { template: { spec: { containers, restartPolicy: "Never" } } };

/** The least that common built-in kinds need, besides their type and metadata. */
export const SPECIMENS: Readonly<Record<string, object>> = {
  ConfigMap: {},
  CronJob: { spec: { schedule: "@daily", jobTemplate: { spec: job } } },
  DaemonSet: { spec: workload },
  Deployment: { spec: workload },
  Ingress: { spec: { defaultBackend: { service: { name: "example", port: { number: 80 } } } } },
  Job: { spec: job },
  Namespace: {},
  NetworkPolicy: { spec: { podSelector: {} } },
  Node: {},
  PersistentVolumeClaim: {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  },
  Pod: { spec: { containers } },
  ReplicaSet: { spec: workload },
  Secret: {},
  Service: { spec: { ports: [{ port: 80 }] } },
  ServiceAccount: {},
  StatefulSet: { spec: workload },
};

/** The content of the manifests in `samples/`, by path. */
export type Samples = Readonly<Record<string, string | Uint8Array>>;

/** The project's first sample of a kind, less its type and metadata. */
export function sampleOf(kind: string, samples: Samples): object | undefined {
  const sample = Object.values(samples)
    .flatMap(objectsIn)
    .find((it) => it.kind === kind);
  const head = ["apiVersion", "kind", "metadata"];
  return sample && Object.fromEntries(Object.entries(sample).filter(([key]) => !head.includes(key)));
}

function objectsIn(content: string | Uint8Array): Record<string, unknown>[] {
  try {
    return readObjects(content).map(({ value }) => value as Record<string, unknown>);
  } catch {
    // A sample that is half typed should not keep a webhook from being added.
    return [];
  }
}
