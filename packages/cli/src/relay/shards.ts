// Which shards are meant to run, so that one that has no Pods is missed.
import type { Client } from "@trimtab/core";
import { DEFAULT_SHARD } from "@trimtab/core/description";
import { Deployment } from "@trimtab/core/kinds";
import type { RosterPod } from "@trimtab/protocol/messages";
import { ifAllowed } from "../cluster/forbidden.ts";
import { RUNS_LABEL, RUNS_SHARD_LABEL } from "../manifests/names.ts";
import { type Deployed, LIST_TIMEOUT } from "./find.ts";

/** The shards of one deployed operator. */
export class ExpectedShards {
  readonly #client: Client;
  readonly #deployed: Deployed;
  readonly #seen = new Set<string>();
  #mayList = true;

  constructor(client: Client, deployed: Deployed) {
    this.#client = client;
    this.#deployed = deployed;
  }

  /** Those that have a Deployment. Where none is found, those that have ever had a Pod. Empty unless there are several. */
  async list(pods: readonly RosterPod[], signal?: AbortSignal): Promise<string[]> {
    for (const { shard = DEFAULT_SHARD } of pods) this.#seen.add(shard);
    const { operator, namespace } = this.#deployed;
    const options = { namespace, labels: { [RUNS_LABEL]: operator }, signal, timeout: LIST_TIMEOUT };
    const deployments = this.#mayList ? await ifAllowed(this.#client.list(Deployment, options)) : undefined;
    this.#mayList = deployments !== undefined;
    const shards = deployments?.length
      ? new Set(deployments.map(({ metadata }) => metadata.labels?.[RUNS_SHARD_LABEL] ?? DEFAULT_SHARD))
      : this.#seen;
    return shards.size > 1 ? [...shards].sort() : [];
  }
}
