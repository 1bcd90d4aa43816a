// These need no cluster, and take milliseconds.
import { ConfigMap, Deployment, Secret, Service } from "trimtab/kinds";
import { given, replay } from "trimtab/testing";
import { expect, test } from "vitest";
import operator, { Website } from "../src/operator.ts";

const metadata = { name: "shop" };
const secure = given(Website, { metadata, spec: { html: "Hello", tlsSecret: "tls" } });

test("a new Website gets its page, and waits for its web server", async () => {
  const run = await replay(operator, { object: given(Website, { metadata, spec: { html: "Hello" } }) });

  expect(run.applied(ConfigMap, "shop")?.data?.["index.html"]).toBe("Hello");
  expect(run.applied(Deployment, "shop")?.spec?.replicas).toBe(1);
  expect(run).toMatchObject({ outcome: "waiting", reason: "RollingOut" });
});

test("nothing is made before the certificate exists", async () => {
  const run = await replay(operator, { object: secure });

  expect(run).toMatchObject({ outcome: "waiting", reason: "SecretMissing", writes: [] });
});

test("with a certificate and a running web server, it is ready on HTTPS", async () => {
  const status = {
    observedGeneration: 1,
    replicas: 1,
    updatedReplicas: 1,
    readyReplicas: 1,
    availableReplicas: 1,
  };
  const run = await replay(operator, {
    object: secure,
    objects: [given(Secret, { metadata: { name: "tls" } })],
    children: [given(Deployment, { metadata, spec: { replicas: 1 }, status })],
  });

  expect(run.applied(Service, "shop")?.spec?.ports?.[0]?.port).toBe(443);
  expect(run.status.url).toBe("https://shop.default.svc");
  expect(run.outcome, run.message).toBe("ready");
});
