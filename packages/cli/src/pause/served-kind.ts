// From a kind as the user spelt it to the one that the API server serves, as kubectl finds it.
import { ApiError, type Kind } from "@trimtab/core";
import type { Connection } from "@trimtab/core/client";
import { Namespace } from "@trimtab/core/kinds";
import { describeList } from "@trimtab/protocol/wording";
import { forEachAtOnce } from "../cluster/at-once.ts";
import { Failure, UsageError } from "../failure.ts";
import { fullSpelling, namesKind } from "../operator/spelling.ts";

interface Discovery {
  readonly groups?: readonly { readonly name: string; readonly versions: readonly { version: string }[] }[];
  readonly resources?: readonly {
    readonly name: string;
    readonly singularName: string;
    readonly kind: string;
    readonly namespaced: boolean;
    readonly shortNames?: readonly string[];
  }[];
}

const AT_ONCE = 16;
// A group that another server answers for, such as that of metrics, may be down for long.
const TIMEOUT = 10_000;

/** The kind that the text names: by its name, plural or short name, alone or with its group. */
export async function servedKind(connection: Connection, text: string): Promise<Kind> {
  const ask = async (path: string): Promise<Discovery> =>
    (await connection.send({ verb: "get", kind: Namespace, path, retry: false, timeout: TIMEOUT }))
      .body as Discovery;
  const { groups = [] } = await ask("/apis");
  const found: Kind[] = [];
  const silent: string[] = [];
  const core = { name: "", versions: [{ version: "v1" }] };
  await forEachAtOnce([core, ...groups], AT_ONCE, async ({ name: group, versions }) => {
    // The preferred version comes first, and need not have every kind of its group.
    for (const { version } of versions) {
      const apiVersion = group ? `${group}/${version}` : version;
      const { resources = [] } = await ask(`${group ? "/apis" : "/api"}/${apiVersion}`).catch(
        (error: unknown): Discovery => {
          if (!(error instanceof ApiError)) throw error;
          silent.push(apiVersion);
          return {};
        },
      );
      for (const { name: plural, singularName: singular, kind, namespaced, shortNames = [] } of resources) {
        const isNew = !found.some((other) => other.group === group && other.plural === plural);
        if (
          isNew &&
          !plural.includes("/") &&
          namesKind(text, { apiVersion, kind, plural, singular, shortNames })
        )
          found.push({
            group,
            version,
            apiVersion,
            kind,
            plural,
            scope: namespaced ? "Namespaced" : "Cluster",
          });
      }
    }
  });

  // A kind of the core has no longer spelling, and one group's name can be the beginning of another's.
  const qualifier = text.toLowerCase().split(".").slice(1).join(".");
  const exact = found.filter(({ group }) => group === qualifier);
  const [kind, ...others] = exact.length > 0 ? exact : found;
  if (kind && others.length === 0) return kind;
  if (kind)
    throw new UsageError(
      `${text} could be ${[kind, ...others].map(fullSpelling).sort().join(" or ")}. Write it in full.`,
    );
  throw new Failure(
    `The cluster at ${connection.server} serves no kind named ${text}.`,
    "`kubectl api-resources` lists those that it does. Choose another cluster with --context or --kubeconfig.",
    ...(silent.length > 0 ? [`These groups did not answer: ${describeList(silent.sort())}.`] : []),
  );
}
