import { formatPath } from "@trimtab/protocol/record";
import { z } from "zod";
import { clone, isJsonObject, type JsonObject, member, type Path, setMember } from "../json/value.ts";
import type { Problem } from "./names.ts";
import type { KubeObject } from "./kind.ts";
import type { Schema } from "./schema/place.ts";
import type { VersionDefinition } from "./version.ts";

/** An object whose spec fits its schema, or what is wrong with it. */
export type ParseResult<TObject> = { valid: true; object: TObject } | { valid: false; problems: Problem[] };

const MAX_PROBLEMS = 20;
const PROTO = "__proto__";

// These are the API server's to check, or the controller's to write.
const UNCHECKED = ["apiVersion", "kind", "metadata", "status"];

// Objects that inherit from this stay in V8's fast mode, which those with no prototype at all do not.
const NOTHING = Object.create(null) as object;

/** Gives a version's `parse`, which checks spec and the fields beside it. */
export function parserOf({ spec, root }: VersionDefinition): (object: KubeObject) => ParseResult<KubeObject> {
  const beside = Object.entries((root as z.core.$ZodObject | undefined)?._zod.def.shape ?? {});
  const fields: [string, Schema][] = beside.filter(([name]) => !UNCHECKED.includes(name));
  if (spec) fields.unshift(["spec", spec]);

  return (object) => {
    const parsed: JsonObject = { ...object };
    const problems: Problem[] = [];
    let more = 0;
    for (const [name, schema] of fields) {
      try {
        // Copied on the way in because `.readonly()` freezes, and on the way out because defaults are shared.
        const found = { hasProto: false };
        const given = bareCopy(member(parsed, name), found);
        const absent = schema._zod.optin === "defaulted" ? undefined : {};
        const result = z.safeParse(schema, name === "spec" && spec ? (given ?? absent) : given);
        if (result.data !== undefined) setMember(parsed, name, clone(result.data));

        const issues = result.error?.issues ?? (found.hasProto ? [...droppedProtos(given, result.data)] : []);
        const shown = issues.slice(0, Math.max(0, MAX_PROBLEMS - problems.length));
        more += issues.length - shown.length;
        for (const { path, message } of shown) {
          const steps = path.map((step) => (typeof step === "number" ? step : String(step)));
          problems.push({ path: formatPath([name, ...steps]), message });
        }
      } catch (error) {
        // Free-form JSON can be nested deeper than the stack, and a custom error message is the user's code.
        const cause = error instanceof Error ? error.message : "an error was thrown";
        problems.push({ path: name, message: `It could not be checked: ${cause}` });
      }
    }
    if (more > 0) problems.push({ path: "spec", message: `And ${more} more` });
    return problems.length > 0
      ? { valid: false, problems }
      : { valid: true, object: { ...object, ...parsed } };
  };
}

// Zod would take an inherited `constructor` or `toString` for the value of an absent field of that name.
function bareCopy(value: unknown, found: { hasProto: boolean }): unknown {
  if (Array.isArray(value)) return value.map((item) => bareCopy(item, found));
  if (!isJsonObject(value)) return value;
  const copy = Object.create(NOTHING) as JsonObject;
  for (const name of Object.keys(value)) {
    found.hasProto ||= name === PROTO;
    copy[name] = bareCopy(value[name], found);
  }
  return copy;
}

// Zod leaves out a key of this name without a word, and the handler would then act on less than the spec says.
function* droppedProtos(
  given: unknown,
  kept: unknown,
  path: Path = [],
): Generator<{ path: Path; message: string }> {
  if (typeof given !== "object" || given === null || typeof kept !== "object" || kept === null) return;
  for (const [key, value] of Object.entries(given)) {
    const at = [...path, Array.isArray(given) ? Number(key) : key];
    if (Object.hasOwn(kept, key)) yield* droppedProtos(value, member(kept as JsonObject, key), at);
    else if (key === PROTO)
      yield { path: at, message: "JavaScript reserves this name. Rename or remove the key" };
  }
}
