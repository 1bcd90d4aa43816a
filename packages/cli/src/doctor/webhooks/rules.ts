// Whether what is registered is what the code declares.
import { equal } from "@trimtab/core/json";
import { type WebhookEntry, withExclusions } from "@trimtab/core/webhook";
import { failed, passed, unchecked, type Finding } from "../check.ts";
import type { Registration } from "./registration.ts";

/** Each entry is as the code would register it, and there is no other. */
export async function checkRules(registration: Registration): Promise<Finding> {
  if (await registration.isProvisional()) {
    return unchecked("The operator registers its rules only once the API server has reached it.");
  }
  const differences: { text: string; isProbe: boolean }[] = [];
  for (const configuration of registration.configurations) {
    const stored = await registration.liveOf(configuration);
    const live = stored?.webhooks ?? [];
    const declared = registration.needed.includes(configuration) ? configuration.webhooks : [];
    const wanted = stored ? withExclusions(declared, stored) : declared;
    for (const name of new Set([...wanted, ...live].map((entry) => entry.name))) {
      const [ours, theirs] = [wanted, live].map((entries) => entries.find((entry) => entry.name === name));
      const difference = differenceOf(ours, theirs);
      if (!difference) continue;
      const text = `In the ${configuration.kind.kind}, ${name} ${difference}.`;
      differences.push({ text, isProbe: name === configuration.webhooks[0]?.name });
    }
  }
  // A probe's path has the digest of all rules, so it differs whenever one does.
  const first = differences.find(({ isProbe }) => !isProbe) ?? differences[0];
  if (!first) return passed("They match the code.");
  return failed(first.text, `If other code is running, run this code. ${registration.wakeOperator}`);
}

function differenceOf(wanted: WebhookEntry | undefined, live: WebhookEntry | undefined): string | undefined {
  if (!wanted) return "is registered, and is not in the code";
  if (!live) return "is in the code, and is not registered";
  const [ours, theirs] = [comparable(wanted), comparable(live)];
  const field = Object.keys({ ...ours, ...theirs }).find((key) => !equal(ours[key], theirs[key]));
  const show = (value: unknown) => JSON.stringify(value) ?? "none";
  return field && `has ${field} ${show(theirs[field])}, and the code has ${show(ours[field])}`;
}

function comparable(entry: WebhookEntry): Record<string, unknown> {
  const { caBundle: _, ...clientConfig } = entry.clientConfig;
  return { ...entry, clientConfig };
}
