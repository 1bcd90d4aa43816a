// Everything that only a client needs. It is loaded when the first one comes, so an unwatched operator pays nothing.
import { AsyncResource } from "node:async_hooks";
import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import {
  type Challenge,
  clientProof,
  gatewayProof,
  HEARTBEAT_INTERVAL,
  PROTOCOL_VERSION,
} from "@trimtab/protocol/messages";
import { challengeSchema, describeProblem, helloSchema } from "@trimtab/protocol/requests";
import { WebSocketServer } from "ws";
import { mayBeForwarded, sameToken } from "./guard.ts";
import type { Inbox } from "./inbox.ts";
import { LIMITS } from "./limits.ts";
import { Peer } from "./peer.ts";
import { type OperatorCalls, Session } from "./session.ts";
import { type Dial, tunnel } from "./tunnel.ts";

// News waits this long for company, in milliseconds: short enough to look instant, and far cheaper than a frame each.
const BATCH_DELAY = 40;
// After a batch with this many runs nobody is reading along, so the next waits longer and costs the operator less.
const BUSY = { runs: 5, delay: 200 };

/** Where a gateway listens, and since when by `performance.now()`. */
export interface Listening {
  readonly port: number;
  readonly since: number;
}

/** What a gateway does for its clients, and who else may be one. */
export interface Services extends OperatorCalls {
  /** The uid of the Pod that it runs in. Whoever comes by a port-forward may show this in place of the token. */
  readonly podUid?: string | undefined;
  /** Makes it a relay. */
  readonly dial?: Dial | undefined;
}

/** How a socket came. */
interface Arrival {
  readonly mayBeForwarded: boolean;
  /** The uid of the Pod that it asks a relay for. */
  readonly pod: string | undefined;
}

/** A gateway's clients. */
export class Sockets {
  readonly #inbox: Inbox;
  readonly #token: string;
  readonly #services: Services;
  readonly #listening: Listening;
  // A message that is somewhat too large is read, so that it can be refused in words.
  readonly #server = new WebSocketServer({ noServer: true, maxPayload: 16 * LIMITS.messageBytes });
  readonly #strangers = new Set<Peer>();
  readonly #sessions = new Set<Session>();
  readonly #tunnels = new Set<Peer>();
  readonly #heartbeat = setInterval(() => {
    for (const { peer } of this.#sessions) peer.heartbeat();
  }, HEARTBEAT_INTERVAL).unref();
  #batch: NodeJS.Timeout | undefined;
  #runsInBatch = 0;
  #busyUntil = 0;

  constructor(inbox: Inbox, token: string, services: Services, listening: Listening) {
    this.#inbox = inbox;
    this.#token = token;
    this.#services = services;
    this.#listening = listening;
  }

  /** Takes over a request whose Host and Origin have passed. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, pod: string | undefined): void {
    const arrival = { mayBeForwarded: mayBeForwarded(request), pod };
    this.#server.handleUpgrade(request, socket, head, (upgraded) => this.#meet(new Peer(upgraded), arrival));
  }

  /** Says that the store may have changed. */
  notify(runEnded = false): void {
    if (this.#sessions.size === 0) return;
    if (runEnded) this.#runsInBatch++;
    if (this.#batch) return;
    const delay = Math.max(BATCH_DELAY, this.#busyUntil - performance.now());
    this.#batch = setTimeout(this.#sendBatch, delay);
  }

  // Bound, since news comes from within a run, which is not to blame for what goes wrong here.
  readonly #sendBatch = AsyncResource.bind(() => {
    this.#batch = undefined;
    if (this.#runsInBatch >= BUSY.runs) this.#busyUntil = performance.now() + BUSY.delay;
    this.#runsInBatch = 0;
    for (const session of this.#sessions) session.flush();
  });

  /** Sends the last news, and says goodbye. */
  async close(): Promise<void> {
    this.#server.close();
    clearInterval(this.#heartbeat);
    clearTimeout(this.#batch);
    for (const session of this.#sessions) while (session.flush());
    const peers = [...this.#strangers, ...this.#tunnels, ...[...this.#sessions].map(({ peer }) => peer)];
    const farewell = this.#services.dial ? "trimtab open has ended." : "The operator has stopped.";
    for (const peer of peers) peer.refuse("stopping", farewell);
    await Promise.all(peers.map(({ closed }) => closed));
  }

  #meet(peer: Peer, arrival: Arrival) {
    const [oldest] = this.#strangers;
    if (oldest && this.#strangers.size >= LIMITS.strangers) {
      this.#strangers.delete(oldest);
      oldest.refuse("too-many-clients", "Too many sockets have yet to show a token. Send hello at once.");
    }
    this.#strangers.add(peer);
    const timer = setTimeout(() => {
      // After a turn of the loop, since the hello may have arrived while a handler blocked it.
      setImmediate(() => {
        if (this.#strangers.has(peer)) peer.refuse("too-slow", `No token came. ${SEND_HELLO}`);
      });
    }, LIMITS.helloTimeout);
    const forget = () => {
      clearTimeout(timer);
      this.#strangers.delete(peer);
    };
    void peer.closed.then(forget);
    const greet = (value: unknown) => {
      forget();
      this.#greet(peer, arrival, value);
    };
    peer.onMessage = (value) => {
      peer.onMessage = greet;
      const challenge = challengeSchema.safeParse(value);
      if (challenge.success) this.#prove(peer, challenge.data).catch(() => refuseToken(peer, "wrong"));
      else greet(value);
    };
  }

  async #prove(peer: Peer, { nonce, proof }: Challenge) {
    // A proof for a stranger would let it guess at a weak token offline.
    if (!sameToken(proof, await clientProof(this.#token, nonce))) return refuseToken(peer, "wrong");
    const { port, since } = this.#listening;
    const uptime = Math.floor(performance.now() - since);
    peer.send({ type: "proof", uptime, proof: await gatewayProof(this.#token, nonce, port, uptime) });
  }

  #greet(peer: Peer, { mayBeForwarded, pod }: Arrival, value: unknown) {
    const hello = helloSchema.safeParse(value);
    if (!hello.success) {
      return peer.refuse(
        "malformed",
        `The greeting is invalid (${describeProblem(hello.error)}). ${SEND_HELLO}`,
      );
    }
    const { protocol, token } = hello.data;
    if (protocol !== PROTOCOL_VERSION) {
      const message = `The gateway speaks protocol ${PROTOCOL_VERSION}, not ${protocol}. Upgrade the older side.`;
      return peer.refuse("protocol", message, { protocol: PROTOCOL_VERSION });
    }
    const { act, podUid, dial } = this.#services;
    const tokens = mayBeForwarded && podUid ? [this.#token, podUid] : [this.#token];
    if (!token || !tokens.some((right) => sameToken(token, right)))
      return refuseToken(peer, token ? "wrong" : "missing");
    if (dial && pod !== undefined) return this.#join(peer, pod, dial);
    if (this.#sessions.size >= LIMITS.clients) {
      return peer.refuse("too-many-clients", `The gateway already has ${LIMITS.clients} clients. Close one.`);
    }
    const session = new Session(peer, this.#inbox, this.#services);
    this.#sessions.add(session);
    void peer.closed.then(() => this.#sessions.delete(session));
    peer.send({
      type: "welcome",
      protocol,
      gateway: this.#inbox.deliver().history.lives.own,
      actions: Boolean(act),
      time: Date.now(),
      port: this.#listening.port,
      heartbeat: HEARTBEAT_INTERVAL,
      relay: dial && true,
    });
  }

  #join(peer: Peer, pod: string, dial: Dial) {
    if (this.#tunnels.size >= LIMITS.tunnels) {
      return peer.refuse(
        "too-many-clients",
        `The relay already has ${LIMITS.tunnels} sockets to Pods. Close a page.`,
      );
    }
    this.#tunnels.add(peer);
    void peer.closed.then(() => this.#tunnels.delete(peer));
    void tunnel(peer, pod, dial, this.#listening.port);
  }
}

function refuseToken(peer: Peer, problem: "wrong" | "missing") {
  peer.refuse("token", `The token is ${problem}. Give the one that the operator passes to gateway().`);
}

const SEND_HELLO = `First send {"type":"hello","protocol":${PROTOCOL_VERSION},"token":"…"}.`;
