import { setImmediate } from "node:timers/promises";
import { type EntryFilter, matchesObject, matchesSubject } from "@trimtab/protocol/messages";
import type { History, Stored } from "./history.ts";
import { wordMatcher } from "./words.ts";

/** Whether an entry passes a filter. */
export type Matcher = (stored: Stored) => boolean;

/** How many entries are looked at before the operator gets its turn. */
export const SLICE = 1000;

const RANK = { debug: 0, info: 1, warn: 2, error: 3 };

/** Makes the test for a filter. */
export function matcher(filter: EntryFilter = {}): Matcher {
  const { controller, kind, namespace, name, uid, types, outcomes, level = "debug", run, text = "" } = filter;
  const choosesObjects = (controller ?? kind ?? namespace ?? name ?? uid) !== undefined;
  const hasWords = wordMatcher(text);
  const takesAdmissions = kind !== undefined || (controller ?? uid) === undefined;
  const isChosen = ({ source: { subject }, admission, type }: Stored): boolean => {
    if (admission) return takesAdmissions && matchesObject(filter, admission.object);
    return subject
      ? matchesSubject(filter, subject)
      : !choosesObjects || type === "operator" || type === "replica";
  };
  return (stored) => {
    const { admission } = stored;
    if (!isChosen(stored) || (filter.admission ?? admission?.id) !== admission?.id) return false;
    if (filter.verdicts && !(admission && filter.verdicts.includes(admission.verdict))) return false;
    if (RANK[stored.level] < RANK[level] || (run ?? stored.run) !== stored.run) return false;
    if (types && !types.includes(stored.type)) return false;
    if (outcomes && !(stored.outcome && outcomes.includes(stored.outcome))) return false;
    return hasWords(stored.json);
  };
}

/** The newest entries before `before` that match, newest first. It never holds the operator up for long. */
export async function search(history: History, matches: Matcher, before: number, limit: number) {
  const found: Stored[] = [];
  while (found.length < limit) {
    let seen = 0;
    for (const stored of history.before(before)) {
      before = stored.seq;
      if (matches(stored)) found.push({ ...stored });
      if (++seen === SLICE || found.length === limit) break;
    }
    if (seen < SLICE) break;
    await setImmediate();
  }
  return found;
}
