// The answers to clients' questions, as JSON.
import { setImmediate } from "node:timers/promises";
import { matchesSubject, type ObjectDetail, type Questions } from "@trimtab/protocol/messages";
import { isRemote, type RunRecord } from "@trimtab/protocol/record";
import { matcher, search, SLICE } from "./filter.ts";
import type { Stored } from "./history.ts";
import { countChildren, Tracked } from "./objects.ts";
import type { Store } from "./store.ts";

type Params<Type extends keyof Questions> = Questions[Type]["params"];
type Relative = Questions["relatives"]["result"]["relatives"][number];

const LARGEST_PAGE = 1024 * 1024;
const MOST_LINKS = 100;
const MOST_OBJECTS = 20;
const MOST_RELATIVES = 5;

/** One page of history. */
export async function answerHistory({ history }: Store, params: Params<"history">): Promise<string> {
  const { filter, before = Infinity, limit = 100 } = params;
  const found = await search(history, matcher(filter), before, limit + 1);
  const page: Stored[] = [];
  let size = 0;
  for (const stored of found.slice(0, limit)) {
    page.unshift(stored);
    if ((size += stored.json.length) > LARGEST_PAGE) break;
  }
  const more = found.length > page.length ? `,"before":${page[0]?.seq}` : "";
  return `{"entries":${list(page)}${more}}`;
}

/** A run, and the runs on either side of it. */
export function answerRun({ history }: Store, { id }: Params<"run">): string {
  const summary = history.summary(id);
  const record = history.record(id);
  const causedBy = [...new Set(summary?.causedBy)].flatMap((cause) => history.summary(cause) ?? []);
  const fields = [
    summary && `"summary":${summary.json}`,
    record && `"record":${record}`,
    `"causedBy":${list(causedBy.slice(0, MOST_LINKS))}`,
    `"caused":${list(history.caused(id).slice(0, MOST_LINKS))}`,
  ];
  return `{${fields.filter(Boolean).join()}}`;
}

/** The objects that match, or failing those, the last one in history that does. */
export async function answerObject(store: Store, filter: Params<"object">): Promise<string> {
  const live = [...store.objects.values()].filter(({ subject }) => matchesSubject(filter, subject));
  const objects = live.slice(0, MOST_OBJECTS).map((tracked) => detail(store, tracked, false));
  if (objects.length === 0) {
    const [last] = await search(store.history, matcher({ ...filter, types: ["run-ended"] }), Infinity, 1);
    if (last?.source instanceof Tracked) objects.push(detail(store, last.source, true));
  }
  return JSON.stringify({ objects });
}

/** The objects that own or read one of a name. They are searched for, since an index would cost every run. */
export async function answerRelatives(
  store: Store,
  { name, namespace }: Params<"relatives">,
): Promise<string> {
  const kinds = new Map<string, Map<string | undefined, Relative[]>>();
  for (const [index, { subject, related }] of [...store.objects.values()].entries()) {
    if (index % SLICE === SLICE - 1) await setImmediate();
    for (const via of related) {
      const { object } = via;
      if (object.name !== name || (namespace && object.namespace && object.namespace !== namespace)) continue;
      // Namesakes in other clusters must not crowd out the one in the operator's own.
      const kind = `${object.apiVersion} ${object.kind} ${isRemote(object.cluster)}`;
      const namespaces = kinds.get(kind) ?? new Map<string | undefined, Relative[]>();
      const found = namespaces.get(object.namespace) ?? [];
      if (found.length === 0 && namespaces.size === MOST_OBJECTS) continue;
      const relative = { controller: subject.controller, object: subject.object, via };
      if (via.relation === "child") found.unshift(relative);
      else found.push(relative);
      kinds.set(kind, namespaces.set(object.namespace, found.slice(0, MOST_RELATIVES)));
    }
  }
  return JSON.stringify({ relatives: [...kinds.values()].flatMap((found) => [...found.values()].flat()) });
}

/** Each controller's counts. */
export function answerStats({ stats }: Store, { since = 0 }: Params<"stats">, now: number): string {
  const controllers = [...stats].map(([name, counts]) => ({ name, samples: counts.samples(since, now) }));
  return JSON.stringify({ controllers });
}

function detail(
  { history }: Store,
  { subject, related, ignored, lastRun }: Tracked,
  gone: boolean,
): ObjectDetail {
  const json = lastRun && history.record(lastRun);
  const record = json ? (JSON.parse(json) as RunRecord) : undefined;
  return {
    ...subject,
    ...(gone && {
      running: undefined,
      next: undefined,
      paused: false,
      pause: undefined,
      deleting: undefined,
    }),
    ...(gone && record && countChildren(record.related)),
    gone,
    snapshot: record?.object,
    status: record?.status,
    related: record?.related ?? related,
    ignored,
  };
}

function list(entries: readonly Stored[]): string {
  return `[${entries.map(({ json }) => json).join()}]`;
}
