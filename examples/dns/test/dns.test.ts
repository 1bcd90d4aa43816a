import { isReady } from "trimtab";
import { Namespace, Secret } from "trimtab/kinds";
import { waitFor } from "trimtab/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { DnsRecord } from "../src/operator.ts";
import { newTenant, ONE_START, plane, proxy, service, startOperator } from "./stage.ts";

async function readyTenant(pollSeconds?: number) {
  const tenant = await newTenant();
  await tenant.setToken();
  await tenant.create(pollSeconds);
  return Object.assign(tenant, { id: (await tenant.ready()).status!.id! });
}

describe.concurrent("while the operator runs", () => {
  beforeAll(startOperator);

  test("the samples get their records, and deleting their namespace leaves none", async () => {
    const account = service.addAccount("sample-token");
    const namespace = await plane.namespace();
    await plane.kubectl(["--namespace", namespace, "apply", "-f", `${import.meta.dirname}/../samples`]);
    const waiting = { namespace, timeout: ONE_START };
    for (const name of ["shop", "www"]) {
      const { spec, status } = await plane.waitFor(DnsRecord, name, { ...waiting, until: isReady });
      expect(account.get(status!.id!)).toMatchObject({ name: spec.name, value: spec.value, ttl: spec.ttl });
    }
    expect(account.size).toBe(2);

    await plane.client.delete(Namespace, namespace);
    await plane.waitForAbsence(Namespace, namespace, { timeout: { seconds: 50 } });
    expect(account.size).toBe(0);
  });

  test("polling puts back a record that was edited, doubled or deleted at the service", async () => {
    const tenant = await readyTenant(1);
    const { account, id } = tenant;
    const original = { ...account.get(id)! };

    Object.assign(account.get(id)!, { value: "192.0.2.99", tag: "" });
    await waitFor(() => account.get(id)?.value === original.value);
    account.set("double", { ...original, id: "double" });
    await waitFor(() => !account.has("double"));
    expect(tenant.records()).toEqual([original]);

    account.get(id)!.state = "deleting";
    await tenant.says(/^Replacing/);
    account.delete(id);
    const { status } = await tenant.ready();
    expect(tenant.records()).toEqual([{ ...original, id: status?.id }]);
  });

  test("a create whose answer is lost is not repeated", async () => {
    const tenant = await newTenant();
    tenant.intercept = (_request, response) => (response.end = () => response.destroy());
    await tenant.setToken();
    await tenant.create();
    const { status } = await tenant.ready();
    expect(tenant.records()).toMatchObject([{ id: status?.id }]);
    expect(tenant.creates).toBe(1);
  });

  test("the object and its Secret stay for as long as the deletion takes", async () => {
    const tenant = await readyTenant();
    const { namespace } = tenant;
    tenant.account.get(tenant.id)!.state = "deleting";
    expect(await plane.client.delete(Secret, "a", { namespace })).toBe("deleting");
    await tenant.delete();
    await tenant.says(/^Deleting/);
    expect(await plane.client.get(Secret, "a", { namespace })).toBeDefined();

    tenant.account.clear();
    await tenant.gone();
    await plane.waitForAbsence(Secret, "a", { namespace });
  });

  test("a missing or wrong token is reported, and the right one mends it", async () => {
    const tenant = await newTenant();
    await tenant.create();
    await tenant.says(/^NoCredentials: Secret a must exist/);
    await tenant.setToken("mistyped");
    await tenant.says(/401.*The token is not valid/);
    await tenant.setToken();
    await tenant.ready();
    expect(tenant.records()).toHaveLength(1);
  });

  test("an object whose Secret never existed can be deleted", async () => {
    const tenant = await newTenant();
    await tenant.create();
    await tenant.says(/^NoCredentials/);
    expect(await tenant.delete()).toBe("deleting");
    await tenant.gone();
  });
});

const FATES = ["goes on", "is deleted", "loses its namespace"] as const;
const TIMEOUT = 300_000;

/**
 * Takes a record through its life: created, edited, deleted. The operator's `step`th write for it, to the cluster
 * or to the service, is never let through. So a kill then finds all earlier writes done, and nothing after them.
 */
async function victim(step: number, fate: (typeof FATES)[number]) {
  // An early round's process is killed after a write or two, so one wait can last through several starts.
  const tenant = await newTenant({ milliseconds: TIMEOUT });
  const writes: string[] = [];
  let stopAt!: (writes: string[]) => void;
  const stopped = new Promise<string[]>((resolve) => (stopAt = resolve));
  const count = (write: string) => writes.push(write) === step && new Promise(() => stopAt([...writes]));
  tenant.intercept = ({ method }) => count(`${method} record`);
  proxy.inject({
    match: { namespace: tenant.namespace, verb: ["create", "update", "patch", "delete"] },
    before: ({ resource, subresource }) => count(subresource ?? resource!),
  });

  const interrupt = new AbortController();
  const { signal } = interrupt;
  const life = (async () => {
    await tenant.setToken();
    await tenant.create();
    const id = (await tenant.ready(signal)).status?.id;
    expect(tenant.records()).toMatchObject([{ id, value: "192.0.2.1" }]);
    await tenant.edit("192.0.2.2");
    await tenant.ready(signal);
    expect(tenant.records()).toMatchObject([{ id, value: "192.0.2.2" }]);
    await tenant.delete();
    await tenant.gone(signal);
    expect(tenant.records()).toEqual([]);
    await tenant.released(signal);
  })().catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });

  return {
    /** The writes up to the one that was stopped, or `undefined` if the life has fewer. */
    stopped: Promise.race([stopped, life]),
    async meetFate() {
      if (fate === "goes on") return;
      interrupt.abort();
      await life;
      await (fate === "is deleted" ? tenant.delete() : tenant.deleteNamespace());
    },
    async check() {
      await life;
      await tenant.gone();
      await (fate === "loses its namespace" ? tenant.namespaceGone() : tenant.released());
      const story = `killed before write ${step}, the record ${fate}: ${writes.join(", ")}`;
      expect(tenant.records(), story).toEqual([]);
      expect(tenant.creates, story).toBeLessThanOrEqual(1);
    },
  };
}

test("SIGKILL before each write in turn leaks no record and doubles none", { timeout: TIMEOUT }, async () => {
  const victims = [];
  const killedBetween = new Set<string>();
  // Each process picks up after the last one's victims, and has three of its own.
  for (let step = 1, more = true; more; step++) {
    const kill = startOperator();
    const round = await Promise.all(FATES.map((fate) => victim(step, fate)));
    victims.push(...round);
    const stops = await Promise.all(round.map(({ stopped }) => stopped));
    for (const writes of stops) if (writes) killedBetween.add(writes.slice(-2).join(" and "));
    more = stops.some(Boolean);
    if (more) await kill();
    await Promise.all(round.map((it) => it.meetFate()));
  }

  await Promise.all(victims.map((it) => it.check()));
  expect([...killedBetween]).toEqual(
    expect.arrayContaining([
      "dnsrecords and secrets",
      "secrets and POST record",
      "POST record and status",
      "PUT record and status",
      "DELETE record and status",
    ]),
  );
});
