// Finds the object that was asked about, and what leaves it out.
import type { Explanation, Inquiry, RootCause } from "@trimtab/protocol/record";
import { EVERYWHERE } from "../../cache/key.ts";
import { isForbidden } from "../../client/errors.ts";
import { fieldTerms } from "../../client/selector.ts";
import { Namespace } from "../../kinds/core.ts";
import type { KubeObject } from "../../resource/kind.ts";
import type { Case } from "./case.ts";
import {
  byField,
  byLabels,
  byNamespaceLabels,
  byNamespaceList,
  byShard,
  describeNamespaces,
} from "./exclusions.ts";
import { at, type Finding } from "./finding.ts";
import { unread } from "./reader.ts";

/** What leaves an object out. */
export interface Exclusions extends Pick<Explanation, "otherShard" | "causes"> {
  /** Whether only the controller's selector does, so that it may still be finalized here. */
  readonly isNear: boolean;
}

/** The object, or nothing if there is none, or why that is not known. */
export async function find(
  on: Case,
  { namespace, name }: Inquiry,
): Promise<KubeObject | RootCause[] | undefined> {
  const { kind } = on.definition;
  try {
    if (kind.scope === "Cluster" || namespace) return await on.reader.get(kind, name, namespace);
    return await search(on, name);
  } catch (error) {
    // An operator has no rights outside its namespaces, and that it should get some is not the news.
    const outside =
      namespace && isForbidden(error)
        ? await namespaceExclusion(on, namespace).catch(() => undefined)
        : undefined;
    if (!outside) return [unread([], "It", error)];
    const message = `${outside.message} It may not read there, so whether the ${kind.kind} exists is not known.`;
    return [at([], { ...outside, message })];
  }
}

/** All that leaves an object out. It throws if the server cannot be asked. */
export async function exclusionsOf(on: Case, object: KubeObject): Promise<Exclusions> {
  const { name: controller, selector, kind } = on.definition;
  const { namespace, name } = object.metadata;
  const shard = byShard(object, on.operator.shard);
  const far = [namespace ? await namespaceExclusion(on, namespace) : undefined, shard].flatMap(
    (it) => it ?? [],
  );
  const near = [byLabels(object, controller, selector?.labels) ?? []].flat();
  // Only the server can judge a field selector.
  for (const term of far.length > 0 ? [] : fieldTerms(selector?.fields)) {
    const matches = await on.reader.list(kind, namespace, { fields: `${term},metadata.name=${name}` });
    if (matches.length === 0) near.push(byField(controller, term));
  }
  return {
    causes: [...far, ...near].map((it) => at([], it)),
    otherShard: shard?.otherShard,
    isNear: far.length === 0,
  };
}

async function search(on: Case, name: string): Promise<KubeObject | RootCause[] | undefined> {
  const { kind } = on.definition;
  const cache = on.operator.cluster.cache.of(kind);
  const listIn = (namespace?: string) =>
    on.reader.list(kind, namespace, { fields: { "metadata.name": name } });
  const unknown = (message: string): RootCause[] => [at([], { message, fix: "Name the namespace." })];
  let found: KubeObject[];
  try {
    found = await listIn();
  } catch (error) {
    if (!isForbidden(error) || cache.namespaces.includes(EVERYWHERE)) throw error;
    found = (await Promise.all(cache.namespaces.map(listIn))).flat();
    if (found.length === 0)
      return unknown(
        `No namespace that the operator works in has a ${kind.kind} ${name}, and it may not read in the others.`,
      );
  }
  const near = found.filter(({ metadata }) => cache.covers(metadata.namespace));
  const candidates = near.length > 0 ? near : found;
  if (candidates.length < 2) return candidates[0];
  const namespaces = candidates.map(({ metadata }) => metadata.namespace ?? "");
  return unknown(`There is a ${kind.kind} ${name} in each of the ${describeNamespaces(namespaces)}.`);
}

async function namespaceExclusion(
  { operator, definition, reader }: Case,
  name: string,
): Promise<Finding | undefined> {
  const { namespaces, cluster } = operator;
  if (!namespaces || cluster.cache.of(definition.kind).covers(name)) return undefined;
  if (!("labels" in namespaces)) return byNamespaceList(name, namespaces);
  // Such an operator may list namespaces, and may not get one.
  const [namespace] = await reader.list(Namespace, undefined, { fields: { "metadata.name": name } });
  return namespace
    ? byNamespaceLabels(namespace, namespaces.labels)
    : { message: `There is no namespace ${name}.` };
}
