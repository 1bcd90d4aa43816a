// How registered entries differ from ours, and which differences are the platform's to make. No I/O.
import type { LabelExpression } from "../client/selector.ts";
import { equal, isJsonObject, member, valueAt } from "../json/value.ts";
import type { KubeObject } from "../resource/kind.ts";
import { digestIn, type WebhookEntry } from "./configuration.ts";

// AKS keeps every webhook away from its own namespaces, by adding to the selectors after they are stored.
const ENFORCER = "admissionsenforcer";
const ENFORCED_KEYS = ["control-plane", "kubernetes.azure.com/managedby"];

/** A configuration as it is stored. */
export type LiveConfiguration = KubeObject & { webhooks?: WebhookEntry[] };

/** The entries to register in place of those that are. */
export function withAmendments(entries: readonly WebhookEntry[], live: LiveConfiguration | undefined) {
  // In the rules of another release, its own expressions could not be told from the platform's.
  return live && digestIn(live.webhooks) === digestIn(entries) ? withExclusions(entries, live) : [...entries];
}

/** Our entries, with the exclusions that the platform has added to those that are registered. */
export function withExclusions(entries: readonly WebhookEntry[], live: LiveConfiguration): WebhookEntry[] {
  return entries.map((entry) => {
    const found = live.webhooks?.find(({ name }) => name === entry.name);
    const amended = { ...entry };
    for (const field of ["namespaceSelector", "objectSelector"] as const) {
      const ours = entry[field].matchExpressions ?? [];
      const theirs = found?.[field].matchExpressions ?? [];
      const isEnforced = isEnforcers(live, entry.name, field);
      const added = theirs.filter(
        (each) =>
          !has(ours, each) &&
          (each.operator === "NotIn" || each.operator === "DoesNotExist") &&
          (isEnforced || ENFORCED_KEYS.includes(each.key)),
      );
      if (added.length === 0) continue;
      // In their order, wherever they have put their own.
      const kept = theirs.filter((each) => has(ours, each) || has(added, each));
      amended[field] = { matchExpressions: [...kept, ...ours.filter((each) => !has(kept, each))] };
    }
    return amended;
  });
}

/** The names of the fields in which the entries of a configuration, or a CRD's conversion, differ from ours. */
export function driftOf(ours: unknown, live: unknown, field: string): string[] {
  if (equal(ours, live)) return [];
  if (field === "webhooks" && Array.isArray(ours) && Array.isArray(live) && ours.length === live.length) {
    return [...new Set(ours.flatMap((entry, index) => driftOf(entry, live[index], field)))];
  }
  const hasFields = ["webhooks", "conversion", "webhook", "clientConfig"].includes(field);
  if (!hasFields || !isJsonObject(ours) || !isJsonObject(live)) return [field];
  return Object.keys({ ...ours, ...live }).flatMap((name) =>
    driftOf(member(ours, name), member(live, name), name),
  );
}

function has(expressions: readonly LabelExpression[], wanted: LabelExpression): boolean {
  return expressions.some((each) => equal(each, wanted));
}

// A selector is one field, which belongs to whoever changed it last.
function isEnforcers({ metadata }: LiveConfiguration, name: string, field: string): boolean {
  const path = ["f:webhooks", `k:${JSON.stringify({ name })}`, `f:${field}`];
  return (metadata.managedFields ?? []).some(
    ({ manager, fieldsV1 }) => manager === ENFORCER && valueAt(fieldsV1, path),
  );
}
