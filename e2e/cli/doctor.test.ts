import { createRequire } from "node:module";
import { join } from "node:path";
import { createCertificate } from "@trimtab/core/webhook";
import { CustomResourceDefinition, EndpointSlice, Secret, Service } from "@trimtab/core/kinds";
import { MutatingWebhookConfiguration, ValidatingWebhookConfiguration } from "@trimtab/core/kinds";
import { startFaultProxy, waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { examine } from "../../packages/cli/src/doctor/examinations.ts";
import { plane } from "../support/plane.ts";
import { serviceFor } from "../webhook/balancer.ts";
import { attempt, trimtab } from "./command.ts";
import { webhookProject } from "./webhook-project.ts";

const { client } = plane;
const direct = `--kubeconfig ${plane.kubeconfig}`;
const DAY = 86_400_000;

function findings({ verdict, chains }) {
  const checks = chains.flatMap((chain) => chain.checks);
  return { verdict, chains, having: (status) => checks.filter((check) => check.status === status) };
}

/** Through the command, whose exit code follows from the verdict. */
async function command(cwd, options) {
  const { code, stdout, stderr } = await attempt(`doctor --only webhooks --json ${options}`, { cwd });
  expect(stderr).toBe("");
  return { code, ...findings(JSON.parse(stdout)) };
}

/** The same examination in this process, which spares a start of the command. */
async function doctor(cwd) {
  const operator = createRequire(import.meta.url)(join(cwd, "operator.js")).default;
  return findings(await examine(operator, { kubeconfig: plane.kubeconfig, only: ["webhooks"] }));
}

test("for each way to break a deployed chain, doctor names that link and no other", async () => {
  const namespace = await plane.namespace();
  const service = await serviceFor(plane, namespace, "hooks");
  const [
    {
      service: { name, port },
      ...listening
    },
  ] = service.options;
  const webhookServer = { ...listening, service: { name, port, namespace } };
  const { cwd, crd, Crate, run } = webhookProject("ailing", { options: { webhookServer } });
  await trimtab(`install ${direct}`, { cwd });
  await using proxy = await startFaultProxy(plane);
  const kill = await run(proxy.kubeconfig);
  await client.create(Crate, { metadata: { name: "b", namespace }, spec: { size: 1 } });
  expect(await trimtab(`doctor --only webhooks ${direct}`, { cwd })).toContain("All 8 checks passed.");

  // From here on the operator serves, and can mend nothing.
  proxy.inject({ match: { verb: ["create", "update", "patch", "delete"] }, silence: true });
  const names = async (link, message, found = doctor(cwd)) => {
    const { verdict, having } = await found;
    expect(having("failed")).toMatchObject([
      { name: link, message: expect.stringMatching(message), fix: expect.any(String) },
    ]);
    expect(verdict).toBe("broken");
  };
  /** Changes an object, or with no `change` deletes it, for as long as doctor looks. */
  const broken = async (kind, name, change, ...expected) => {
    const before = await client.get(kind, name, { namespace });
    const draft = structuredClone(before);
    if (change) await client.update(kind, (change(draft), draft));
    else await client.delete(kind, name, { namespace });
    await names(...expected);
    const now = await client.get(kind, name, { namespace });
    if (now) await client.update(kind, { ...before, metadata: now.metadata });
    else
      await client.create(kind, {
        ...before,
        metadata: { name, namespace: before.metadata.namespace, labels: before.metadata.labels },
      });
  };
  const configuration = `ailing.${namespace}.webhooks.trimtab.dev`;
  const validating = (...rest) => broken(ValidatingWebhookConfiguration, configuration, ...rest);
  const mutating = (...rest) => broken(MutatingWebhookConfiguration, configuration, ...rest);
  const definition = (...rest) => broken(CustomResourceDefinition, crd, ...rest);

  await mutating(undefined, "registered", /MutatingWebhookConfiguration .* does not exist/);
  await validating(
    (it) => (it.webhooks[1].rules[0].operations = ["DELETE"]),
    "rules",
    /has rules .*DELETE.*CREATE/,
  );
  // What AKS adds, and the operator therefore keeps, is no fault.
  const amended = await client.get(ValidatingWebhookConfiguration, configuration);
  amended.webhooks[1].objectSelector = { matchExpressions: [{ key: "addon", operator: "DoesNotExist" }] };
  await client.update(ValidatingWebhookConfiguration, amended, { fieldManager: "admissionsenforcer" });
  await definition(
    (it) => (it.spec.conversion = { strategy: "None" }),
    "conversion",
    /no conversion webhook/,
  );

  const caBundle = btoa((await createCertificate({ commonName: "other", expires: Date.now() + DAY })).cert);
  await mutating((it) => (it.webhooks[1].clientConfig.caBundle = caBundle), "ca", /Mutating.* did not sign/);
  await definition(
    (it) => (it.spec.conversion.webhook.clientConfig.caBundle = caBundle),
    "ca",
    /CRD .* did not sign/,
  );

  const { data } = await client.get(Secret, name, { namespace });
  const issuer = { cert: atob(data["ca.crt"]), key: atob(data["ca.key"]) };
  for (const [host, expires, message] of [
    [`hooks.${namespace}.svc`, Date.now() - 60_000, /expired on/],
    ["other.svc", Date.now() + DAY, /is for DNS:other.svc/],
  ]) {
    const { cert } = await createCertificate({ commonName: "a", hosts: [host], expires, issuer });
    await broken(Secret, name, (it) => (it.data["tls.crt"] = btoa(cert)), "certificate", message);
  }

  await broken(Service, name, undefined, "endpoint", /does not exist/);
  const plain = (it) => (it.spec = { ports: [{ port }] });
  await broken(Service, name, plain, "endpoint", /leads to no Pod/);
  await client.create(EndpointSlice, {
    metadata: { name, namespace, labels: { "kubernetes.io/service-name": name } },
    addressType: "FQDN",
    ports: [{ port }],
    endpoints: [{ addresses: ["pod.invalid"], conditions: { ready: false } }],
  });
  await broken(Service, name, plain, "endpoint", /no Pod that is ready/);

  await client.create(Crate, { metadata: { name: "a", namespace }, spec: { size: 13 } });
  await names("converts", /Unlucky/);
  await client.delete(Crate, "a", { namespace });

  await using limited = await startFaultProxy(plane);
  limited.inject({ match: { resource: "secrets" }, status: 403 });
  const { code, verdict, having } = await command(cwd, `--kubeconfig ${limited.kubeconfig}`);
  expect([code, verdict, having("unchecked").map(({ name }) => name)]).toEqual([
    0,
    "incomplete",
    ["ca", "certificate"],
  ]);

  await kill();
  const last = command(cwd, direct);
  await names("request", /call failed/, last);
  expect((await last).code).toBe(1);
}, 240_000);

test("doctor follows a development registration, and knows a stale one", async () => {
  const { cwd, run } = webhookProject("laptop");
  expect((await doctor(cwd)).having("failed")).toMatchObject([{ name: "registered" }]);
  await trimtab(`install ${direct}`, { cwd });
  const kill = await run();
  const running = await doctor(cwd);
  expect(running.chains).toMatchObject([{ name: "development-webhooks" }]);
  expect(running.having("failed")).toEqual([]);
  expect(running.having("unchecked")).toMatchObject([
    { name: "converts", message: expect.stringContaining("no Crate") },
  ]);

  await kill();
  const { code, stdout } = await attempt(`doctor --only webhooks ${direct}`, { cwd });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/BROKEN +process .*stale[^]*Broken: process\./)]);
  await plane.kubectl(/kubectl (.*)/.exec(stdout)[1].split(" "));
  await waitFor(async () => !(await client.get(MutatingWebhookConfiguration, "laptop.dev.trimtab.dev")));
});
