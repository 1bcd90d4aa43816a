// Any replica of any release may start at any time, so each judges the CRD that it finds, and writes only over that.
import { describeSome } from "@trimtab/protocol/record";
import type { Client } from "../client/client.ts";
import { ApiError, isAbsence, isConflict } from "../client/errors.ts";
import { type Faults, OwnFault } from "../events/faults.ts";
import type { Log } from "../events/log.ts";
import { CustomResourceDefinition } from "../kinds/index.ts";
import { type InstalledCrd, planUpgrade } from "../resource/crd-upgrade.ts";
import type { Crd } from "../resource/crd.ts";
import { backoffDelay, conflictDelay } from "../time/backoff.ts";
import { sleep } from "../time/clock.ts";

/** A CRD to install. */
export interface WantedCrd {
  readonly crd: Crd;
  /** The conversion to name if this process registers none, and the installed CRD has none either. */
  readonly deployedConversion: Crd["spec"]["conversion"];
}

interface Installer {
  readonly client: Client;
  readonly faults: Faults;
  readonly log: Log;
  readonly signal: AbortSignal;
}

// An apply with this resourceVersion creates the object, and conflicts with one that exists.
const CREATE_ONLY = "1";

/** Installs each CRD so that nothing stored is lost, trying until that is done or the signal is aborted. */
export async function installCrds(crds: readonly WantedCrd[], installer: Installer): Promise<void> {
  const { faults, signal } = installer;
  for (const wanted of crds) {
    for (let failures = 1; ; failures++) {
      try {
        await install(wanted, installer);
        faults.clear(wanted);
        break;
      } catch (error) {
        signal.throwIfAborted();
        if (!isConflict(error)) faults.report(wanted, error as Error);
        const backoff = backoffDelay({ first: 250, longest: 10_000 }, failures);
        await sleep(isConflict(error) ? conflictDelay(failures) : backoff, signal);
      }
    }
  }
}

async function install(wanted: WantedCrd, { client, log, signal }: Installer): Promise<void> {
  const { name } = wanted.crd.metadata;
  const installed = await read(client, name, signal);
  const upgrade = planUpgrade(installed, convertedOf(wanted, installed));
  const excess = `The CRD ${name} has what this release of the operator lacks: ${describeSome(upgrade.kept, 10)}.`;
  const cannotMerge = (problem: string) =>
    new OwnFault(
      `the CRD ${name} cannot be installed`,
      `${excess} No CRD was found that holds both, so it is unchanged and the controllers wait. ${problem} ` +
        "Run the release that goes with the CRD, or define what is lacking and make the change in a new " +
        "version, with a conversion.",
    );
  if (upgrade.action === "refuse") throw cannotMerge(upgrade.problem);
  if (upgrade.action === "apply") {
    const resourceVersion = installed?.metadata.resourceVersion ?? CREATE_ONLY;
    const body = { ...upgrade.crd, metadata: { ...upgrade.crd.metadata, resourceVersion } };
    await client.apply(CustomResourceDefinition, body, { force: true, signal }).catch((error: unknown) => {
      const isInvalid = error instanceof ApiError && error.code === 422;
      throw isInvalid && upgrade.kept.length > 0 ? cannotMerge(error.message) : error;
    });
  }
  if (upgrade.kept.length === 0) return;
  const outcome =
    upgrade.action === "leave"
      ? "The operator runs on that CRD as it is"
      : "This release's CRD was applied with that kept";
  log.warn(
    `${excess} ${outcome}, so stored objects lose nothing. After a rollback, there is nothing to do. ` +
      "If you meant to remove it, `trimtab install` shows what that would break.",
  );
}

// The roles of an operator allow only create and patch on its CRDs. An empty dry run answers with what is stored.
async function read(client: Client, name: string, signal: AbortSignal): Promise<InstalledCrd | undefined> {
  try {
    return (await client.patch(CustomResourceDefinition, name, {}, { dryRun: true, signal })) as InstalledCrd;
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

// A request that needs converting then fails until the operator is deployed, and drops no field.
function convertedOf({ crd, deployedConversion }: WantedCrd, installed: Crd | undefined): Crd {
  if (crd.spec.conversion || !deployedConversion) return crd;
  const conversion = installed?.spec.conversion?.webhook ? installed.spec.conversion : deployedConversion;
  return { ...crd, spec: { ...crd.spec, conversion } };
}
