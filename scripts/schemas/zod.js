// A type and a Zod schema for each built-in type that CRDs embed. The types are written out because inferring
// them through a pod template's schemas would cost every user's compiler the time.
import { APPS, BATCH, CORE, find, nameOf, targetOf, unionOf } from "./openapi.js";

/**
 * @typedef {import("./openapi.js").Schema} Schema
 * @typedef {{ type: string, zod: string }} Code
 */

// These, and every type in them. A Job template has a pod template, and so nearly all the rest.
const ROOTS = [
  `${BATCH}.JobTemplateSpec`,
  `${APPS}.DaemonSetUpdateStrategy`,
  `${APPS}.DeploymentStrategy`,
  `${APPS}.StatefulSetPersistentVolumeClaimRetentionPolicy`,
  `${APPS}.StatefulSetUpdateStrategy`,
  `${CORE}.ObjectReference`,
  `${CORE}.SecretReference`,
  `${CORE}.ServiceSpec`,
];

/** By a type's name, a format, or a type of JSON. @type {Record<string, Code>} */
const SCALARS = {
  Quantity: { type: "string | number", zod: "quantity" },
  IntOrString: { type: "string | number", zod: "intOrString" },
  Time: { type: "string", zod: "time" },
  int32: { type: "number", zod: "int32" },
  int64: { type: "number", zod: "int64" },
  string: { type: "string", zod: "string" },
  boolean: { type: "boolean", zod: "boolean" },
};

/**
 * The source of `schemas/built-in.ts`.
 * @param {import("./openapi.js").Definitions} definitions
 */
export function renderSchemas(definitions) {
  /** The declarations of each type, after those that it uses. @type {Map<string, string>} */
  const declarations = new Map();

  /** @param {string} id @returns {Code} */
  function declare(id) {
    const name = nameOf(id);
    if (SCALARS[name]) return SCALARS[name];
    if (!declarations.has(id)) declarations.set(id, renderObject(name, find(definitions, id)));
    return { type: name, zod: name };
  }

  /** @param {string} name @param {Schema} schema */
  function renderObject(name, schema) {
    const fields = Object.entries(schema.properties ?? {}).map(([key, field]) => {
      const { type, zod } = renderValue(field);
      const isRequired = schema.required?.includes(key);
      return {
        type: `${commentOf(field)}${key}${isRequired ? "" : "?"}: ${type};`,
        zod: `${key}: ${isRequired ? zod : renderOptional(zod, field)}`,
        defaulted: field.default === undefined ? [] : [key],
      };
    });
    const defaulted = fields.flatMap((field) => field.defaulted);
    const parameters = defaulted.length > 0 ? `${name}, ${unionOf(defaulted)}` : name;
    const make = schema["x-kubernetes-map-type"] === "atomic" ? "atomicObject" : "object";
    return `${commentOf(schema)}export type ${name} = {\n${fields.map(({ type }) => type).join("\n")}\n};
      export const ${name} = ${make}<${parameters}>({ ${fields.map(({ zod }) => zod).join(", ")} });`;
  }

  /** @param {Schema} schema @returns {Code} */
  function renderValue(schema) {
    const target = targetOf(schema);
    if (target) return declare(target);
    if (schema.enum) return { type: unionOf(schema.enum), zod: `z.enum(${JSON.stringify(schema.enum)})` };
    if (schema.items) return renderList(schema, schema.items);
    if (schema.additionalProperties) {
      const { type, zod } = renderValue(schema.additionalProperties);
      const check = schema["x-kubernetes-map-type"] === "atomic" ? ".check(k8s.atomic())" : "";
      return { type: `Record<string, ${type}>`, zod: `z.record(string, ${zod})${check}` };
    }
    const scalar = SCALARS[schema.format ?? schema.type ?? ""];
    if (!scalar) throw new Error(`No Zod schema is known for ${JSON.stringify(schema)}. Add one to SCALARS.`);
    return scalar;
  }

  /** @param {Schema} list @param {Schema} items @returns {Code} */
  function renderList(list, items) {
    const item = renderValue(items);
    const type = `(${item.type})[]`;
    const keys = list["x-kubernetes-list-map-keys"];
    if (!keys) {
      const check = list["x-kubernetes-list-type"] === "set" ? ".check(k8s.unique())" : "";
      return { type, zod: `z.array(${item.zod})${check}` };
    }
    // To the server an absent string is an empty one. The item's type has other uses, which need no default.
    const { properties, required } = find(definitions, targetOf(items) ?? "");
    const defaults = keys
      .filter((key) => !required?.includes(key) && find(properties, key).default === undefined)
      .map((key) => `.extend({ ${key}: string.default("") })`);
    const check = `k8s.keyedBy(${keys.map((key) => JSON.stringify(key)).join(", ")})`;
    return { type, zod: `z.array(${item.zod}${defaults.join("")}).check(${check})` };
  }

  ROOTS.forEach(declare);
  return `// The comments are those of Kubernetes, which is under the Apache License 2.0.
    import { z } from "zod";
    import { k8s } from "../resource/k8s.ts";
    import { atomicObject, object, optionalOrNull } from "./object.ts";

    const boolean = z.boolean();
    const int32 = z.int32();
    const int64 = z.int();
    const intOrString = k8s.intOrString();
    const quantity = k8s.quantity();
    const string = z.string();
    const time = z.iso.datetime({ offset: true });

    ${[...declarations.values()].join("\n\n")}`;
}

/** @param {string} zod @param {Schema} field */
function renderOptional(zod, field) {
  if (field.default !== undefined) return `${zod}.default(${JSON.stringify(field.default)})`;
  return field.nullable ? `optionalOrNull(${zod})` : `${zod}.optional()`;
}

/** The first sentence of a description, as a doc comment. @param {Schema} schema */
function commentOf({ description = "" }) {
  const [sentence = ""] = description.split(/(?<!\b(?:e\.g|i\.e|[eE]x|etc))(?<=\w|\))\.\s|\n/);
  const text = sentence.replace(/[.:\s]+$/, "").replaceAll("*/", "*\\/");
  return text ? `/** ${text}. */\n` : "";
}
