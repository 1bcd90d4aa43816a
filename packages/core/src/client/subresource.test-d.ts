import { expectTypeOf, test } from "vitest";
import { CertificateSigningRequest, ConfigMap, Deployment, Pod, ServiceAccount } from "../kinds/index.ts";
import type { DaemonSet, Scale, TokenRequest } from "../kinds/index.ts";
import { defineKind } from "../resource/define-kind.ts";
import type { BodyOf, Kind, ObjectOf } from "../resource/kind.ts";
import type { Client } from "./client.ts";
import type { Offered } from "./subresource-types.ts";

declare const client: Client;
const metadata = { name: "a" };
const Machine = defineKind({ group: "example.com", version: "v1", kind: "Machine" });

test("with no subresource, and with one that is the object, the types are the kind's", async () => {
  expectTypeOf(await client.get(Pod, "a")).toEqualTypeOf<Pod | undefined>();
  expectTypeOf(await client.get(Pod, "a", { namespace: "b" })).toEqualTypeOf<Pod | undefined>();
  expectTypeOf(await client.update(Pod, { metadata }, { subresource: "status" })).toEqualTypeOf<Pod>();
  expectTypeOf(await client.patch(Pod, "a", { spec: {} }, { subresource: "resize" })).toEqualTypeOf<Pod>();
  expectTypeOf(
    await client.patch(CertificateSigningRequest, "a", [{ op: "remove", path: "/a" }], {
      type: "json",
      subresource: "approval",
    }),
  ).toEqualTypeOf<CertificateSigningRequest>();
  // @ts-expect-error A Pod has no replicas.
  await client.patch(Pod, "a", { spec: { replicas: 1 } }, { subresource: "ephemeralcontainers" });
});

test("a scale is a Scale, also of a custom kind", async () => {
  const at = { subresource: "scale" } as const;
  const scale = await client.patch(Deployment, "a", { spec: { replicas: 2 } }, { subresource: "scale" });
  expectTypeOf(scale).toEqualTypeOf<Scale>();
  expectTypeOf(await client.update(Deployment, scale, at)).toEqualTypeOf<Scale>();
  expectTypeOf(await client.get(Machine, "a", at)).toEqualTypeOf<Scale | undefined>();
  // @ts-expect-error A Scale has no `paused`.
  await client.apply(Deployment, { metadata, spec: { paused: true } }, at);
  // @ts-expect-error Without the option, the body must be a Deployment.
  await client.update(Deployment, scale);
});

test("a token, an eviction and a binding have bodies and answers of their own", async () => {
  const spec = { expirationSeconds: 600 };
  const issued = await client.create(ServiceAccount, { metadata, spec }, { subresource: "token" });
  expectTypeOf(issued).toEqualTypeOf<TokenRequest>();
  expectTypeOf(issued.status.token).toBeString();
  const deleteOptions = { gracePeriodSeconds: 0 };
  const evicted = await client.create(Pod, { metadata, deleteOptions }, { subresource: "eviction" });
  expectTypeOf(evicted.kind).toEqualTypeOf<"Status">();
  await client.create(Pod, { metadata, target: { name: "node" } }, { subresource: "binding" });
  // @ts-expect-error An Eviction has no target.
  await client.create(Pod, { metadata, target: { name: "node" } }, { subresource: "eviction" });
});

test("any other name takes any body, and gives unknown fields", async () => {
  const body = { kind: "Reboot", metadata, hard: true };
  const answer = await client.create(Machine, body, { subresource: "reboot" });
  expectTypeOf(answer.result).toBeUnknown();
  expectTypeOf((await client.get(Machine, "a", { subresource: "token" as string }))?.status).toBeUnknown();
});

test("a wrong pair or verb is an error that reads as a sentence", async () => {
  // @ts-expect-error See the sentences below.
  await client.get(ConfigMap, "a", { subresource: "scale" });
  // @ts-expect-error Likewise.
  await client.create(Deployment, { metadata }, { subresource: "eviction" });
  // @ts-expect-error Likewise.
  await client.get(ServiceAccount, "a", { subresource: "token" });
  // @ts-expect-error Likewise.
  await client.update(Deployment, { metadata }, { subresource: "finalizers" });
  // @ts-expect-error Likewise.
  await client.get(Pod, "a", { subresource: "log" });
  expectTypeOf<
    Offered<typeof DaemonSet, "scale", "get">
  >().toEqualTypeOf<"DaemonSet has no scale subresource">();
  expectTypeOf<
    Offered<typeof Pod, "eviction", "get">
  >().toEqualTypeOf<"The eviction subresource does not take get">();
  expectTypeOf<Offered<typeof Pod, "finalizers", "update">>().toExtend<`${string}only in RBAC${string}`>();
});

test("code that is generic over its kind can reach the object and its status", () => {
  async function save<K extends Kind>(kind: K, body: BodyOf<K>): Promise<ObjectOf<K>> {
    await client.create(kind, body);
    return client.update(kind, body, { subresource: "status" });
  }
  expectTypeOf(save(Pod, {})).resolves.toEqualTypeOf<Pod>();
});
