import { type FieldPattern, isJsonObject, toWire } from "../json/value.ts";
import { qualifiedPlural, type Scope } from "./kind.ts";
import { DefinitionError, describeKind, labelProblems, nameProblems } from "./names.ts";
import type { KindNames, Problem } from "./names.ts";
import { buildVersion, VERSION_OPTIONS, type CrdVersion, type VersionDefinition } from "./version.ts";

/** A server that converts between a CRD's versions. */
export interface ConversionWebhook {
  clientConfig: {
    url?: string;
    service?: { namespace: string; name: string; path?: string; port?: number };
    caBundle?: string;
  };
  conversionReviewVersions: string[];
}

/** The options of a resource that shape only its CRD, and hold for all of its versions. */
export interface CrdOptions {
  /** By default the kind in lower case. */
  singular?: string;
  /** By default the kind with `List` after it. */
  listKind?: string;
  /** Other names for kubectl, such as `web`. */
  shortNames?: readonly string[];
  /** Groups of kinds that kubectl lists together, such as `all`. */
  categories?: readonly string[];
  /** Labels of the CRD itself. */
  labels?: Record<string, string>;
  /** Annotations of the CRD itself. */
  annotations?: Record<string, string>;
  /** The order in which the CRD lists all versions. By default they are sorted by name. */
  versionOrder?: readonly string[];
  /** Without one, the API server converts between versions by changing only `apiVersion`. */
  conversionWebhook?: ConversionWebhook;
  /**
   * The CRD holds only what is written: no implied bounds, translated patterns or added defaults.
   * It is for matching a CRD that exists, and `trimtab crd import` sets it.
   */
  verbatim?: boolean;
}

/** A CustomResourceDefinition, ready to be applied. */
export interface Crd {
  apiVersion: "apiextensions.k8s.io/v1";
  kind: "CustomResourceDefinition";
  metadata: { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  spec: {
    group: string;
    scope: Scope;
    names: {
      kind: string;
      listKind: string;
      singular: string;
      plural: string;
      shortNames?: string[];
      categories?: string[];
    };
    versions: CrdVersion[];
    conversion?: { strategy: "Webhook"; webhook: ConversionWebhook };
  };
}

/** What `defineResource` takes, without its types. */
export interface Definition extends KindNames, CrdOptions, VersionDefinition {
  managesStatus?: boolean;
  otherVersions?: Record<string, VersionDefinition & { storage?: boolean }>;
}

const OPTIONS = [
  ...["group", "version", "kind", "plural", "scope", ...VERSION_OPTIONS, "managesStatus", "singular"],
  ...["listKind", "shortNames", "categories", "labels", "annotations", "otherVersions", "versionOrder"],
  ...["conversionWebhook", "verbatim", "refinements"],
];

const APPROVAL = "api-approved.kubernetes.io";

/** Builds a resource's CRD and finds each version's secrets, or throws one error that lists all that is wrong. */
export function buildCrd(definition: Definition): { crd: Crd; sensitive: Map<string, FieldPattern[]> } {
  const { managesStatus = true, verbatim = false, shortNames, categories, labels, annotations } = definition;
  const { conversionWebhook: webhook, otherVersions } = definition;
  const others = Object.entries(isVersionTable(otherVersions) ? otherVersions : {});
  const stored = others.find(([, { storage }]) => storage)?.[0] ?? definition.version;
  const problems = [...optionProblems(definition), ...versionProblems(definition)];

  const built = [[definition.version, definition] as const, ...others].map(([name, own]) => {
    const result = buildVersion(own, { name, storage: name === stored, managesStatus, verbatim });
    const prefix = own === definition ? "" : `otherVersions.${name}.`;
    problems.push(...result.problems.map(({ path, message }) => ({ path: prefix + path, message })));
    return result;
  });
  if (problems.length > 0) throw new DefinitionError(definition.kind, problems);

  const versions = built.map(({ version }) => version);
  const order = definition.versionOrder ?? versions.map(({ name }) => name).sort();
  const names = describeKind(definition);
  const { group, kind, plural, scope } = names;
  const crd = toWire<Crd>({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: qualifiedPlural(names), labels, annotations },
    spec: {
      group,
      scope,
      names: {
        kind,
        listKind: definition.listKind ?? `${kind}List`,
        singular: definition.singular ?? kind.toLowerCase(),
        plural,
        shortNames: shortNames && [...shortNames],
        categories: categories && [...categories],
      },
      versions: versions.sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name)),
      conversion: webhook && { strategy: "Webhook", webhook },
    },
  });
  return { crd, sensitive: new Map(built.map(({ version, sensitive }) => [version.name, sensitive])) };
}

function isVersionTable(table: unknown): table is NonNullable<Definition["otherVersions"]> {
  return isJsonObject(table) && Object.values(table).every(isJsonObject);
}

function unknownOptions(given: object, known: readonly string[], path: string): Problem[] {
  return Object.keys(given)
    .filter((option) => !known.includes(option))
    .map((option) => ({
      path,
      message: `There is no option ${JSON.stringify(option)}. The options are: ${known.join(", ")}.`,
    }));
}

function optionProblems(definition: Definition): Problem[] {
  const problems = nameProblems(definition);
  if (problems.length === 0) problems.push(...crdNameProblems(definition));
  if (definition.singular !== undefined) {
    problems.push(...labelProblems("singular", definition.singular, "website"));
  }
  problems.push(...unknownOptions(definition, OPTIONS, "options"));
  for (const option of ["shortNames", "categories"] as const) {
    const list: unknown = definition[option] ?? [];
    if (!Array.isArray(list)) problems.push({ path: option, message: "It must be a list." });
    else problems.push(...list.flatMap((name, index) => labelProblems(`${option}[${index}]`, name, "web")));
  }
  return problems;
}

function versionProblems({ version, otherVersions = {}, versionOrder }: Definition): Problem[] {
  if (!isVersionTable(otherVersions)) {
    return [
      { path: "otherVersions", message: "Give each version by its name, as in { v1beta1: { spec } }." },
    ];
  }
  const others = Object.entries(otherVersions);
  const problems = others.flatMap(([name, own]) => [
    ...labelProblems("otherVersions", name, "v1beta1"),
    ...unknownOptions(own, [...VERSION_OPTIONS, "storage"], `otherVersions.${name}`),
  ]);
  if (Object.hasOwn(otherVersions, version)) {
    problems.push({ path: "otherVersions", message: `${version} is the resource's own version. Remove it.` });
  }
  if (others.filter(([, { storage }]) => storage).length > 1) {
    problems.push({ path: "otherVersions", message: "Only one version can have storage: true." });
  }
  const all = [version, ...Object.keys(otherVersions)].sort().join(", ");
  if (versionOrder && [...versionOrder].sort().join(", ") !== all) {
    problems.push({ path: "versionOrder", message: `It must name each version once: ${all}.` });
  }
  return problems;
}

// What the server asks of a custom kind's names, beyond what it asks of any kind's.
function crdNameProblems(definition: Definition): Problem[] {
  const { group, kind, listKind = `${kind}List`, annotations } = definition;
  if (!group.includes(".")) {
    return [{ path: "group", message: 'It must be a domain with a dot, such as "example.com".' }];
  }
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group) && !annotations?.[APPROVAL]) {
    const message = `It is reserved for Kubernetes. Use a domain of your own, or set the annotation ${APPROVAL}.`;
    return [{ path: "group", message }];
  }
  if (qualifiedPlural(describeKind(definition)).length > 253) {
    return [{ path: "group", message: "With the plural before it, it is above 253 characters. Shorten it." }];
  }
  if (listKind.length > 63) {
    return [{ path: "kind", message: 'With "List" after it, it is above 63 characters. Shorten it.' }];
  }
  return [];
}
