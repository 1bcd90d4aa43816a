import { isJsonObject } from "../json/value.ts";
import { checkOptionNames } from "../json/option-names.ts";
import type { Kind } from "../resource/kind.ts";

type Verb = "get" | "list" | "watch" | "create" | "update" | "patch" | "delete" | "deletecollection";

/** A permission that does not follow from the controllers, such as one for a call through `ctx.client`. */
export interface Rule {
  readonly kind: Kind;
  /** Also those that only RBAC knows, such as `bind` or `approve`. */
  readonly verbs: readonly (Verb | (string & {}))[];
  /** Grants the verbs on this subresource, and not on the object. */
  readonly subresource?: string;
  /** Only on the objects of these names. */
  readonly names?: readonly string[];
  /** By default wherever the operator works. */
  readonly namespaces?: readonly string[];
}

const FIELDS: Record<keyof Rule, true> = {
  kind: true,
  verbs: true,
  subresource: true,
  names: true,
  namespaces: true,
};
const EXAMPLE = '{ kind: Deployment, subresource: "scale", verbs: ["patch"] }';

/** Whether something can be a namespace's name. */
export function isNamespaceName(name: unknown): boolean {
  return typeof name === "string" && /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name);
}

/** Refuses rules that could not be granted. An empty list is one: to RBAC, no names means all. */
export function checkRules(rules: readonly Rule[] = []): void {
  const given: unknown = rules;
  if (!Array.isArray(given)) throw new TypeError(`rules must be a list, such as [${EXAMPLE}].`);
  const isWord = (word: unknown) => typeof word === "string" && word !== "";
  const isListOf = (list: unknown, fits: (item: unknown) => boolean) =>
    Array.isArray(list) && list.length > 0 && list.every(fits);
  rules.forEach((rule, index) => {
    const label = `rules[${index}]`;
    if (!isJsonObject(rule) || typeof rule.kind?.plural !== "string") {
      throw new TypeError(`${label} needs a kind, as in ${EXAMPLE}.`);
    }
    checkOptionNames(rule, FIELDS, label);
    const { kind, verbs, subresource, names, namespaces } = rule;
    if (!isListOf(verbs, isWord)) throw new TypeError(`${label} needs one or more verbs, as in ${EXAMPLE}.`);
    if (subresource !== undefined && !isWord(subresource)) {
      throw new TypeError(`${label}'s subresource must be a name, such as "scale".`);
    }
    if (names !== undefined && !isListOf(names, isWord)) {
      throw new TypeError(`${label}'s names must be a list of one or more. Leave it out to mean all.`);
    }
    if (namespaces === undefined) return;
    if (kind.scope === "Cluster") {
      throw new TypeError(`${label} cannot have namespaces, since ${kind.kind} is cluster-scoped.`);
    }
    if (!isListOf(namespaces, isNamespaceName)) {
      throw new TypeError(`${label}'s namespaces must be a list of one or more names, such as ["shop"].`);
    }
  });
}
