import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Agent, request } from "node:https";
import { createSecureContext, type TLSSocket } from "node:tls";
import type { KeyPair } from "../plane/certificates.ts";
import type { ControlPlane } from "../plane/control-plane.ts";
import { readKeyPair } from "../plane/credentials.ts";
import type { RawRequest } from "./request.ts";

const HOP_BY_HOP = /^(:.*|host|connection|keep-alive|transfer-encoding|te|upgrade|expect|x-remote-.*)$/;

/** The headers that a proxy passes on. */
export function endToEndHeaders(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

/** The way from the proxy to the real API server. It adds no rights: the server judges each caller itself. */
export class Upstream {
  readonly #url: string;
  readonly #plain: Agent;
  readonly #vouching: Agent;

  constructor(plane: ControlPlane) {
    this.#url = plane.url;
    // Given only `ca`, an agent would make a context for each connection, which costs more than its handshake.
    const agentAs = (identity?: KeyPair): Agent =>
      new Agent({ keepAlive: true, secureContext: createSecureContext({ ca: plane.ca, ...identity }) });
    this.#plain = agentAs();
    this.#vouching = agentAs(readKeyPair(plane.folder, "front-proxy"));
  }

  /** After the status 101, the response's socket is the tunnel. */
  async forward(raw: RawRequest, caller: TLSSocket, signal: AbortSignal): Promise<IncomingMessage> {
    signal.throwIfAborted();
    const identity = certifiedIdentity(caller);
    const { upgrade } = raw.headers;
    const framing = upgrade ? { connection: "Upgrade", upgrade } : { "content-length": raw.body.length };
    const outgoing = request(this.#url, {
      method: raw.method,
      path: raw.url,
      headers: { ...endToEndHeaders(raw.headers), ...framing, ...identity },
      agent: identity ? this.#vouching : this.#plain,
    });
    // Not the `signal` option, which would also destroy a pooled socket that has gone on to other work.
    const abandon = () => outgoing.destroy();
    signal.addEventListener("abort", abandon);
    outgoing.on("close", () => signal.removeEventListener("abort", abandon));
    outgoing.on("upgrade", (response, socket, head) => {
      socket.on("error", () => {}).unshift(head);
      signal.addEventListener("abort", () => socket.destroy());
      outgoing.emit("response", response);
    });
    outgoing.on("error", () => {}).end(raw.body);
    const [response] = (await once(outgoing, "response")) as [IncomingMessage];
    return response.on("error", () => {});
  }

  close(): void {
    this.#plain.destroy();
    this.#vouching.destroy();
  }
}

// A token travels on in its header. A certificate ends here, so its subject goes on as a front proxy sends it.
function certifiedIdentity(caller: TLSSocket): OutgoingHttpHeaders | undefined {
  const subject = caller.authorized ? caller.getPeerCertificate().subject : undefined;
  if (!subject?.CN) return undefined;
  const asBytes = (text: string) => Buffer.from(text).toString("latin1");
  return {
    "x-remote-user": [subject.CN].flat().map(asBytes),
    "x-remote-group": [subject.O ?? []].flat().map(asBytes),
  };
}
