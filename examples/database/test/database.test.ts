import { defineResource, type Diagnosis, isReady, type Kind, type KubeObject, z } from "trimtab";
import {
  Job,
  PersistentVolumeClaim,
  Pod,
  PodDisruptionBudget,
  Secret,
  Service,
  StatefulSet,
} from "trimtab/kinds";
import { plan, startControlPlane, waitFor } from "trimtab/testing";
import { afterAll, describe, expect, test } from "vitest";
import { Certificate, Database } from "../src/kinds.ts";
import operator from "../src/operator.ts";
import { type Stage, stage } from "./stage.ts";

const plane = await startControlPlane({ crds: operator.resources });
const { client } = plane;
const account = await plane.serviceAccountFor(operator);
const diagnoses: Diagnosis[] = [];
await operator.start({
  kubeconfig: account.kubeconfig,
  logLevel: "warn",
  plugins: [
    {
      name: "test",
      start: (host) =>
        void host.subscribe((event) => event.type === "diagnosis-began" && diagnoses.push(event.diagnosis)),
    },
  ],
});
await operator.ready();
afterAll(async () => {
  await operator.stop();
  await plane.stop();
  expect(diagnoses).toEqual([]);
});

async function running(spec: Parameters<Stage["create"]>[0] = {}): Promise<Stage> {
  const shop = await stage(plane);
  await shop.create(spec);
  await shop.ready();
  return shop;
}

const servedBy = async (shop: Stage) =>
  Object.values((await shop.until(Service, "shop")).spec?.selector ?? {});

describe.concurrent("without cert-manager", () => {
  test("the sample gets a primary, two replicas, a budget and a first backup, and then its plan is empty", async () => {
    const shop = await stage(plane);
    const sample = `${import.meta.dirname}/../samples/shop.yaml`;
    await plane.kubectl(["apply", "--namespace", shop.at.namespace, "-f", sample]);

    expect((await shop.ready()).status?.primary).toBe("shop-0");
    expect(await servedBy(shop)).toEqual(["shop-0"]);
    const requests = (await shop.servers()).map(({ spec }) => spec?.containers[0]?.resources?.requests);
    expect(requests).toEqual(Array(3).fill({ cpu: "250m", memory: "512Mi" }));
    const budget = await shop.until(
      PodDisruptionBudget,
      "shop",
      ({ status }) => status?.currentHealthy === 3,
    );
    expect(budget.status?.disruptionsAllowed).toBe(1);
    await waitFor(async () => (await client.list(Job, { ...shop.at, labels: "due" })).some(isReady));
    expect((await plan(account, operator, shop.at)).summary).toMatchObject({ nothing: 1, total: 1 });
    const edits = [
      {
        apiVersion: "example.com/v1",
        kind: "Database",
        metadata: { name: "shop", ...shop.at },
        spec: { version: "17.9" },
      },
    ];
    expect((await plan(account, operator, { ...shop.at, edits })).summary).toMatchObject({ restart: 1 });
  });

  test.each([
    [{ storageGi: 5 }, "can only grow"],
    [{ servers: 1 }, "can only grow"],
    [{ version: "18.1" }, "must keep its major"],
    [{ version: "latest" }, "spec.version"],
    [{ resources: { limits: { cpu: "plenty" } } }, "spec.resources.limits.cpu"],
  ])("the edit %j is refused", async (edit, message) => {
    const shop = await stage(plane);
    await shop.startPodsAs("Pending");
    await shop.create();
    await expect(shop.edit(edit)).rejects.toThrow(message);
  });

  test("an upgrade restarts one replica at a time, switches over, and restarts the old primary last", async () => {
    const shop = await running({ servers: 3 });
    const data = await shop.data();
    shop.postgres.behind.add("shop-1");
    await shop.startPodsAs("Pending");

    await shop.edit({ version: "17.6" });
    await shop.restarted("shop-1");
    await shop.reason("Starting");
    expect(await shop.versions()).toEqual(["17.5", "17.6", "17.5"]);
    await shop.movePod("shop-1", "Running");
    await shop.restarted("shop-2");
    await shop.reason("Starting");
    expect(shop.postgres.history).toEqual([]);
    await shop.movePod("shop-2", "Running");
    await shop.restarted("shop-0");
    expect(await servedBy(shop)).toEqual(["shop-2"]);
    await shop.movePod("shop-0", "Running");

    expect((await shop.ready()).status?.primary).toBe("shop-2");
    expect(shop.postgres.history).toEqual([
      "shop-0 steps down at 17.5 17.6 17.6",
      "shop-2 is promoted at 17.5 17.6 17.6",
    ]);
    expect(await shop.versions()).toEqual(["17.6", "17.6", "17.6"]);
    expect(await shop.data()).toEqual(data);
  });

  test("a version that does not start reaches one replica, and going back mends it", async () => {
    const shop = await running();
    const [primary] = await shop.uids();
    await shop.startPodsAs("Pending");
    await shop.edit({ version: "17.99" });
    await shop.restarted("shop-1");

    await shop.startPodsAs(null);
    await shop.edit({ version: "17.5" });
    await shop.ready();
    expect(await shop.versions()).toEqual(["17.5", "17.5"]);
    expect(await shop.uids()).toContain(primary);
    expect(shop.postgres.history).toEqual([]);
  });

  test("no replica is promoted, and no server added, while the primary does not answer", async () => {
    const shop = await running();
    shop.postgres.silent.add("shop-0");
    await shop.edit({ servers: 3 });
    await shop.reason("Starting");
    expect(await shop.servers()).toHaveLength(2);

    shop.postgres.silent.clear();
    await shop.ready();
    expect(await shop.servers()).toHaveLength(3);
    expect(shop.postgres.history).toEqual([]);
  });

  test("a second primary stops an upgrade, until it is made again from an empty volume", async () => {
    const shop = await running();
    const { volumes } = await shop.data();
    shop.postgres.primaries.add("shop-1");
    await shop.edit({ version: "17.6" });
    await shop.reason("Replicating");
    expect(await shop.versions()).toEqual(["17.5", "17.5"]);
    expect(await servedBy(shop)).toEqual(["shop-0"]);

    await client.delete(PersistentVolumeClaim, "data-shop-1", shop.at);
    await client.delete(Pod, "shop-1", shop.at);
    shop.postgres.primaries.delete("shop-1");
    await shop.ready();
    expect(await shop.versions()).toEqual(["17.6", "17.6"]);
    expect((await shop.data()).volumes).toEqual([volumes[0], expect.not.stringMatching(volumes[1]!)]);
  });

  test("a resize grows the same volumes, and restarts nothing", async () => {
    const shop = await running();
    const before = [await shop.data(), await shop.uids()];

    await shop.edit({ storageGi: 20 });
    await shop.ready();
    for (const name of ["data-shop-0", "data-shop-1"])
      await shop.until(PersistentVolumeClaim, name, ({ status }) => status?.capacity?.storage === "20Gi");
    expect([await shop.data(), await shop.uids()]).toEqual(before);
  });

  test("a restore keeps the volumes and the password, and finds the primary without a status", async () => {
    const shop = await running();
    const data = await shop.data();
    expect(data).toEqual({ password: expect.any(String), volumes: [expect.any(String), expect.any(String)] });
    shop.postgres.primaries.clear();
    shop.postgres.primaries.add("shop-1");

    // As Velero does: children first, with new uids, no owners, no status and no address.
    const copy = await stage(plane, undefined, shop.postgres);
    const kinds: Kind[] = [
      Secret,
      PersistentVolumeClaim,
      Service,
      PodDisruptionBudget,
      StatefulSet,
      Database,
    ];
    for (const kind of kinds) {
      if (kind === Database) await copy.until(StatefulSet, "shop", isReady);
      for (const saved of (await client.list(kind, shop.at)) as (KubeObject & { spec?: object })[]) {
        const { name, labels, annotations, managedFields } = saved.metadata;
        const spec = kind === Service ? { ...saved.spec, clusterIP: null, clusterIPs: null } : saved.spec;
        await client.create(
          kind,
          { ...saved, metadata: { name, labels, annotations }, spec, status: undefined },
          copy.at,
        );
        await client.patch(kind, name, { metadata: { managedFields } }, copy.at);
      }
    }

    const { metadata } = await copy.ready();
    expect(await copy.data()).toEqual(data);
    // The restored Secret has a new uid, so the servers restart once, in their order.
    expect(shop.postgres.history[0]).toMatch("shop-1 steps down");
    expect(await servedBy(copy)).toEqual([...shop.postgres.primaries]);
    expect((await copy.until(StatefulSet, "shop")).metadata.ownerReferences?.[0]?.uid).toBe(metadata.uid);
  });

  test("the data outlives its Database, and a new one waits for the old password", async () => {
    const shop = await running();
    const data = await shop.data();
    await client.delete(Database, "shop", shop.at);
    await plane.waitForAbsence(StatefulSet, "shop", shop.waiting);
    expect(await shop.data()).toEqual(data);

    const { metadata, data: values } = await shop.until(Secret, "shop");
    await client.delete(Secret, "shop", shop.at);
    await shop.create({ servers: 1 });
    await shop.reason("NoPassword");
    const { name, labels, annotations } = metadata;
    await client.create(Secret, { metadata: { name, labels, annotations }, data: values }, shop.at);
    await shop.ready();
    expect(await shop.data()).toEqual(data);
    expect(await shop.servers()).toHaveLength(2);
  });

  test("backups come on schedule, never overlap, and only the newest are kept", async () => {
    const shop = await running();
    const dues = async () =>
      (await client.list(Job, { ...shop.at, labels: "due" }))
        .map(({ metadata }) => metadata.labels!.due!)
        .sort();
    const seen = new Set<string>();
    await shop.edit({ backup: { periodSeconds: 1, keep: 2 } });
    await waitFor(
      async () => {
        for (const due of await dues()) seen.add(due);
        return seen.size >= 4;
      },
      { timeout: shop.waiting.timeout },
    );

    // The next one stays open, which holds the schedule.
    await shop.startPodsAs("Running");
    const isOpen = ({ metadata, status }: Pod) =>
      metadata.labels?.["job-name"] && status?.phase === "Running";
    await waitFor(async () => (await client.list(Pod, shop.at)).some(isOpen), {
      timeout: shop.waiting.timeout,
    });
    const kept = await dues();
    expect(kept).toHaveLength(3);
    for (const due of kept) seen.add(due);
    expect(kept).toEqual([...seen].sort().slice(-3));
    await waitFor(() => Date.now() / 1000 >= Number(kept[2]) + 2);
    await shop.edit({ storageGi: 11 });
    await shop.ready();
    expect(await dues()).toEqual(kept);
  });
});

/** As much of cert-manager's CRD as the operator uses. */
const CertificateStandIn = defineResource({
  group: "cert-manager.io",
  version: "v1",
  kind: "Certificate",
  managesStatus: false,
  status: z.object({ conditions: z.array(z.object({ type: z.string(), status: z.string() })) }),
  spec: z.object({
    secretName: z.string(),
    issuerRef: z.object({ name: z.string() }),
    dnsNames: z.array(z.string()),
  }),
});

/** Does what cert-manager would, at first and at each renewal. */
async function issue(shop: Stage, serial: string) {
  const { spec } = await shop.until(CertificateStandIn, "shop");
  const stringData = { "tls.crt": `certificate ${serial}`, "tls.key": `key ${serial}` };
  await client.apply(
    Secret,
    { metadata: { name: spec.secretName, ...shop.at }, stringData },
    { fieldManager: "issuer" },
  );
  const ready = JSON.stringify({ status: { conditions: [{ type: "Ready", status: "True" }] } });
  const patch = ["patch", "certificate", "shop", "--subresource=status", "--type=merge", "-p", ready];
  await plane.kubectl(["--namespace", shop.at.namespace, ...patch]);
}

test("TLS waits for cert-manager, and a renewed certificate restarts one Database at a time", async () => {
  const shops = await Promise.all([running({ servers: 1 }), running({ servers: 1 })]);
  const uids = () => Promise.all(shops.map((shop) => shop.uids()));
  const plain = await uids();
  const all = (work: (shop: Stage) => Promise<unknown>) => Promise.all(shops.map(work));
  await all((shop) => shop.edit({ issuer: "shop-ca" }));
  await all((shop) => shop.reason("KindNotServed"));
  await plane.install(CertificateStandIn);
  await all((shop) => shop.reason("Issuing"));
  expect(await uids()).toEqual(plain);

  await all((shop) => issue(shop, "1"));
  await all((shop) => shop.ready());
  const [first, second] = shops;
  expect((await first.until(CertificateStandIn, "shop")).spec).toEqual({
    secretName: "shop-tls",
    issuerRef: { name: "shop-ca" },
    dnsNames: ["shop", `shop.${first.at.namespace}.svc`],
  });
  const { spec } = await first.until(Pod, "shop-0");
  expect(spec?.containers[0]?.command?.at(-1)).toContain("ssl=on");
  expect(spec?.volumes?.find(({ name }) => name === "tls")?.secret?.secretName).toBe("shop-tls");

  const before = await second.uids();
  await all((shop) => shop.startPodsAs("Pending"));
  await issue(first, "2");
  await first.restarted("shop-0");
  await issue(second, "2");
  await second.reason("AwaitingRollout");
  expect(await second.uids()).toEqual(before);
  await first.movePod("shop-0", "Running");
  await second.restarted("shop-0");
  await second.movePod("shop-0", "Running");
  await all((shop) => shop.ready());

  await first.startPodsAs(null);
  await first.edit({ issuer: null });
  await first.ready();
  expect(await client.list(Certificate, first.at)).toEqual([]);
});
