import { ConfigMap, Deployment, PersistentVolumeClaim, Secret, Service, StatefulSet } from "trimtab/kinds";
import { waitFor } from "trimtab/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Backstage, ServiceMonitor } from "../src/kinds.ts";
import { serviceMonitorCrd } from "./service-monitor-crd.ts";
import { applySample, CHILDREN, complaints, DATABASE, events, plane, PORTAL, SAMPLE, stop } from "./stage.ts";

const fought = new Set<string>();
afterAll(async () => {
  await stop();
  const diagnoses = events.flatMap((event) => (event.type === "diagnosis-began" ? [event.diagnosis] : []));
  expect(diagnoses.filter(({ type, target }) => type !== "fight" || !fought.has(target?.namespace))).toEqual(
    [],
  );
});

const containerOf = ({ spec }: Deployment) => spec?.template.spec?.containers[0];
const uids = (objects: { metadata: { uid: string } }[]) => objects.map(({ metadata }) => metadata.uid);

if (!serviceMonitorCrd.isReal)
  test.skip("with the real ServiceMonitor CRD, from the folder in TRIMTAB_CORPUS");

// It runs alone and first, so that whatever is in the log is its own.
test(`the ServiceMonitor follows ${serviceMonitorCrd.title} as it is installed, removed and installed`, async () => {
  const { namespace, get, edit } = await applySample();
  const crd = (verb: string) => plane.kubectl([verb, "-f", "-"], { input: serviceMonitorCrd.text });

  await crd("create");
  const first = await get(ServiceMonitor, PORTAL);
  await crd("delete");
  await edit({ image: "portal:2" });
  await crd("create");
  const second = await get(ServiceMonitor, PORTAL);

  expect(second.metadata.uid).not.toBe(first.metadata.uid);
  for (const { metadata, spec } of [first, second]) {
    expect(metadata).toMatchObject({ namespace, labels: { release: "prometheus" } });
    expect((await get(Service, PORTAL)).metadata).toMatchObject({
      labels: (spec!.selector as { matchLabels: object }).matchLabels,
    });
  }
  expect(complaints).toEqual([]);
});

describe.concurrent("a Backstage", () => {
  beforeAll(async () => {
    await plane.kubectl(["apply", "--server-side", "-f", "-"], { input: serviceMonitorCrd.text });
    await plane.kubectl(["wait", "--for=condition=Established", "crd/servicemonitors.monitoring.coreos.com"]);
    await plane.syncGarbageCollector();
  });

  test("gets its children from all three layers", async () => {
    const { namespace, get, ready } = await applySample();
    const deployment = await get(Deployment, PORTAL);

    expect((await ready()).status?.url).toBe(`http://${PORTAL}.${namespace}.svc`);
    expect(deployment.status?.readyReplicas).toBe(2);
    expect(containerOf(deployment)?.image).toBe("example.com/developer-portal:1.0");
    expect(containerOf(deployment)?.resources).toEqual({ requests: { memory: "512Mi" } });
    expect(containerOf(deployment)?.env).toContainEqual({ name: "POSTGRES_HOST", value: DATABASE });
    expect((await get(Service, `${DATABASE}-headless`)).spec?.clusterIP).toBe("None");
    expect((await get(PersistentVolumeClaim, DATABASE)).spec?.resources?.requests).toEqual({
      storage: "2Gi",
    });
    expect(atob((await get(Secret, DATABASE)).data!.POSTGRES_PASSWORD!)).toMatch(/^[\w-]{32}$/);
  });

  test("keeps an administrator's labels and annotations on every child when its spec changes", async () => {
    const { namespace, get, patch, edit, children } = await applySample();
    const marks = { labels: { team: "platform" }, annotations: { "example.com/contact": "on call" } };
    const all = [...CHILDREN, [ServiceMonitor, PORTAL] as const];
    for (const [kind, name] of all) {
      await get(kind, name);
      await patch(kind, name, { metadata: marks });
    }
    // The spec's new overrides change every child that can change, so each of them is written again.
    const yaml = all.map(([{ kind }, name]) =>
      JSON.stringify({ kind, metadata: { name, labels: { round: "2" } } }),
    );
    await plane.client.create(
      ConfigMap,
      { metadata: { name: "next" }, data: { a: yaml.join("\n---\n") } },
      { namespace },
    );

    await edit({ image: "portal:2", overrides: "next" });

    expect(containerOf(await get(Deployment, PORTAL))?.image).toBe("portal:2");
    for (const { kind, metadata } of [...(await children()), await get(ServiceMonitor, PORTAL)]) {
      expect(metadata, kind).toMatchObject(marks);
      expect(metadata.labels?.round, kind).toBe(kind === "Secret" ? undefined : "2");
    }
  });

  test("converges under a storm of conflicting writes, and its status never mentions a conflict", async () => {
    const { namespace, waiting, get, patch, edit } = await applySample();
    const statuses: string[] = [];
    const watching = new AbortController();
    const { resourceVersion } = (await get(Backstage, "portal")).metadata;
    let seen = "";
    const watched = (async () => {
      const options = { namespace, resourceVersion, signal: watching.signal };
      for await (const event of plane.client.watch(Backstage, options)) {
        statuses.push(JSON.stringify((event.object as Backstage).status ?? {}));
        seen = event.object.metadata.resourceVersion;
      }
    })().catch((error: unknown) => {
      if (!watching.signal.aborted) throw error;
    });

    // The storm lasts until the operator has really lost a race.
    const hasLost = () =>
      events.some((it) =>
        it.record?.writes.some(
          ({ target, outcome }) => target.namespace === namespace && outcome === "conflict",
        ),
      );
    const repeat = async (write: (round: number) => Promise<unknown>) => {
      for (let round = 1; round <= 40 || !hasLost(); round++) await write(round);
    };
    const status = (round: number) => ({
      type: "example.com/Audited",
      status: "True",
      reason: "Audit",
      message: `Round ${round}`,
      lastTransitionTime: "2030-01-01T00:00:00Z",
    });
    const image = (round: number) => ({ containers: [{ name: "backstage", image: `rival:${round}` }] });
    await Promise.all([
      repeat((round) => patch(Backstage, "portal", { spec: { image: `portal:${round}` } })),
      repeat((round) => patch(Backstage, "portal", { metadata: { annotations: { round: `${round}` } } })),
      repeat((round) =>
        plane.client.patch(Backstage, "portal", { status: { conditions: [status(round)] } } as never, {
          namespace,
          subresource: "status",
        }),
      ),
      repeat((round) =>
        plane.client.patch(
          Deployment,
          PORTAL,
          { spec: { replicas: 0, template: { spec: image(round) } } },
          {
            namespace,
            type: "strategic",
          },
        ),
      ),
      repeat((round) =>
        patch(Service, PORTAL, { spec: { selector: { "app.kubernetes.io/name": `rival-${round}` } } }),
      ),
    ]);

    const { spec: wanted } = await get(Backstage, "portal");
    await plane.waitFor(Deployment, PORTAL, {
      ...waiting,
      until: (it) => containerOf(it)?.image === wanted.image && it.status?.readyReplicas === 2,
    });
    await plane.waitFor(Service, PORTAL, {
      ...waiting,
      until: ({ spec }) => spec?.selector?.["app.kubernetes.io/name"] === "backstage",
    });
    const last = await edit({});
    await waitFor(() => Number(seen) >= Number(last.metadata.resourceVersion), waiting);
    watching.abort();
    await watched;

    expect(statuses.length).toBeGreaterThanOrEqual(120);
    expect(statuses.filter((text) => /conflict|has been modified|"Error"|Rejected/i.test(text))).toEqual([]);
    // The storm is a fight over the Service's selector, and that is all there is to say about it.
    fought.add(namespace);
    const others = complaints.filter(
      (line) => line.includes(namespace) && !line.includes('"diagnosis":"fight"'),
    );
    expect(others).toEqual([]);
  });

  test("with its database turned off loses the StatefulSet and Services, and keeps the volume and password", async () => {
    const { namespace, waiting, get, edit } = await applySample();
    const data = () => Promise.all([get(Secret, DATABASE), get(PersistentVolumeClaim, DATABASE)]);
    const before = await data();

    await edit({ database: { local: false } });

    await plane.waitForAbsence(StatefulSet, DATABASE, waiting);
    expect((await plane.client.list(Service, { namespace })).map(({ metadata }) => metadata.name)).toEqual([
      PORTAL,
    ]);
    expect(containerOf(await get(Deployment, PORTAL))?.env).toEqual([{ name: "LOG_LEVEL", value: "debug" }]);
    expect(await data()).toEqual(before);

    await edit({ database: { local: true } });
    expect((await get(StatefulSet, DATABASE)).status?.readyReplicas).toBe(1);
    expect(await data()).toEqual(before);
  });

  test("that is deleted and made again adopts its volume and its password", async () => {
    const { namespace, waiting, kubectl, get, ready } = await applySample();
    const data = () => Promise.all([get(Secret, DATABASE), get(PersistentVolumeClaim, DATABASE)]);
    const before = await data();

    await plane.client.delete(Backstage, "portal", { namespace });
    await plane.waitForAbsence(StatefulSet, DATABASE, waiting);
    await kubectl("apply", "-f", SAMPLE);
    const successor = await ready();

    const after = await data();
    expect(uids(after)).toEqual(uids(before));
    expect(after[0].data).toEqual(before[0].data);
    for (const { metadata } of after) {
      expect(metadata.labels?.["trimtab.dev/owner-uid"]).toBe(successor.metadata.uid);
      expect(metadata.deletionTimestamp).toBeUndefined();
    }
  });

  test("rolls its Pods when a ConfigMap or a Secret of its app changes, and leaves the database", async () => {
    const { waiting, get, patch } = await applySample();
    const changes = [
      () => patch(ConfigMap, "portal-config", { data: { "app-config.yaml": "app: { title: New }" } }),
      () => patch(Secret, "portal-tokens", { stringData: { API_TOKEN: "rotated" } }),
    ];
    for (const change of changes) {
      const before = JSON.stringify((await get(Deployment, PORTAL)).spec?.template);
      await change();
      await plane.waitFor(Deployment, PORTAL, {
        ...waiting,
        until: ({ spec }) => JSON.stringify(spec?.template) !== before,
      });
    }
    expect((await get(StatefulSet, DATABASE)).metadata.generation).toBe(1);
  });

  test("waits for configuration that does not exist yet", async () => {
    const { namespace, patch, hasReason, ready } = await applySample();

    await patch(Backstage, "portal", { spec: { appConfig: { secrets: ["later"] } } });
    await hasReason("ConfigMissing");
    await plane.client.create(Secret, { metadata: { name: "later" } }, { namespace });

    expect((await ready()).metadata.generation).toBe(2);
  });

  test("with no replicas in its spec leaves them to an autoscaler", async () => {
    const { get, patch, edit } = await applySample();
    await edit({ replicas: null });
    expect((await get(Deployment, PORTAL)).spec?.replicas).toBe(2);

    await patch(Deployment, PORTAL, { spec: { replicas: 3 } });
    await edit({ image: "portal:2" });

    expect((await get(Deployment, PORTAL)).spec?.replicas).toBe(3);
  });

  const service = (spec: string) => `kind: Service\nmetadata:\n  name: ${PORTAL}\nspec:\n  ${spec}\n`;
  test.for([
    { flaw: "is not YAML", yaml: service("type: a: b"), says: "line 5: It is not valid YAML" },
    { flaw: "adds another kind", yaml: "\nkind: Pod", says: 'line 2: The kind "Pod" is not allowed' },
    { flaw: "has a value that the server refuses", yaml: service("type: Round"), says: "line 5: " },
    { flaw: "has a misspelt field", yaml: service("tpye: NodePort"), says: "line 5: " },
    { flaw: "has a number for text", yaml: service("externalName: 5"), says: "line 5: " },
  ])("stalls and changes nothing while an override $flaw", async ({ yaml, says }) => {
    const { waiting, get, patch, children, hasReason } = await applySample();
    const desired = async () =>
      (await children()).map(({ metadata: { uid, deletionTimestamp }, ...rest }) => ({
        uid,
        deletionTimestamp,
        spec: (rest as { spec?: object }).spec,
      }));
    const before = await desired();

    await patch(ConfigMap, "portal-overrides", { data: { "tuning.yaml": yaml } });
    await hasReason("InvalidLayer");
    await patch(Backstage, "portal", { spec: { image: "portal:2", database: { local: false } } });
    const { status } = await plane.waitFor(Backstage, "portal", {
      ...waiting,
      until: ({ status }) => status?.observedGeneration === 2,
    });

    expect(status?.conditions?.find(({ type }) => type === "Stalled")).toMatchObject({
      reason: "InvalidLayer",
      message: expect.stringContaining(`Layer "portal-overrides/tuning.yaml", ${says}`),
    });
    expect(await desired()).toEqual(before);

    await patch(ConfigMap, "portal-overrides", { data: { "tuning.yaml": null } });
    await plane.waitForAbsence(StatefulSet, DATABASE, waiting);
    expect(containerOf(await get(Deployment, PORTAL))?.image).toBe("portal:2");
  });
});
