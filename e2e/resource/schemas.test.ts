import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BodyOf, defineResource, z } from "@trimtab/core";
import { Deployment, Job } from "@trimtab/core/kinds";
import { JobTemplateSpec, LabelSelector, PodTemplateSpec } from "@trimtab/core/schemas";
import { lintCrd } from "@trimtab/crd/lint";
import { validateManifest } from "@trimtab/crd/validate";
import { waitFor } from "@trimtab/testing";
import { afterAll, beforeAll, expect, test } from "vitest";
import { renderFiles } from "../../scripts/schemas.js";
import { plane } from "../support/plane.ts";

const group = "schemas.example.com";
const Workload = defineResource({
  group,
  version: "v1",
  kind: "Workload",
  spec: z.object({ template: PodTemplateSpec, job: JobTemplateSpec, selector: LabelSelector }).partial(),
});
type Spec = BodyOf<typeof Workload>["spec"];

const labels = { app: "web" };
const template: PodTemplateSpec = {
  metadata: { labels, annotations: { "example.com/note": "kept" } },
  spec: {
    securityContext: { runAsUser: 1000, seccompProfile: { type: "RuntimeDefault" } },
    imagePullSecrets: [{ name: "registry" }],
    tolerations: [{ operator: "Exists", effect: "" }],
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [
          { topologyKey: "zone", labelSelector: { matchExpressions: [{ key: "app", operator: "Exists" }] } },
        ],
      },
    },
    containers: [
      {
        name: "web",
        image: "nginx",
        ports: [{ containerPort: 53 }, { containerPort: 53, protocol: "UDP" }],
        env: [{ name: "CPU", valueFrom: { resourceFieldRef: { resource: "limits.cpu" } } }],
        resources: { limits: { cpu: 1, memory: "1Gi" } },
        readinessProbe: { httpGet: { port: "http" } },
        livenessProbe: { grpc: { port: 53 } },
        volumeMounts: [{ name: "data", mountPath: "/data" }],
      },
    ],
    volumes: [
      { name: "host", hostPath: { path: "/tmp" } },
      { name: "empty", projected: {} },
      {
        name: "data",
        ephemeral: {
          volumeClaimTemplate: {
            metadata: { labels },
            spec: {
              accessModes: ["ReadWriteOnce"],
              resources: { requests: { storage: "1Gi" } },
              dataSource: { kind: "PersistentVolumeClaim", name: "seed" },
            },
          },
        },
      },
    ],
  },
};

const folder = mkdtempSync(join(tmpdir(), "trimtab-schemas-"));
let namespace: string;
const kubectl = (...args: string[]) =>
  plane.kubectl([...args, "--namespace", namespace, "--cache-dir", folder]);
const apply = (name: string, spec: Spec, fieldManager = "test") =>
  plane.client.apply(Workload, { metadata: { name, namespace }, spec }, { fieldManager, force: true });
const withoutNulls = (value: unknown) => JSON.parse(JSON.stringify(value, (_, it) => it ?? undefined));

function applyFile(manifest: object) {
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  return kubectl("apply", "--filename", join(folder, "manifest.json"));
}

// A client-side apply keeps the whole CRD in an annotation, which may have 256 KiB.
beforeAll(async () => {
  namespace = await plane.namespace();
  await applyFile(Workload.crd());
  await waitFor(async () => (await kubectl("api-resources", "--api-group", group)).includes("workloads"));
});
afterAll(() => rmSync(folder, { recursive: true }));

test("the schemas and the enums are those that the server's OpenAPI gives", async () => {
  for (const { path, text } of await renderFiles(await plane.kubectl(["get", "--raw", "/openapi/v2"]))) {
    expect(readFileSync(path, "utf8"), "Run node scripts/schemas.js").toBe(text);
  }
});

test("the linter has nothing to say", () => {
  expect(lintCrd({ value: { ...Workload.crd() } })).toEqual([]);
});

test("a template gives the same Deployment directly and through a custom object", async () => {
  const deploy = async (name: string, template?: PodTemplateSpec) => {
    const spec = { replicas: 0, selector: { matchLabels: labels }, template };
    return (await plane.client.apply(Deployment, { metadata: { name, namespace }, spec })).spec!.template;
  };
  const parsed = Workload.parse(await apply("through", { template }));
  if (!parsed.valid) throw new Error(JSON.stringify(parsed.problems));
  const direct = await deploy("direct", template);
  expect(await deploy("through", parsed.object.spec.template)).toEqual(direct);

  // And back, with all that the server has filled in.
  expect(PodTemplateSpec.parse(direct)).toEqual(withoutNulls(direct));
  expect((await apply("back", { template: direct })).spec.template).toEqual(direct);
});

test("a Job's spec, as the server returns it, loses no field", async () => {
  const job: JobTemplateSpec = {
    metadata: { labels },
    spec: {
      suspend: true,
      template: { spec: { ...template.spec!, restartPolicy: "Never" } },
      podFailurePolicy: {
        rules: [
          { action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] },
          { action: "FailJob", onExitCodes: { operator: "In", values: [42] } },
        ],
      },
    },
  };
  const given = (await apply("job", { job })).spec.job;
  const { spec } = await plane.client.create(Job, {
    ...given,
    metadata: { ...given?.metadata, name: "job", namespace },
  });
  expect(JobTemplateSpec.parse({ spec })).toEqual(withoutNulls({ spec }));
  expect((await apply("job", { job: { spec } })).spec.job).toEqual({ spec });
});

test("two writers share containers, variables and ports, and replace a selector whole", async () => {
  const part = (variable: string, containerPort: number, ...more: { name: string }[]): Spec => ({
    selector: { matchLabels: { [variable]: "yes" } },
    template: {
      spec: { containers: [{ name: "web", env: [{ name: variable }], ports: [{ containerPort }] }, ...more] },
    },
  });
  await apply("shared", part("A", 80), "first");
  const { spec } = await apply("shared", part("B", 81, { name: "proxy" }), "second");
  expect(spec.selector).toEqual({ matchLabels: { B: "yes" } });
  expect(spec.template?.spec?.containers).toEqual([
    {
      name: "web",
      env: [{ name: "A" }, { name: "B" }],
      ports: [80, 81].map((containerPort) => ({ containerPort, protocol: "TCP" })),
    },
    { name: "proxy" },
  ]);
});

const withContainer = (fields: object) => ({
  template: { spec: { containers: [{ name: "web", ...fields }] } },
});

test.each([
  { fault: "tempalte", spec: { job: { spec: { template: {}, tempalte: {} } } } },
  { fault: "lables", spec: { template: { metadata: { lables: labels } } } },
  { fault: "imagePullPolicy", spec: withContainer({ imagePullPolicy: "always" }) },
  { fault: "memory", spec: withContainer({ resources: { limits: { memory: "1GB" } } }) },
  { fault: "env", spec: withContainer({ env: [{ name: "A" }, { name: "A" }] }) },
])("kubectl and the validator refuse a wrong $fault", async ({ fault, spec }) => {
  const manifest = { apiVersion: Workload.apiVersion, kind: "Workload", metadata: { name: "wrong" }, spec };
  await expect(applyFile(manifest)).rejects.toThrow(fault);
  const { problems } = validateManifest(manifest, [Workload.crd()]);
  expect(problems).toMatchObject([{ severity: "error", path: expect.arrayContaining([fault]) }]);
});
