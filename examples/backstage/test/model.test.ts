// These tests need no cluster.
import { type ConfigMap, Deployment, StatefulSet } from "trimtab/kinds";
import { expect, test } from "vitest";
import { Backstage } from "../src/kinds.ts";
import { type Inputs, modelOf } from "../src/model.ts";

const metadata = (name: string) => ({ name, namespace: "team", uid: "1", resourceVersion: "1" });

function configMap(name: string, data: Record<string, string>): ConfigMap {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: metadata(name), data };
}

function model(spec: object, inputs: Partial<Inputs> = {}) {
  const { apiVersion, kind } = Backstage;
  const stored = { apiVersion, kind, metadata: metadata("a"), spec: { image: "portal:1", ...spec } };
  const parsed = Backstage.parse(stored);
  if (!parsed.valid) throw new Error(JSON.stringify(parsed.problems));
  return modelOf(parsed.object, {
    configMaps: [],
    overrides: undefined,
    monitored: false,
    password: "p",
    ...inputs,
  });
}

const names = ({ objects }: ReturnType<typeof model>) =>
  objects.map(({ kind, name }) => `${kind.kind} ${name}`);
const containerOf = (built: ReturnType<typeof model>) =>
  built.get(Deployment, "a-backstage")?.body.spec?.template?.spec?.containers?.[0];

const overrides = configMap("admin", {
  "portal.yaml": `kind: Deployment
metadata:
  name: \${name}-backstage
spec:
  replicas: 5
  template:
    spec:
      containers:
        - name: backstage
          image: ignored
          env:
            - { name: POSTGRES_HOST, value: db.example.com }`,
  "database.yaml": '{ kind: StatefulSet, metadata: { name: "${name}-backstage-db", labels: { a: b } } }',
});

test("with everything on, a Backstage has eight children", () => {
  expect(names(model({}, { monitored: true }))).toEqual([
    "Deployment a-backstage",
    "Service a-backstage",
    "ServiceMonitor a-backstage",
    "Secret a-backstage-db",
    "PersistentVolumeClaim a-backstage-db",
    "Service a-backstage-db-headless",
    "Service a-backstage-db",
    "StatefulSet a-backstage-db",
  ]);
});

test("the overrides win over the defaults, and the spec over both", () => {
  const built = model({ overrides: "admin" }, { overrides });
  const deployment = built.get(Deployment, "a-backstage")!;
  const container = "spec.template.spec.containers[name=backstage]";

  expect(deployment.body.spec?.replicas).toBe(5);
  expect(containerOf(built)?.image).toBe("portal:1");
  expect(built.get(StatefulSet, "a-backstage-db")?.body.metadata?.labels).toEqual({ a: "b" });
  expect(deployment.sourceOf("spec.replicas")).toEqual({ layer: "admin/portal.yaml", line: 5 });
  expect(deployment.sourceOf(`${container}.image`)).toEqual({ layer: "spec" });
  expect(deployment.sourceOf(`${container}.env[name=POSTGRES_PORT]`)?.layer).toBe("defaults/database.yaml");
});

test("with the local database off, overrides can name another, and cannot bring it back", () => {
  const built = model({ overrides: "admin", database: { local: false } }, { overrides });

  expect(names(built)).toEqual(["Deployment a-backstage", "Service a-backstage"]);
  expect(containerOf(built)?.env).toEqual([{ name: "POSTGRES_HOST", value: "db.example.com" }]);
});

test("each key of each ConfigMap is an app-config file, in order", () => {
  const configMaps = [configMap("z", { "2.yaml": "", "1.yaml": "" }), configMap("b", { "3.yaml": "" })];
  const container = containerOf(model({ appConfig: { secrets: ["tokens"] } }, { configMaps }));

  const files = ["z/1.yaml", "z/2.yaml", "b/3.yaml"];
  expect(container?.args).toEqual(files.flatMap((file) => ["--config", `/etc/backstage/${file}`]));
  expect(container?.volumeMounts?.map(({ mountPath }) => mountPath)).toEqual([
    "/etc/backstage/z",
    "/etc/backstage/b",
  ]);
  expect(container?.envFrom).toEqual([{ secretRef: { name: "tokens" } }]);
});
