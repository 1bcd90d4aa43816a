// The page's one connection, and the token that opens it.
import { OperatorClient, type ClientStatus, type Mirror } from "@trimtab/protocol";
import { type Liveness, livenessOf } from "./liveness.ts";
import { signal, throttle } from "./signal.ts";
import { readAddress } from "./token.ts";

/** A connection, as it stood at one moment. A new one is published whenever the status or the mirror changes. */
export interface Session {
  readonly client: OperatorClient;
  readonly mirror: Mirror;
  readonly status: ClientStatus;
  readonly liveness: Liveness;
}

const KEY = "trimtab-token";
const REDRAW_INTERVAL = 250;
// A browser may close the socket as a reload begins, and the token must outlast that.
const UNSTORE_DELAY = 1000;

/** `undefined` while there is no token. */
export const session = signal<Session | undefined>(undefined);

let token: string | undefined;

/** The time on the gateway's clock, which is the one that its records use. */
export function gatewayTime(): number {
  return session.get()?.client.now() ?? Date.now();
}

/** Connects with the token from the address, from before a reload, or from another tab of this dashboard. */
export function startSession(): void {
  // A token is kept only for as long as a tab is open, so a link that is opened in a new one has to ask.
  const tabs = new BroadcastChannel(KEY);
  tabs.addEventListener("message", ({ data }: MessageEvent<unknown>) => {
    const state = session.get()?.status.state;
    if (data === null && token && state === "connected") tabs.postMessage(token);
    if (typeof data === "string" && (state === undefined || state === "closed")) connect(data);
  });
  addEventListener("hashchange", takeTokenFromAddress);
  if (takeTokenFromAddress()) return;
  const stored = storedToken();
  if (stored) connect(stored);
  else tabs.postMessage(null);
}

/** Replaces the connection. */
export function connect(given: string): void {
  const earlier = session.get()?.client;
  token = given;
  const client = new OperatorClient({ address: { url: new URL(".", location.href).href, token }, WebSocket });
  const mirror = client.mirror();
  const standing = (lapses: Liveness["lapses"]): Session => {
    return { client, mirror, status: client.status, liveness: livenessOf(mirror, lapses, client.now()) };
  };
  const publish = (): void => {
    const current = session.get();
    if (current?.client === client) session.set(standing(current.liveness.lapses));
  };
  const publishSoon = throttle(REDRAW_INTERVAL, publish);
  let was = "";
  mirror.onChange(() => {
    // Rows are read from the mirror at any time, so the word that they are old must not lag behind them.
    const is = [mirror.loaded, ...mirror.outages.map(({ shard, reason }) => `${shard} ${reason}`)].join();
    (is === was ? publishSoon : publish)();
    was = is;
  });
  client.onStatus((status) => {
    if (status.state === "connected") storage()?.setItem(KEY, given);
    else setTimeout(unstoreIfAway, UNSTORE_DELAY);
    publish();
  });
  session.set(standing([]));
  earlier?.close();
}

/** The token that the tab keeps for as long as it is connected. */
export function storedToken(): string | null | undefined {
  return storage()?.getItem(KEY);
}

/** The tab's storage, unless the browser forbids it. */
export function storage(area: "sessionStorage" | "localStorage" = "sessionStorage"): Storage | undefined {
  try {
    return window[area];
  } catch {
    return undefined;
  }
}

// While the gateway is away, a reload may bring the page of whatever has taken its port, which could read the storage.
function unstoreIfAway(): void {
  if (session.get()?.status.state !== "connected") storage()?.removeItem(KEY);
}

function takeTokenFromAddress(): boolean {
  const given = readAddress(location.hash);
  if (!given) return false;
  history.replaceState(null, "", `#/${given.view ?? ""}`);
  connect(given.token);
  return true;
}
