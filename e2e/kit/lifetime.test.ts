import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineResource, isReady, z } from "@trimtab/core";
import { ConfigMap, Pod } from "@trimtab/core/kinds";
import { attachControlPlane, type ControlPlane, startControlPlane, waitFor } from "@trimtab/testing";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { plane as shared } from "../support/plane.ts";
import { descendantsOf, survivors } from "../support/processes.ts";

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "trimtab-kit-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The real programs less the controller-manager, with a shell script in front of the API server. */
function assetsWith(script: string): NodeJS.ProcessEnv {
  const folder = temporaryFolder();
  symlinkSync(shared.binaries.etcd, join(folder, "etcd"));
  symlinkSync(shared.binaries.kubectl, join(folder, "kubectl"));
  const wrapper = `#!/bin/sh\n${script}\nexec '${shared.binaries.apiServer}' "$@"\n`;
  writeFileSync(join(folder, "kube-apiserver"), wrapper, { mode: 0o755 });
  return { KUBEBUILDER_ASSETS: folder };
}

const servers = () =>
  descendantsOf(process.pid).filter(({ command }) => /etcd|kube-|trimtab-plane/.test(command));

// These restart the controllers, which on the shared plane would hold up every other test.
describe("on a plane of its own", () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await startControlPlane();
    return () => plane.stop();
  });

  test("an installed kind is served at once, and its children are collected after a sync", async () => {
    const Owner = defineResource({ group: "kit.test", version: "v1", kind: "Owner", spec: z.object({}) });
    await plane.install(Owner);
    const namespace = await plane.namespace();
    const { metadata } = await plane.client.create(
      Owner,
      { metadata: { name: "a" }, spec: {} },
      { namespace },
    );
    const ownerReferences = [{ apiVersion: Owner.apiVersion, kind: "Owner", name: "a", uid: metadata.uid }];
    await plane.client.create(ConfigMap, { metadata: { name: "a", ownerReferences } }, { namespace });

    await plane.syncGarbageCollector();
    await plane.client.delete(Owner, "a", { namespace });

    await plane.waitForAbsence(ConfigMap, "a", { namespace });
  });

  test("a plane wants a credential on every port, keeps its data over a restart, and leaves nothing", async () => {
    const commands = servers().map(({ command }) => command);
    const etcdUrls = [...commands.join(" ").matchAll(/--listen-\w+-urls=(\S+)/g)].map(([, url]) => url!);
    const { cert, key } = await plane.clientCertificate({ username: "root", groups: ["system:masters"] });
    const answer = (url: string, identity = {}) =>
      new Promise((resolve) => {
        get(`${url}/version`, { rejectUnauthorized: false, agent: false, ...identity }, (response) =>
          resolve(response.resume().statusCode),
        ).on("error", () => resolve("refused"));
      });
    expect(await answer(plane.url)).toBe(401);
    expect(await answer(plane.url, { cert, key })).toBe(200);
    expect(await Promise.all(etcdUrls.flatMap((url) => [answer(url), answer(url, { cert, key })]))).toEqual(
      Array(4).fill("refused"),
    );

    const created = await plane.client.create(ConfigMap, { metadata: { name: "kept" } });
    const before = servers().find(({ command }) => command.includes("--etcd-servers"))!;
    await using attached = await attachControlPlane(plane.folder);
    await attached.restartApiServer();
    expect(survivors([before])).toEqual([]);
    expect(await plane.client.get(ConfigMap, "kept")).toEqual(created);
    const spec = { containers: [{ name: "main", image: "none" }] };
    await plane.client.create(Pod, { metadata: { name: "after" }, spec });
    await plane.waitFor(Pod, "after", { until: isReady });

    await plane.stop();
    expect(servers()).toEqual([]);
    expect(existsSync(plane.folder)).toBe(false);
  });
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "nothing is left when the parent's group gets %s",
  async (signal) => {
    const TMPDIR = temporaryFolder();
    const script = 'await (await import("@trimtab/testing")).startControlPlane()';
    const parent = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", script], {
      cwd: import.meta.dirname,
      env: { ...process.env, TMPDIR, TSX_DISABLE_CACHE: "1" },
      detached: true,
      stdio: "ignore",
    });
    onTestFinished(() => void parent.kill("SIGKILL"));
    const started = await waitFor(
      () => {
        const all = descendantsOf(parent.pid!);
        return all.some(({ command }) => command.includes("--etcd-servers")) && all;
      },
      { timeout: { minutes: 1 } },
    );
    const planeFolders = () => readdirSync(TMPDIR).filter((name) => name.startsWith("trimtab-plane-"));
    expect(planeFolders()).toHaveLength(1);

    process.kill(-parent.pid!, signal);
    await once(parent, "exit");

    await waitFor(() => survivors(started).length === 0);
    expect(planeFolders()).toEqual([]);
  },
);

test("a port that is taken is given up for another, and a missing controller-manager is one line", async () => {
  // The first start is pointed at a port that is in use: that of the shared plane.
  const env = assetsWith(`mkdir "$0.tried" && set -- "$@" --secure-port=${new URL(shared.url).port}`);
  const lines: string[] = [];
  await using plane = await startControlPlane({ env, log: (line) => lines.push(line) });

  expect(existsSync(`${env.KUBEBUILDER_ASSETS}/kube-apiserver.tried`)).toBe(true);
  expect(await plane.namespace()).toMatch(/^test-/);
  expect(lines).toEqual([expect.stringContaining("nothing is garbage collected")]);
});

test("a server that cannot start shows its output, and leaves nothing", async () => {
  await expect(startControlPlane({ apiServerFlags: ["--no-such-flag"] })).rejects.toThrow(
    /exited while starting[^]*unknown flag: --no-such-flag/,
  );
  expect(servers()).toEqual([]);
});

test("a start that is aborted leaves nothing", async () => {
  const abort = new AbortController();
  const starting = startControlPlane({ signal: abort.signal });
  await waitFor(() => servers().some(({ command }) => command.includes("--etcd-servers")));
  abort.abort(new Error("enough"));

  await expect(starting).rejects.toThrow("enough");
  expect(servers()).toEqual([]);
});
