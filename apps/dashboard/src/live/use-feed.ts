import type { Entry, EntryFilter, GatewayError, Place } from "@trimtab/protocol";
import { useEffect, useState } from "react";
import { Feed, PAGE, type FeedState, type Listed } from "./feed.ts";
import { useSession } from "./hooks.ts";
import { throttle } from "./signal.ts";

/** A feed that follows the gateway. */
export interface LiveFeed<Item> extends FeedState<Item> {
  /** Names the filter that the rows match. */
  readonly question: string;
  /** Whether the rows of another filter are on their way. */
  readonly isSuperseded?: boolean;
  readonly error?: GatewayError | undefined;
  readonly hold: (held: boolean) => void;
  readonly show: () => void;
  /** Absent while there is no more to fetch. It is another function for each page. */
  readonly fetchOlder?: (() => void) | undefined;
}

const REDRAW_INTERVAL = 80;
// Each filter costs the operator a search of its history, so one that is being typed waits for a pause.
const TYPING_PAUSE = 120;
const nothing = (): void => undefined;
const LOADING: LiveFeed<never> = {
  ...new Feed<never>().state,
  hold: nothing,
  show: nothing,
  question: "",
};

/** The entries of one type that match a filter. The rows of the last filter stay until those of the next have arrived. */
export function useFeed<Type extends Listed["type"]>(
  type: Type,
  chosen: EntryFilter,
): LiveFeed<Listed & { type: Type }> {
  type Item = Listed & { type: Type };
  const { client } = useSession();
  const [live, setLive] = useState<LiveFeed<Item>>(LOADING);
  const question = JSON.stringify({ ...chosen, types: [type] });
  useEffect(() => {
    const filter = JSON.parse(question) as EntryFilter;
    const feed = new Feed<Item>();
    const listed = (entries: readonly Entry[]) =>
      entries.filter((entry): entry is Item => entry.type === type);
    let isCurrent = true;
    let error: GatewayError | undefined;
    let older: { before: Place; fetch: () => void } | undefined;
    const publish = (): void => {
      const { state } = feed;
      const { before } = state;
      if (before !== older?.before) older = before && { before, fetch: fetcher(before) };
      if (isCurrent && (state.loaded || error))
        setLive({ ...state, ...actions, fetchOlder: older?.fetch, question, error });
    };
    const publishSoon = throttle(REDRAW_INTERVAL, publish);
    const actions = {
      hold: (held: boolean) => (feed.hold(held), publish()),
      show: () => (feed.show(), publish()),
    };
    const fetcher = (before: Place) => {
      let isAsked = false;
      return (): void => {
        if (isAsked) return;
        isAsked = true;
        client.ask("history", { filter, before, limit: PAGE }).then(
          (page) => (feed.addOlder(listed(page.entries), page.before !== undefined), publish()),
          () => (isAsked = false),
        );
      };
    };
    let stop = nothing;
    const follow = (): void => {
      stop = client.follow({
        filter,
        recent: PAGE,
        onEntries: (entries) => (feed.add(listed(entries)), publishSoon()),
        onGap: (gap) => (feed.addGap(gap), publishSoon()),
        onCurrent: () => (feed.markLoaded(), publish()),
        onError: (failure) => ((error = failure), publish()),
      });
    };
    const isTyped = filter.text ?? (filter.uid ? undefined : filter.name);
    const timer = setTimeout(follow, isTyped ? TYPING_PAUSE : 0);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      stop();
    };
  }, [client, type, question]);
  return live.question === question ? live : { ...live, isSuperseded: true };
}
