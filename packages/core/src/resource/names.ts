// The names of a kind go into URLs, RBAC rules and the CRD, so they are checked where they are written,
// by the API server's own rules.
import type { Kind, Scope } from "./kind.ts";

/** How a kind is named. */
export interface KindNames<
  TGroup extends string = string,
  TVersion extends string = string,
  TKind extends string = string,
> {
  /** The API group, such as `example.com`. */
  group: TGroup;
  /** Such as `v1` or `v1alpha1`. */
  version: TVersion;
  /** Singular and in CamelCase, such as `Website`. */
  kind: TKind;
  /** The name in URLs and RBAC rules. By default the kind's regular English plural, in lower case. */
  plural?: string;
  /** `Namespaced` by default. */
  scope?: Scope;
}

/** `apps/v1`, or only `v1` in the core group. */
export type ApiVersion<TGroup extends string, TVersion extends string> = TGroup extends ""
  ? TVersion
  : `${TGroup}/${TVersion}`;

/** A kind or a resource is declared in a way that cannot work. */
export class DefinitionError extends Error {
  override readonly name = "DefinitionError";
  /** Everything that is wrong, each with its place and its fix. */
  readonly problems: readonly Problem[];

  constructor(kind: unknown, problems: readonly Problem[]) {
    const subject = typeof kind === "string" && KIND.test(kind) ? kind : "this kind";
    const lines = problems.map(({ path, message }) => `\n  ${path}: ${message}`);
    super(`Cannot define ${subject}:${lines.join("")}`);
    this.problems = problems;
  }
}

/** What is wrong with one field. */
export interface Problem {
  /** Such as `spec.ports[0].name`. */
  path: string;
  message: string;
}

const LABEL = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const KIND = /^[A-Za-z]([-A-Za-z0-9]{0,61}[A-Za-z0-9])?$/;
const DOMAIN = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

const matches = (pattern: RegExp, value: unknown) => typeof value === "string" && pattern.test(value);

const invalid = (path: string, value: unknown, fix: string): Problem => ({
  path,
  message: `${value === undefined ? "It is missing" : `${JSON.stringify(value)} is not valid`}. ${fix}`,
});

/** The problem with a name that must be a DNS label, if it has one. */
export function labelProblems(path: string, value: unknown, example: string): Problem[] {
  const fix = `Use up to 63 lower-case letters, digits and hyphens, starting with a letter, such as "${example}".`;
  return matches(LABEL, value) ? [] : [invalid(path, value, fix)];
}

/** What is wrong with a kind's names. */
export function nameProblems({ group, version, kind, plural, scope }: KindNames): Problem[] {
  const problems: Problem[] = [];
  if (group !== "" && !matches(DOMAIN, group)) {
    problems.push(invalid("group", group, 'Use a lower-case domain with no version, such as "example.com".'));
  }
  problems.push(...labelProblems("version", version, "v1"));
  if (!matches(KIND, kind)) {
    const fix = 'Use up to 63 letters and digits, starting with a letter, such as "Website".';
    problems.push(invalid("kind", kind, fix));
  } else {
    problems.push(...labelProblems("plural", plural ?? pluralOf(kind), "websites"));
  }
  if (scope !== undefined && scope !== "Namespaced" && scope !== "Cluster") {
    problems.push(invalid("scope", scope, 'Use "Namespaced" or "Cluster".'));
  }
  return problems;
}

/** Fills in the defaults of names that have been checked. */
export function describeKind({ group, version, kind, plural, scope }: KindNames): Kind {
  return {
    group,
    version,
    apiVersion: group ? `${group}/${version}` : version,
    kind,
    plural: plural ?? pluralOf(kind),
    scope: scope ?? "Namespaced",
  };
}

// The result names a CRD, and so the stored objects. These rules can never change.
/** The plural that a kind has unless it names another. */
export function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (/(s|x|z|ch|sh)$/.test(singular)) return `${singular}es`;
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return `${singular}s`;
}
