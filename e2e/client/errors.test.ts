import { inspect } from "node:util";
import { defineKind } from "@trimtab/core";
import { Client } from "@trimtab/core/client";
import { ConfigMap, Namespace, Secret } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";
import { failureOf, installKind, kubeconfigFor, open } from "./fixtures.ts";

const [Widget, Plain] = await Promise.all([installKind("Widget", { status: {} }), installKind("Plain")]);

async function accountWith(rules: { apiGroups: string[]; resources: string[]; verbs: string[] }[]) {
  const namespace = await plane.namespace();
  const { token, username } = await plane.serviceAccount({ namespace, rules });
  const { connection } = await open({ kubeconfig: kubeconfigFor({ token }) });
  return { client: new Client(connection, { namespace }), namespace, username };
}

test("a kind that is not served is told from an absent object, by every verb", async () => {
  const { client } = await open();
  const metadata = { name: "a" };
  for (const group of ["client.example.com", "nowhere.example.com"]) {
    const Ghost = defineKind({ group, version: "v1", kind: "Ghost" });
    const calls = [
      client.get(Ghost, "a"),
      client.list(Ghost),
      client.watch(Ghost)[Symbol.asyncIterator]().next(),
      client.create(Ghost, { metadata }),
      client.apply(Ghost, { metadata }),
      client.patch(Ghost, "a", {}, { subresource: "status" }),
      client.delete(Ghost, "a"),
    ];
    for (const error of await Promise.all(calls.map(failureOf))) {
      expect(error).toMatchObject({ code: 404, kindMissing: true, transient: false });
      expect(error.message).toContain(`Install the CRD ghosts.${group}`);
    }
  }
  expect(await client.get(Widget, "a")).toBeUndefined();
  expect(await failureOf(client.patch(Widget, "a", {}))).toMatchObject({
    reason: "NotFound",
    kindMissing: false,
  });
});

test("a CRD with no status subresource is named as the cause, but only when the object exists", async () => {
  const { client } = await open();
  const write = (kind: typeof Plain) =>
    failureOf(client.patch(kind, "a", { status: {} }, { subresource: "status" }));
  expect(await write(Plain)).toMatchObject({ reason: "NotFound", kindMissing: false });
  expect(await write(Widget)).toMatchObject({ reason: "NotFound", kindMissing: false });

  await client.create(Plain, { metadata: { name: "a" } });
  const error = await write(Plain);
  expect(error).toMatchObject({ code: 404, reason: "NoStatusSubresource", kindMissing: false });
  expect(error.message).toMatch(
    /the CRD plains.client.example.com has no status subresource.*subresources: { status: {} }/,
  );

  await client.create(ConfigMap, { metadata: { name: "a" } });
  const builtIn = await failureOf(client.get(ConfigMap, "a", { subresource: "status" }));
  expect(builtIn.message).toContain("ConfigMap has no status subresource");
});

test("a 403 names the identity, the verb, the resource, the scope and the rule", async () => {
  const { client, namespace, username } = await accountWith([]);
  expect((await failureOf(client.patch(Widget, "a", {}, { subresource: "status" }))).message).toBe(
    `Cannot patch the status of Widget ${namespace}/a: "${username}" may not patch widgets/status in namespace ${namespace} (403 Forbidden). ` +
      'Add this rule to a Role in that namespace that is bound to it: { apiGroups: ["client.example.com"], resources: ["widgets/status"], verbs: ["patch"] }.',
  );
  const { message } = await failureOf(client.list(Secret, { allNamespaces: true }));
  expect(message).toContain(
    "may not list secrets at the cluster scope (403 Forbidden). Add this rule to a ClusterRole",
  );
});

test("a cluster-wide watch with only a namespaced Role is named as the cause", async () => {
  const { client, namespace } = await accountWith([
    { apiGroups: [""], resources: ["secrets"], verbs: ["list", "watch"] },
  ]);
  const error = await failureOf(client.watch(Secret, { allNamespaces: true })[Symbol.asyncIterator]().next());
  expect(error).toMatchObject({ code: 403, reason: "Forbidden", transient: false });
  expect(error.message).toContain("a namespaced Role does not allow a cluster-wide watch");
  expect(error.message).toContain(`namespaces: ["${namespace}"]`);
});

test("an apply that would create, with only the right to patch, asks for create", async () => {
  const { client } = await accountWith([{ apiGroups: [""], resources: ["configmaps"], verbs: ["patch"] }]);
  const { message } = await failureOf(client.apply(ConfigMap, { metadata: { name: "a" } }));
  expect(message).toContain('resources: ["configmaps"], verbs: ["create"]');
});

test("a terminating namespace's 403 suggests no rule, and an absent namespace is named", async () => {
  const { client, namespace } = await open();
  await client.create(ConfigMap, { metadata: { name: "a", finalizers: ["example.com/hold"] } });
  expect(await client.delete(Namespace, namespace)).toBe("deleting");
  const error = await waitFor(() =>
    failureOf(client.create(ConfigMap, { metadata: { name: "b" } }, { dryRun: true })),
  );
  expect(error).toMatchObject({ code: 403, causes: [{ reason: "NamespaceTerminating" }] });
  expect(error.message).not.toContain("rule");

  const absent = await failureOf(client.create(ConfigMap, { metadata: { name: "a", namespace: "nowhere" } }));
  expect(absent).toMatchObject({ reason: "NotFound", kindMissing: false });
  expect(absent.message).toContain("namespace nowhere does not exist");
});

test("an invalid object's error has the fields, and survives JSON", async () => {
  const { client } = await open();
  const error = await failureOf(client.create(Widget, { metadata: { name: "a" }, spec: { size: -1 } }));
  expect(JSON.parse(JSON.stringify(error))).toMatchObject({
    name: "ApiError",
    message: expect.stringMatching(/^Cannot create Widget \S+\/a: .*spec.size.*422 Invalid/),
    code: 422,
    causes: [{ reason: "FieldValueInvalid", field: "spec.size" }],
  });
});

test("an unknown field is refused by each write, and an apply's 500 for it is not transient", async () => {
  const { client } = await open();
  const body = { metadata: { name: "a" }, spec: { sighs: 1 } };
  expect((await failureOf(client.create(Widget, body))).message).toContain('unknown field "spec.sighs"');
  await client.create(Widget, body, { fieldValidation: "Ignore" });
  expect((await failureOf(client.patch(Widget, "a", body))).message).toContain('unknown field "spec.sighs"');
  const error = await failureOf(client.apply(Widget, body));
  expect(error).toMatchObject({ code: 500, reason: "Invalid", transient: false });
  expect(error.message).toContain(".spec.sighs");
  for (const unknown of [{ dada: {} }, { metadata: { name: "new", lables: {} } }]) {
    for (const kind of [Widget, ConfigMap]) {
      const refusal = await failureOf(client.apply(kind, { metadata: { name: "new" }, ...unknown }));
      expect(refusal.message).toMatch(/dada|lables/);
    }
  }
  const strategic = await failureOf(client.patch(Widget, "a", {}, { type: "strategic" }));
  expect(strategic.message).toContain("Only built-in kinds take a strategic patch");
});

test("no error holds a Secret's values, though the server quotes the whole object", async () => {
  const { client } = await open();
  const metadata = { name: "a" };
  await client.create(Secret, { metadata, stringData: { old: "stored-password" } });
  const stringData = { new: "sent-password" };
  const calls = [
    client.patch(Secret, "a", { stringData, typo: 1 } as never),
    client.patch(Secret, "a", { stringData, typo: 1 } as never, { type: "strategic" }),
    client.patch(Secret, "a", { data: { new: "sent-password" } }),
    client.patch(Secret, "a", [{ op: "add", path: "/typo", value: "sent-password" }], { type: "json" }),
    client.patch(Secret, "a", [{ op: "test", path: "/data/old", value: "sent-password" }], { type: "json" }),
    client.apply(Secret, { metadata, stringData: { pin: 86753090 } } as never),
    client.apply(Secret, { metadata, stringData: ["sent-password"] } as never),
    client.apply(Secret, { metadata, stringData: { new: { nested: "sent-password" } } } as never),
    client.create(Secret, { metadata, stringData: { pin: 86753090 } } as never),
  ];
  for (const error of await Promise.all(calls.map(failureOf))) {
    const shown = inspect(error, { depth: null }) + JSON.stringify(error);
    for (const secret of ["stored-password", "sent-password", "86753090"]) {
      expect(shown).not.toContain(secret);
      expect(shown).not.toContain(btoa(secret));
    }
  }
});
