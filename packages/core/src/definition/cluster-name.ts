// How a handler says which cluster it means, and the name that marks, records and errors then have for it. The names
// are stored data. No I/O.
import { checkOptionNames } from "../json/option-names.ts";
import { isJsonObject } from "../json/value.ts";
import { TerminalError } from "./outcome.ts";

/** The two things that `ctx.cluster` can give. */
export type ClusterWay = "secret" | "serviceAccount";

/** Which cluster `ctx.cluster` gives. */
export type ClusterChoice = {
  /** Only for a cluster-scoped object. Any other uses what is in its own namespace. */
  readonly namespace?: string | undefined;
} & (
  | {
      /** The Secret with another cluster's kubeconfig: its name, or a reference. */
      readonly secret:
        | string
        | {
            readonly name: string;
            readonly key?: string | undefined;
            readonly namespace?: string | undefined;
          };
      /** By default `value`, as Cluster API writes it. */
      readonly key?: string | undefined;
      readonly serviceAccount?: never;
    }
  | {
      /** The name of the account whose rights count in this cluster. */
      readonly serviceAccount: string;
      readonly secret?: never;
    }
);

/** A Secret's key, or an account. */
export interface ClusterSource {
  readonly way: ClusterWay;
  readonly namespace: string;
  readonly name: string;
  readonly key: string;
}

const DEFAULT_KEY = "value";
const NAME = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;
const KEY = /^[-\w.]{1,253}$/;

/** Checks a choice, which is often a piece of a spec. `home` is the namespace of the object that runs. */
export function sourceOf(choice: unknown, home: string | undefined): ClusterSource {
  const given = isJsonObject(choice) ? choice : {};
  checkOptionNames(given, { secret: true, serviceAccount: true, key: true, namespace: true }, "ctx.cluster");
  // A field that a spec leaves out must not come to mean the operator's own rights.
  if ((given.secret === undefined) === (given.serviceAccount === undefined))
    throw invalid("ctx.cluster needs either a secret or a serviceAccount, and not both.");
  const way = given.secret === undefined ? "serviceAccount" : "secret";
  const noun = way === "secret" ? "Secret" : "ServiceAccount";
  const reference = isJsonObject(given.secret) ? given.secret : { name: given[way] };
  const { name, key = given.key ?? DEFAULT_KEY, namespace = given.namespace ?? home } = reference;
  if (!fits(NAME, name)) throw invalid(`${JSON.stringify(name)} cannot be the name of a ${noun}.`);
  if (!fits(KEY, key)) throw invalid(`${JSON.stringify(key)} cannot be a key of a Secret.`);
  if (!fits(NAME, namespace))
    throw invalid(`Give ctx.cluster the name of the namespace that the ${noun} ${name} is in.`);
  if (home !== undefined && namespace !== home) {
    throw invalid(
      `An object in ${home} cannot use the ${noun} ${namespace}/${name}, since whoever writes the object would gain ` +
        `its rights. Use one in ${home}.`,
    );
  }
  return { way, namespace, name, key };
}

/** `secret/NAME[:KEY]` or `serviceaccount/NAME`. For a cluster-scoped owner, the namespace stands before the name. */
export function clusterNameOf(
  { way, namespace, name, key }: ClusterSource,
  home: string | undefined,
): string {
  const place = home === undefined ? `${namespace}/${name}` : name;
  return `${way.toLowerCase()}/${place}${way === "secret" && key !== DEFAULT_KEY ? `:${key}` : ""}`;
}

/** What a name stands for, unless `clusterNameOf` could not have given it. */
export function parseClusterName(text: string, home: string | undefined): ClusterSource | undefined {
  const [, type, namespace = home, name, key = DEFAULT_KEY] =
    /^(secret|serviceaccount)\/(?:([^/]+)\/)?([^/:]+)(?::(.+))?$/.exec(text) ?? [];
  if (!fits(NAME, namespace) || !fits(NAME, name) || !fits(KEY, key)) return undefined;
  const source = { way: type === "secret" ? "secret" : "serviceAccount", namespace, name, key } as const;
  return clusterNameOf(source, home) === text ? source : undefined;
}

function fits(pattern: RegExp, value: unknown): value is string {
  return typeof value === "string" && pattern.test(value);
}

function invalid(message: string): TerminalError {
  return new TerminalError(message, { reason: "InvalidCluster" });
}
