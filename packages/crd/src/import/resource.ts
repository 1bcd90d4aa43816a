// A CRD as the argument of `defineResource`.
import { InputError } from "@trimtab/yaml";
import type { Path } from "../finding/index.ts";
import type { CrdVersion, OpenApiSchema, SourceCrd } from "../input/index.ts";
import { block, json, type Code } from "./code.ts";
import { identifier, type Parts } from "./parts.ts";
import { fieldCode, rootCode, type Place } from "./schema.ts";

type Options = Record<string, Code | undefined>;

// kubectl's own copy of the whole CRD.
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** The definition of a CRD with all of its versions. The resource's own is the stored one, if that is served. */
export function definitionCode(source: SourceCrd, parts: Parts): Code {
  const { metadata, spec } = source.value;
  const { names, versions, conversion } = spec;
  const refuse = (path: Path, message: string): never => {
    throw new InputError(message, source.locate(path));
  };
  const stored = storedVersion(source, refuse);
  const main = stored.served ? stored : (versions.findLast(({ served }) => served) ?? stored);

  const optionsOf = (version: CrdVersion) =>
    versionOptions(version, {
      path: ["spec", "versions", versions.indexOf(version)],
      depth: 0,
      name: identifier(names.kind),
      parent: "",
      version: identifier(version.name),
      parts,
      refuse,
    });
  // The main version comes first, and so has the first choice of names.
  const own = optionsOf(main);
  const others = versions
    .filter((version) => version !== main)
    .map((version) => {
      const options = { storage: given(version === stored || undefined), ...optionsOf(version) };
      return [version.name, block(Object.entries(options))] as const;
    });

  const order = versions.map(({ name }) => name);
  const { [LAST_APPLIED]: _, ...annotations } = metadata.annotations ?? {};
  const options: Options = {
    group: json(spec.group),
    version: json(main.name),
    kind: json(names.kind),
    plural: json(names.plural),
    singular: given(names.singular, names.kind.toLowerCase()),
    listKind: given(names.listKind, `${names.kind}List`),
    scope: given(spec.scope, "Namespaced"),
    shortNames: given(names.shortNames),
    categories: given(names.categories),
    labels: given(metadata.labels),
    annotations: given(annotations),
    managesStatus: json(false),
    verbatim: json(true),
    ...own,
    otherVersions: others.length > 0 ? block(others) : undefined,
    versionOrder: order.join() === order.toSorted().join() ? undefined : json(order),
    conversionWebhook: conversion?.strategy === "Webhook" ? given(conversion.webhook) : undefined,
  };
  return block(Object.entries(options));
}

function storedVersion({ value: { spec } }: SourceCrd, refuse: Place["refuse"]): CrdVersion {
  if (spec.preserveUnknownFields) {
    const fix = "Remove it, and set x-kubernetes-preserve-unknown-fields in each schema that needs it";
    refuse(["spec", "preserveUnknownFields"], `A new CRD cannot have preserveUnknownFields. ${fix}`);
  }
  if (new Set(spec.versions.map(({ name }) => name)).size < spec.versions.length) {
    refuse(["spec", "versions"], "Two versions have the same name. Rename or remove one");
  }
  const [stored, ...more] = spec.versions.filter(({ storage }) => storage);
  if (stored && more.length === 0) return stored;
  return refuse(["spec", "versions"], "Exactly one version must have storage: true");
}

function versionOptions(version: CrdVersion, place: Place): Options {
  const { subresources, deprecated, deprecationWarning } = version;
  const schema =
    version.schema?.openAPIV3Schema ??
    place.refuse(place.path, "This version has no schema. Give it schema.openAPIV3Schema");
  return {
    served: given(version.served ?? false, true),
    deprecated: deprecated ? json(deprecationWarning || true) : undefined,
    description: given(schema.description),
    ...schemaOptions(schema, { ...place, path: [...place.path, "schema", "openAPIV3Schema"] }),
    subresources: subresources?.status ? undefined : json(subresources ? { status: false } : false),
    scale: given(subresources?.scale),
    columns: given(version.additionalPrinterColumns?.map(({ name, ...rest }) => ({ name, ...rest }))),
    selectableFields: given(version.selectableFields?.map(({ jsonPath }) => jsonPath)),
  };
}

function schemaOptions({ description, ...schema }: OpenApiSchema, place: Place): Options {
  const beside = new Map(Object.entries(schema.properties ?? {}));
  let required = schema.required ?? [];
  const options: Options = {};

  for (const name of ["spec", "status"]) {
    const field = beside.get(name);
    // One that is no object is a field like any other.
    if (field?.type !== "object" || field.nullable) continue;
    beside.delete(name);
    const path = [...place.path, "properties", name];
    const inner = { ...place, path, depth: 1, name: place.name + identifier(name) };
    options[name] = fieldCode(field, inner, name === "status" || required.includes(name));
  }
  // `defineResource` adds a required spec at the end of the list.
  if (options.spec && required.at(-1) === "spec" && schema.properties?.spec?.default === undefined) {
    required = required.slice(0, -1);
  }

  const { type, properties, required: _, ...keywords } = schema;
  const isImplied = type === "object" && beside.size + required.length + Object.keys(keywords).length === 0;
  if (isImplied && options.spec) return options;
  const root = { ...schema, properties: Object.fromEntries(beside), required };
  return { ...options, root: rootCode(root, { ...place, name: `${place.name}Root` }) };
}

// An option, unless it is absent, empty or what it would be anyway.
function given(value: unknown, usual?: unknown): Code | undefined {
  const isEmpty = value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
  return value === undefined || value === usual || isEmpty ? undefined : json(value);
}
