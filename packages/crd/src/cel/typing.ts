// JSON as a rule sees it. The schema decides, not the value: 1 is a double where the type is `number`.
import { parseLooseDuration } from "../grammar/index.ts";
import { type OpenApiSchema, propertyOf, valuesOf } from "../input/index.ts";
import { box, fail, structs, timestampOf, traits, type Key, type Value } from "./value.ts";

/** The objects and lists that are already converted, since the rules above and below them share them. */
export type Conversions = WeakMap<object, Value>;

/** The CEL value of some JSON that fits the schema. */
export function valueOf(json: unknown, schema: OpenApiSchema, known: Conversions): Value {
  if (typeof json === "string") return textOf(json, schema.type === "string" ? schema.format : undefined);
  if (typeof json === "number")
    return schema.type !== "number" && Number.isInteger(json) ? BigInt(json) : json;
  if (typeof json === "bigint") return schema.type === "number" ? Number(json) : json;
  if (typeof json === "boolean") return json;
  if (typeof json !== "object" || json === null) return null;
  const value =
    known.get(json) ?? (Array.isArray(json) ? listOf(json, schema, known) : mapOf(json, schema, known));
  known.set(json, value);
  return value;
}

function textOf(text: string, format: string | undefined): Value {
  const invalid = () => fail(`${JSON.stringify(text.slice(0, 60))} is not a valid ${format}`);
  switch (format) {
    case "duration":
      return box("duration", parseLooseDuration(text) ?? invalid());
    case "date":
      return timestampOf(`${text}T00:00:00Z`) ?? invalid();
    case "date-time":
      return timestampOf(text.toUpperCase()) ?? invalid();
    case "byte":
      try {
        return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
      } catch {
        return invalid();
      }
    default:
      return text;
  }
}

function listOf(json: unknown[], schema: OpenApiSchema, known: Conversions): Value {
  const { items = {}, "x-kubernetes-list-type": listType = "atomic" } = schema;
  const list = json.map((item) => valueOf(item, items, known));
  traits.set(list, {
    isUnordered: listType !== "atomic",
    keys: schema["x-kubernetes-list-map-keys"],
    zero: items.format === "duration" ? box("duration", 0n) : valueOf(0, items, known),
  });
  return list;
}

function mapOf(json: object, schema: OpenApiSchema, known: Conversions): Value {
  const map = new Map<Key, Value>();
  const common = valuesOf(schema);
  for (const [name, member] of Object.entries(json)) {
    const own = propertyOf(schema, name);
    // A field that is null is absent, but a map's entry is not.
    if (member !== null || !own) map.set(name, valueOf(member, own ?? common ?? {}, known));
  }
  if (!common) structs.add(map);
  return map;
}

const ESCAPES: Record<string, string> = { underscores: "__", dot: ".", dash: "-", slash: "/" };
const KEYWORD =
  /^__(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)__$/;

/** The field that a rule means by a name such as `max__dash__age` or `__namespace__`. */
export function unescapeName(name: string): string {
  if (!name.includes("__")) return name;
  return (
    KEYWORD.exec(name)?.[1] ??
    name.replace(/__(underscores|dot|dash|slash)__/g, (_, word: string) => ESCAPES[word] ?? "")
  );
}
