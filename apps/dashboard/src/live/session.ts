// The page's one connection, and the token that opens it.
import { OperatorClient, type ClientStatus, type Mirror } from "@trimtab/protocol";
import { signal, throttle } from "./signal.ts";

/** A connection, as it stood at one moment. A new one is published whenever the status or the mirror changes. */
export interface Session {
  readonly client: OperatorClient;
  readonly mirror: Mirror;
  readonly status: ClientStatus;
}

const KEY = "trimtab-token";
const REDRAW_INTERVAL = 250;
// A browser may close the socket as a reload begins, and the token must outlast that.
const UNSTORE_DELAY = 1000;

/** `undefined` while there is no token. */
export const session = signal<Session | undefined>(undefined);

let token: string | undefined;
let skew = 0;

/** The time on the gateway's clock, which is the one that its records use. */
export function gatewayTime(): number {
  return Date.now() + skew;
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
  const publish = (): void => {
    if (session.get()?.client === client) session.set({ client, mirror, status: client.status });
  };
  const publishSoon = throttle(REDRAW_INTERVAL, publish);
  let wasLoaded = false;
  mirror.onChange(() => {
    (mirror.loaded === wasLoaded ? publishSoon : publish)();
    wasLoaded = mirror.loaded;
  });
  client.onStatus((status) => {
    if (status.state === "connected") skew = status.welcome.time - Date.now();
    if (status.state === "connected") storage()?.setItem(KEY, given);
    else setTimeout(unstoreIfAway, UNSTORE_DELAY);
    publish();
  });
  session.set({ client, mirror, status: client.status });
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
  if (!location.hash.startsWith("#token=")) return false;
  const fields = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", `#/${(fields.get("view") ?? "").replace(/^#?\/?/, "")}`);
  connect(fields.get("token") ?? "");
  return true;
}
