import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { FileCertificates } from "./file-certificates.ts";
import { createCertificate } from "./x509.ts";

async function files(commonName) {
  const expires = Date.now() + 3_600_000;
  const issuer = await createCertificate({ commonName, expires });
  const { cert, key } = await createCertificate({ commonName: "leaf", expires, issuer, hosts: ["hooks"] });
  return { "ca.crt": issuer.cert, "tls.crt": cert, "tls.key": key };
}

test("a swap in the middle of a reading serves nothing that the API server does not trust yet", async () => {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [before, after] = [await files("before"), await files("after")];
  for (const [name, text] of Object.entries(before)) writeFileSync(join(folder, name), text);
  const source = new FileCertificates(folder, "hooks");
  await source.current();

  // Pipes hold up the reading of the pair until the authority has changed.
  const pair = ["tls.crt", "tls.key"];
  for (const name of pair) rmSync(join(folder, name));
  execFileSync("mkfifo", pair, { cwd: folder });
  const reading = source.current();
  for (const name of pair) {
    const pipe = await open(join(folder, name), "w");
    await pipe.writeFile(after[name]);
    if (name === "tls.key") writeFileSync(join(folder, "ca.crt"), after["ca.crt"]);
    await pipe.close();
  }

  const { serving, bundleFor } = await reading;
  expect(serving.cert).toBe(before["tls.crt"]);
  expect(bundleFor(undefined).trim()).toBe(after["ca.crt"].trim());
});
