import { KeyObject, webcrypto } from "node:crypto";
import { LOOPBACK } from "../process/port.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY = 86_400_000;

/** A certificate and its private key, both as PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

/** Whom a certificate names. Kubernetes reads the user from its CN and the groups from its Os. */
export interface Subject {
  readonly username: string;
  readonly groups?: readonly string[];
}

/** Makes a certificate authority. */
export function createAuthority(name: string): Promise<KeyPair> {
  return createCertificate({ username: name });
}

/** Makes a certificate that is good for a client, and for a server on loopback. */
export function issueCertificate(authority: KeyPair, subject: Subject): Promise<KeyPair> {
  return createCertificate(subject, authority);
}

async function createCertificate(subject: Subject, authority?: KeyPair): Promise<KeyPair> {
  // Loaded late, since a worker that only attaches to a plane seldom needs it. The library needs the polyfill.
  await import("reflect-metadata");
  const x509 = await import("@peculiar/x509");

  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const name = new x509.Name([
    ...(subject.groups ?? []).map((group) => ({ O: [{ utf8String: group }] })),
    { CN: [{ utf8String: subject.username }] },
  ]);
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const extensions = authority
    ? [
        new x509.KeyUsagesExtension(digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([
          x509.ExtendedKeyUsage.serverAuth,
          x509.ExtendedKeyUsage.clientAuth,
        ]),
        new x509.SubjectAlternativeNameExtension([
          { type: "ip", value: LOOPBACK },
          { type: "dns", value: "localhost" },
        ]),
      ]
    : [new x509.BasicConstraintsExtension(true, 0, true), new x509.KeyUsagesExtension(keyCertSign, true)];
  const signingKey = authority
    ? await webcrypto.subtle.importKey(
        "pkcs8",
        x509.PemConverter.decodeFirst(authority.key),
        ALGORITHM,
        false,
        ["sign"],
      )
    : keys.privateKey;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: name,
    issuer: authority ? new x509.X509Certificate(authority.cert).subjectName : name,
    notBefore: new Date(Date.now() - DAY),
    notAfter: new Date(Date.now() + 365 * DAY),
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey,
    extensions,
  });
  return {
    cert: `${certificate.toString("pem")}\n`,
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
