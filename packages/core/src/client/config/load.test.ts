import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { inspect } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { type ConnectOptions, loadConfiguration } from "./load.ts";

const PEM = "-----BEGIN CERTIFICATE-----\n";

function machine(files: Record<string, string | Buffer> = {}) {
  const home = mkdtempSync(join(tmpdir(), "trimtab-config-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const at = (path: string) => join(home, path);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text);
  }
  const load = (env: NodeJS.ProcessEnv = {}, options: ConnectOptions = {}) =>
    loadConfiguration(options, { env, home, serviceAccountFolder: at("pod") });
  return { at, load };
}

const kubeconfig = (name: string, server = `https://${name}.test`) => `
current-context: ${name}
contexts: [{ name: ${name}, context: { cluster: ${name}, user: me, namespace: ${name} } }]
clusters: [{ name: ${name}, cluster: { server: "${server}" } }]
users: [{ name: me, user: { tokenFile: ${name}.token, exec: null } }]`;

test.each([
  ["UTF-16 from PowerShell", Buffer.from(`\uFEFF${kubeconfig("home")}`, "utf16le")],
  ["a repeated key", `current-context: other${kubeconfig("home")}`],
  ["a merge", `x: &x { server: "https://home.test" }${kubeconfig("home").replace(/server: ".*"/, "<<: *x")}`],
])("a kubeconfig may have %s", async (_, content) => {
  expect((await machine({ ".kube/config": content }).load()).route.server.host).toBe("home.test");
});

test("KUBECONFIG goes before the Pod, and the Pod before the home folder", async () => {
  const { at, load } = machine({
    env: kubeconfig("env"),
    ".kube/config": kubeconfig("home"),
    "pod/token": "t",
    "pod/ca.crt": PEM,
  });
  const pod = { KUBERNETES_SERVICE_HOST: "2001:db8::1", KUBERNETES_SERVICE_PORT: "6443" };
  expect((await load({ ...pod, KUBECONFIG: at("env") })).route.server.host).toBe("env.test");
  expect((await load(pod)).route.server.host).toBe("[2001:db8::1]:6443");
  expect((await load()).route.server.host).toBe("home.test");
});

test.each([
  ["selects a cluster", kubeconfig("home"), "home.test"],
  ["is absent", undefined, "pod.test"],
  ["is empty", "", "pod.test"],
  ["has no current context", kubeconfig("home").replace("current-context: home", ""), "pod.test"],
  ["has a context with no cluster", "{ current-context: a, contexts: [{ name: a }] }", "pod.test"],
  ["names a missing context", "current-context: typo", 'has no context "typo"'],
  ["is broken", "[", "not valid YAML"],
])("in kubectl's order, a Pod whose ~/.kube/config %s", async (_, text, expected) => {
  const { load } = machine({
    "pod/token": "t",
    "pod/ca.crt": PEM,
    ...(text !== undefined && { ".kube/config": text }),
  });
  const outcome = await load({ KUBERNETES_SERVICE_HOST: "pod.test" }, { homeFirst: true }).then(
    ({ route }) => route.server.host,
    String,
  );
  expect(outcome).toContain(expected);
});

test("of several files the first to set a thing wins, and a path is relative to its own file", async () => {
  const { at, load } = machine({ empty: "", "one/config": kubeconfig("a"), "two/config": kubeconfig("b") });
  const KUBECONFIG = ["absent", "empty", "one/config", "two/config"].map(at).join(delimiter);
  expect(await load({ KUBECONFIG })).toMatchObject({ namespace: "a" });
  expect(await load({ KUBECONFIG }, { context: "b" })).toMatchObject({
    namespace: "b",
    user: { tokenFile: at("one/a.token") },
  });
  await expect(load({ KUBECONFIG }, { context: "c" })).rejects.toThrow(
    'has no context "c". Use one of "a", "b".',
  );
});

test("with no configuration, the error says where it looked", async () => {
  const { at, load } = machine();
  await expect(load()).rejects.toThrow(
    `No kubeconfig: KUBECONFIG is not set, and ${at(".kube/config")} does not exist`,
  );
  await expect(load({ KUBERNETES_SERVICE_HOST: "pod.test" })).rejects.toThrow("automountServiceAccountToken");
});

test("a mistyped path never falls through to another cluster", async () => {
  const { at, load } = machine({ ".kube/config": kubeconfig("home") });
  await expect(load({ KUBECONFIG: at("typo") })).rejects.toThrow("no such file exists");
  await expect(load({}, { kubeconfig: at("typo") })).rejects.toThrow("does not exist");
  await expect(load({}, { kubeconfig: "" })).rejects.toThrow("does not exist");
});

test.each([
  ["users:\n- name: a\n  user: { token: hunter2 ]", /not valid YAML. Correct line 3/],
  ["users: [{ name: a, user: { token: *hunter2 } }]", /not valid YAML/],
  ["users: []\n---\ntoken: hunter2", /not valid YAML. Make it one document/],
  ["users: [{ name: a, user: { token: [hunter2] } }]", /malformed. Correct users\[0\].user.token/],
  ["hunter2", /malformed. Correct the top level/],
  ["clusters: null", /selects no context/],
  [kubeconfig("a", "ftp://me:hunter2@a.test"), /no valid address/],
])("a broken file is explained and not quoted: %#", async (text, message) => {
  const error = await machine({ ".kube/config": text })
    .load()
    .catch((thrown: unknown) => thrown);
  expect(inspect(error)).toMatch(message);
  expect(inspect(error)).not.toContain("hunter2");
});

test("a file's text in place of its path is not quoted either", async () => {
  await expect(machine().load({}, { kubeconfig: kubeconfig("a") })).rejects.toThrow(
    /^The kubeconfig text may not set users\[0\].user.tokenFile, which names a file\. Put the token in "token"\.$/,
  );
});

test("the server's address keeps its path and loses its password, and HTTPS_PROXY leads to it", async () => {
  const { load } = machine({ ".kube/config": kubeconfig("a", "https://me:hunter2@a.test/k8s/one") });
  const { route } = await load({ HTTPS_PROXY: "http://proxy.test" });
  expect([route.server.href, route.proxy?.host]).toEqual(["https://a.test/k8s/one", "proxy.test"]);
});
