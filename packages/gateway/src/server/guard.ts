// Any web page can make its visitor's browser call a port on loopback, directly or through a name that it has
// pointed there. The first shows in Origin, and the second in Host.
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** Why a request is refused for its Host or Origin, if it is. Any port passes in Host: a port-forward changes it. */
export function foreignness(request: IncomingMessage, allowedHosts: readonly string[]): string | undefined {
  const { host = "", origin } = request.headers;
  const name = /^(\[[^\]]+\]|[^:]+)(:\d+)?$/.exec(host)?.[1]?.toLowerCase() ?? "";
  const own = hostInUrl(request.socket.localAddress?.replace(/^::ffff:/, "") ?? "localhost");
  if (![...LOOPBACK, own, ...allowedHosts].includes(name)) {
    return "The gateway does not answer to this Host. Reach it as localhost, or add the name to its allowedHosts.";
  }
  if (origin === undefined) return undefined;
  const page = URL.canParse(origin) ? new URL(origin) : undefined;
  if (page && (page.host === host.toLowerCase() || allowedHosts.includes(page.hostname))) return undefined;
  return "The gateway refuses pages of another Origin. Open its own address, or add the page's host to its allowedHosts.";
}

/**
 * Whether a request may have come by a port-forward, which enters a Pod on its loopback. A service mesh passes the
 * network's requests on from other addresses, such as 127.0.0.6.
 */
export function mayBeForwarded({ socket, headers }: IncomingMessage): boolean {
  return /^((::ffff:)?127\.0\.0\.1|::1)$/.test(socket.remoteAddress ?? "") && headers.origin === undefined;
}

/** An address as a URL spells it. */
export function hostInUrl(address: string): string {
  return address.includes(":") ? `[${address}]` : address;
}

/** Compares tokens in a time that tells nothing of either. */
export function sameToken(a: string, b: string): boolean {
  const digest = (token: string) => createHash("sha256").update(token).digest();
  return timingSafeEqual(digest(a), digest(b));
}
