import { createCertificate, type KeyPair } from "@trimtab/core/webhook";
import { LOOPBACK } from "../process/port.ts";

export type { KeyPair };

const YEAR = 365 * 86_400_000;

/** Whom a certificate names. Kubernetes reads the user from its CN and the groups from its Os. */
export interface Subject {
  readonly username: string;
  readonly groups?: readonly string[];
}

/** Makes a certificate authority. */
export function createAuthority(name: string): Promise<KeyPair> {
  return createCertificate({ commonName: name, expires: Date.now() + YEAR });
}

/** Makes a certificate that is good for a client, and for a server on loopback. */
export function issueCertificate(authority: KeyPair, subject: Subject): Promise<KeyPair> {
  return createCertificate({
    commonName: subject.username,
    organizations: subject.groups,
    expires: Date.now() + YEAR,
    issuer: authority,
    hosts: [LOOPBACK, "localhost"],
    client: true,
  });
}
