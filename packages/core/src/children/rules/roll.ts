// Pods do not restart when their configuration changes. A digest of it in the pod template makes them.
import { createHash, createHmac } from "node:crypto";
import { isJsonObject, type JsonObject, member, type Path, valueAt } from "../../json/value.ts";
import type { KubeBody, KubeObject } from "../../resource/kind.ts";
import { CONFIG_ANNOTATION } from "../../definition/identity.ts";

/** A ConfigMap or a Secret that a pod uses. */
export interface ConfigUse {
  readonly kind: "ConfigMap" | "Secret";
  readonly name: string;
  /** Absent when all keys are used. */
  readonly keys: readonly string[] | undefined;
  /** Whether a Pod starts without it. */
  readonly optional?: boolean;
}

const TEMPLATES: readonly Path[] = [
  ["spec", "template"],
  ["spec", "jobTemplate", "spec", "template"],
];

/** Where the digest goes, and what the template uses. `undefined` for a body with no pod template. */
export function configOf(body: KubeBody): { path: Path; uses: ConfigUse[] } | undefined {
  const template = TEMPLATES.find((path) => valueAt(body, [...path, "spec", "containers"]));
  if (!template) return undefined;
  const pod = valueAt(body, [...template, "spec"]);
  const volumes = items(pod, "volumes");
  const sources = [...volumes, ...volumes.flatMap((volume) => items(volume.projected, "sources"))];
  const containers = [...items(pod, "initContainers"), ...items(pod, "containers")];
  const variables = containers.flatMap((container) => [
    ...items(container, "envFrom"),
    ...items(container, "env").flatMap(({ valueFrom }) => (isJsonObject(valueFrom) ? [valueFrom] : [])),
  ]);
  const uses = [...sources, ...variables].flatMap((source) => [
    ...useOf("ConfigMap", source.configMap ?? source.configMapRef ?? source.configMapKeyRef),
    ...useOf("Secret", source.secret ?? source.secretRef ?? source.secretKeyRef),
  ]);
  return { path: [...template, "metadata", "annotations", CONFIG_ANNOTATION], uses };
}

/**
 * The digest of what was read for each use. Whoever can see a workload sees this too, so a Secret's part is
 * keyed with its uid, which keeps them from trying passwords.
 */
export function digestOf(read: readonly (ConfigUse & { object: KubeObject | undefined })[]): string {
  const parts = read.map(({ kind, name, keys, object }) => {
    const data = dataOf(object);
    const used = JSON.stringify((keys ?? Object.keys(data).sort()).map((key) => [key, member(data, key)]));
    const key = kind === "Secret" ? (object?.metadata.uid ?? "") : "";
    return `${kind} ${name} ${createHmac("sha256", key).update(used).digest("base64url")}`;
  });
  return createHash("sha256").update(parts.sort().join("\n")).digest("base64url").slice(0, 22);
}

/** Whether a new Pod would fail to start for lack of this object, or of one of its keys. */
export function isLacking({
  optional,
  keys = [],
  object,
}: ConfigUse & { object: KubeObject | undefined }): boolean {
  return !optional && (!object || keys.some((key) => member(dataOf(object), key) === undefined));
}

function dataOf(object: KubeObject | undefined): JsonObject {
  return { ...fields(object, "data"), ...fields(object, "binaryData") };
}

function useOf(kind: ConfigUse["kind"], reference: unknown): ConfigUse[] {
  if (!isJsonObject(reference)) return [];
  const name = reference.secretName ?? reference.name;
  const keys = [reference, ...items(reference, "items")].flatMap(({ key }) =>
    typeof key === "string" ? [key] : [],
  );
  return typeof name === "string" && name
    ? [{ kind, name, keys: keys.length > 0 ? keys : undefined, optional: reference.optional === true }]
    : [];
}

function items(parent: unknown, name: string): JsonObject[] {
  const list = valueAt(parent, [name]);
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

function fields(parent: unknown, name: string): JsonObject {
  const value = valueAt(parent, [name]);
  return isJsonObject(value) ? value : {};
}
