// Stricter than the API server, since these names also become identifiers and file names.
import { ScaffoldError } from "./plan.ts";

/** What a name is for. */
export type NameOf =
  "operator" | "controller" | "webhook" | "group" | "version" | "kind" | "plural" | "field";

const LABEL = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const DOMAIN = /^(?=.{1,189}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+$/;
const label = (example: string) =>
  `Use up to 63 lower-case letters, digits and hyphens, starting with a letter, such as ${example}.`;
const HANDLER = [
  /^(?=.{1,58}$)[a-z][a-z0-9]*(-[a-z0-9]+)*$/,
  "Use up to 58 lower-case letters, digits and single hyphens, starting with a letter, such as dns.",
] as const;

// The lengths leave room for the plural before a group, and for "List" and "Ready" after a name.
const RULES: Record<NameOf, readonly [RegExp, string]> = {
  operator: [LABEL, label("shop")],
  controller: HANDLER,
  webhook: HANDLER,
  group: [DOMAIN, "Use a lower-case domain with a dot, of up to 189 characters, such as example.com."],
  version: [LABEL, label("v1 or v1alpha1")],
  kind: [
    /^[A-Z][A-Za-z0-9]{0,57}$/,
    "Use up to 58 letters and digits, starting with a capital, such as Website.",
  ],
  plural: [LABEL, label("websites")],
  field: [
    /^[a-z][A-Za-z0-9]{0,62}$/,
    "Use up to 63 letters and digits, starting with a lower-case letter, such as maxSize.",
  ],
};

/** What is wrong with a name, and the fix. Cheap enough to call at each keystroke. */
export function nameProblem(what: NameOf, name: string): string | undefined {
  const [pattern, fix] = RULES[what];
  const lead = `${JSON.stringify(name.slice(0, 200))} cannot be the ${what}'s name.`;
  if (!pattern.test(name)) return `${lead} ${fix}`;
  if (what === "group" && /(^|\.)(k8s|kubernetes)\.io$/.test(name)) {
    return `${lead} It belongs to Kubernetes. Use a domain of your own.`;
  }
  if (what === "field" && name in Object.prototype) {
    return `${lead} Every JavaScript object has a member of that name. Choose another.`;
  }
  return undefined;
}

/** Refuses a bad name. */
export function checkName(what: NameOf, name: string): void {
  const problem = nameProblem(what, name);
  if (problem) throw new ScaffoldError(problem);
}

/** A valid operator's name that is close to a folder's name. */
export function defaultOperatorName(folder: string): string {
  const name = kebab(folder)
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^[^a-z]+/, "")
    .slice(0, 63)
    .replace(/-$/, "");
  return name || "operator";
}

/** A valid kind that suits an operator's name: `Backup` for `backup-operator`. */
export function defaultKind(operator: string): string {
  const kind = pascal(operator.replace(/(^|-)(operator|controller)$/, ""));
  return nameProblem("kind", kind) || kind === "My" ? "Widget" : kind;
}

/** The regular English plural, in lower case. */
export function regularPlural(kind: string): string {
  return kind.toLowerCase().replace(/(?<=[^aeiou])y$|(?<=s|x|z|ch|sh)$/, (y) => (y ? "ie" : "e")) + "s";
}

/** `DNSRecord` as `dns-record`. */
export function kebab(name: string): string {
  return name.replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "-").toLowerCase();
}

/** `dns-record` as `dnsRecord`. */
export function camel(name: string): string {
  return name.replace(/-+(.?)/g, (_, letter: string) => letter.toUpperCase());
}

/** `dns-record` as `DnsRecord`. */
export function pascal(name: string): string {
  return camel(`-${name}`);
}
