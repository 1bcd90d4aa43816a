// Where the webhook server's certificates come from, and where the operator's own are kept.
import type { Client } from "../client/client.ts";
import { Secret } from "../kinds/core.ts";
import { OPERATOR_LABEL } from "../definition/identity.ts";
import type { ObjectOf } from "../resource/kind.ts";
import { DELETED, writersOf, type Rewrites } from "./rewrites.ts";
import type { KeyPair } from "./x509.ts";

/** What to serve, and what the API server is to trust. */
export interface Presentable {
  readonly serving: KeyPair;
  /** The authorities for a registration that now holds `registered`. `undefined` leaves them to someone else. */
  bundleFor(registered: string | undefined): string | undefined;
}

/** Gives the certificates of the moment. */
export interface CertificateSource {
  /** How often to ask, in milliseconds. */
  readonly interval: number;
  current(signal: AbortSignal): Promise<Presentable>;
  /** Every registration now holds the bundle that `current` last gave. */
  registered(): void;
}

const KEYS = ["ca.crt", "ca.key", "tls.crt", "tls.key"] as const;

/** The keys of the Secret, as PEM: stored data. `ca.crt` has each trusted authority, and `ca.key` is the last one's. */
export type StoredCertificates = { readonly [Key in (typeof KEYS)[number]]?: string | undefined };

/** Keeps certificates. A write fails if someone else has written since the last read. */
export interface CertificateStore {
  read(signal: AbortSignal): Promise<StoredCertificates | undefined>;
  /** Says whether it wrote. It holds back while another program keeps undoing its writes. */
  write(certificates: StoredCertificates, signal: AbortSignal): Promise<boolean>;
}

/** For one process alone. */
export function memoryStore(): CertificateStore {
  let kept: StoredCertificates | undefined;
  return {
    read: () => Promise.resolve(kept),
    write(certificates) {
      kept = certificates;
      return Promise.resolve(true);
    },
  };
}

/** Shared by an operator's replicas. */
export function secretStore(
  client: Client,
  rewrites: Rewrites,
  { operator, name, namespace }: { operator: string; name: string; namespace: string },
): CertificateStore {
  let live: ObjectOf<typeof Secret> | undefined;
  return {
    async read(signal) {
      live = await client.get(Secret, name, { namespace, signal });
      if (!live) return undefined;
      if (live.metadata.labels?.[OPERATOR_LABEL] !== operator) {
        throw new Error(
          `The Secret ${namespace}/${name} is not this operator's, so its webhooks have no certificate. Delete ` +
            "it, or mount it and name the folder in webhookServer.certificates.",
        );
      }
      const { data = {} } = live;
      return Object.fromEntries(KEYS.map((key) => [key, Buffer.from(data[key] ?? "", "base64").toString()]));
    },
    async write(certificates, signal) {
      // No object has version 1, so that creates or conflicts. Unlike a create, RBAC can limit it to one name.
      const resourceVersion = live?.metadata.resourceVersion ?? "1";
      const body = {
        metadata: { name, namespace, resourceVersion, labels: { [OPERATOR_LABEL]: operator } },
        type: "kubernetes.io/tls",
        data: Object.fromEntries(KEYS.map((key) => [key, btoa(certificates[key] ?? "")])),
      };
      const fields = !live ? [DELETED] : writersOf(live, "data", operator).length > 0 ? ["data"] : [];
      const drift = { what: `the Secret ${namespace}/${name}`, live, fields };
      return rewrites.write(drift, () => client.apply(Secret, body, { force: true, signal }));
    },
  };
}
