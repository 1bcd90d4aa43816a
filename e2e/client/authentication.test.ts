import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { KubeConfig } from "@kubernetes/client-node";
import { ConfigMap } from "@trimtab/core/kinds";
import { expect, onTestFinished, test, vi } from "vitest";
import { plane } from "../support/plane.ts";
import { emptyEnvironment, failureOf, folder, kubeconfigFor, open, whoIs } from "./fixtures.ts";

const [first, second] = await Promise.all([plane.serviceAccount(), plane.serviceAccount()]);

/** A credential plugin that gives the next of `statuses` each time, and logs what it was told. */
function plugin(statuses: object[], exec: object = {}) {
  const log = join(folder(), "runs");
  writeFileSync(log, "");
  const source = `
    const { LOG, STATUSES, KUBERNETES_EXEC_INFO } = process.env;
    const statuses = JSON.parse(STATUSES);
    const run = fs.readFileSync(LOG, "utf8").split("\\n").length - 1;
    fs.appendFileSync(LOG, KUBERNETES_EXEC_INFO + "\\n");
    console.log(JSON.stringify({ kind: "ExecCredential", status: statuses[run] ?? statuses.at(-1) }));`;
  const env = [
    { name: "LOG", value: log },
    { name: "STATUSES", value: JSON.stringify(statuses) },
  ];
  return {
    kubeconfig: kubeconfigFor({ exec: { command: process.execPath, args: ["-e", source], env, ...exec } }),
    runs: () =>
      readFileSync(log, "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

test("a client certificate works inline, and from files beside the kubeconfig that are rotated", async () => {
  const inline = await plane.clientCertificate({ username: "inline" });
  expect(await whoIs((await open(inline)).client)).toMatchObject({ username: "inline" });

  const into = folder();
  const save = ({ cert, key }: { cert: string; key: string }) => {
    writeFileSync(join(into, "tls.crt"), cert);
    writeFileSync(join(into, "tls.key"), key);
  };
  save(inline);
  const kubeconfig = kubeconfigFor({ "client-certificate": "tls.crt", "client-key": "tls.key" }, {}, into);
  const { client } = await open({ kubeconfig }, { rereadInterval: 0 });
  expect(await whoIs(client)).toMatchObject({ username: "inline" });
  save(await plane.clientCertificate({ username: "rotated" }));
  expect(await whoIs(client)).toMatchObject({ username: "rotated" });
});

test("a kubeconfig's text connects with the credentials in it", async () => {
  const text = readFileSync(first.kubeconfig, "utf8");
  const expected = await whoIs((await open({ kubeconfig: first.kubeconfig })).client);
  for (const kubeconfig of [text, { text }]) {
    expect(await whoIs((await open({ kubeconfig })).client)).toEqual(expected);
  }
});

test("a certificate that is ahead of its key, half written or missing leaves the last pair in use", async () => {
  const [old, next] = await Promise.all([
    plane.clientCertificate({ username: "old" }),
    plane.clientCertificate({ username: "next" }),
  ]);
  const [certFile, keyFile] = [join(folder(), "tls.crt"), join(folder(), "tls.key")];
  writeFileSync(certFile, old.cert);
  writeFileSync(keyFile, old.key);
  const kubeconfig = kubeconfigFor({ "client-certificate": certFile, "client-key": keyFile });
  const { client } = await open({ kubeconfig }, { rereadInterval: 0 });
  await whoIs(client);
  for (const step of [
    () => rmSync(certFile),
    () => writeFileSync(certFile, next.cert.slice(0, 100)),
    () => writeFileSync(certFile, next.cert),
    () => writeFileSync(keyFile, next.key.slice(0, 100)),
  ]) {
    step();
    expect(await whoIs(client)).toMatchObject({ username: "old" });
  }
  const { message } = await failureOf(whoIs((await open({ kubeconfig })).client));
  expect(message).toContain("Check that both are whole, and that they belong together");
  writeFileSync(keyFile, next.key);
  expect(await whoIs(client)).toMatchObject({ username: "next" });
});

test.for(["a kubeconfig", "a Pod"])("the authority's file of %s is read again", async (source) => {
  const { hostname, port } = new URL(plane.url);
  const environment = {
    ...emptyEnvironment(),
    env: { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
  };
  const file = join(environment.serviceAccountFolder, "ca.crt");
  writeFileSync(join(environment.serviceAccountFolder, "token"), first.token);
  const { cert: other } = await plane.clientCertificate({ username: "no authority" });
  writeFileSync(file, other);
  const cluster = { "certificate-authority": file, "certificate-authority-data": undefined };
  const options = source === "a Pod" ? {} : { kubeconfig: kubeconfigFor({ token: first.token }, cluster) };
  const { client } = await open(options, { environment });
  expect((await failureOf(whoIs(client))).message).toContain("certificate-authority");
  writeFileSync(file, other + plane.ca);
  expect(await whoIs(client)).toMatchObject({ username: first.username });
});

test("a rejected token is reported without being shown", async () => {
  const { client } = await open({ kubeconfig: kubeconfigFor({ token: "not-a-real-token" }) });
  const error = await failureOf(client.get(ConfigMap, "a"));
  expect(error).toMatchObject({ code: 401, reason: "Unauthorized", transient: true });
  expect(error.message).toContain("did not accept the credentials");
  expect(inspect([error, client], { depth: null })).not.toContain("not-a-real-token");
});

test("a token file is read again on a 401, within the same call", async () => {
  const tokenFile = join(folder(), "token");
  writeFileSync(tokenFile, "stale");
  const { client } = await open({ kubeconfig: kubeconfigFor({ tokenFile }) });
  expect(await failureOf(whoIs(client))).toMatchObject({ code: 401 });
  writeFileSync(tokenFile, `${first.token}\n`);
  expect(await whoIs(client)).toMatchObject({ username: first.username });
});

test("a token file is read again now and then, and may be empty for a while", async () => {
  const tokenFile = join(folder(), "token");
  writeFileSync(tokenFile, first.token);
  const { client } = await open({ kubeconfig: kubeconfigFor({ tokenFile }) }, { rereadInterval: 0 });
  await whoIs(client);
  writeFileSync(tokenFile, "");
  expect(await whoIs(client)).toMatchObject({ username: first.username });
  writeFileSync(tokenFile, second.token);
  expect(await whoIs(client)).toMatchObject({ username: second.username });
});

test("a Pod's service account gives the server, the identity and the namespace", async () => {
  const { hostname, port } = new URL(plane.url);
  const environment = {
    ...emptyEnvironment(),
    env: { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
  };
  for (const [file, text] of Object.entries({ token: first.token, "ca.crt": plane.ca, namespace: "home" })) {
    writeFileSync(join(environment.serviceAccountFolder, file), text);
  }
  const { client, connection } = await open({}, { environment });
  expect(connection).toMatchObject({ server: plane.url, namespace: "home" });
  expect(await whoIs(client)).toMatchObject({ username: first.username });
});

test("a plugin runs once for many calls, and once more when its token is rejected", async () => {
  const { kubeconfig, runs } = plugin([{ token: "revoked" }, { token: first.token }], {
    provideClusterInfo: true,
  });
  const { client } = await open({ kubeconfig });
  const users = await Promise.all(Array.from({ length: 20 }, () => whoIs(client)));
  expect(new Set(users.map(({ username }) => username))).toEqual(new Set([first.username]));
  expect(runs()).toHaveLength(2);
  expect(runs()[0]).toMatchObject({ kind: "ExecCredential", spec: { cluster: { server: plane.url } } });
});

test("a plugin runs again when its credential expires, and may give a certificate", async () => {
  const { cert, key } = await plane.clientCertificate({ username: "issued" });
  const { kubeconfig, runs } = plugin([
    { token: first.token, expirationTimestamp: new Date().toISOString() },
    { clientCertificateData: cert, clientKeyData: key, expirationTimestamp: "2999-01-01T00:00:00Z" },
  ]);
  const { client } = await open({ kubeconfig });
  expect(await whoIs(client)).toMatchObject({ username: first.username });
  expect(await whoIs(client)).toMatchObject({ username: "issued" });
  await whoIs(client);
  expect(runs()).toHaveLength(2);
});

test.each([
  [
    "is not installed",
    { command: "./absent", installHint: "Get it from your admin" },
    /is not installed. Get it from/,
  ],
  ["fails", { args: ["-e", "console.error('log in first'); process.exit(3)"] }, /exit code 3.*log in first/],
  ["needs a terminal", { interactiveMode: "Always" }, /needs a terminal as standard input/],
  ["prints something else", { args: ["-e", "console.log('bare-token')"] }, /printed no ExecCredential/],
])("a plugin that %s gives an error that says so", async (_, exec, expected) => {
  const error = await failureOf(whoIs((await open(plugin([], exec))).client));
  expect(error).toMatchObject({ reason: "NoCredentials", message: expect.stringMatching(expected) });
  expect(inspect(error)).not.toContain("bare-token");
});

test("a plugin that hangs is ended, and holds no call past its deadline", async () => {
  const { client } = await open(plugin([], { args: ["-e", "setInterval(() => {}, 1000)"] }), {
    pluginTimeout: 500,
  });
  const [hasty, patient] = await Promise.all([
    failureOf(client.get(ConfigMap, "a", { timeout: { milliseconds: 20 } })),
    failureOf(client.get(ConfigMap, "a")),
  ]);
  expect(hasty.reason).toBe("Timeout");
  expect(patient.message).toContain("did not finish within 0.5 s");
});

/** What is written to standard error until the test ends. */
function captureStderr(): () => string {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  return () => write.mock.calls.map(([text]) => text).join("");
}

/** A plugin that prompts, and gives its token once `logIn` has been called. */
function loginPlugin() {
  const done = join(folder(), "done");
  const credential = JSON.stringify({ status: { token: first.token } });
  const script = `printf 'Code: ABCD' >&2; until [ -e "$0" ]; do sleep 0.02; done; echo "$1"`;
  const { kubeconfig } = plugin([], { command: "/bin/sh", args: ["-c", script, done, credential] });
  return { kubeconfig, logIn: () => writeFileSync(done, "") };
}

test("a plugin's prompt is shown while it waits, and its credential is not", async () => {
  const shown = captureStderr();
  const { kubeconfig, logIn } = loginPlugin();
  const user = whoIs((await open({ kubeconfig })).client);
  await expect.poll(shown, { timeout: 30_000 }).toBe("Code: ABCD");
  logIn();
  expect(await user).toMatchObject({ username: first.username });
  expect(shown()).toBe("Code: ABCD");
});

test("at a terminal a login may outlast the default limits, but not a call's own timeout", async () => {
  captureStderr();
  const { kubeconfig, logIn } = loginPlugin();
  const environment = { ...emptyEnvironment(), terminal: { stdin: true } };
  const { client } = await open({ kubeconfig }, { environment, pluginTimeout: 1, defaultTimeout: 50 });
  const outcome = whoIs(client).then(() => "answered", String);
  const hasty = await failureOf(client.get(ConfigMap, "a", { timeout: { milliseconds: 100 } }));
  expect(hasty.reason).toBe("Timeout");
  logIn();
  // The request itself has only the 50 ms, which a busy server may miss.
  expect(await outcome).toMatch(/^answered$|no answer from/);
  const { message } = await failureOf(client.get(ConfigMap, "a", { timeout: { seconds: 30 } }));
  expect(message).toContain(`"${first.username}" may not get configmaps`);
});

test.for([
  [undefined, true, true],
  ["IfAvailable", false, false],
  ["Never", true, false],
  ["Always", true, true],
] as const)(
  "with interactiveMode %s and a terminal %s, interactive is %s",
  async ([interactiveMode, stdin, interactive]) => {
    const { kubeconfig, runs } = plugin([{ token: first.token }], { interactiveMode });
    const environment = { ...emptyEnvironment(), terminal: { stdin } };
    await whoIs((await open({ kubeconfig }, { environment })).client);
    expect(runs()).toMatchObject([{ spec: { interactive } }]);
  },
);

test("a program that a plugin leaves running, as it may a browser, is not waited for", async () => {
  const credential = JSON.stringify({ status: { token: first.token } });
  const browser = `while [ -d "$0" ]; do sleep 0.1; done >/dev/null &`;
  const window = folder();
  onTestFinished(() => rmSync(window, { recursive: true }));
  const { client } = await open(
    plugin([], { command: "/bin/sh", args: ["-c", `${browser} echo "$1"`, window, credential] }),
  );
  expect(await whoIs(client)).toMatchObject({ username: first.username });
});

test("a user, groups and extra fields are impersonated", async () => {
  const extra = { "example.com/Team": ["a", "b"] };
  const user = {
    token: plane.token,
    as: "zoë",
    "as-uid": "7",
    "as-groups": ["one", "two"],
    "as-user-extra": extra,
  };
  expect(await whoIs((await open({ kubeconfig: kubeconfigFor(user) })).client)).toEqual({
    username: "zoë",
    uid: "7",
    groups: ["one", "two", "system:authenticated"],
    extra,
  });
});

test("a KubeConfig of client-node is accepted", async () => {
  const kubeconfig = new KubeConfig();
  kubeconfig.loadFromFile(first.kubeconfig);
  expect(await whoIs((await open({ kubeconfig })).client)).toMatchObject({ username: first.username });
});

test("an auth-provider's token is used", async () => {
  const config = { "access-token": second.token, expiry: "2999-01-01T00:00:00Z" };
  const { client } = await open({ kubeconfig: kubeconfigFor({ "auth-provider": { name: "gcp", config } }) });
  expect(await whoIs(client)).toMatchObject({ username: second.username });
});
