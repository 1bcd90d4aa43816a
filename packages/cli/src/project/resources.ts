import { DefinitionError, type Kind, type Operator, type Resource } from "@trimtab/core";
import { isOperator, isResource, onePerCrd } from "@trimtab/core/description";
import { Failure } from "../failure.ts";

/** The resources that a module exports, and those of an operator that it exports. */
export function resourcesIn(exports: Record<string, unknown>): Resource[] {
  const resources = valuesIn(exports).flatMap((value) =>
    isOperator(value) ? value.resources : [value as Kind].filter(isResource),
  );
  try {
    return onePerCrd(resources);
  } catch (error) {
    if (!(error instanceof DefinitionError)) throw error;
    const [first = "", ...rest] = error.message.split("\n");
    throw new Failure(first, ...rest);
  }
}

/** The operators that a module exports. */
export function operatorsIn(exports: Record<string, unknown>): Operator[] {
  return valuesIn(exports).filter(isOperator);
}

function valuesIn(exports: Record<string, unknown>): object[] {
  const objects = (module: object) =>
    Object.values(module).filter((value): value is object => typeof value === "object" && value !== null);
  // In a folder that is not `"type": "module"`, the exports arrive as members of the default one.
  return objects(exports).flatMap((value) => ("__esModule" in value ? objects(value) : [value]));
}
