import type { Entry, EntryFilter, GatewayError, RunEntry } from "@trimtab/protocol";
import { useEffect, useState } from "react";
import { Feed, PAGE, type FeedState } from "./feed.ts";
import { useSession } from "./hooks.ts";
import { throttle } from "./signal.ts";

/** A feed that follows the gateway. */
export interface LiveFeed extends FeedState {
  readonly error?: GatewayError | undefined;
  readonly hold: (held: boolean) => void;
  readonly show: () => void;
  readonly fetchOlder: () => void;
}

const REDRAW_INTERVAL = 80;
// Each filter costs the operator a search of its history, so one that is being typed waits for a pause.
const TYPING_PAUSE = 120;
const nothing = (): void => undefined;
const LOADING: LiveFeed = { ...new Feed().state, hold: nothing, show: nothing, fetchOlder: nothing };

/** The runs that match a filter. The rows of the last filter stay until those of the next have arrived. */
export function useFeed(chosen: EntryFilter): LiveFeed {
  const { client } = useSession();
  const [live, setLive] = useState(LOADING);
  const question = JSON.stringify({ ...chosen, types: ["run-ended"] });
  useEffect(() => {
    const filter = JSON.parse(question) as EntryFilter;
    const feed = new Feed();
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
        client.ask("history", { filter, before, limit: PAGE }).then(
          (page) => (feed.addOlder(before, runsIn(page.entries), page.before !== undefined), publish()),
          () => (asked = undefined),
        );
      },
    };
    let stop = nothing;
    const follow = (): void => {
      stop = client.follow({
        filter,
        recent: PAGE,
        onEntries: (entries) => (feed.add(runsIn(entries)), publishSoon()),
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
  }, [client, question]);
  return live;
}

function runsIn(entries: readonly Entry[]): RunEntry[] {
  return entries.filter((entry) => entry.type === "run-ended");
}
