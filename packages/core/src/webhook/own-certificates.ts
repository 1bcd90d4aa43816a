// Certificates that the operator makes and rotates itself.
import { randomBytes } from "node:crypto";
import type { Log } from "../events/log.ts";
import { systemClock as clock } from "../time/clock.ts";
import type { CertificateSource, CertificateStore, Presentable, StoredCertificates } from "./certificates.ts";
import { bundleOf, certificatesIn, covers, expiryOf, hasKey, isSignedBy } from "./pem.ts";
import { AUTHORITY_LIFETIMES, nextStep, type RotationStep, settlingTime, type Standing } from "./rotation.ts";
import { createCertificate } from "./x509.ts";

const NEWS: Record<RotationStep, string> = {
  "add-authority": "Made a new certificate authority for the webhooks",
  issue: "Issued a new certificate for the webhooks",
  "retire-authorities": "The webhooks' earlier certificate authority is no longer trusted",
};

/** Any replica may take the next step. The store lets only one of them succeed. */
export class OwnCertificates implements CertificateSource {
  readonly interval: number;
  readonly #store: CertificateStore;
  readonly #host: string;
  readonly #lifetime: number;
  readonly #log: Log;
  #last: StoredCertificates = {};
  #heldSince = clock.now();
  #registered: { authority: string; since: number } | undefined;

  constructor(store: CertificateStore, options: { host: string; lifetime: number; log: Log }) {
    this.#store = store;
    this.#host = options.host;
    this.#lifetime = options.lifetime;
    this.#log = options.log;
    this.interval = settlingTime(options.lifetime) / 2;
  }

  async current(signal: AbortSignal): Promise<Presentable> {
    const found = await this.#store.read(signal);
    // Deleting the Secret asks for a new authority. What is being served stays good until that is trusted.
    let stored = found?.["tls.crt"] ? found : { ...this.#last, "ca.key": undefined };
    const steps: RotationStep[] = [];
    for (let step; (step = nextStep(this.#standing(stored))); steps.push(step)) {
      stored = await this.#take(step, stored);
    }
    if (steps.length > 0 && !(await this.#store.write(stored, signal))) stored = this.#last;
    else if (found ?? this.#last["tls.crt"]) for (const step of steps) this.#log.info(NEWS[step]);
    if (stored["tls.crt"] !== this.#last["tls.crt"]) this.#heldSince = clock.now();
    this.#last = stored;
    const { "tls.crt": cert = "", "tls.key": key = "", "ca.crt": bundle } = stored;
    return { serving: { cert, key }, bundleFor: () => bundle };
  }

  registered(): void {
    const authority = String(certificatesIn(this.#last["ca.crt"]).at(-1));
    if (this.#registered?.authority !== authority) this.#registered = { authority, since: clock.now() };
  }

  #standing(stored: StoredCertificates): Standing {
    const now = Date.now();
    const trusted = certificatesIn(stored["ca.crt"]);
    const newest = trusted.at(-1);
    const [serving] = certificatesIn(stored["tls.crt"]);
    const signer = serving && trusted.find((each) => expiryOf(each) > now && isSignedBy(serving, each));
    const isUsable = serving && signer && covers(serving, this.#host) && hasKey(serving, stored["tls.key"]);
    const registered = this.#registered?.authority === String(newest) ? this.#registered.since : Infinity;
    const heldFor = stored["tls.crt"] === this.#last["tls.crt"] ? clock.now() - this.#heldSince : 0;
    return {
      now,
      lifetime: this.#lifetime,
      trusted: trusted.length,
      authority:
        newest && hasKey(newest, stored["ca.key"])
          ? { expires: expiryOf(newest), registeredFor: clock.now() - registered }
          : undefined,
      serving: isUsable ? { expires: expiryOf(serving), byNewest: signer === newest, heldFor } : undefined,
    };
  }

  async #take(step: RotationStep, stored: StoredCertificates): Promise<StoredCertificates> {
    const trusted = certificatesIn(stored["ca.crt"]);
    const newest = bundleOf(trusted.slice(-1));
    if (step === "retire-authorities") return { ...stored, "ca.crt": newest };
    if (step === "issue") {
      const { cert, key } = await createCertificate({
        commonName: "trimtab-webhooks",
        hosts: [this.#host],
        expires: Date.now() + this.#lifetime,
        issuer: { cert: newest, key: stored["ca.key"] ?? "" },
      });
      return { ...stored, "tls.crt": cert, "tls.key": key };
    }
    const { cert, key } = await createCertificate({
      commonName: `trimtab-webhooks-ca-${randomBytes(4).toString("hex")}`,
      expires: Date.now() + this.#lifetime * AUTHORITY_LIFETIMES,
    });
    const earlier = trusted.filter((authority) => expiryOf(authority) > Date.now());
    return { ...stored, "ca.crt": bundleOf([...earlier, ...certificatesIn(cert)]), "ca.key": key };
  }
}
