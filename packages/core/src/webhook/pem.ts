// Reads certificates. None of these throws for text that is no certificate.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { isIP } from "node:net";

/** Each certificate in a text. */
export function certificatesIn(pem: string | undefined): X509Certificate[] {
  const blocks = pem?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

/** In milliseconds since 1970. */
export function expiryOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validTo);
}

/** Whether this is the certificate's private key. */
export function hasKey(certificate: X509Certificate, key: string | undefined): boolean {
  try {
    return certificate.checkPrivateKey(createPrivateKey(key ?? ""));
  } catch {
    return false;
  }
}

/** Whether a certificate may serve at a name or an address. */
export function covers(certificate: X509Certificate, host: string): boolean {
  return (
    (isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host, { subject: "never" })) !== undefined
  );
}

/** Whether an authority signed a certificate. */
export function isSignedBy(certificate: X509Certificate, authority: X509Certificate): boolean {
  return certificate.verify(authority.publicKey);
}

/** Certificates as one text, each once. */
export function bundleOf(certificates: readonly X509Certificate[]): string {
  return [...new Set(certificates.map(String))].join("");
}
