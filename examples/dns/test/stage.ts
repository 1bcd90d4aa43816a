// A control plane, the record service, and the operator as a real process with only its generated roles.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { type Duration, isReady } from "trimtab";
import { Namespace, Secret } from "trimtab/kinds";
import { startControlPlane, startFaultProxy } from "trimtab/testing";
import { afterAll, expect } from "vitest";
import { RecordService } from "../src/service/records.ts";
import operator, { DnsRecord } from "../src/operator.ts";

export const plane = await startControlPlane({ crds: operator.resources });

const { kubeconfig } = await plane.serviceAccountFor(operator);
export const proxy = await startFaultProxy(plane, { kubeconfig });

/** Runs ahead of each write to the service, which waits for it. */
export type Interceptor = (request: IncomingMessage, response: ServerResponse) => unknown;

const tenants = new Map<string, { creates: number; intercept?: Interceptor }>();
export const service = new RecordService(300);
const server = createServer(async (request, response) => {
  const tenant = tenants.get(request.headers.authorization ?? "");
  if (request.method !== "GET") await tenant?.intercept?.(request, response);
  if (tenant && request.method === "POST") tenant.creates++;
  await service.handle(request, response);
});
await once(server.listen(0, "127.0.0.1"), "listening");

const diagnoses: string[] = [];
const kills = new Set<() => Promise<unknown>>();

/** Starts the operator, and gives the function that kills it. */
export function startOperator(): () => Promise<unknown> {
  // Trimtab is loaded ahead of tsx, which would rewrite it at each of the many starts.
  const child = spawn(process.execPath, ["--import", "trimtab", "--import", "tsx", "src/main.ts"], {
    cwd: `${import.meta.dirname}/..`,
    env: {
      KUBECONFIG: proxy.kubeconfig,
      DNS_SERVICE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    },
    stdio: ["ignore", "pipe", "inherit"],
  });
  createInterface(child.stdout).on("line", (line) => line.includes('"diagnosis":') && diagnoses.push(line));
  const exited = once(child, "exit");
  const kill = () => (child.kill("SIGKILL"), exited);
  kills.add(kill);
  return kill;
}

afterAll(async () => {
  await Promise.all([...kills].map((kill) => kill()));
  server.close().closeAllConnections();
  await proxy.stop();
  await plane.stop();
  expect(diagnoses).toEqual([]);
});

/** Long enough for a process to start on a busy machine. */
export const ONE_START = { seconds: 50 };

/** A namespace with an account of its own at the service, and calls on its DnsRecord `a`. */
export async function newTenant(timeout: Duration = ONE_START) {
  const namespace = await plane.namespace();
  const token = `token-${namespace}`;
  const account = service.addAccount(token);
  const { client } = plane;
  const metadata = { name: "a", namespace };
  const waiting = { namespace, timeout };
  const tenant = {
    namespace,
    account,
    creates: 0,
    intercept: undefined as Interceptor | undefined,
    records: () => [...account.values()],
    setToken: (value = token) => client.apply(Secret, { metadata, stringData: { token: value } }),
    create: (pollSeconds = 60) =>
      client.create(DnsRecord, {
        metadata,
        spec: { name: "a.example.com", value: "192.0.2.1", credentialsSecret: "a", pollSeconds },
      }),
    edit: (value: string) => client.patch(DnsRecord, "a", { spec: { value } }, { namespace }),
    delete: () => client.delete(DnsRecord, "a", { namespace }),
    ready: (signal?: AbortSignal) => plane.waitFor(DnsRecord, "a", { ...waiting, signal, until: isReady }),
    says: (words: RegExp) =>
      plane.waitFor(DnsRecord, "a", {
        ...waiting,
        until: ({ status }) => status?.conditions?.some((it) => words.test(`${it.reason}: ${it.message}`)),
      }),
    gone: (signal?: AbortSignal) => plane.waitForAbsence(DnsRecord, "a", { ...waiting, signal }),
    released: (signal?: AbortSignal) =>
      plane.waitFor(Secret, "a", { ...waiting, signal, until: (it) => !it.metadata.finalizers?.length }),
    deleteNamespace: () => client.delete(Namespace, namespace),
    namespaceGone: () => plane.waitForAbsence(Namespace, namespace, waiting),
  };
  tenants.set(`Bearer ${token}`, tenant);
  return tenant;
}
