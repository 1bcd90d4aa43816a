// The keys that seal one kind's annotations. Stored objects depend on them, so they have a Secret of their own,
// which no rotation of a certificate touches, and a key is never replaced or dropped.
import { randomBytes } from "node:crypto";
import type { Client } from "../client/client.ts";
import { Secret } from "../kinds/core.ts";
import { OPERATOR_LABEL } from "../definition/identity.ts";
import type { ConversionDefinition } from "./conversion.ts";
import { DELETED, type Rewrites } from "./rewrites.ts";
import type { Keyring } from "./sealing.ts";

/** The name of the Secret: stored data. */
export function keysSecretOf({ name }: Pick<ConversionDefinition, "name">): string {
  return `trimtab-conversion.${name}`;
}

/** What the keys need of an operator. */
export interface KeysHost {
  readonly client: Client;
  readonly rewrites: Rewrites;
  readonly operator: string;
  readonly namespace: string;
}

/**
 * Only a release that marks a field makes a key, but every release uses one that it finds. After a rollback, the
 * fields that it does not know may be sensitive.
 */
export class ConversionKeys implements Keyring {
  readonly name: string;
  readonly namespace: string;
  readonly source: string;
  keys: readonly Buffer[] = [];
  readonly #host: KeysHost;
  readonly #isNeeded: boolean;
  /** As the Secret's `data`. */
  #known: Record<string, string> = {};

  constructor(conversion: ConversionDefinition, host: KeysHost) {
    this.name = keysSecretOf(conversion);
    this.namespace = host.namespace;
    this.source = `${this.namespace}/${this.name}`;
    this.#host = host;
    this.#isNeeded = conversion.isSensitive;
  }

  /** Takes in the keys of other replicas, and puts back those that the Secret has lost. */
  async refresh(signal: AbortSignal): Promise<void> {
    const { client, rewrites, operator } = this.#host;
    const { name, namespace } = this;
    const live = await client.get(Secret, name, { namespace, signal });
    const data = { ...live?.data, ...this.#known };
    const isFirst = this.#isNeeded && Object.keys(data).length === 0;
    if (isFirst) data[`key-${Date.now()}`] = randomBytes(32).toString("base64");
    // A new key seals nothing before it is stored.
    else this.#use(data);
    if (!this.#isNeeded || Object.entries(data).every(([id, key]) => live?.data?.[id] === key)) return;

    const resourceVersion = live?.metadata.resourceVersion ?? "1";
    const metadata = { name, namespace, resourceVersion, labels: { [OPERATOR_LABEL]: operator } };
    const fields = isFirst ? [] : [live ? "data" : DELETED];
    await rewrites.write({ what: `the Secret ${this.source}`, live, fields }, () =>
      client.apply(Secret, { metadata, data }, { force: true, signal }),
    );
    this.#use(data);
  }

  // The oldest seals, since every replica has it.
  #use(data: Record<string, string>): void {
    this.#known = data;
    this.keys = Object.keys(data)
      .sort()
      .map((id) => Buffer.from(data[id] ?? "", "base64"));
  }
}
