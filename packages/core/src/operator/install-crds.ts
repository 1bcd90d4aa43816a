import type { Client } from "../client/client.ts";
import type { Faults } from "../events/faults.ts";
import { CustomResourceDefinition } from "../kinds/index.ts";
import type { Crd } from "../resource/crd.ts";
import { backoffDelay } from "../time/backoff.ts";
import { sleep } from "../time/clock.ts";

/** Applies each CRD, trying until the server takes it or the signal is aborted. */
export async function installCrds(
  crds: readonly Crd[],
  { client, faults, signal }: { client: Client; faults: Faults; signal: AbortSignal },
): Promise<void> {
  for (const crd of crds) {
    for (let failures = 1; ; failures++) {
      try {
        await client.apply(CustomResourceDefinition, crd, { force: true, signal });
        faults.clear(crd);
        break;
      } catch (error) {
        signal.throwIfAborted();
        faults.report(crd, error as Error);
        await sleep(backoffDelay({ first: 250, longest: 10_000 }, failures), signal);
      }
    }
  }
}
