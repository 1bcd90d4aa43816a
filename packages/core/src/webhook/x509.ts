// Makes certificates. Node can read them, but not write them.
import { KeyObject, webcrypto } from "node:crypto";
import { isIP } from "node:net";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
// For a peer whose clock is behind ours.
const BACKDATED = 3_600_000;

/** A certificate and its private key, both as PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

/** What a certificate says. */
export interface CertificateRequest {
  /** Kubernetes reads a user from the CN, and the groups from the Os. */
  readonly commonName: string;
  readonly organizations?: readonly string[] | undefined;
  /** In milliseconds since 1970. */
  readonly expires: number;
  /** Without an issuer, the certificate is an authority's, and signs itself. */
  readonly issuer?: KeyPair | undefined;
  /** Names and addresses at which it may serve. */
  readonly hosts?: readonly string[];
  /** Whether it also identifies a client. */
  readonly client?: boolean;
}

/** Makes a key and its certificate. */
export async function createCertificate(request: CertificateRequest): Promise<KeyPair> {
  const { commonName, organizations = [], expires, issuer, hosts = [], client } = request;
  // Loaded late, since it is large and seldom needed. The library needs the polyfill.
  await import("reflect-metadata");
  const x509 = await import("@peculiar/x509");

  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const name = new x509.Name([
    ...organizations.map((organization) => ({ O: [{ utf8String: organization }] })),
    { CN: [{ utf8String: commonName }] },
  ]);
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const { serverAuth, clientAuth } = x509.ExtendedKeyUsage;
  const extensions = issuer
    ? [
        new x509.KeyUsagesExtension(digitalSignature, true),
        new x509.ExtendedKeyUsageExtension(client ? [serverAuth, clientAuth] : [serverAuth]),
        new x509.SubjectAlternativeNameExtension(
          hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value })),
        ),
      ]
    : [new x509.BasicConstraintsExtension(true, 0, true), new x509.KeyUsagesExtension(keyCertSign, true)];
  const signingKey = issuer
    ? await webcrypto.subtle.importKey("pkcs8", x509.PemConverter.decodeFirst(issuer.key), ALGORITHM, false, [
        "sign",
      ])
    : keys.privateKey;
  const certificate = await x509.X509CertificateGenerator.create({
    subject: name,
    issuer: issuer ? new x509.X509Certificate(issuer.cert).subjectName : name,
    notBefore: new Date(Date.now() - BACKDATED),
    notAfter: new Date(expires),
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
