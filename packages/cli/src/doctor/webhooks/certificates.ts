// Whether the API server would accept the certificate that the operator serves.
import type { X509Certificate } from "node:crypto";
import { describeOperator } from "@trimtab/core/description";
import { certificatesIn, covers, expiryOf, hostOf, isSignedBy } from "@trimtab/core/webhook";
import { failed, passed, unchecked, type Finding } from "../check.ts";
import type { Registration } from "./registration.ts";

/** Every registered CA bundle has a current authority that signed the certificate. */
export async function checkAuthority(registration: Registration): Promise<Finding> {
  const bundles = await bundlesOf(registration);
  const fix = isProvided(registration)
    ? `Put the issuer's certificate in ca.crt, beside tls.crt. ${registration.wakeOperator}`
    : registration.wakeOperator;
  const empty = bundles.find(({ authorities }) => authorities.length === 0);
  if (empty) return failed(`The CA bundle of ${empty.holder} holds no certificate.`, fix);
  const chain = await registration.certificates();
  if (chain.length === 0) return unchecked("There is no certificate to compare it with.");
  for (const { holder, authorities } of bundles) {
    const signers = authorities.filter((authority) => leadsTo(chain, authority));
    if (signers.length === 0) return failed(`The CA bundle of ${holder} did not sign the certificate.`, fix);
    if (signers.every((signer) => expiryOf(signer) < Date.now())) {
      return failed(`The authority in the CA bundle of ${holder} expired on ${signers[0]?.validTo}.`, fix);
    }
  }
  return passed("Each registered bundle trusts the certificate.");
}

/** The certificate exists, is current, and is for the endpoint's name. */
export async function checkCertificate(registration: Registration): Promise<Finding> {
  const { endpoint, wakeOperator } = registration;
  const [leaf] = await registration.certificates();
  const host = hostOf(endpoint);
  const fix = isProvided(registration) ? `Have a new certificate issued for ${host}.` : wakeOperator;
  if (!leaf) {
    if (endpoint.type === "url") return unchecked(`${endpoint.url} cannot be reached from here.`);
    const missing = `There is no certificate in the Secret ${endpoint.namespace}/${endpoint.name}.`;
    return isProvided(registration)
      ? unchecked(`${missing} The Pod may mount another.`)
      : failed(missing, fix);
  }
  if (expiryOf(leaf) < Date.now()) return failed(`It expired on ${leaf.validTo}.`, fix);
  if (Date.parse(leaf.validFrom) > Date.now()) {
    return failed(
      `It is not valid until ${leaf.validFrom}.`,
      "Set the clock of its issuer, or of this machine.",
    );
  }
  if (!covers(leaf, host))
    return failed(`It is for ${leaf.subjectAltName ?? "no name"}, and not for ${host}.`, fix);
  return passed(`For ${host}, until ${leaf.validTo}.`);
}

async function bundlesOf(registration: Registration) {
  const bundles: { holder: string; authorities: X509Certificate[] }[] = [];
  const add = (holder: string, caBundle = "") =>
    bundles.push({ holder, authorities: certificatesIn(Buffer.from(caBundle, "base64").toString()) });
  for (const configuration of registration.needed) {
    for (const { name, clientConfig } of (await registration.entriesOf(configuration)) ?? []) {
      add(`${name} in the ${configuration.kind.kind}`, clientConfig.caBundle);
    }
  }
  for (const conversion of registration.conversions) {
    const crd = await registration.crdOf(conversion);
    add(`the CRD ${conversion.name}`, crd?.spec.conversion?.webhook?.clientConfig?.caBundle);
  }
  return bundles;
}

function leadsTo([first, ...rest]: readonly X509Certificate[], authority: X509Certificate): boolean {
  if (!first) return false;
  if (isSignedBy(first, authority) || first.raw.equals(authority.raw)) return true;
  return rest[0] !== undefined && isSignedBy(first, rest[0]) && leadsTo(rest, authority);
}

function isProvided({ installation, endpoint }: Registration): boolean {
  return (
    endpoint.type === "service" &&
    describeOperator(installation.operator).webhookServer?.certificates !== undefined
  );
}
