// One registration of an operator's webhooks: what the code asks for, and what the cluster has. Each is read once.
import type { X509Certificate } from "node:crypto";
import { describeOperator } from "@trimtab/core/description";
import {
  type Configuration,
  type ConversionDefinition,
  digestIn,
  type Endpoint,
  homeOf,
  isNeeded,
  type LiveConfiguration,
  probe,
  PROVISIONAL,
  type WebhookEntry,
} from "@trimtab/core/webhook";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import type { Installation } from "../check.ts";
import { servedCertificates } from "./served.ts";

/** What the webhooks' checks share. */
export class Registration {
  readonly installation: Installation;
  readonly endpoint: Endpoint;
  readonly configurations: readonly [Configuration, Configuration];
  /** Those that are to exist. */
  readonly needed: readonly Configuration[];
  /** Those that are to be registered at this endpoint. */
  readonly conversions: readonly ConversionDefinition[];
  readonly #read = new Map<string, Promise<unknown>>();

  constructor(installation: Installation, endpoint: Endpoint) {
    const description = describeOperator(installation.operator);
    const conversions = description.served?.conversions ?? [];
    this.installation = installation;
    this.endpoint = endpoint;
    this.configurations = description.configurations(endpoint);
    this.needed = this.configurations.filter(isNeeded);
    this.conversions = endpoint.type === "service" || installation.isLocal ? conversions : [];
  }

  /** The fix for what a running operator mends by itself. */
  get wakeOperator(): string {
    if (this.endpoint.type === "url") return "Start `trimtab dev` again, and read what it prints.";
    const logs = `kubectl -n ${this.endpoint.namespace} logs -l app.kubernetes.io/name=${this.installation.operator.name}`;
    return `A running operator sets this right by itself. See that it runs, and what its log says: ${logs}`;
  }

  /** A configuration as it is stored. */
  liveOf({ kind, name }: Configuration): Promise<LiveConfiguration | undefined> {
    const { client, signal } = this.installation;
    return this.#once(kind.kind, () => client.get(kind, name, { signal }));
  }

  /** The registered entries of a configuration, or `undefined` if there is no such object. */
  async entriesOf(configuration: Configuration): Promise<WebhookEntry[] | undefined> {
    const live = await this.liveOf(configuration);
    return live && (live.webhooks ?? []);
  }

  /** Whether the operator holds back its rules until the API server has reached it. */
  async isProvisional(): Promise<boolean> {
    return digestIn(await this.entriesOf(this.configurations[0])) === PROVISIONAL;
  }

  crdOf({ name }: ConversionDefinition): Promise<CustomResourceDefinition | undefined> {
    const { client, signal } = this.installation;
    return this.#once(name, () => client.get(CustomResourceDefinition, name, { signal }));
  }

  /** The serving certificate and its chain. Empty if there is none to be had. */
  certificates(): Promise<X509Certificate[]> {
    return this.#once("certificates", () => servedCertificates(this.installation, this.endpoint));
  }

  probe(configuration: Configuration): ReturnType<typeof probe> {
    const { client, signal } = this.installation;
    const namespace = homeOf(this.endpoint, client);
    return this.#once(configuration.probeLabel, () => probe(client, configuration, { namespace, signal }));
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.#read.has(key)) this.#read.set(key, read());
    return this.#read.get(key) as Promise<T>;
  }
}
