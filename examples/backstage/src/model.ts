// What a Backstage should consist of. It needs no cluster.
import { readFileSync } from "node:fs";
import {
  type ConfigMap,
  Deployment,
  PersistentVolumeClaim,
  Secret,
  Service,
  StatefulSet,
} from "trimtab/kinds";
import { buildModel, type LayerObject } from "trimtab/model";
import { type Backstage, ServiceMonitor } from "./kinds.ts";

/** The kinds of children that every cluster serves. */
export const BUILT_IN = [Deployment, PersistentVolumeClaim, Secret, Service, StatefulSet];

const KINDS = [...BUILT_IN, ServiceMonitor];
type Part = LayerObject<(typeof KINDS)[number]>;

/** The first layer. */
export const PORTAL = {
  name: "defaults/portal.yaml",
  // `trimtab build` embeds a file that is read in this way.
  yaml: readFileSync(new URL("../defaults/portal.yaml", import.meta.url), "utf8"),
};
const DATABASE = {
  name: "defaults/database.yaml",
  yaml: readFileSync(new URL("../defaults/database.yaml", import.meta.url), "utf8"),
};

/** What the model needs beside the Backstage itself. */
export interface Inputs {
  /** The ConfigMaps in `spec.appConfig`. */
  configMaps: readonly ConfigMap[];
  /** The ConfigMap in `spec.overrides`. */
  overrides: ConfigMap | undefined;
  /** Whether the cluster serves ServiceMonitors. */
  monitored: boolean;
  /** The database's password, should it have none yet. */
  password: string;
}

/** The operator's defaults, then the administrator's overrides, then the spec. */
export function modelOf({ metadata: { name, namespace }, spec }: Backstage, inputs: Inputs) {
  const portal = `${name}-backstage`;
  const objects = [
    deployment(portal, spec, inputs.configMaps),
    ...database(`${portal}-db`, spec.database, inputs.password),
    ...(inputs.monitored ? [] : [without("ServiceMonitor", portal)]),
  ];
  const overrides = filesOf(inputs.overrides).map(([key, yaml]) => ({
    name: `${spec.overrides}/${key}`,
    yaml,
  }));
  return buildModel({
    kinds: KINDS,
    namespace,
    variables: { name },
    layers: [PORTAL, spec.database.local ? DATABASE : undefined, ...overrides, { name: "spec", objects }],
  });
}

function deployment(name: string, spec: Backstage["spec"], configMaps: readonly ConfigMap[]): Part {
  const mounts = configMaps.map((configMap, index) => ({
    volume: `app-config-${index}`,
    source: configMap.metadata.name,
    folder: `/etc/backstage/${configMap.metadata.name}`,
    files: filesOf(configMap),
  }));
  const args = mounts.flatMap(({ folder, files }) =>
    files.flatMap(([key]) => ["--config", `${folder}/${key}`]),
  );
  const envFrom = spec.appConfig.secrets.map((secret) => ({ secretRef: { name: secret } }));
  const container = {
    name: "backstage",
    image: spec.image,
    // These two lists are replaced whole, so an empty one would wipe out the administrator's.
    args: args.length > 0 ? args : undefined,
    envFrom: envFrom.length > 0 ? envFrom : undefined,
    volumeMounts: mounts.map(({ volume, folder }) => ({ name: volume, mountPath: folder, readOnly: true })),
  };
  const volumes = mounts.map(({ volume, source }) => ({ name: volume, configMap: { name: source } }));
  return {
    kind: "Deployment",
    metadata: { name },
    spec: { replicas: spec.replicas, template: { spec: { containers: [container], volumes } } },
  };
}

function database(name: string, { local, storage }: Backstage["spec"]["database"], password: string): Part[] {
  if (!local) {
    // The administrator's overrides may still mention them.
    const kinds = ["Secret", "PersistentVolumeClaim", "StatefulSet", "Service"] as const;
    return [...kinds.map((kind) => without(kind, name)), without("Service", `${name}-headless`)];
  }
  const requests = { storage: storage?.toString() };
  return [
    { kind: "Secret", metadata: { name }, stringData: { POSTGRES_PASSWORD: password } },
    { kind: "PersistentVolumeClaim", metadata: { name }, spec: { resources: { requests } } },
  ];
}

function without(kind: Part["kind"], name: string): Part {
  return { kind, metadata: { name }, $patch: "delete" };
}

function filesOf(configMap: ConfigMap | undefined): [string, string][] {
  return Object.entries(configMap?.data ?? {}).sort(([left], [right]) => (left < right ? -1 : 1));
}
