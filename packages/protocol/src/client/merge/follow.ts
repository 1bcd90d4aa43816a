// One stream of entries from all members, which takes in new ones as they come.
import type { Entry } from "../../messages/index.ts";
import type { GatewayClient } from "../client.ts";
import type { FollowOptions } from "../follow.ts";
import type { Member, Members } from "./members.ts";

const MOST_RECENT = 1000;

/** A member's entries, each marked with its Pod. */
export function fromPod<Item extends Entry>({ pod }: Member, entries: readonly Item[]): readonly Item[] {
  return pod ? entries.map((entry) => ({ ...entry, pod: pod.name })) : entries;
}

/** Entries of several members, oldest first. Each member's stay in their own order, even if its clock was set back. */
export function byTime(lists: readonly (readonly Entry[])[]): Entry[] {
  const timed = lists.flatMap((entries) => {
    let time = -Infinity;
    return entries.map((entry) => ({ entry, time: (time = Math.max(time, entry.time)) }));
  });
  return timed.sort((a, b) => a.time - b.time).map(({ entry }) => entry);
}

/** Follows every member with `follow`. Returns the function that ends this. */
export function followAll(
  members: Members,
  options: FollowOptions,
  follow: (client: GatewayClient, options: FollowOptions) => () => void,
): () => void {
  const { recent = 0 } = options;
  const stops = new Map<Member, () => void>();
  /** What each has sent, until all have sent their past or cannot be reached. */
  let past: Map<Member, { entries: Entry[]; isWhole: boolean }> | undefined = new Map();
  let began = Infinity;

  function stop(): void {
    unfollow();
    past = undefined;
    for (const stopOne of stops.values()) stopOne();
  }

  function add(member: Member): void {
    // One that is reached late owes its share of the past, and all that it has done since.
    const isLate = () => !past && !isWhole;
    let isWhole = false;
    const late: Entry[] = [];
    past?.set(member, { entries: [], isWhole });
    const stopOne = follow(member.client, {
      filter: options.filter,
      recent: past || !member.pod ? recent : MOST_RECENT,
      onEntries(entries) {
        const marked = fromPod(member, entries);
        if (past) past.get(member)?.entries.push(...marked);
        else if (isLate()) late.push(...marked);
        else options.onEntries(marked);
      },
      onGap: (gap) => options.onGap?.(member.pod ? { ...gap, pod: member.pod.name } : gap),
      onCurrent() {
        isWhole = true;
        const owed = late.filter(({ time }, index) => time >= began || index >= late.length - recent);
        // More may have happened since than can be asked for.
        if (late.length >= MOST_RECENT && late.every(({ time }) => time >= began))
          options.onGap?.({ reason: "late", pod: member.pod?.name });
        if (owed.length > 0) options.onEntries(owed);
        const own = past?.get(member);
        if (own) own.isWhole = true;
        release();
      },
      onError(error) {
        // A Pod that cannot be spoken to is told of among the replicas, and the others go on.
        if (!member.pod || member.client.status.state !== "closed") options.onError?.(error);
      },
    });
    stops.set(member, stopOne);
  }

  function release(): void {
    const { status } = members.front;
    if (!past || !members.isKnown || status.state !== "connected") return;
    const isAwaited = ({ client: { status }, pod }: Member) =>
      !pod || status.state === "connecting" || (status.state === "connected" && !status.silent);
    if ([...past].some(([member, { isWhole }]) => !isWhole && isAwaited(member))) return;
    const entries = byTime([...past.values()].map((it) => (it.isWhole ? it.entries : [])));
    const absent = [...past].flatMap(([member, { isWhole }]) =>
      isWhole || !stops.has(member) ? [] : member,
    );
    const surplus = past.size > 1 ? entries.filter(({ time }) => time < began).length - recent : 0;
    past = undefined;
    for (const member of absent) {
      stops.get(member)?.();
      add(member);
    }
    if (entries.length > Math.max(0, surplus)) options.onEntries(entries.slice(Math.max(0, surplus)));
    options.onCurrent?.();
  }

  function review(): void {
    const { status } = members.front;
    if (began === Infinity && status.state === "connected") began = members.front.now();
    if (status.state === "closed" && status.error.code !== "closed" && !members.all.some(({ pod }) => !pod))
      options.onError?.(status.error);
    for (const [member, stopOne] of stops)
      if (!members.all.includes(member) && stops.delete(member)) stopOne();
    for (const member of members.all) if (!stops.has(member)) add(member);
    release();
  }

  const unfollow = members.onChange(review);
  review();
  return stop;
}
