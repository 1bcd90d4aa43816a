// Brings one CRD's objects to its storage version. It keeps no state: `storedVersions` changes last, and
// rewriting an object twice stores nothing, so it can be killed at any moment and run again.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client } from "@trimtab/core";
import { isForbidden } from "@trimtab/core/client";
import { type InstalledCrd, unconvertedIn } from "@trimtab/core/description";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { forEachAtOnce } from "../cluster/at-once.ts";
import { kindIn } from "../cluster/crds.ts";
import { Failure } from "../failure.ts";
import { Rewriter, type Outcome } from "./rewrite.ts";

// For every API server to learn of a storage version that has only just changed.
const SETTLING = 2000;
const MOST_PASSES = 3;
const MOST_REFUSALS = 50;

/** How far a pass has come. */
export type Tally = Record<Outcome | "total" | "done", number>;

/** How to migrate. */
export interface MigrationOptions {
  readonly concurrency: number;
  readonly pageSize: number;
  /** Whether the operator has a `defineConversion` for it, which must then be registered. */
  readonly needsConversion: boolean;
  /** Goes on though versions differ and nothing converts them. */
  readonly force: boolean;
  readonly onProgress: (tally: Tally) => void;
  readonly onRestart: () => void;
}

/** Migrates, or throws a `Failure` and leaves `storedVersions` as it is. */
export async function migrateCrd(
  client: Client,
  name: string,
  options: MigrationOptions,
): Promise<Tally & { version: string }> {
  for (let pass = 1; pass <= MOST_PASSES; pass++) {
    const crd = await client.get(CustomResourceDefinition, name);
    if (!crd) throw new Failure(`The cluster has no CRD ${name}.`, "`kubectl get crds` lists their names.");
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    void abortOnChange(client, crd, ended);
    try {
      return await migrateOnce(client, crd, options, ended.signal);
    } catch (error) {
      if (!ended.signal.aborted && isSame(crd, await client.get(CustomResourceDefinition, name))) throw error;
      if (pass < MOST_PASSES) options.onRestart();
    } finally {
      ended.abort();
    }
  }
  throw new Failure(
    `The CRD ${name} changed during each of ${MOST_PASSES} passes, so its storedVersions is unchanged.`,
    "Run this again once nothing is being deployed.",
  );
}

async function migrateOnce(
  client: Client,
  crd: CustomResourceDefinition,
  options: MigrationOptions,
  signal: AbortSignal,
): Promise<Tally & { version: string }> {
  const { name, uid, generation } = crd.metadata;
  const version = crd.spec.versions.find(({ storage }) => storage)?.name ?? "";
  const stored = crd.status?.storedVersions ?? [];
  const isMixed = stored.some((each) => each !== version);
  const rewriter = rewriterOf(client, crd);
  if (isMixed) await sleep(SETTLING, undefined, { signal });
  const objects = (await rewriter.list(options.pageSize, signal)).filter(
    ({ hasRetiredManagers }) => isMixed || hasRetiredManagers,
  );
  if (objects.length > 0) checkConversion(crd, options);

  const tally = { total: objects.length, done: 0, rewritten: 0, unchanged: 0, gone: 0 };
  const refusals: string[] = [];
  await forEachAtOnce(objects, options.concurrency, async (object) => {
    if (refusals.length >= MOST_REFUSALS) return;
    try {
      const outcome = await rewriter.rewrite(object, signal);
      tally[outcome]++;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      refusals.push(error.message);
    }
    tally.done++;
    options.onProgress(tally);
  });
  if (refusals.length > 0) {
    throw new Failure(
      `${refusals.length} of ${tally.total} objects of ${name} could not be rewritten, so its storedVersions is unchanged.`,
      ...refusals.sort().map((message) => `  ${message}`),
      ...(tally.done < tally.total ? [`The last ${tally.total - tally.done} were not tried.`] : []),
      "Mend them, and run this again.",
    );
  }
  // By generation, since the storage version may have changed and changed back.
  const patch = [
    { op: "test", path: "/metadata/uid", value: uid },
    { op: "test", path: "/metadata/generation", value: generation },
    { op: "add", path: "/status/storedVersions", value: [version] },
  ] as const;
  if (isMixed)
    await client.patch(CustomResourceDefinition, name, patch, { type: "json", subresource: "status" });
  return { ...tally, version };
}

function rewriterOf(client: Client, crd: CustomResourceDefinition): Rewriter {
  const { metadata, spec } = crd;
  const served = spec.versions.filter((each) => each.served);
  const version = (served.find(({ storage }) => storage) ?? served[0])?.name;
  if (!version)
    throw new Failure(`The CRD ${metadata.name} serves no version.`, "Serve its storage version.");
  const apiVersions = served.map(({ name }) => `${spec.group}/${name}`);
  return new Rewriter(client, kindIn(crd, version), apiVersions);
}

function checkConversion(crd: CustomResourceDefinition, { needsConversion, force }: MigrationOptions): void {
  const problem = `The CRD ${crd.metadata.name} has no conversion webhook, so a rewrite could drop fields for good.`;
  if (needsConversion && crd.spec.conversion?.strategy !== "Webhook") {
    throw new Failure(problem, "Start the operator, which registers it. `trimtab doctor` checks that.");
  }
  const difference = unconvertedIn(crd as InstalledCrd, crd.status?.storedVersions);
  if (difference && !force) {
    throw new Failure(problem, difference, "If the storage version has every field, add --force.");
  }
}

// Only to stop early, as when the conversion is taken away. The last write has its own precondition.
async function abortOnChange(
  client: Client,
  crd: CustomResourceDefinition,
  pass: AbortController,
): Promise<void> {
  const { signal } = pass;
  const options = { fields: { "metadata.name": crd.metadata.name }, signal };
  const { resourceVersion } = crd.metadata;
  for (let from: string | undefined = resourceVersion; !signal.aborted; from = undefined) {
    try {
      const events = client.watch(CustomResourceDefinition, { ...options, resourceVersion: from });
      for await (const { type, object } of events) {
        if (type === "DELETED" || (type !== "BOOKMARK" && !isSame(crd, object))) pass.abort();
      }
    } catch (error) {
      if (isForbidden(error)) return;
    }
    await sleep(200, undefined, { signal }).catch(() => undefined);
  }
}

function isSame({ metadata }: CustomResourceDefinition, now: CustomResourceDefinition | undefined): boolean {
  return metadata.uid === now?.metadata.uid && metadata.generation === now.metadata.generation;
}
