// Certificates that someone else provides, as cert-manager does in a mounted Secret.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf } from "../client/errors.ts";
import { systemClock as clock } from "../time/clock.ts";
import type { CertificateSource, Presentable } from "./certificates.ts";
import { bundleOf, certificatesIn, covers, expiryOf, hasKey } from "./pem.ts";
import type { KeyPair } from "./x509.ts";

// How long the API server gets to learn of a new authority before a certificate of it is served.
const SETTLING = 2000;
const MOST_AUTHORITIES = 4;

/** Reads `tls.crt`, `tls.key` and, if it is there, `ca.crt`. */
export class FileCertificates implements CertificateSource {
  // Polled, since the kubelet swaps a link above the files, which a watch on them would miss.
  readonly interval = 2000;
  readonly #folder: string;
  readonly #host: string;
  #serving: { pair: KeyPair; authorities: string | undefined } | undefined;
  #offered: { authorities: string | undefined; registered: number } | undefined;

  constructor(folder: string, host: string) {
    this.#folder = folder;
    this.#host = host;
  }

  async current(): Promise<Presentable> {
    const [cert, key] = await Promise.all([this.#read("tls.crt"), this.#read("tls.key")]);
    // Last, since the files may be swapped meanwhile, and a new pair must not pass for one of the old authority.
    const authorities = await this.#read("ca.crt");
    const [leaf] = certificatesIn(cert);
    const refuse = (problem: string) => new Error(`The webhooks' certificate in ${this.#folder} ${problem}.`);
    if (!cert || !key || !leaf) throw refuse("is missing. The folder needs tls.crt and tls.key, as PEM");
    if (!hasKey(leaf, key)) throw refuse("does not go with its tls.key. Provide both from one Secret");
    if (!covers(leaf, this.#host)) throw refuse(`is not for ${this.#host}. Add that to its names`);
    if (expiryOf(leaf) < Date.now()) throw refuse(`expired on ${leaf.validTo}. Renew it`);

    if (!this.#offered || this.#offered.authorities !== authorities)
      this.#offered = { authorities, registered: Infinity };
    const isSettled = clock.now() - this.#offered.registered >= SETTLING;
    if (!this.#serving || this.#serving.authorities === authorities || isSettled) {
      this.#serving = { pair: { cert, key }, authorities };
    }
    const ours = certificatesIn(authorities);
    return {
      serving: this.#serving.pair,
      // Replicas get new files at different times, so each only adds to what the others have registered.
      bundleFor(registered) {
        if (ours.length === 0) return undefined;
        const known = certificatesIn(registered).filter((authority) => expiryOf(authority) > Date.now());
        if (bundleOf([...known, ...ours]) === registered) return registered;
        const others = known.filter((authority) => !ours.some(({ raw }) => raw.equals(authority.raw)));
        return bundleOf([...others.slice(1 - MOST_AUTHORITIES), ...ours]);
      },
    };
  }

  registered(): void {
    if (this.#offered?.registered === Infinity) this.#offered.registered = clock.now();
  }

  async #read(name: string): Promise<string | undefined> {
    try {
      return await readFile(join(this.#folder, name), "utf8");
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw new Error(`Cannot read the webhooks' certificate: ${messageOf(error)}.`, { cause: error });
    }
  }
}
