import type { Client } from "../client/client.ts";
import type { Faults } from "../events/faults.ts";
import { CustomResourceDefinition } from "../kinds/index.ts";
import type { Resource } from "../resource/resource.ts";
import { backoffDelay } from "../time/backoff.ts";
import { sleep } from "../time/clock.ts";

/** Applies each resource's CRD, trying until the server takes it or the signal is aborted. */
export async function installCrds(
  resources: readonly Resource[],
  { client, faults, signal }: { client: Client; faults: Faults; signal: AbortSignal },
): Promise<void> {
  for (const resource of resources) {
    for (let failures = 1; ; failures++) {
      try {
        await client.apply(CustomResourceDefinition, resource.crd(), { force: true, signal });
        faults.clear(resource);
        break;
      } catch (error) {
        signal.throwIfAborted();
        faults.report(resource, error as Error);
        await sleep(backoffDelay({ first: 250, longest: 10_000 }, failures), signal);
      }
    }
  }
}
