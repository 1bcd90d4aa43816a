import type { GatewayError, OperatorQuestions } from "@trimtab/protocol";
import { useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { parseRoute, type Route } from "../route.ts";
import { gatewayTime, session, type Session } from "./session.ts";
import type { Source } from "./signal.ts";

/** A source's value, as it changes. */
export function useSource<T>({ subscribe, get }: Source<T>): T {
  return useSyncExternalStore(subscribe, get);
}

/** The connection, for views that are shown only when there is one. */
export function useSession(): Session {
  const current = useSource(session);
  if (!current) throw new Error("This view needs a connection.");
  return current;
}

const address: Source<string> = {
  get: () => location.hash,
  subscribe(listener) {
    addEventListener("hashchange", listener);
    return () => removeEventListener("hashchange", listener);
  },
};

/** The view that the address names. */
export function useRoute(): Route {
  const hash = useSource(address);
  return useMemo(() => parseRoute(hash), [hash]);
}

/** Changes the address without a step in the history, as typing in a filter should. */
export function replaceRoute(href: string): void {
  history.replaceState(null, "", href);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** The gateway's time, renewed each second. */
export function useNow(): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return gatewayTime();
}

/** An answer, which stays while a newer one is on its way. */
export interface Answer<T> {
  readonly value?: T | undefined;
  readonly error?: GatewayError;
}

/**
 * Asks the gateway, and again when an outage begins or ends, when `revision` changes, and `every` so many milliseconds.
 * Without `params` it asks nothing, and has no answer.
 */
export function useAnswer<Type extends keyof OperatorQuestions>(
  type: Type,
  params: OperatorQuestions[Type]["params"] | undefined,
  { revision, every }: { revision?: unknown; every?: number | undefined } = {},
): Answer<OperatorQuestions[Type]["result"]> {
  const { client, status, liveness } = useSession();
  const question = params && JSON.stringify(params);
  const outages = liveness.outages.length;
  const [state, setState] = useState<Answer<OperatorQuestions[Type]["result"]> & { question?: string }>({});
  const isConnected = status.state === "connected";
  useEffect(() => {
    if (!question) return setState({});
    if (!isConnected) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isCurrent = true;
    const ask = async (): Promise<void> => {
      try {
        const value = await client.ask(type, JSON.parse(question) as OperatorQuestions[Type]["params"]);
        // A late answer to the same question is still better than none, when revisions come quickly.
        setState((old) =>
          isCurrent || old.question === question || !old.question ? { question, value } : old,
        );
      } catch (error) {
        if (isCurrent)
          setState((old) => ({
            ...(old.question === question && old),
            question,
            error: error as GatewayError,
          }));
        // An older gateway will not learn the question.
        if ((error as GatewayError).code === "unknown-request") return;
      }
      if (isCurrent && every) timer = setTimeout(() => void ask(), every);
    };
    void ask();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [client, isConnected, outages, type, question, revision, every]);
  return question && state.question === question ? state : {};
}

/** Names the view in the tab and in the history. */
export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · Trimtab`), [title]);
}
