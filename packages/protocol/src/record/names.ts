// How people name objects, fields and lengths of time.
import type { ObjectRef } from "./run.ts";

/** An object as people name it: `Website shop/home`. */
export function describeObject({ kind, namespace, name, cluster }: Omit<ObjectRef, "apiVersion">): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}${describeWay(cluster)}`;
}

/** What follows an object that was reached through `ctx.cluster`: ` in cluster secret/prod`, ` as serviceaccount/ci`. */
export function describeWay(cluster: string | undefined): string {
  if (cluster === undefined) return "";
  return cluster.startsWith("serviceaccount/") ? ` as ${cluster}` : ` in cluster ${cluster}`;
}

/** Whether a `cluster` is another API server, as opposed to this one with other rights. */
export function isRemote(cluster: string | undefined): boolean {
  return cluster?.startsWith("secret/") ?? false;
}

/** A length of time as people say it: `250 ms`, `4.2 s`, `5 min`. */
export function describeDelay(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 120_000) return `${Math.round(milliseconds / 100) / 10} s`;
  return `${Math.round(milliseconds / 60_000)} min`;
}

/** A path as Kubernetes prints it: `spec.ports[0].name`, `metadata.labels["app.kubernetes.io/name"]`. */
export function formatPath(path: readonly (string | number)[]): string {
  return path
    .map((step, index) => {
      if (typeof step === "number") return `[${step}]`;
      if (!/^[A-Za-z_$][\w$-]*$/.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join("");
}

/** Text that cannot move a terminal's cursor, recolour it or reverse the line. Newlines and tabs stay. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

/** The first few of some names, and how many more there are: `a, b and 3 more`. */
export function describeSome(names: readonly string[], most = 5): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** The levels of the log, least important first. */
export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
