import type { AdmissionEntry } from "@trimtab/protocol";
import { useState } from "react";
import { type FeedRow, PAGE } from "../live/feed.ts";
import { useAnswer } from "../live/hooks.ts";
import type { Choices } from "../parts/filters.tsx";

const FIELDS = ["kind", "namespace", "name"] as const;
const MOST_CHOICES = 300;

/**
 * The options of the filters. What is admitted need not be reconciled, so they come from the admissions: the latest of
 * all, and any that have been listed since. A filter narrows the list, and not its own menu.
 */
export function useChoices(rows: readonly FeedRow<AdmissionEntry>[]): Choices {
  const latest = useAnswer("history", { filter: { types: ["admission"] }, limit: PAGE }).value?.entries ?? [];
  const [seen] = useState({ kind: new Set<string>(), namespace: new Set<string>(), name: new Set<string>() });
  for (const entry of [...latest, ...rows.flatMap((row) => ("entry" in row ? row.entry : []))]) {
    if (entry.type !== "admission") continue;
    for (const field of FIELDS) {
      const value = entry.admission.object[field];
      if (value && seen[field].size < MOST_CHOICES) seen[field].add(value);
    }
  }
  return Object.fromEntries(FIELDS.map((field) => [field, [...seen[field]].sort()]));
}
