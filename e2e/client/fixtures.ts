import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ApiError, defineKind, type Kind, type KubeObject } from "@trimtab/core";
import { Client, connect, type ConnectOptions } from "@trimtab/core/client";
import { type FaultProxyOptions, startFaultProxy } from "@trimtab/testing";
import { expect, onTestFinished } from "vitest";
import { plane } from "../support/plane.ts";

type Internals = Parameters<typeof connect>[1];

/** A folder that goes when the plane does. */
export function folder(): string {
  const path = join(plane.folder, `client-${randomUUID()}`);
  mkdirSync(path);
  return path;
}

/** An environment with nothing in it, so that no test can find the machine's own cluster or proxy. */
export function emptyEnvironment() {
  return { env: {}, home: folder(), serviceAccountFolder: folder() };
}

/** A connection that is closed when the test ends, and a client on it in a fresh namespace. */
export async function open(
  options: ConnectOptions = { kubeconfig: plane.kubeconfig },
  internals: Internals = {},
) {
  const connection = await connect(options, { environment: emptyEnvironment(), ...internals });
  onTestFinished(() => connection.close());
  const namespace = await plane.namespace();
  return { connection, namespace, client: new Client(connection, { namespace }) };
}

/** The same through a fault proxy. `direct` goes around it. */
export async function openProxied(options: FaultProxyOptions = {}, internals: Internals = {}) {
  const proxy = await startFaultProxy(plane, options);
  onTestFinished(() => proxy.stop());
  const opened = await open({ kubeconfig: proxy.kubeconfig }, internals);
  const direct = new Client((await open()).connection, { namespace: opened.namespace });
  return { ...opened, proxy, direct };
}

/** A client whose identity has one rule: these verbs on this resource. */
export async function allowedOnly(namespace: string, kind: Kind, resource: string, verbs: string[]) {
  const rules = [{ apiGroups: [kind.group], resources: [resource], verbs }];
  const granted = kind.scope === "Cluster" ? { clusterRules: rules } : { rules };
  const { kubeconfig } = await plane.serviceAccount({ namespace, ...granted });
  return new Client((await open({ kubeconfig })).connection, { namespace });
}

/** Writes a kubeconfig for the plane with this user. */
export function kubeconfigFor(user: object, cluster: object = {}, into = folder()): string {
  const server = { server: plane.url, "certificate-authority-data": btoa(plane.ca), ...cluster };
  const path = join(into, "config");
  writeFileSync(
    path,
    JSON.stringify({
      "current-context": "test",
      contexts: [{ name: "test", context: { cluster: "plane", user: "user" } }],
      clusters: [{ name: "plane", cluster: server }],
      users: [{ name: "user", user }],
    }),
  );
  return path;
}

const SelfSubjectReview: Kind<KubeObject & { status: { userInfo: { username: string } } }> = {
  group: "authentication.k8s.io",
  version: "v1",
  apiVersion: "authentication.k8s.io/v1",
  kind: "SelfSubjectReview",
  plural: "selfsubjectreviews",
  scope: "Cluster",
};

/** Who the server takes a client for. */
export async function whoIs(client: Client) {
  return (await client.create(SelfSubjectReview, {})).status.userInfo;
}

/** The `ApiError` that a call fails with. */
export async function failureOf(call: Promise<unknown>): Promise<ApiError> {
  const outcome = await call.catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(ApiError);
  return outcome as ApiError;
}

/** Installs a CRD whose spec has a `size` and a `note`. `version` adds to its one version. */
export async function installKind(kind: string, subresources: object = {}, version: object = {}) {
  const defined = defineKind({ group: "client.example.com", version: "v1", kind });
  const spec = {
    type: "object",
    properties: { size: { type: "integer", minimum: 0 }, note: { type: "string" } },
  };
  const status = { type: "object", properties: { phase: { type: "string" } } };
  const schema = { openAPIV3Schema: { type: "object", properties: { spec, status } } };
  await plane.install({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${defined.plural}.${defined.group}` },
    spec: {
      group: defined.group,
      scope: "Namespaced",
      names: { kind, plural: defined.plural },
      versions: [{ name: "v1", served: true, storage: true, schema, subresources, ...version }],
    },
  });
  return defined;
}
