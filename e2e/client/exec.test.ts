import { once } from "node:events";
import { ExecError, isReady } from "@trimtab/core";
import { Client } from "@trimtab/core/client";
import { Pod, StatefulSet } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { describe, expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { runPod } from "../support/pods.ts";
import { allowedOnly, failureOf, open, openProxied } from "./fixtures.ts";

// With stdin the API server translates between two protocols, and without it only passes bytes on.
describe.for([
  ["without stdin", {}],
  ["with stdin", { stdin: "é".repeat(100_000) }],
])("a command %s", ([, input]: [string, { stdin?: string }]) => {
  test("gets its arguments and input, and gives its output", async () => {
    const { client, namespace } = await open();
    const calls = [];
    const stdout = "€".repeat(50_000);
    await runPod(namespace, { exec: (call) => (calls.push(call), { stdout, stderr: "note" }) });
    const argv = ["psql", "-c", "select 'a&b=c+d' -- ü\n", ""];

    expect(await client.exec("db", argv, input)).toEqual({ exitCode: 0, stdout, stderr: "note" });
    expect(calls).toMatchObject([
      { namespace, pod: "db", container: "main", argv, stdin: input.stdin ?? "" },
    ]);
  });

  test("that fails throws, unless that is allowed, and one that cannot start always does", async () => {
    const { client, namespace } = await open();
    await runPod(namespace, {
      exec({ argv }) {
        if (argv[0] === "absent") throw new Error("executable file not found in $PATH");
        return { exitCode: 3, stdout: "partial", stderr: "no such table\n" };
      },
    });
    const error = await client.exec("db", ["psql", "hunter2"], input).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ExecError);
    expect(error).toMatchObject({ exitCode: 3, stdout: "partial" });
    expect(error.message).toBe(`psql in Pod ${namespace}/db ended with exit code 3: no such table`);

    const options = { ...input, allowFailure: true };
    expect(await client.exec("db", ["psql"], options)).toMatchObject({ exitCode: 3 });
    expect(await failureOf(client.exec("db", ["absent"], options))).toMatchObject({
      reason: "ExecFailed",
      message: expect.stringContaining("executable file not found"),
    });
  });

  test("whose reply is lost is no success, and is not run again", async () => {
    const { client, namespace, proxy } = await openProxied();
    let runs = 0;
    await runPod(namespace, { exec: () => void runs++ });
    proxy.inject({ match: { subresource: "exec" }, loseReply: true, times: 1 });
    const error = await failureOf(client.exec("db", ["promote"], input));
    expect(error.message).toContain("may have run");
    expect(runs).toBe(1);
    expect(await client.exec("db", ["promote"], input)).toMatchObject({ exitCode: 0 });
    expect(proxy.writes).toMatchObject(Array(2).fill({ verb: "create", subresource: "exec", status: 101 }));
  });
});

// With stdin, the API server itself would report a success.
test("a command whose node goes down is no success, and is not run again", async () => {
  const { client, namespace } = await open();
  let runs = 0;
  await runPod(namespace, { exec: ({ disconnect }) => (runs++, disconnect()) });
  const error = await failureOf(client.exec("db", ["promote"], { allowFailure: true }));
  expect(error).toMatchObject({ reason: "Disconnected", message: expect.stringContaining("may have run") });
  expect(runs).toBe(1);
});

test("a command ends at its timeout, its signal, its output limit and the client's close", async () => {
  const { client, connection, namespace } = await open();
  const hanging = [];
  await runPod(namespace, {
    async exec({ argv, signal }) {
      if (argv[0] === "yes") return { stdout: "y".repeat(600), stderr: "n".repeat(600) };
      hanging.push(signal);
      await once(signal, "abort");
    },
  });
  const tooMuch = await failureOf(client.exec("db", ["yes"], { maxOutput: 1199 }));
  expect(tooMuch).toMatchObject({ reason: "OutputTooLarge", message: expect.stringContaining("maxOutput") });
  expect((await client.exec("db", ["yes"], { maxOutput: 1200 })).stderr).toHaveLength(600);

  const stop = new AbortController();
  const aborted = client.exec("db", ["sleep"], { signal: stop.signal }).catch((error) => error);
  await waitFor(() => hanging.length === 1);
  stop.abort("enough");
  expect(await aborted).toBe("enough");

  const closed = failureOf(client.exec("db", ["sleep"]));
  await waitFor(() => hanging.length === 2);
  const late = await failureOf(client.exec("db", ["sleep"], { timeout: { milliseconds: 200 } }));
  expect(late.reason).toBe("Timeout");
  connection.close();
  expect((await closed).reason).toBe("Closed");
  await waitFor(() => hanging.every(({ aborted }) => aborted));
});

test.for([{}, { http1: true }])(
  "only an exec that the server turned away is sent again: %o",
  async (options) => {
    const { client, namespace, proxy } = await openProxied(options);
    await runPod(namespace, { exec: () => ({ stdout: "ok" }) });
    const match = { subresource: "exec" };
    proxy.inject({ match, status: 429, retryAfter: { milliseconds: 0 }, times: 1 });
    expect((await client.exec("db", ["true"])).stdout).toBe("ok");
    for (const fault of [{ status: 503 }, { reset: true as const }, { status: 200 }]) {
      proxy.clearLog();
      proxy.inject({ match, ...fault, times: 1 });
      await failureOf(client.exec("db", ["true"]));
      expect(proxy.requests).toHaveLength(1);
    }
  },
);

test("a Pod object gives the namespace and the default container", async () => {
  const { client } = await open();
  const annotations = { "kubectl.kubernetes.io/default-container": "two" };
  const handlers = { exec: ({ container }) => ({ stdout: container }) };
  const pod = await runPod(await plane.namespace(), handlers, { containers: ["one", "two"], annotations });
  const { namespace } = pod.metadata;
  expect((await client.exec(pod, ["id"])).stdout).toBe("two");
  expect((await client.exec(pod, ["id"], { container: "one" })).stdout).toBe("one");
  expect((await failureOf(client.exec("db", ["id"], { namespace }))).message).toContain("[one two]");
  expect((await failureOf(client.exec("db", ["id"]))).reason).toBe("NotFound");
});

test("the rule that a 403 names is enough, and a client certificate is used", async () => {
  const namespace = await plane.namespace();
  await runPod(namespace, { exec: () => ({ stdout: "ok" }) });
  const refused = await failureOf((await allowedOnly(namespace, Pod, "pods", ["get"])).exec("db", ["id"]));
  expect(refused.message).toContain('{ kind: Pod, subresource: "exec", verbs: ["get", "create"] }');
  const allowed = await allowedOnly(namespace, Pod, "pods/exec", ["get", "create"]);
  expect((await allowed.exec("db", ["id"])).stdout).toBe("ok");

  const { kubeconfig } = await plane.clientCertificate({ username: "root", groups: ["system:masters"] });
  const certified = new Client((await open({ kubeconfig })).connection, { namespace });
  expect((await certified.exec("db", ["id"])).stdout).toBe("ok");
});

test("arguments that make no sense are refused before anything is sent", async () => {
  const { client, proxy } = await openProxied();
  const cases = [
    [["db", "ls -l"], "list of strings"],
    [["db", []], "list of strings"],
    [["db", ["ls", 1]], "list of strings"],
    [["db", ["x".repeat(70_000)]], "as stdin"],
    [[undefined, ["ls"]], "a Pod or a Pod's name"],
    [[{ kind: "StatefulSet", metadata: { name: "db" } }, ["ls"]], "not a StatefulSet"],
    [["a/b", ["ls"]], 'with no "/"'],
    [["db", ["ls"], { input: "x" }], 'no option "input"'],
    [["db", ["ls"], { stdin: 1 }], "stdin must be"],
    [["db", ["ls"], { maxOutput: Infinity }], "up to 64 MiB"],
  ] as const;
  for (const [given, words] of cases)
    await expect(Reflect.apply(client.exec, client, given)).rejects.toThrow(words);
  expect(proxy.requests).toEqual([]);
});

test("a StatefulSet's Pods answer, also those from before the handlers, and can be replaced", async () => {
  const { client, namespace } = await open();
  const labels = { app: "db" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "main", image: "db" }] } };
  const spec = { serviceName: "db", selector: { matchLabels: labels }, template };
  await client.create(StatefulSet, { metadata: { name: "db" }, spec });
  const first = await plane.waitFor(Pod, "db-0", { namespace, until: isReady });
  await plane.simulatePods(namespace, { exec: ({ pod }) => ({ stdout: pod }) });
  expect((await client.exec(first, ["hostname"])).stdout).toBe("db-0");

  await client.delete(Pod, "db-0");
  await plane.waitFor(Pod, "db-0", {
    namespace,
    until: (it) => it.metadata.uid !== first.metadata.uid && isReady(it),
  });
  await plane.simulatePods(namespace, { exec: ({ stdin }) => ({ stdout: `got ${stdin}` }) });
  expect(await plane.kubectl(["-n", namespace, "exec", "-i", "db-0", "--", "cat"], { input: "it" })).toBe(
    "got it",
  );
});
