// Kinds and objects, as kubectl lets people spell them.
import type { KindInfo } from "@trimtab/protocol/record";
import { UsageError } from "../failure.ts";

/** A kind, and perhaps one object of it, as the user typed them. */
export interface Spelling {
  readonly kind: string;
  readonly name?: string;
}

/** What is known of a kind's names. Of a child's kind, that is only what an object of it says. */
export type KindNames = Pick<KindInfo, "apiVersion" | "kind"> & Partial<KindInfo>;

// The API server's own, for the kinds that operators own or read.
const SHORT_NAMES = new Map(
  Object.entries({
    cj: "CronJob",
    cm: "ConfigMap",
    crd: "CustomResourceDefinition",
    crds: "CustomResourceDefinition",
    csr: "CertificateSigningRequest",
    deploy: "Deployment",
    ds: "DaemonSet",
    ep: "Endpoints",
    ev: "Event",
    hpa: "HorizontalPodAutoscaler",
    ing: "Ingress",
    limits: "LimitRange",
    netpol: "NetworkPolicy",
    no: "Node",
    ns: "Namespace",
    pc: "PriorityClass",
    pdb: "PodDisruptionBudget",
    po: "Pod",
    pv: "PersistentVolume",
    pvc: "PersistentVolumeClaim",
    quota: "ResourceQuota",
    rc: "ReplicationController",
    rs: "ReplicaSet",
    sa: "ServiceAccount",
    sc: "StorageClass",
    sts: "StatefulSet",
    svc: "Service",
  }),
);

/** Reads `KIND`, `KIND/NAME` or `KIND NAME`. */
export function parseSpelling(first: string, second?: string): Spelling {
  const parts = [...first.split("/"), ...(second === undefined ? [] : [second])];
  const [kind, name] = parts;
  if (!kind || name === "" || parts.length > 2 || name?.includes("/")) {
    throw new UsageError(
      `${JSON.stringify([first, second].join(" ").trim())} does not name an object.`,
      "Write KIND/NAME, as in website/hello, and give a namespace with -n.",
    );
  }
  return name === undefined ? { kind } : { kind, name };
}

/** Whether the text names the kind: by any of its names in any case, alone or before `.GROUP` or `.VERSION.GROUP`. */
export function namesKind(text: string, names: KindNames): boolean {
  const [word = "", ...rest] = text.toLowerCase().split(".");
  const kind = names.kind.toLowerCase();
  const plurals = names.plural ? [names.plural] : [`${kind}s`, `${kind}es`, kind.replace(/y$/, "ies")];
  const words = [kind, names.singular, ...plurals, ...(names.shortNames ?? [])];
  if (!words.includes(word) && SHORT_NAMES.get(word) !== names.kind) return false;

  const [version, group = ""] = names.apiVersion.split("/").reverse();
  const qualifier = rest.join(".");
  // kubectl takes the beginning of a group too, as in `certificates.cert`.
  return group.startsWith(qualifier) || qualifier === `${version}.${group}`;
}

/** The spelling that fits no other kind: `websites.example.com`. */
export function fullSpelling({ apiVersion, kind, plural }: KindNames): string {
  const [, group] = apiVersion.split("/").reverse();
  return [plural ?? kind.toLowerCase(), group].filter(Boolean).join(".");
}
