// The gateways behind one address: the one that answers there, or behind a relay, one for each Pod.
import { podPath, type Roster, type RosterPod } from "../../messages/index.ts";
import { GatewayClient, type GatewayClientOptions } from "../client.ts";
import type { GatewayAddress } from "../connection.ts";
import type { GatewayMirror } from "../mirror.ts";

/** One process of an operator. */
export interface Member {
  readonly client: GatewayClient;
  /** Absent unless it is behind a relay. */
  pod?: RosterPod | undefined;
}

// A relay gives up on a Pod sooner, and says why.
const POD_GREETING_TIMEOUT = 20_000;

/** Whether a member would answer a question now. */
export function isAnswering({ client: { status } }: Member): boolean {
  return status.state === "connected" && !status.silent;
}

/** Keeps a connection to each member, as they come and go. */
export class Members {
  /** The connection to the address itself. */
  readonly front: GatewayClient;
  readonly #options: GatewayClientOptions;
  readonly #listeners = new Set<() => void>();
  #members = new Map<string, Member>();
  #address: GatewayAddress | undefined;
  #relay: GatewayMirror | undefined;
  #isKnown = false;

  constructor(options: GatewayClientOptions) {
    const { address, WebSocket } = (this.#options = options);
    const find = async () => (this.#address = typeof address === "function" ? await address() : address);
    this.front = new GatewayClient({ address: find, WebSocket });
    this.front.onStatus((status) => {
      if (status.state === "connected") this.#meet(status.welcome.relay ?? false);
      if (status.state === "closed") for (const { client } of this.all) client.close();
      this.#tell();
    });
  }

  get all(): Member[] {
    return [...this.#members.values()];
  }

  /** Whether the address has said who is behind it. */
  get isKnown(): boolean {
    return this.#isKnown;
  }

  get roster(): Roster | undefined {
    return this.#relay?.roster;
  }

  /** Hears when one comes or goes, and when its connection changes. Returns the function that ends this. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #meet(isRelay: boolean): void {
    if (!isRelay) {
      this.#relay?.stop();
      this.#relay = undefined;
      return this.#replace(new Map([["", this.#members.get("") ?? { client: this.front }]]));
    }
    if (this.#relay) return;
    this.#relay = this.front.mirror();
    this.#relay.onChange(() => {
      if (!this.roster) return;
      const members = this.roster.pods.map((pod): [string, Member] => [
        pod.uid,
        Object.assign(this.#members.get(pod.uid) ?? { client: this.#dial(pod) }, { pod }),
      ]);
      this.#replace(new Map(members));
      this.#tell();
    });
  }

  #dial({ uid }: RosterPod): GatewayClient {
    const address = (): GatewayAddress => {
      const { status } = this.front;
      // Only the front connection makes whatever answers there prove that it is still the relay.
      if (status.state === "disconnected") throw status.error;
      const { url = "", token = "" } = this.#address ?? {};
      const { origin, pathname } = new URL(url);
      return { url: origin + pathname.replace(/\/?$/, "/") + podPath(uid), token };
    };
    const client = new GatewayClient({
      address,
      WebSocket: this.#options.WebSocket,
      greetingTimeout: POD_GREETING_TIMEOUT,
    });
    client.onStatus(() => this.#tell());
    return client;
  }

  #replace(members: Map<string, Member>): void {
    const earlier = this.#members;
    this.#members = members;
    this.#isKnown = true;
    for (const [uid, { client }] of earlier) if (!members.has(uid) && client !== this.front) client.close();
  }

  #tell(): void {
    for (const listener of [...this.#listeners]) listener();
  }
}
