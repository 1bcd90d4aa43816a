import { spawn } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { findGateways } from "@trimtab/protocol/node";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test } from "vitest";
import { descendantsOf, survivors } from "../support/processes.ts";
import { emptyFolder, freshClone, lendBuilds, onlineEnv, run, SLOW } from "./checkout.ts";

// This is the clone that installs from nothing. The install from git is the one that builds from nothing.
const clone = await freshClone();
lendBuilds(clone);
const home = emptyFolder();
const announcing = { TRIMTAB_GATEWAYS: join(home, "gateways") };

test("in a fresh clone, npm start runs the website operator until Ctrl-C", { timeout: SLOW }, async () => {
  const usersKubeconfig = join(home, "kubeconfig");
  writeFileSync(usersKubeconfig, "not: [to be read");
  // If this fails, the port is just as busy.
  const squatter = createServer().on("error", () => {});
  onTestFinished(() => void squatter.close());
  squatter.listen(7420, "127.0.0.1");
  const npm = spawn("npm", ["start"], {
    cwd: clone,
    env: { ...onlineEnv, KUBECONFIG: usersKubeconfig, ...announcing },
    detached: true,
  });
  const ended = new AbortController();
  let output = "";
  for (const stream of [npm.stdout, npm.stderr]) stream.on("data", (chunk) => (output += chunk));
  npm.on("close", () => ended.abort(new Error(`npm start has ended:\n${output}`)));
  onTestFinished(() => void (ended.signal.aborted || process.kill(-npm.pid!, "SIGKILL")));

  const printedInstructions = () => {
    expect(output).toContain("trimtab logs");
    return true;
  };
  await waitFor(printedInstructions, { timeout: { minutes: 5 }, signal: ended.signal });
  const KUBECONFIG = /export KUBECONFIG=(\S+)/.exec(output)![1]!;
  const program = /there is one at (\S+)/.exec(output)![1]!;
  const kubectl = (line: string) =>
    run(home, [program, ...line.split(" ")], { KUBECONFIG, KUBECACHEDIR: join(home, "cache") });
  const children = () =>
    kubectl("get configmap/mine deployment/mine service/mine --ignore-not-found -o name");
  expect(output).toContain("runs no containers");
  const reasons = 'get websites -o jsonpath={.items[*].status.conditions[?(@.type=="Ready")].reason}';
  await waitFor(async () => (await kubectl(reasons)) === "Rejected Reconciled SecretMissing");

  const [, url, token] = /(http:\S+)\/#token=(\S+)/.exec(output)!;
  expect(await findGateways(announcing.TRIMTAB_GATEWAYS)).toMatchObject([{ url, token }]);
  expect(await (await fetch(url!)).text()).toContain("<title>Trimtab</title>");
  for (const [, line] of output.matchAll(/^ {2}kubectl ([^#\n]*[^#\s])/gm)) await kubectl(line!);
  await waitFor(async () => (await kubectl(reasons)) === "Reconciled Reconciled");

  const built = () => statSync(join(clone, "dist/index.js")).mtimeMs;
  const before = built();
  const suggested = /npx trimtab why \S+/.exec(output)![0].split(" ");
  const story = await run(clone, suggested, { ...announcing, npm_config_cache: join(home, "npm") });
  expect(story).toContain("Website default/hello is");
  expect(built()).toBe(before);

  const site = {
    apiVersion: "example.com/v1",
    kind: "Website",
    metadata: { name: "mine" },
    spec: { html: "Mine" },
  };
  writeFileSync(join(home, "site.json"), JSON.stringify(site));
  await kubectl("apply -f site.json");
  await kubectl("wait --for=condition=Ready website/mine");
  expect(await children()).toBe("configmap/mine\ndeployment.apps/mine\nservice/mine\n");

  const uid = () => kubectl("get deployment/mine -o jsonpath={.metadata.uid}");
  const deleted = await uid();
  await kubectl("delete deployment/mine --wait=false");
  await waitFor(async () => (await uid()) !== deleted);

  await kubectl("delete website/mine");
  await waitFor(async () => (await children()) === "");

  const started = descendantsOf(npm.pid!);
  expect(started.map(({ command }) => command).join()).toContain("kube-apiserver");
  process.kill(-npm.pid!, "SIGINT");
  await waitFor(() => ended.signal.aborted, { timeout: { minutes: 1 } });

  await waitFor(() => survivors(started).length === 0);
  expect(existsSync(dirname(KUBECONFIG))).toBe(false);
  expect(output.match(/(ERROR|WARN) +\S+ \S+/g)).toEqual([
    "WARN  Website default/docs.example.com",
    "ERROR Website default/docs.example.com",
  ]);
  expect(output).toContain("The API server warns: metadata.name");
  expect(readFileSync(usersKubeconfig, "utf8")).toBe("not: [to be read");
  expect(await run(clone, ["git", "status", "--short"])).toBe("");
});
