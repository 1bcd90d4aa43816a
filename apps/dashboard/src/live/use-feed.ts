import type { Entry, EntryFilter, GatewayError } from "@trimtab/protocol";
import { useEffect, useState } from "react";
import { Feed, PAGE, type FeedState, type Listed } from "./feed.ts";
import { useSession } from "./hooks.ts";
import { throttle } from "./signal.ts";

/** A feed that follows the gateway. */
export interface LiveFeed<Item> extends FeedState<Item> {
  readonly error?: GatewayError | undefined;
  readonly hold: (held: boolean) => void;
  readonly show: () => void;
  readonly fetchOlder: () => void;
}

const REDRAW_INTERVAL = 80;
// Each filter costs the operator a search of its history, so one that is being typed waits for a pause.
const TYPING_PAUSE = 120;
const nothing = (): void => undefined;
const LOADING: LiveFeed<never> = {
  ...new Feed<never>().state,
  hold: nothing,
  show: nothing,
  fetchOlder: nothing,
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
    let asked: number | undefined;
    const publish = (): void => {
      if (isCurrent && (feed.state.loaded || error)) setLive({ ...feed.state, ...actions, error });
    };
    const publishSoon = throttle(REDRAW_INTERVAL, publish);
    const actions = {
      hold: (held: boolean) => (feed.hold(held), publish()),
      show: () => (feed.show(), publish()),
      fetchOlder: () => {
        const { before } = feed.state;
        if (before === undefined || before === asked) return;
        asked = before;
        client.ask("history", { filter, before: { "": before }, limit: PAGE }).then(
          (page) => (feed.addOlder(before, listed(page.entries), page.before !== undefined), publish()),
          () => (asked = undefined),
        );
      },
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
    const timer = setTimeout(follow, filter.text ? TYPING_PAUSE : 0);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      stop();
    };
  }, [client, type, question]);
  return live;
}
