// Which of an operator's and a controller's options leave an object out. No I/O.
import { describeSome } from "@trimtab/protocol/record";
import { formatLabels, type LabelSelector, unmetRequirements } from "../../client/selector.ts";
import { DEFAULT_SHARD, SHARD_LABEL } from "../../features/shards/label.ts";
import type { KubeObject } from "../../resource/kind.ts";
import type { Finding } from "./finding.ts";

type Labels = Record<string, string> | undefined;

/** The controller's label selector, if the object fails it. */
export function byLabels(
  { metadata }: KubeObject,
  controller: string,
  selector: LabelSelector | undefined,
): Finding | undefined {
  const failure = failureOf(selector, metadata.labels);
  if (!failure) return undefined;
  return {
    message: `The ${controller} controller selects only objects with ${formatLabels(selector)}. This one ${failure}.`,
  };
}

/** A term of the controller's field selector that the server has said the object fails. */
export function byField(controller: string, term: string): Finding {
  return {
    message: `The ${controller} controller selects only objects with the field ${term}, which is not so of this one.`,
  };
}

/** The operator's list of namespaces, if it lacks this one. */
export function byNamespaceList(namespace: string, listed: readonly string[]): Finding | undefined {
  if (listed.includes(namespace)) return undefined;
  return {
    message: `The operator works only in ${describeNamespaces(listed)}, and not in ${namespace}.`,
    fix: `Add ${namespace} to the operator's namespaces, and generate its manifests again.`,
  };
}

/** The operator's selector of namespaces, if this one fails it. */
export function byNamespaceLabels({ metadata }: KubeObject, selector: LabelSelector): Finding | undefined {
  const failure = failureOf(selector, metadata.labels);
  if (!failure) return undefined;
  return {
    message: `The operator works only in namespaces with ${formatLabels(selector)}. Namespace ${metadata.name} ${failure}.`,
  };
}

/** The shard, if the object is not in this process's. */
export function byShard(
  { metadata }: KubeObject,
  shard: string | undefined,
): (Finding & { otherShard?: string }) | undefined {
  const label = metadata.labels?.[SHARD_LABEL];
  if (shard === undefined) return undefined;
  if (label === "" || label === DEFAULT_SHARD) {
    return {
      message: `No shard runs an object with the label ${SHARD_LABEL}=${label}.`,
      fix: `Remove the label. The shard ${DEFAULT_SHARD} runs the objects that have none.`,
    };
  }
  const otherShard = label ?? DEFAULT_SHARD;
  if (otherShard === shard) return undefined;
  const why = label ? `has the label ${SHARD_LABEL}=${label}` : `has no label ${SHARD_LABEL}`;
  return { otherShard, message: `It ${why}, so it belongs to the shard ${otherShard}.` };
}

/** `namespace a`, `namespaces a, b`. */
export function describeNamespaces(names: readonly string[]): string {
  return `namespace${names.length === 1 ? "" : "s"} ${describeSome(names)}`;
}

function failureOf(selector: LabelSelector | undefined, labels: Labels): string | undefined {
  const facts = unmetRequirements(selector, labels).map(({ key, value }) =>
    value === undefined ? `has no label ${key}` : `has the label ${key}=${value}`,
  );
  return facts.length > 0 ? [...new Set(facts)].join(", and ") : undefined;
}
