import { isReady } from "@trimtab/core";
import { Job, Namespace, PersistentVolumeClaim, Pod, StatefulSet } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { expect, test } from "vitest";
import { plane } from "../support/plane.ts";

const containers = [{ name: "main", image: "one" }];
const sized = (storage: string) => ({ resources: { requests: { storage } } });
const claim = (name: string, spec = {}, metadata = {}) => ({
  metadata: { name, ...metadata },
  spec: { accessModes: ["ReadWriteOnce"], ...sized("1Gi"), ...spec },
});
const asking = (phase: string | null) => ({ metadata: { annotations: { "testing.trimtab/phase": phase } } });

test.concurrent("a claim is bound and grows, unless it is held", async () => {
  const at = { namespace: await plane.namespace() };
  const { client } = plane;
  await client.create(PersistentVolumeClaim, claim("held", {}, asking("Pending").metadata), at);
  await client.create(PersistentVolumeClaim, claim("restored", { volumeName: "old" }), at);
  await client.create(PersistentVolumeClaim, claim("new"), at);
  const bound = (name: string, size: string) =>
    plane.waitFor(PersistentVolumeClaim, name, {
      ...at,
      until: (it) => isReady(it) && it.status?.capacity?.storage === size,
    });

  const { metadata, spec } = await bound("new", "1Gi");
  expect(spec).toMatchObject({ storageClassName: "simulated", volumeName: `pvc-${metadata.uid}` });
  expect((await bound("restored", "1Gi")).spec?.volumeName).toBe("old");
  await client.patch(PersistentVolumeClaim, "new", { spec: sized("2048Mi") }, at);
  expect((await bound("new", "2Gi")).spec?.volumeName).toBe(spec?.volumeName);

  expect(isReady(await client.get(PersistentVolumeClaim, "held", at))).toBe(false);
  await client.patch(PersistentVolumeClaim, "held", asking(null), at);
  await bound("held", "1Gi");
});

test.concurrent("a StatefulSet's deleted Pod comes back with its volume, when the test lets it", async () => {
  const at = { namespace: await plane.namespace() };
  const labels = { app: "a" };
  const template = { metadata: { labels }, spec: { containers } };
  const spec = { selector: { matchLabels: labels }, template, volumeClaimTemplates: [claim("data")] };
  await plane.client.create(StatefulSet, { metadata: { name: "a" }, spec }, at);
  const first = await plane.waitFor(Pod, "a-0", { ...at, until: isReady });
  const volume = await plane.waitFor(PersistentVolumeClaim, "data-a-0", { ...at, until: isReady });

  await plane.client.patch(Namespace, at.namespace, asking("Pending"));
  await plane.client.delete(Pod, "a-0", at);
  await plane.waitFor(Pod, "a-0", { ...at, until: ({ metadata }) => metadata.uid !== first.metadata.uid });
  await plane.waitFor(StatefulSet, "a", { ...at, until: (it) => !isReady(it) });
  await plane.client.patch(Pod, "a-0", asking("Running"), at);
  await plane.waitFor(StatefulSet, "a", { ...at, until: isReady });
  expect(await plane.client.get(PersistentVolumeClaim, "data-a-0", at)).toEqual(volume);
});

test.concurrent.for([
  ["Succeeded", "Complete"],
  ["Failed", "Failed"],
] as const)("a Job runs until its Pod is told that it has %s", async ([phase, condition]) => {
  const at = { namespace: await plane.namespace() };
  await plane.client.patch(Namespace, at.namespace, asking("Running"));
  const spec = { backoffLimit: 0, template: { spec: { containers, restartPolicy: "Never" } } } as const;
  await plane.client.create(Job, { metadata: { name: "a" }, spec }, at);
  const pod = await waitFor(async () => (await plane.client.list(Pod, at)).find(isReady));
  expect(pod.status?.phase).toBe("Running");

  await plane.client.patch(Pod, pod.metadata.name, asking(phase), at);
  await plane.waitFor(Job, "a", {
    ...at,
    until: ({ status }) => status?.conditions?.some(({ type }) => type === condition),
  });
});
