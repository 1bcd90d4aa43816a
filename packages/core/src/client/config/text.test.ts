import { inspect } from "node:util";
import { expect, test } from "vitest";
import { type ConnectOptions, loadConfiguration, LOCAL_PLANE_EXTENSION } from "./load.ts";

const load = (kubeconfig: ConnectOptions["kubeconfig"], env: NodeJS.ProcessEnv = {}) =>
  loadConfiguration({ kubeconfig }, { env, home: "/absent", serviceAccountFolder: "/absent" });

const textWith = (user: object = {}, cluster: object = {}) =>
  JSON.stringify({
    "current-context": "a",
    contexts: [{ name: "a", context: { cluster: "a", user: "a", namespace: "shop" } }],
    clusters: [{ name: "a", cluster: { server: "https://a.test", ...cluster } }],
    users: [{ name: "a", user: { token: "hunter2", ...user } }],
  });

test.each([textWith(), ` ${textWith()}`, `# YAML\n${textWith()}`, { text: textWith({ exec: null }) }])(
  "text is read: %#",
  async (kubeconfig) => {
    const { route, user, namespace } = await load(kubeconfig);
    expect([route.server.host, user.token, namespace]).toEqual(["a.test", "hunter2", "shop"]);
  },
);

const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }`);

test.each([
  [textWith({ exec: { command: "hunter2" } }), "users[0].user.exec, which runs a program. Use a service"],
  [textWith({ "auth-provider": { name: "oidc" } }), "users[0].user.auth-provider, which can run"],
  [textWith({ tokenFile: "hunter2" }), 'tokenFile, which names a file. Put the token in "token"'],
  [textWith({ "client-certificate": "a" }), 'in "client-certificate-data"'],
  [textWith({ "client-key": "a" }), 'in "client-key-data"'],
  [textWith({}, { "certificate-authority": "a" }), "clusters[0].cluster.certificate-authority, which names"],
  ["users: [{ name: unused, user: { <<: { tokenFile: a } } }]", "users[0].user.tokenFile"],
  [textWith({}, { server: "http://me:hunter2@a.test" }), "must use HTTPS"],
  [textWith({}, { server: " HTTP://a.test" }), "must use HTTPS"],
  [textWith({}, { "certificate-authority-data": "hunter2" }), "is not base64 of PEM text"],
  [textWith({ token: ["hunter2"] }), "malformed. Correct users[0].user.token"],
  [textWith().slice(0, -3), "not valid YAML. Correct line 1"],
  [textWith({ token: "hunter2".repeat(40_000) }), "larger than 256 KiB"],
  [["a0: &a0 { token: hunter2 }", ...doubling].join("\n"), "may not use YAML aliases"],
  ["[".repeat(20_000), "not valid YAML"],
  [`${"{".repeat(100)}hunter2${"}".repeat(100)}`, "not valid YAML"],
  [import.meta.filename, "malformed. Correct the top level"],
  ["", "selects no context"],
])("text is refused, and not quoted: %#", async (text, message) => {
  const error = inspect(await load({ text }).catch((thrown: unknown) => thrown));
  expect(error).toContain(message);
  expect(error).not.toContain("hunter2");
});

test("text that is missing, or still in base64, does not lead to another cluster", async () => {
  // @ts-expect-error -- As when a Secret lacks the key.
  await expect(load({ text: undefined })).rejects.toThrow("kubeconfig.text must be a string");
  await expect(load(btoa("apiVersion: v1"))).rejects.toThrow("is in base64. Decode it first.");
});

test("text is neither the local control plane nor a Pod, and has only its own credentials", async () => {
  const text = textWith({ token: null }, { extensions: [{ name: LOCAL_PLANE_EXTENSION }] });
  const { place, user } = await load({ text }, { KUBERNETES_SERVICE_HOST: "a.test", KUBECONFIG: "/absent" });
  expect({ place, user }).toEqual({ place: "elsewhere", user: {} });
});

test("text may name a proxy only if the process has none", async () => {
  const own = textWith({}, { "proxy-url": "http://tenant.test" });
  const env = { HTTPS_PROXY: "http://egress.test" };
  expect((await load(own)).route.proxy?.host).toBe("tenant.test");
  expect((await load(textWith(), env)).route.proxy?.host).toBe("egress.test");
  await expect(load(own, env)).rejects.toThrow("may not set clusters[0].cluster.proxy-url");
});
