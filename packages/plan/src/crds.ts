// What installing the operator's CRDs would do: to the CRDs in the cluster, and to the objects stored under them.
import { ApiError, type Client, type Kind, type KubeObject, type Resource } from "@trimtab/core";
import { refOf } from "@trimtab/core/client";
import { equal } from "@trimtab/core/json";
import { CustomResourceDefinition } from "@trimtab/core/kinds";
import { EventStream, learnSecrets } from "@trimtab/core/recorder";
import { diffCrd } from "@trimtab/crd/diff";
import type { Crd } from "@trimtab/crd/input";
import { validateManifest } from "@trimtab/crd/validate";
import type { PlannedCrd } from "@trimtab/protocol/plan";
import { formatPath } from "@trimtab/protocol/record";
import { lacksPermission } from "./sandbox/excuses.ts";

const MOST_PROBLEMS = 5;

/** One of the operator's CRDs beside the cluster's. */
export interface CrdPair {
  readonly resource: Resource;
  readonly wanted: Crd;
  readonly installed: Crd | undefined;
  /** Absent if the two are alike. */
  readonly change: Omit<PlannedCrd, "invalid"> | undefined;
}

/** Reads the cluster's CRD of a resource, and compares. */
export async function pairOf(client: Client, resource: Resource): Promise<CrdPair> {
  const wanted = resource.crd() as Crd;
  const { name } = resource.crd().metadata;
  const installed = (await client.get(CustomResourceDefinition, name)) as Crd | undefined;
  const pair = { resource, wanted, installed };
  if (installed && equal(declaredPart(installed), declaredPart(wanted)))
    return { ...pair, change: undefined };

  const effect = installed ? "updated" : "created";
  const changes = (installed ? diffCrd(installed, wanted) : []).map(({ severity, message }) => ({
    severity: severity === "error" ? severity : ("warning" as const),
    message,
  }));
  try {
    const judged = installed
      ? await client.patch(
          CustomResourceDefinition,
          name,
          { spec: declaredPart(wanted) },
          {
            dryRun: true,
          },
        )
      : await client.create(CustomResourceDefinition, resource.crd(), { dryRun: true });
    // The server leaves out what is a default, so the two may have differed only in spelling.
    if (installed && equal(judged.spec, installed.spec)) return { ...pair, change: undefined };
  } catch (error) {
    if (!(error instanceof ApiError) || error.transient) throw error;
    const refusal = { severity: "error", message: error.message } as const;
    if (!lacksPermission(error))
      return { ...pair, change: { name, effect, refused: true, changes: [refusal, ...changes] } };
  }
  return { ...pair, change: { name, effect, changes } };
}

/** What the new CRD finds wrong with an object, and did not with the version before it. */
export function newProblems(
  { wanted }: Pick<CrdPair, "wanted">,
  after: KubeObject,
  before: KubeObject | undefined,
): string[] {
  // The server lets an update keep what was wrong already.
  const known = before ? problemsOf(wanted, before, before) : [];
  return problemsOf(wanted, after, before).filter((problem) => !known.includes(problem));
}

/** The stored objects that fit the cluster's CRD and not the new one. */
export async function invalidUnder(
  client: Client,
  { resource, wanted, installed }: CrdPair,
  { namespace, isInScope }: { namespace: string | undefined; isInScope: (object: KubeObject) => boolean },
): Promise<PlannedCrd["invalid"]> {
  const served = installed?.spec.versions.filter((version) => version.served) ?? [];
  const version = (served.find(({ storage }) => storage) ?? served[0])?.name;
  if (!installed || !version) return [];
  const { group, kind, plural } = resource;
  const stored: Kind = {
    group,
    kind,
    plural,
    version,
    apiVersion: `${group}/${version}`,
    scope: resource.scope,
  };
  const where = stored.scope === "Cluster" ? {} : namespace ? { namespace } : { allNamespaces: true };
  const { redactor: shared } = new EventStream(() => undefined);
  const invalid: PlannedCrd["invalid"][number][] = [];
  for await (const { items } of client.pages(stored, where)) {
    for (const object of items.filter(isInScope)) {
      const found = problemsOf(wanted, object, object);
      const known = found.length > 0 ? problemsOf(installed, object, object) : [];
      const problems = found.filter((problem) => !known.includes(problem)).slice(0, MOST_PROBLEMS);
      if (problems.length === 0) continue;
      // A problem may quote a sensitive field.
      const redactor = shared.forObject(object.metadata.namespace);
      learnSecrets(redactor, resource, object);
      invalid.push({ object: refOf(object), problems: problems.map((problem) => redactor.redact(problem)) });
    }
  }
  return invalid;
}

function problemsOf(crd: Crd, object: KubeObject, old: KubeObject | undefined): string[] {
  const { problems } = validateManifest({ ...object }, [crd], { old: old && { ...old } });
  return problems.flatMap(({ severity, path, message }) =>
    severity === "error" ? [`${formatPath(path)}: ${message}`] : [],
  );
}

// The rest of a CRD's spec says how its conversion webhook is reached, which the running operator sees to.
function declaredPart({ spec: { names, scope, versions } }: Crd): object {
  return { names, scope, versions };
}
