// The answers to the kubelet's probes, in the form of the API server's own.
import { servePlain } from "./plain-server.ts";

/** Where `/healthz` and `/readyz` are served. */
export interface HealthOptions {
  readonly port: number;
  /** By default every address, since the kubelet calls the Pod's. */
  readonly host?: string;
}

/** One line of `/readyz`. */
export interface Check {
  readonly name: string;
  readonly ok: boolean;
  /** Whether the Pod is unready while this is not ok. */
  readonly counts: boolean;
  readonly detail?: string;
}

/** Listens, or throws if it cannot. Returns the function that closes. */
export function serveHealth(options: HealthOptions, checks: () => readonly Check[]): Promise<() => void> {
  return servePlain({ ...options, what: "health", option: "health.port" }, (path) => {
    const [code, text] = answer(path, checks);
    return { code, text: `${text}\n` };
  });
}

function answer(path: string | undefined, checks: () => readonly Check[]): [code: number, text: string] {
  // A restart mends no fault of the cluster's, so all that counts is that the event loop turns.
  if (path === "/healthz") return [200, "ok"];
  if (path !== "/readyz") return [404, "There are /healthz and /readyz."];
  const all = checks();
  const isReady = all.every(({ ok, counts }) => ok || !counts);
  const lines = all.map(
    ({ name, ok, counts, detail }) =>
      `[${ok ? "+" : counts ? "-" : " "}] ${name}${detail ? `: ${detail}` : ""}`,
  );
  return [isReady ? 200 : 503, [...lines, isReady ? "ready" : "not ready"].join("\n")];
}
