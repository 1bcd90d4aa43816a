// Which deployed operator is meant.
import type { Client } from "@trimtab/core";
import { isForbidden } from "@trimtab/core/client";
import { Pod } from "@trimtab/core/kinds";
import { Failure, UsageError } from "../failure.ts";
import { RUNS_LABEL } from "../manifests/names.ts";
import { describeLack } from "./rights.ts";

/** An operator in a cluster. */
export interface Deployed {
  readonly operator: string;
  readonly namespace: string;
}

/** How long a list may take. */
export const LIST_TIMEOUT = { seconds: 10 };

/** The Pods of one operator or of any, in one namespace or in all. */
export async function listPods(
  client: Client,
  { operator, namespace }: Partial<Deployed>,
  signal?: AbortSignal,
): Promise<Pod[]> {
  const labels = operator === undefined ? RUNS_LABEL : { [RUNS_LABEL]: operator };
  const where = namespace === undefined ? { allNamespaces: true } : { namespace };
  return client.list(Pod, { ...where, labels, signal, timeout: LIST_TIMEOUT });
}

/** The one operator that fits. `home` is the context's namespace. */
export async function findDeployed(
  client: Client,
  wanted: Partial<Deployed>,
  { context, home }: { context: string; home: string },
): Promise<Deployed> {
  const pods = await listVisible(client, wanted, home);
  const fitting = pods.filter((pod) => runs(pod, wanted.operator));
  const [first] = fitting;
  if (choicesOf(fitting).length > 1)
    throw new UsageError(`Several operators run in ${context}. Choose one:`, ...choicesOf(fitting));
  if (first) return deployedOf(first);
  const choices = choicesOf(pods);
  const place = wanted.namespace === undefined ? context : `namespace ${wanted.namespace} of ${context}`;
  if (choices.length > 0)
    throw new Failure(`No operator in ${place} is named ${wanted.operator}. These run there:`, ...choices);
  throw new Failure(
    `No operator has Pods in ${place}.`,
    `They are found by the label ${RUNS_LABEL}, which trimtab manifests, chart and deploy give them.`,
  );
}

async function listVisible(
  client: Client,
  { operator, namespace }: Partial<Deployed>,
  home: string,
): Promise<Pod[]> {
  try {
    return await listPods(client, { namespace });
  } catch (error) {
    const lack = describeLack(error, "list", namespace);
    if (!lack) throw error;
    if (namespace !== undefined) throw new Failure(lack);
    // Someone who is on call for one operator may have rights in its namespace alone.
    for (const likely of new Set([home, ...(operator ? [`${operator}-system`] : [])])) {
      const pods = await listPods(client, { namespace: likely }).catch((refusal: unknown) => {
        if (isForbidden(refusal)) return [];
        throw refusal;
      });
      if (pods.some((pod) => runs(pod, operator))) return pods;
    }
    throw new Failure(
      lack,
      "If it has that rule in the operator's namespace, name that with --operator-namespace.",
    );
  }
}

function deployedOf({ metadata: { labels, namespace = "" } }: Pod): Deployed {
  return { operator: labels?.[RUNS_LABEL] ?? "", namespace };
}

/** Without a name, any operator will do. */
function runs(pod: Pod, operator: string | undefined): boolean {
  return operator === undefined || deployedOf(pod).operator === operator;
}

function choicesOf(pods: readonly Pod[]): string[] {
  const flags = pods
    .map(deployedOf)
    .map((it) => `  --operator ${it.operator} --operator-namespace ${it.namespace}`);
  return [...new Set(flags)].sort();
}
