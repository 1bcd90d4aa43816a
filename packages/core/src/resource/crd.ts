import { z } from "zod";
import { toWire } from "../json/value.ts";
import { printerColumns, scaleProblems, type Column, type Scale } from "./columns.ts";
import { qualifiedPlural, type Scope } from "./kind.ts";
import { DefinitionError, describeKind, labelProblems, nameProblems } from "./names.ts";
import type { KindNames, Problem } from "./names.ts";
import { usesOldSelf } from "./schema/cel.ts";
import { toOpenApi } from "./schema/convert.ts";
import { rulesOf, type OpenApiSchema } from "./schema/openapi.ts";
import type { Schema } from "./schema/place.ts";
import { statusSchema } from "./status-schema.ts";

/** The options of a resource that shape only its CRD. */
export interface CrdOptions {
  /** What `kubectl explain` says of the kind. */
  description?: string;
  /** Other names for kubectl, such as `web`. */
  shortNames?: readonly string[];
  /** Groups of kinds that kubectl lists together, such as `all`. */
  categories?: readonly string[];
  /** More columns for `kubectl get`, after Ready and Reason and before Age. */
  columns?: readonly Column[];
  /** Turns on the scale subresource. */
  scale?: Scale;
  /** Labels of the CRD itself. */
  labels?: Record<string, string>;
  /** Annotations of the CRD itself. */
  annotations?: Record<string, string>;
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
    versions: {
      name: string;
      served: boolean;
      storage: boolean;
      schema: { openAPIV3Schema: OpenApiSchema };
      subresources: { status: object; scale?: Scale };
      additionalPrinterColumns: Column[];
    }[];
  };
}

type Definition = KindNames & CrdOptions & { spec: Schema; status?: Schema; managesStatus?: boolean };

const OPTIONS = [
  ...["group", "version", "kind", "plural", "scope", "spec", "status", "managesStatus", "description"],
  ...["shortNames", "categories", "columns", "scale", "labels", "annotations"],
];

const APPROVAL = "api-approved.kubernetes.io";

/** Builds a resource's CRD, or throws one error that lists all that is wrong. */
export function buildCrd(definition: Definition): Crd {
  const { managesStatus = true, scale, shortNames, categories, labels, annotations } = definition;
  const spec = specSchema(definition.spec);
  const status = statusSchema(definition.status, managesStatus);
  const problems = [...optionProblems(definition), ...spec.problems, ...status.problems];
  if (problems.length > 0) throw new DefinitionError(definition.kind, problems);

  const root: OpenApiSchema = {
    type: "object",
    description: definition.description,
    properties: {
      apiVersion: { type: "string" },
      kind: { type: "string" },
      metadata: { type: "object" },
      spec: spec.schema,
      status: status.schema,
    },
    required: spec.schema.default === undefined ? ["spec"] : undefined,
  };
  const table = printerColumns(definition.columns ?? [], root, managesStatus);
  problems.push(...table.problems, ...(scale ? scaleProblems(scale, root) : []));
  if (problems.length > 0) throw new DefinitionError(definition.kind, problems);

  const names = describeKind(definition);
  const { group, version, kind, plural, scope } = names;
  return toWire<Crd>({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: qualifiedPlural(names), labels, annotations },
    spec: {
      group,
      scope,
      names: {
        kind,
        listKind: `${kind}List`,
        singular: kind.toLowerCase(),
        plural,
        shortNames: shortNames && [...shortNames],
        categories: categories && [...categories],
      },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema: { openAPIV3Schema: root },
          subresources: { status: {}, scale },
          additionalPrinterColumns: table.columns,
        },
      ],
    },
  });
}

function specSchema(spec: Schema): { schema: OpenApiSchema; problems: Problem[] } {
  const { schema, problems } = toOpenApi(spec, "spec");
  if (problems.length > 0) return { schema, problems };
  if (schema.type !== "object" || schema.nullable) {
    const message = "It must be an object, such as z.object({}). Put anything else in a field of one.";
    return { schema, problems: [{ path: "spec", message }] };
  }

  // The server skips the defaults and rules of a spec that is absent, so spec is either filled in or required.
  // We cannot tell whether an empty one passes a rule, and a default that fails one would spoil the CRD.
  const hasRules = rulesOf(schema).some((rule) => !usesOldSelf(rule) || rule.optionalOldSelf);
  const empty = z.safeParse(spec, {});
  if (schema.default === undefined && empty.success && !hasRules) schema.default = empty.data;
  return { schema, problems };
}

function optionProblems(definition: Definition): Problem[] {
  const problems = nameProblems(definition);
  if (problems.length === 0) problems.push(...crdNameProblems(definition));

  for (const option of Object.keys(definition)) {
    if (OPTIONS.includes(option)) continue;
    const message = `There is no option ${JSON.stringify(option)}. The options are: ${OPTIONS.join(", ")}.`;
    problems.push({ path: "options", message });
  }
  for (const option of ["shortNames", "categories", "columns"] as const) {
    const list: unknown = definition[option] ?? [];
    if (!Array.isArray(list)) problems.push({ path: option, message: "It must be a list." });
    else if (option !== "columns") {
      problems.push(...list.flatMap((name, index) => labelProblems(`${option}[${index}]`, name, "web")));
    }
  }
  return problems;
}

// What the server asks of a custom kind's names, beyond what it asks of any kind's.
function crdNameProblems(definition: Definition): Problem[] {
  const { group, kind, annotations } = definition;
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
  if (`${kind}List`.length > 63) {
    return [{ path: "kind", message: 'With "List" after it, it is above 63 characters. Shorten it.' }];
  }
  return [];
}
