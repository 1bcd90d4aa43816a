import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type BodyOf, type Client, defineKind, type Kind, type ObjectOf } from "@trimtab/core";
import { Contention, isConflict } from "@trimtab/core/client";
import { droppedBy, type InstalledCrd } from "@trimtab/core/description";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { describeSome } from "@trimtab/protocol/record";
import { isServed } from "@trimtab/crd/served";
import { Failure } from "../failure.ts";
import { orFailure } from "./connect.ts";
import { isOperatorConverted, withRegisteredConversion } from "./conversion.ts";

type Body = BodyOf<typeof CustomResourceDefinition>;
type Stored = ObjectOf<typeof CustomResourceDefinition>;

/** Options of {@link installCrds}. */
export interface InstallOptions {
  /** The operator's name, which is also what its own `installCrds` writes under. */
  readonly fieldManager: string;
  /** Applies even a CRD by which stored objects lose fields. */
  readonly force?: boolean;
  readonly signal?: AbortSignal;
}

const PATIENCE_SECONDS = 60;

/**
 * Applies CRDs, and waits until each of their versions is served. If the server would refuse one, or one would drop
 * stored fields, none is applied. A conversion stays as the operator has registered it. It throws a `Failure`, or the signal's reason.
 */
export async function installCrds(
  client: Client,
  crds: readonly Body[],
  { fieldManager, force, signal }: InstallOptions,
): Promise<void> {
  const attempt = async (crd: Body, dryRun: boolean): Promise<Stored> => {
    const name = crd.metadata?.name ?? "";
    const live = await client.get(CustomResourceDefinition, name, { signal });
    if (live && !force) checkKeepsData(crd, live);
    const isRetired = isOperatorConverted(live) && !crd.spec?.conversion;
    const isKept = isRetired || (isOperatorConverted(live) && isOperatorConverted(crd));
    // A replica may install another release's CRD at any moment. "1" makes an apply create-only.
    const metadata = { ...crd.metadata, resourceVersion: live?.metadata.resourceVersion ?? "1" };
    const body = { ...(isKept ? withRegisteredConversion(crd, live) : crd), metadata };
    const options = { fieldManager, dryRun, signal };
    const applied = await client.apply(CustomResourceDefinition, body, { ...options, force: true });
    if (!isRetired) return applied;
    // An apply would leave the operator's CA bundle behind, which the server refuses without a webhook.
    const none = [{ op: "add", path: "/spec/conversion", value: { strategy: "None" } }] as const;
    return client.patch(CustomResourceDefinition, name, none, { ...options, type: "json" });
  };
  const apply = async (crd: Body, dryRun: boolean): Promise<Stored> => {
    for (const contention = new Contention(signal); ;) {
      try {
        return await attempt(crd, dryRun);
      } catch (error) {
        if (!isConflict(error)) throw error;
        await contention.lost(error);
      }
    }
  };
  const install = async () => {
    if (crds.length > 1) await Promise.all(crds.map((crd) => apply(crd, true)));
    await Promise.all(crds.map(async (crd) => untilServed(client, await apply(crd, false), signal)));
  };
  await orFailure(install()).finally(() => signal?.throwIfAborted());
}

function checkKeepsData(crd: Body, live: Stored): void {
  const dropped = droppedBy(crd as InstalledCrd, live as InstalledCrd);
  if (dropped.length === 0) return;
  throw new Failure(
    `The CRD ${live.metadata.name} was not applied, because the cluster's has what this one lacks: ${describeSome(dropped, 10)}.`,
    "Check whether a later release has installed it, and use that release's code.",
  );
}

async function untilServed(client: Client, applied: Stored, signal: AbortSignal | undefined): Promise<void> {
  const { name } = applied.metadata;
  const deadline = performance.now() + PATIENCE_SECONDS * 1000;
  for (let crd: Stored | undefined = applied, pause = 10; ; pause = Math.min(pause * 2, 500)) {
    if (!crd || crd.metadata.deletionTimestamp) {
      throw new Failure(`The CRD ${name} is being deleted.`, "Wait until it is gone, and try again.");
    }
    const names = crd.status?.conditions?.find(({ type }) => type === "NamesAccepted");
    // The answer to the write still has the verdict on the names before it.
    if (names?.status === "False" && pause > 250) {
      throw new Failure(`The CRD ${name} cannot be served: ${names.message}.`, "Another CRD has that name.");
    }
    const probe = (version: string) => answers(client, kindIn(applied, version), signal);
    if (names?.status === "True" && (await isServed(crd, probe))) return;
    if (performance.now() > deadline) {
      throw new Failure(
        `The CRD ${name} was applied, and is not served after ${PATIENCE_SECONDS} s.`,
        `Its conditions may say why: kubectl describe crd ${name}`,
      );
    }
    await sleep(pause, undefined, { signal });
    crd = await client.get(CustomResourceDefinition, name, { signal });
  }
}

/** The kind of a CRD's objects in one version. */
export function kindIn({ spec: { group, names, scope } }: Stored, version: string): Kind {
  return defineKind({ ...names, group, version, scope: scope === "Cluster" ? "Cluster" : "Namespaced" });
}

async function answers(client: Client, kind: Kind, signal?: AbortSignal) {
  try {
    await client.get(kind, "trimtab-probe", { signal });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.kindMissing) return false;
    // Whoever may install a CRD need not be allowed to read its objects. Established must then do.
    if (error.code !== 403) throw error;
  }
  return true;
}
