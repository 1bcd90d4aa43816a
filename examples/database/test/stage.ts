import { type BodyOf, isReady, type Kind, type ObjectOf } from "trimtab";
import { Namespace, PersistentVolumeClaim, Pod, Secret } from "trimtab/kinds";
import type { ControlPlane } from "trimtab/testing";
import { Database } from "../src/kinds.ts";
import { FakePostgres, versionOf } from "./fake-postgres.ts";

type Spec = Partial<NonNullable<BodyOf<typeof Database>["spec"]>>;
export type Stage = Awaited<ReturnType<typeof stage>>;

/** A namespace whose Pods answer as the servers of a Database named shop. */
export async function stage(plane: ControlPlane, namespace?: string, postgres = new FakePostgres(plane)) {
  const at = { namespace: namespace ?? (await plane.namespace()) };
  const waiting = { ...at, timeout: { seconds: 50 } };
  const { client } = plane;
  await plane.simulatePods(at.namespace, { exec: (call) => postgres.exec(call) });

  const until = <K extends Kind>(kind: K, name: string, check?: (object: ObjectOf<K>) => unknown) =>
    plane.waitFor(kind, name, { ...waiting, until: check ?? (() => true) });
  const phase = (value: string | null) => ({ metadata: { annotations: { "testing.trimtab/phase": value } } });
  const servers = () => client.list(Pod, { ...at, labels: { database: "shop" } });
  return {
    at,
    waiting,
    postgres,
    until,
    servers,
    create: (spec: Spec = {}) =>
      client.create(
        Database,
        { metadata: { name: "shop" }, spec: { version: "17.5", servers: 2, ...spec } },
        at,
      ),
    edit: (spec: object) => client.patch(Database, "shop", { spec }, at),
    ready: () => until(Database, "shop", isReady),
    /** Waits for a condition with this reason, about the present spec. */
    reason: (wanted: string) =>
      until(Database, "shop", ({ metadata, status }) =>
        status?.conditions?.some(
          (it) => it.reason === wanted && it.observedGeneration === metadata.generation,
        ),
      ),
    /** Sets the first phase of new Pods. */
    startPodsAs: (value: string | null) => client.patch(Namespace, at.namespace, phase(value)),
    movePod: (name: string, value: string) => client.patch(Pod, name, phase(value), at),
    /** Waits until a server has been replaced by a Pod that has yet to start. */
    restarted: (name: string) => until(Pod, name, ({ status }) => status?.phase === "Pending"),
    versions: async () => (await servers()).map(versionOf),
    uids: async () => (await servers()).map(({ metadata }) => metadata.uid),
    /** What must never change: the password, and the volume behind each claim. */
    data: async () => ({
      password: (await until(Secret, "shop")).data?.password,
      volumes: (await client.list(PersistentVolumeClaim, at)).map(({ spec }) => spec?.volumeName),
    }),
  };
}
