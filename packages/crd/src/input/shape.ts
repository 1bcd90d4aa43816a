// Holds a CRD to the types that the tools rely on. Loading zod would cost more than reading most files does.
import { InputError } from "@trimtab/yaml";
import type { SourceObject } from "../finding/index.ts";
import { CRD, SCHEMA, type Shape } from "./fields.ts";
import { describe, isObject } from "./json.ts";
import type { Crd } from "./types.ts";

/**
 * A copy of a CRD without its null fields.
 *
 * @throws InputError at the first field that is missing or has the wrong type
 */
export function checkShape(source: SourceObject): Crd {
  const path: (string | number)[] = [];

  function refuse(problem: string): never {
    const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step.slice(0, 80)}`));
    const field = (steps.length > 10 ? ["…", ...steps.slice(-8)] : steps).join("").replace(/^\./, "");
    throw new InputError(`${field ? `The CRD's ${field}` : "The CRD"} ${problem}`, source.locate(path));
  }

  function below(step: string | number, value: unknown, shape: Shape): unknown {
    path.push(step);
    const checked = check(value, shape);
    path.pop();
    return checked;
  }

  function check(value: unknown, shape: Shape): unknown {
    if (shape === "any" || (shape === "schema or boolean" && typeof value === "boolean")) return value;
    if (shape === "int32" || shape === "int64") return check(value, "number");
    if (typeof shape === "string") {
      if (shape.startsWith("schema")) return check(value ?? {}, SCHEMA);
      if (typeof value === shape) return value;
      const advice = shape === "string" && typeof value !== "object" ? ". Put it in quotes" : "";
      refuse(`must be a ${shape}, not ${describe(value)}${advice}`);
    }
    if ("list" in shape) {
      if (!Array.isArray(value)) refuse(`must be a list, not ${describe(value)}`);
      return value.map((item, index) => below(index, item, shape.list));
    }
    if (!isObject(value)) refuse(`must be a map, not ${describe(value)}`);
    const members: [string, unknown][] = [];
    for (const [name, member] of Object.entries(value)) {
      if ("map" in shape) {
        members.push([name, below(name, member ?? (shape.map === "string" ? "" : null), shape.map)]);
      } else if (member !== null) {
        const known = Object.hasOwn(shape.linted, name) ? undefined : shape.fields.get(name);
        members.push([name, below(name, member, known ?? "any")]);
      }
    }
    for (const name of "always" in shape ? shape.always : []) {
      if (value[name] === undefined || value[name] === null) refuse(`needs the field ${name}`);
    }
    return Object.fromEntries(members);
  }

  return check(source.value, CRD) as Crd;
}
