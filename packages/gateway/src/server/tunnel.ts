// A relay's work: it passes one client's messages to the gateway of one Pod, and that gateway's back. The client
// shows the relay's token and never learns the Pod's.
import { type Hello, PROTOCOL_VERSION, SOCKET_PATH } from "@trimtab/protocol/messages";
import { WebSocket } from "ws";
import { LIMITS } from "./limits.ts";
import type { Peer } from "./peer.ts";

/** An open way to a Pod's gateway. */
export interface Way {
  /** Where it begins on this machine, as `127.0.0.1:41234`. */
  readonly host: string;
  readonly token: string;
  /** What to tell the client, when the gateway was not reached, has refused the token, or has hung up later. */
  explain(failure: "unreachable" | "token" | "closed"): string;
  close(): void;
}

/** Why there is no way to a Pod. */
export interface Obstacle {
  readonly code: "no-way" | "not-allowed";
  readonly message: string;
}

/** Opens a way to the Pod with this uid. It does not reject. */
export type Dial = (uid: string, signal: AbortSignal) => Promise<Way | Obstacle>;

/** Joins a client that has shown its token to a Pod's gateway, until either hangs up. `port` is the relay's own. */
export async function tunnel(peer: Peer, uid: string, dial: Dial, port: number): Promise<void> {
  const left = new AbortController();
  const awaitAnswer = (what: string, time: number, advice: string) =>
    setTimeout(() => peer.refuse("no-way", `${what} gave no answer in ${time / 1000} s. ${advice}`), time);
  let timer = awaitAnswer("The port-forward", LIMITS.dialTimeout, "The Pod's node may be down.");
  const closed = peer.closed.then(() => {
    clearTimeout(timer);
    left.abort();
  });
  const way = await dial(uid, left.signal);
  clearTimeout(timer);
  if ("code" in way) return peer.refuse(way.code, way.message);
  if (!peer.open) return way.close();
  timer = awaitAnswer("Its gateway", LIMITS.welcomeTimeout, "Its process may be frozen.");
  const pod = new WebSocket(`ws://${way.host}/${SOCKET_PATH}`);
  void closed.then(() => {
    pod.terminate();
    way.close();
  });
  pod.on("error", () => undefined);
  let hasAnswered = false;
  pod.on("close", () => peer.refuse("no-way", way.explain(hasAnswered ? "closed" : "unreachable")));
  pod.on("open", () =>
    pod.send(JSON.stringify({ type: "hello", protocol: PROTOCOL_VERSION, token: way.token } satisfies Hello)),
  );
  pod.once("message", (first: Buffer) => {
    hasAnswered = true;
    clearTimeout(timer);
    const answer = parse(first);
    if (answer?.code === "token") return peer.refuse("no-way", way.explain("token"));
    if (!answer) return peer.refuse("no-way", "What answers on its gateway's port is no Trimtab gateway.");
    // The proof that a client asks for when it connects again is the relay's.
    peer.send(JSON.stringify({ ...answer, port }));
    peer.onMessage = (value) => pod.send(JSON.stringify(value));
    peer.onSent = () => void (peer.ready && pod.resume());
    pod.on("message", (data: Buffer) => {
      peer.send(data.toString());
      if (!peer.ready) pod.pause();
    });
  });
}

function parse(data: Buffer): { readonly code?: unknown } | null | undefined {
  try {
    return JSON.parse(data.toString()) as { code?: unknown } | null;
  } catch {
    return undefined;
  }
}
