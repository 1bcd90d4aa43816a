// The answers to clients' questions, as JSON.
import type { ObjectDetail, Questions } from "@trimtab/protocol/messages";
import type { RunRecord } from "@trimtab/protocol/record";
import { matcher, matchesSubject, search } from "./filter.ts";
import type { Stored } from "./history.ts";
import { Tracked } from "./objects.ts";
import type { Store } from "./store.ts";

type Params<Type extends keyof Questions> = Questions[Type]["params"];

const LARGEST_PAGE = 1024 * 1024;
const MOST_LINKS = 100;
const MOST_OBJECTS = 20;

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
    ...(gone && { running: undefined, next: undefined, paused: false }),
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
