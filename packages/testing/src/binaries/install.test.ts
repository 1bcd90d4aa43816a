import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BinariesUnavailableError, ensureBinaries } from "./install.ts";
import { findProgram, pathFolders } from "./locate.ts";

const ENVTEST = ["etcd", "kube-apiserver", "kubectl"];
const ARCHIVE = `envtest-v1.34.1-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}.tar.gz`;

function writePrograms(folder: string, names: string[], script = ""): string {
  mkdirSync(folder, { recursive: true });
  for (const name of names) writeFileSync(join(folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
  return folder;
}

/** A machine with nothing but tar, and an envtest release on loopback. */
async function bareMachine({ hash = "", programs = ENVTEST, name = ARCHIVE, release = "v1.34.1" } = {}) {
  const home = mkdtempSync(join(tmpdir(), "trimtab-install-"));
  const bin = writePrograms(join(home, "bin"), []);
  for (const tool of ["tar", "gzip"])
    symlinkSync(findProgram(tool, pathFolders(process.env))!, join(bin, tool));
  writePrograms(join(home, "controller-tools/envtest"), programs);
  const archive = execFileSync("tar", ["-czf", "-", "-C", home, "controller-tools"]);
  const entry = { hash: hash || createHash("sha512").update(archive).digest("hex"), selfLink: "/archive" };

  const fetched: string[] = [];
  const server = createServer(({ url }, response) => {
    fetched.push(url!);
    response.end(
      url === "/archive" ? archive : JSON.stringify({ releases: { [release]: { [name]: entry } } }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    rmSync(home, { recursive: true });
  });

  const index = `http://127.0.0.1:${(server.address() as AddressInfo).port}/index`;
  const env = { HOME: home, PATH: bin, TRIMTAB_ENVTEST_INDEX: index };
  const logged: string[] = [];
  const ensure = (more = {}) =>
    ensureBinaries({ env: { ...env, ...more }, log: (line) => logged.push(line) });
  return { logged, home, bin, cache: join(home, ".cache/trimtab"), fetched, ensure };
}

test("KUBEBUILDER_ASSETS goes before PATH, and versions are not mixed", async () => {
  const { home, bin, fetched, ensure } = await bareMachine();
  writePrograms(bin, [...ENVTEST, "kube-controller-manager"]);
  const assets = writePrograms(join(home, "assets"), ENVTEST);

  expect((await ensure()).controllerManager).toBe(join(bin, "kube-controller-manager"));
  expect(await ensure({ KUBEBUILDER_ASSETS: assets })).toEqual({
    etcd: join(assets, "etcd"),
    apiServer: join(assets, "kube-apiserver"),
    kubectl: join(assets, "kubectl"),
  });
  expect(fetched).toEqual([]);
});

test("TRIMTAB_KUBERNETES_VERSION passes over programs of another version, and says so", async () => {
  const release = { release: "v1.30.3", name: ARCHIVE.replace("1.34.1", "1.30.3") };
  const { bin, cache, logged, ensure } = await bareMachine(release);
  writePrograms(bin, ENVTEST, "echo Kubernetes v1.33.2");
  const apiServerOf = async (version) => (await ensure({ TRIMTAB_KUBERNETES_VERSION: version })).apiServer;

  expect(await apiServerOf("1.33")).toBe(join(bin, "kube-apiserver"));
  expect(await apiServerOf("1.30")).toContain(join(cache, "envtest-1.30-"));
  expect(logged[0]).toMatch(/^Passing over .*kube-apiserver: its version is 1\.33/);
  for (const version of ["1.29", "v1.30", "1.30.2", "../1.30"]) {
    await expect(apiServerOf(version)).rejects.toThrow("Set it to a minor version from 1.30 on");
  }
});

test("with no conda, the envtest release is downloaded once", async () => {
  const { cache, fetched, ensure } = await bareMachine();
  const binaries = await ensure();

  expect(binaries.apiServer.startsWith(cache)).toBe(true);
  expect(await ensure()).toEqual(binaries);
  expect(fetched).toEqual(["/index", "/archive"]);
});

test("concurrent installs all get one whole set", async () => {
  const { cache, ensure } = await bareMachine();
  const sets = await Promise.all([ensure(), ensure(), ensure(), ensure()]);

  expect(new Set(sets.map(({ etcd }) => etcd)).size).toBe(1);
  expect(readdirSync(dirname(sets[0].etcd)).sort()).toEqual(ENVTEST);
  expect(readdirSync(cache)).toHaveLength(1);
});

test.each([
  [{ hash: "0".repeat(128) }, "does not match its published SHA-512"],
  [{ programs: ["etcd"] }, "lacks etcd, kube-apiserver or kubectl"],
  [{ name: "another.tar.gz" }, "lists no envtest-v1.34.1"],
])(
  "a bad release leaves nothing in the cache, and the error says how to install (%#)",
  async (release, reason) => {
    const { cache, ensure } = await bareMachine(release);
    const error = await ensure().catch((error: unknown) => error);

    expect(error).toBeInstanceOf(BinariesUnavailableError);
    expect(String(error)).toContain(reason);
    expect(String(error)).toContain(`micromamba create -y -p '${cache}/conda-`);
    expect(readdirSync(cache)).toEqual([]);
  },
);

test("conda is tried first, and when it fails its output is shown", async () => {
  const { bin, ensure } = await bareMachine({ hash: "0" });
  writePrograms(bin, ["mamba"], 'echo "cannot solve $*"; exit 1');

  await expect(ensure()).rejects.toThrow(
    /mamba failed:\ncannot solve .*conda-forge kubernetes-server[^]*SHA-512/,
  );
});
