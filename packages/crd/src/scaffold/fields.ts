import { checkName } from "./names.ts";
import { ScaffoldError } from "./plan.ts";

/** The types that a field can start with. A list and a map hold strings. */
export const FIELD_TYPES = ["string", "integer", "number", "boolean", "list", "map"] as const;

/** One of `FIELD_TYPES`. */
export type FieldType = (typeof FIELD_TYPES)[number];

/** A field of `spec`. */
export interface Field {
  readonly name: string;
  readonly type: FieldType;
  readonly optional?: boolean;
}

/** How a type is written in Zod and in a CRD, and a value of it, as JSON and as TypeScript. */
export const FORMS: Record<FieldType, { zod: string; schema: object; value: unknown; code: string }> = {
  string: { zod: "z.string()", schema: { type: "string" }, value: "hello", code: '"hello"' },
  integer: { zod: "z.int32()", schema: { type: "integer", format: "int32" }, value: 1, code: "1" },
  number: { zod: "z.number()", schema: { type: "number" }, value: 0.5, code: "0.5" },
  boolean: { zod: "z.boolean()", schema: { type: "boolean" }, value: true, code: "true" },
  list: {
    zod: "z.array(z.string())",
    schema: { type: "array", items: { type: "string" } },
    value: ["one"],
    code: '["one"]',
  },
  map: {
    zod: "z.record(z.string(), z.string())",
    schema: { type: "object", additionalProperties: { type: "string" } },
    value: { key: "value" },
    code: '{ key: "value" }',
  },
};

/** Reads `NAME[:TYPE][:optional]`, with commas or spaces between fields. The type is `string` unless given. */
export function parseFields(text: string): Field[] {
  const words = text.replace(/: +/g, ":").match(/[^\s,]+/g) ?? [];
  const fields = words.map((word) => {
    const [name = "", ...rest] = word.split(":");
    const optional = rest.at(-1) === "optional";
    const type = rest.slice(0, optional ? -1 : undefined).join(":") || "string";
    return { name, type: type as FieldType, optional };
  });
  checkFields(fields);
  return fields;
}

/** Refuses bad names, unknown types and a name that comes twice. */
export function checkFields(fields: readonly Field[]): void {
  const seen = new Set<string>();
  for (const { name, type } of fields) {
    checkName("field", name);
    if (!FIELD_TYPES.includes(type)) {
      throw new ScaffoldError(
        `The field ${name} cannot have the type ${JSON.stringify(type)}. Choose from ${FIELD_TYPES.join(", ")}.`,
      );
    }
    if (seen.has(name)) throw new ScaffoldError(`Two fields are named ${name}. Rename one.`);
    seen.add(name);
  }
}
