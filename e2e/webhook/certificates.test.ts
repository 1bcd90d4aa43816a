import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createOperator, defineWebhook } from "@trimtab/core";
import { certificatesIn, createCertificate } from "@trimtab/core/webhook";
import { MutatingWebhookConfiguration, Secret, ValidatingWebhookConfiguration } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { privateResource, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { served, serviceFor } from "./balancer.ts";

const Gizmo = privateResource();
await plane.install(Gizmo);
const stamp = defineWebhook(Gizmo, { mutate: ({ metadata }) => void (metadata.labels = { stamped: "yes" }) });

/**
 * Stops the clock that operators date their certificates by, and gives the function that moves it on. It stands
 * ahead of the API server's, so a certificate of a few seconds does not expire while a slow machine renews it.
 */
function stopClock() {
  let now = Math.floor(Date.now() / 1000) * 1000 + 600_000;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  return (seconds) => void (now += seconds * 1000);
}

async function deployed(name, replicas) {
  const s = await stage();
  const service = await serviceFor(plane, s.namespace, "hooks", replicas);
  const configuration = `${name}.${s.namespace}.webhooks.trimtab.dev`;
  const operators = [];
  onTestFinished(async () => {
    await Promise.all(operators.map((operator) => operator.stop()));
    for (const kind of [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]) {
      await plane.client.delete(kind, configuration);
    }
  });
  const start = async (index, { webhookServer = {}, ...options } = {}) => {
    const all = {
      name,
      webhooks: [stamp],
      ...options,
      webhookServer: { ...service.options[index], ...webhookServer },
    };
    const operator = await s.launch([], all);
    operators.push(operator);
    await operator.ready({ signal: AbortSignal.timeout(40_000) });
  };
  const trusted = async () => {
    const { webhooks } = await plane.client.get(MutatingWebhookConfiguration, configuration);
    return certificatesIn(atob(webhooks[1].clientConfig.caBundle));
  };
  /** Sends requests, each on a new connection, until `isOver`. It throws if one fails or is not mutated. */
  const requestsUntil = async (isOver) => {
    let count = 0;
    for (const deadline = performance.now() + 80_000; !(await isOver()); count++) {
      expect(performance.now()).toBeLessThan(deadline);
      const options = { namespace: s.namespace, dryRun: true };
      const { metadata } = await plane.client.create(Gizmo, { metadata: { name: "a" } }, options);
      expect(metadata.labels).toEqual({ stamped: "yes" });
      await service.hangUp();
    }
    return count;
  };
  return { s, service, start, trusted, requestsUntil, configuration };
}

test("two replicas start together and rotate the certificate and its authority, and no request fails", async () => {
  const { s, service, start, trusted, requestsUntil } = await deployed("rotating", 2);
  // With only the roles that the manifests grant.
  const blueprint = createOperator({
    name: "rotating",
    controllers: [],
    webhooks: [stamp],
    namespaces: [s.namespace],
  });
  const { kubeconfig } = await plane.serviceAccountFor(blueprint, { webhookServer: service.options[0] });
  const webhookServer = { certificateLifetime: { seconds: 12 } };
  const advance = stopClock();
  await Promise.all([0, 1].map((index) => start(index, { kubeconfig, webhookServer })));

  const [first] = await trusted();
  const issuers = new Map();
  let rounds = 0;
  const requests = await requestsUntil(async () => {
    const certificates = await Promise.all(service.options.map(served));
    for (const { serialNumber, issuer } of certificates) issuers.set(serialNumber, issuer);
    // Each certificate of the first authority gets some requests, and is then left three seconds to live.
    const isFresh = ({ issuer, validTo }) =>
      issuer === first.subject && Date.parse(validTo) === Date.now() + 12_000;
    if (certificates.every(isFresh) && ++rounds % 6 === 0) advance(9);
    return !(await trusted()).some(({ subject }) => subject === first.subject);
  });
  expect([...issuers.values()].filter((issuer) => issuer === first.subject).length).toBeGreaterThan(1);
  expect(new Set(issuers.values()).size).toBe(2);
  expect(s.of("admission")).toHaveLength(requests);
  expect(requests).toBeGreaterThan(20);
  s.expectQuietLog();
});

test("deleting the Secret brings a new authority, and no request fails", async () => {
  const { s, start, trusted, requestsUntil } = await deployed("renewing", 1);
  stopClock();
  await start(0, { webhookServer: { certificateLifetime: { seconds: 12 } } });
  const [first] = await trusted();
  const { data } = await s.get(Secret, "hooks");
  expect(Object.keys(data)).toEqual(["ca.crt", "ca.key", "tls.crt", "tls.key"]);
  await s.delete(Secret, "hooks");
  await requestsUntil(async () => !(await trusted()).some(({ subject }) => subject === first.subject));
  expect(s.logs.map(({ message }) => message)).toContain("Made a new certificate authority for the webhooks");
});

test("someone else's Secret of that name is left alone", async () => {
  const { s, service } = await deployed("polite", 1);
  await s.create(Secret, "hooks", { stringData: { mine: "yes" } });
  await s.launch([], { name: "polite", webhooks: [stamp], webhookServer: service.options[0] });
  expect((await waitFor(() => s.problems()[0])).message).toContain("is not this operator's");
  expect(Object.keys((await s.get(Secret, "hooks")).data)).toEqual(["mine"]);
});

test("files are reloaded as the kubelet swaps them, and a new authority fails no request", async () => {
  const { s, service, start, requestsUntil } = await deployed("mounted", 1);
  const folder = mkdtempSync(join(tmpdir(), "trimtab-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const mount = async (commonName) => {
    const expires = Date.now() + 3_600_000;
    const issuer = await createCertificate({ commonName, expires });
    const { cert, key } = await createCertificate({
      commonName: "leaf",
      expires,
      issuer,
      hosts: [`hooks.${s.namespace}.svc`],
    });
    mkdirSync(join(folder, commonName));
    for (const [name, text] of Object.entries({ "ca.crt": issuer.cert, "tls.crt": cert, "tls.key": key })) {
      writeFileSync(join(folder, commonName, name), text);
    }
    symlinkSync(commonName, join(folder, "next"));
    renameSync(join(folder, "next"), join(folder, "data"));
  };
  await mount("first");
  await start(0, { webhookServer: { certificates: join(folder, "data") } });
  await mount("second");
  let since = 0;
  await requestsUntil(async () => (await served(service.options[0])).issuer === "CN=second" && ++since > 3);
  expect(await s.list(Secret)).toEqual([]);
});

test("a new release's rules stand while the old one still runs", async () => {
  const { s, start, configuration } = await deployed("rolling", 2);
  const check = (name) => defineWebhook(Gizmo, { name, validate() {} });
  const names = async () =>
    (await plane.client.get(ValidatingWebhookConfiguration, configuration)).webhooks.map(
      ({ name }) => name.split(".")[0],
    );
  await start(0, { webhooks: [stamp, check("old")] });
  await start(1, { webhooks: [check("new")] });
  // Both replicas mend a bundle that was removed, so by then both have seen the new rules.
  const patch = [{ op: "remove", path: "/webhooks/1/clientConfig/caBundle" }];
  await plane.client.patch(ValidatingWebhookConfiguration, configuration, patch, { type: "json" });
  await plane.waitFor(ValidatingWebhookConfiguration, configuration, {
    until: (it) => !!it.webhooks[1].clientConfig.caBundle,
  });
  expect(await names()).toEqual(["rolling", "new", "system"]);
  await plane.waitForAbsence(MutatingWebhookConfiguration, configuration);
  s.expectQuietLog();
});

test("a replica that starts on a deleted configuration and gets no further does not keep the rules away", async () => {
  const { start, configuration } = await deployed("restoring", 1);
  await start(0, { webhooks: [defineWebhook(Gizmo, { validate() {} })] });
  const { webhooks } = await plane.client.get(ValidatingWebhookConfiguration, configuration);
  const [probe] = webhooks;
  probe.clientConfig.service.path = "/probe/provisional";
  await plane.client.patch(
    ValidatingWebhookConfiguration,
    configuration,
    { webhooks: [probe] },
    { type: "merge" },
  );
  await plane.waitFor(ValidatingWebhookConfiguration, configuration, {
    until: (it) => it.webhooks.length === webhooks.length,
  });
});

/** Edits the validating configuration as another field manager, and gives it as that left it. */
const edit = (name, fieldManager, change) =>
  waitFor(async () => {
    const live = await plane.client.get(ValidatingWebhookConfiguration, name);
    live.webhooks.forEach(change);
    return plane.client.update(ValidatingWebhookConfiguration, live, { fieldManager });
  });
const until = (name, holds) =>
  plane.waitFor(ValidatingWebhookConfiguration, name, { until: ({ webhooks }) => webhooks.every(holds) });

test("what AKS adds to the selectors stays, while other changes are repaired", async () => {
  const { s, start, configuration } = await deployed("amended", 1);
  await start(0, { webhooks: [defineWebhook(Gizmo, { validate() {} })] });
  const amended = await edit(configuration, "admissionsenforcer", ({ namespaceSelector }) => {
    (namespaceSelector.matchExpressions ??= []).push(
      { key: "control-plane", operator: "NotIn", values: ["true"] },
      { key: "kubernetes.azure.com/managedby", operator: "NotIn", values: ["aks"] },
    );
  });
  await edit(configuration, "kubectl-edit", (entry) => {
    entry.namespaceSelector.matchExpressions.push({ key: "team", operator: "NotIn", values: ["mine"] });
    delete entry.clientConfig.caBundle;
  });
  const repaired = await until(configuration, ({ clientConfig }) => clientConfig.caBundle);
  expect(repaired.webhooks).toEqual(amended.webhooks);
  expect(repaired.metadata.generation).toBe(amended.metadata.generation + 2);
  s.expectQuietLog();
});

test("a program that keeps rewriting a configuration is named, and holds up no other repair", async () => {
  const { s, start, configuration } = await deployed("contested", 1);
  await start(0, { webhooks: [defineWebhook(Gizmo, { validate() {} })] });
  const rewrite = () => edit(configuration, "policy-bot", (entry) => (entry.timeoutSeconds = 29));
  const repaired = () => until(configuration, ({ timeoutSeconds }) => timeoutSeconds !== 29);
  for (let round = 0; round < 5; round++) await rewrite().then(repaired);
  expect((await waitFor(() => s.problems()[0])).message).toContain(
    '"policy-bot" keeps rewriting timeoutSeconds',
  );

  await rewrite();
  await plane.client.delete(ValidatingWebhookConfiguration, configuration);
  await repaired();
  expect(s.problems()).toHaveLength(1);
});

test("a program that keeps rewriting the Secret is named, and the certificate is still served", async () => {
  const { s, service, start } = await deployed("overwritten", 1);
  await start(0);
  const rewrite = () =>
    s.patch(Secret, "hooks", { data: { "tls.crt": btoa("other") } }, { fieldManager: "issuer" });
  for (let round = 0; round < 5; round++) {
    await rewrite();
    await s.until(Secret, "hooks", ({ data }) => atob(data["tls.crt"]) !== "other");
  }
  expect((await waitFor(() => s.problems()[0])).message).toMatch(
    /"issuer" keeps .*webhookServer.certificates/,
  );
  await rewrite();
  expect((await served(service.options[0])).subject).toBe("CN=trimtab-webhooks");
});
