// One socket, from the greeting to its end. Reconnecting is the client's job.
import {
  type Challenge,
  clientProof,
  gatewayProof,
  type Hello,
  type Proof,
  PROTOCOL_VERSION,
  type Request,
  type ServerMessage,
  SOCKET_PATH,
} from "../messages/index.ts";
import { parseMessage } from "../schema/message.ts";
import { describeProblem } from "../schema/problem.ts";
import { GatewayError } from "./error.ts";

/** Where a gateway is: its http address, and its token. */
export interface GatewayAddress {
  readonly url: string;
  readonly token: string;
}

/** The part of a WebSocket that the client uses. A browser's fits, and so does that of `ws`. */
export interface Socket {
  send(data: string): void;
  close(): void;
  /** Ends the connection without waiting for the other side. Browsers lack it. */
  terminate?(): void;
  addEventListener(type: "open" | "close" | "error", listener: (event: object) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

/** A WebSocket class. */
export type SocketClass = new (url: string) => Socket;

/** An open or opening socket. */
export interface Connection {
  send(request: Request): void;
  /** Closes it, and reports `error` as the reason. */
  end(error: GatewayError): void;
}

interface Attempt extends GatewayAddress {
  readonly port?: number | undefined;
  readonly greetingTimeout?: number | undefined;
}

const MESSAGE_TOO_BIG = 1009;
const GREETING_TIMEOUT = 5000;
const SILENCE_TIMEOUT = 30_000;

/**
 * Opens a socket and greets the gateway. `onEnd` is called once, and nothing is heard after it. With the `port` of an
 * earlier welcome, the token is sent only once the gateway has proved that it knows it.
 */
export function openConnection(
  WebSocket: SocketClass,
  { url, token, port, greetingTimeout = GREETING_TIMEOUT }: Attempt,
  onMessage: (message: ServerMessage) => void,
  onEnd: (error: GatewayError) => void,
): Connection {
  const target = socketUrl(url);
  const gateway = `the gateway at ${target.host}`;
  const dialled = performance.now();
  const socket = new WebSocket(target.href);
  // A browser has no cryptography for a page that came over a network in the clear, as its token then does anyway.
  let awaited = port !== undefined && crypto.subtle ? { port, nonce: crypto.randomUUID() } : undefined;
  let welcomed = false;
  let ended = false;
  let timer = setTimeout(() => lose("no answer"), greetingTimeout);

  function end(error: GatewayError) {
    if (ended) return;
    ended = true;
    clearTimeout(timer);
    if (socket.terminate) socket.terminate();
    else socket.close();
    onEnd(error);
  }

  function lose(detail?: string) {
    const cause = `${welcomed ? "Lost the connection to" : "Cannot reach"} ${gateway}${detail ? ` (${detail})` : ""}`;
    end(
      new GatewayError(
        "unreachable",
        `${cause}. Check that the operator runs, with gateway() in its plugins.`,
      ),
    );
  }

  function reject(problem: string) {
    const message = `Cannot read a message from ${gateway} (${problem}). Check that this is a Trimtab gateway.`;
    end(new GatewayError("malformed", message));
  }

  function greet() {
    socket.send(JSON.stringify({ type: "hello", protocol: PROTOCOL_VERSION, token } satisfies Hello));
  }

  async function challenge(nonce: string) {
    const proof = await clientProof(token, nonce);
    if (!ended) socket.send(JSON.stringify({ type: "challenge", nonce, proof } satisfies Challenge));
  }

  async function verify({ port, nonce }: { port: number; nonce: string }, { uptime, proof }: Proof) {
    // A gateway that began to listen after this socket was opened is not what accepted it.
    const wasListening = uptime >= performance.now() - dialled;
    if (!wasListening || proof !== (await gatewayProof(token, nonce, port, uptime))) return distrust();
    awaited = undefined;
    if (!ended) greet();
  }

  function distrust() {
    const cause = `What answers at ${target.host} has not proved to be the earlier gateway, so it was not sent the token.`;
    end(new GatewayError("unreachable", `${cause} If it is yours, connect to it anew.`));
  }

  function receive(data: unknown) {
    let value: unknown;
    try {
      value = JSON.parse(String(data));
    } catch {
      return reject("it is not JSON");
    }
    // Checked before the schema, since another version may have another shape.
    const protocol = welcomed ? undefined : (value as { protocol?: unknown } | null)?.protocol;
    if (typeof protocol === "number" && protocol !== PROTOCOL_VERSION) {
      const older = protocol > PROTOCOL_VERSION ? "this client" : "the operator";
      const versions = `This client speaks protocol ${PROTOCOL_VERSION}, and ${gateway} speaks ${protocol}.`;
      return end(new GatewayError("protocol", `${versions} Upgrade Trimtab in ${older}.`));
    }
    const parsed = parseMessage(value);
    if (!parsed) return;
    if (!parsed.success) return reject(describeProblem(parsed.error));
    const message = parsed.data;
    if (awaited && message.type === "proof") return void verify(awaited, message).catch(distrust);
    // To a gateway of an earlier release, a challenge is malformed.
    if (awaited && (message.type !== "refused" || message.code === "malformed")) return distrust();
    if (message.type === "refused") return end(new GatewayError(message.code, message.message));
    welcomed ||= message.type === "welcome";
    if (!welcomed) return reject("it sent no welcome");
    clearTimeout(timer);
    timer = setTimeout(() => lose("it went silent"), SILENCE_TIMEOUT);
    onMessage(message);
  }

  socket.addEventListener("open", () => {
    if (awaited) challenge(awaited.nonce).catch(distrust);
    else greet();
  });
  socket.addEventListener("message", ({ data }) => {
    if (!ended) receive(data);
  });
  socket.addEventListener("error", (event) => {
    const detail = "message" in event && typeof event.message === "string" ? event.message : undefined;
    if (!detail?.endsWith("response: 403")) return lose(detail);
    const fix = `Reach it as localhost, or add "${target.hostname}" to its allowedHosts.`;
    end(new GatewayError("forbidden", `The host name was refused by ${gateway}. ${fix}`));
  });
  socket.addEventListener("close", (event) => {
    if (!("code" in event) || event.code !== MESSAGE_TOO_BIG) return lose();
    end(
      new GatewayError(
        "too-large",
        `A message was too large for ${gateway}. Shorten the request or the token.`,
      ),
    );
  });

  return { send: (request) => socket.send(JSON.stringify(request)), end };
}

function socketUrl(address: string): URL {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new GatewayError(
      "address",
      "A gateway's address is an http or https URL, such as http://127.0.0.1:7420.",
    );
  }
  const { origin, pathname } = new URL(address);
  return new URL(`${origin.replace("http", "ws")}${pathname.replace(/\/?$/, "/")}${SOCKET_PATH}`);
}
