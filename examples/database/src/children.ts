import type { JobSpec, PersistentVolumeClaimSpec, PodSpec } from "trimtab/schemas";
import type { Database } from "./kinds.ts";
import { SERVE, WITH_TLS } from "./postgres.ts";

export function claim({ spec }: Database): PersistentVolumeClaimSpec {
  return { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: `${spec.storageGi}Gi` } } };
}

function pod({ metadata: { name }, spec }: Database, script: string, container = {}): PodSpec {
  const image = `postgres:${spec.version}-bookworm`;
  const command = ["bash", "-eo", "pipefail", "-c", script];
  const env = [
    { name: "PGDATA", value: "/data/postgres" },
    { name: "PGPASSWORD", valueFrom: { secretKeyRef: { name, key: "password" } } },
    { name: "PRIMARY", value: `host=${name} user=postgres target_session_attrs=primary` },
  ];
  const volumeMounts = [{ name: "data", mountPath: "/data" }];
  const containers = [{ name: "postgres", image, command, env, volumeMounts, ...container }];
  return { securityContext: { runAsUser: 999, fsGroup: 999 }, containers };
}

export function job(database: Database, claimName: string, script: string): JobSpec {
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName } }];
  return { template: { spec: { ...pod(database, script), volumes, restartPolicy: "Never" } } };
}

export function statefulSet(database: Database, labels: Record<string, string>, replicas: number) {
  const { resources, issuer } = database.spec;
  const readinessProbe = { exec: { command: ["pg_isready"] }, periodSeconds: 2 };
  const volumeMounts = ["data", "tls"].map((name) => ({ name, mountPath: `/${name}` }));
  const secret = { secretName: `${database.metadata.name}-tls`, optional: !issuer, defaultMode: 0o640 };
  const spec = pod(database, issuer ? SERVE + WITH_TLS : SERVE, { resources, readinessProbe, volumeMounts });
  return {
    replicas,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { ...spec, volumes: [{ name: "tls", secret }] } },
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim(database) }],
    podManagementPolicy: "Parallel" as const,
    updateStrategy: { type: "OnDelete" as const }, // The operator chooses the order of restarts.
  };
}
