// The reads of one explanation. They are few and quick, however large the cluster, since screens ask again and again.
import type { RootCause } from "@trimtab/protocol/record";
import type { Client } from "../../client/client.ts";
import { isForbidden, messageOf } from "../../client/errors.ts";
import type { Selector } from "../../client/selector.ts";
import type { Cluster } from "../../cluster/cluster.ts";
import { Event } from "../../kinds/control-plane.ts";
import type { Kind, KubeObject, ObjectOf } from "../../resource/kind.ts";
import { at, type Chain, quote } from "./finding.ts";
import { latestFirst } from "./kube-events.ts";

/** The most objects that are read of one list. */
export const MOST_LISTED = 250;
const MOST_REQUESTS = 40;
// In milliseconds. A gateway waits 10 s for the answer.
const PATIENCE = 8000;

/** Reads from the API server, until its requests or its time are used up. Then it throws. */
export class Reader {
  readonly #cluster: Cluster;
  readonly #client: Client;
  readonly #deadline = performance.now() + PATIENCE;
  #requests = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#client = cluster.reader;
  }

  async get<K extends Kind>(kind: K, name: string, namespace: string | undefined) {
    return (await this.#client.get<Kind>(kind, name, { namespace, timeout: this.#spend() })) as
      ObjectOf<K> | undefined;
  }

  /** The first `MOST_LISTED` that match, in a namespace or in all. */
  async list<K extends Kind>(
    kind: K,
    namespace: string | undefined,
    selector: Selector,
  ): Promise<ObjectOf<K>[]> {
    const place = namespace ? { namespace } : { allNamespaces: true };
    const options = { ...place, ...selector, pageSize: MOST_LISTED, timeout: this.#spend() };
    for await (const { items } of this.#client.pages(kind, options)) return items;
    return [];
  }

  /** An object's Events, the latest first. They are asked for by its uid, so a namesake's are not among them. */
  async eventsOf({ metadata: { namespace, uid } }: KubeObject): Promise<Event[]> {
    return latestFirst(await this.list(Event, namespace, { fields: { "regarding.uid": uid } }));
  }

  /** The kind of that name, if it is served. */
  async kindOf(name: Pick<Kind, "apiVersion" | "kind">): Promise<Kind | undefined> {
    const { discovery } = this.#cluster;
    return (
      discovery.recall(name) ??
      discovery.findInAnyVersion(name, AbortSignal.timeout(this.#spend().milliseconds))
    );
  }

  #spend(): { milliseconds: number } {
    const milliseconds = Math.floor(this.#deadline - performance.now());
    if (milliseconds < 1) throw new Error(`The API server's answers have taken over ${PATIENCE / 1000} s`);
    if (++this.#requests > MOST_REQUESTS)
      throw new Error(`One explanation makes at most ${MOST_REQUESTS} requests`);
    return { milliseconds };
  }
}

/** That something is not known, and why. The error of a refusal names the rule that is lacking. */
export function unread(chain: Chain, what: string, error: unknown): RootCause {
  return at(chain, {
    message: quote(`${what} could not be read`, messageOf(error)),
    fix: isForbidden(error) ? "Give the operator's account that rule." : undefined,
  });
}
