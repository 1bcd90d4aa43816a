// The development registration of an operator's webhooks, as `trimtab dev` sees it from outside the operator.
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "@trimtab/core";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { probe, PROVISIONAL, type WebhookEntry } from "@trimtab/core/webhook";
import { isOperatorConverted } from "../cluster/conversion.ts";
import type { Outline, WebhookOutline } from "./messages.ts";

const PATIENCE = 30_000;
// For 2 s after a CRD is established, the API server holds each create back for 2 s.
const LAST_HELD_CREATE = 4000;

/**
 * Waits until the conversions may move to another address. A create that is held back keeps the address that it
 * found when it arrived, and fails if that has been replaced meanwhile.
 */
export async function untilMovable(client: Client, { crds }: Outline, signal: AbortSignal): Promise<void> {
  for (const { metadata } of crds.filter(isOperatorConverted)) {
    const live = await client.get(CustomResourceDefinition, metadata.name, { signal });
    const since = live?.status?.conditions?.find(({ type }) => type === "Established")?.lastTransitionTime;
    const left = since ? Date.parse(since) + LAST_HELD_CREATE - Date.now() : 0;
    if (left > 0) await sleep(left, undefined, { signal });
  }
}

/**
 * Waits until the API server calls the webhooks by a registration other than `replaced`, and gives its digest.
 * Unlike `operator.ready()`, it waits for no watch. It throws why they are not called.
 */
export async function untilCalled(
  client: Client,
  { configurations }: WebhookOutline,
  { replaced, signal }: { replaced: string | undefined; signal: AbortSignal },
): Promise<string> {
  const deadline = performance.now() + PATIENCE;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 250)) {
    const results = await Promise.all(
      configurations.map((each) => probe(client, each, { namespace: client.namespace, signal })),
    );
    const [digest, ...others] = new Set(results.map((it) => (it.type === "arrived" ? it.digest : undefined)));
    if (digest && others.length === 0 && digest !== PROVISIONAL && digest !== replaced) return digest;
    if (performance.now() > deadline) {
      throw new Error(results.find((it) => it.type === "failed")?.message ?? "they are not registered");
    }
    await sleep(pause, undefined, { signal });
  }
}

/** Removes what a process that crashed has left pointing at this address. */
export async function removeRegistration(
  client: Client,
  { configurations }: WebhookOutline,
  { url, signal }: { url: string; signal: AbortSignal },
): Promise<void> {
  for (const { kind, name } of configurations) {
    const live = await client.get(kind, name, { signal });
    const entries = (live as { webhooks?: WebhookEntry[] } | undefined)?.webhooks ?? [];
    if (!entries.some(({ clientConfig }) => clientConfig.url?.startsWith(`${new URL(url).origin}/`)))
      continue;
    const preconditions = { resourceVersion: live?.metadata.resourceVersion };
    await client.delete(kind, name, { preconditions, signal });
  }
}
