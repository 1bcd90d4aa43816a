// Finds the certificate that an operator serves.
import type { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { isIP } from "node:net";
import { connect } from "node:tls";
import { anySignal } from "@trimtab/core/time";
import { certificatesIn, type Endpoint, hostOf } from "@trimtab/core/webhook";
import { Secret } from "@trimtab/core/kinds";
import type { Installation } from "../check.ts";

const HANDSHAKE_TIMEOUT = 3000;
const LONGEST_CHAIN = 8;

/** From its Secret or, in development, from a handshake. The leaf comes first. */
export async function servedCertificates(
  { client, signal }: Installation,
  endpoint: Endpoint,
): Promise<X509Certificate[]> {
  if (endpoint.type === "service") {
    const secret = await client.get(Secret, endpoint.name, { namespace: endpoint.namespace, signal });
    return certificatesIn(Buffer.from(secret?.data?.["tls.crt"] ?? "", "base64").toString());
  }
  const host = hostOf(endpoint);
  const port = Number(new URL(endpoint.url).port || 443);
  // Nothing is sent, and judging the certificate is the checks' job.
  const socket = connect({
    host,
    port,
    servername: isIP(host) ? undefined : host,
    rejectUnauthorized: false,
  });
  socket.on("error", () => undefined);
  try {
    await once(socket, "secureConnect", {
      signal: anySignal([signal, AbortSignal.timeout(HANDSHAKE_TIMEOUT)]),
    });
    const chain: X509Certificate[] = [];
    for (
      let next = socket.getPeerX509Certificate();
      next && chain.length < LONGEST_CHAIN;
      next = next.issuerCertificate
    ) {
      chain.push(next);
    }
    return chain;
  } catch {
    return [];
  } finally {
    socket.destroy();
  }
}
