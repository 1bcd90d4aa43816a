import type { z } from "zod";
import { extensionOf } from "../k8s.ts";
import { applyExtension } from "./extensions.ts";
import { applyNumberChecks, isNumberCheck } from "./numbers.ts";
import type { OpenApiSchema } from "./openapi.ts";
import { refuse, type Place } from "./place.ts";
import { applyFormat } from "./strings.ts";

/** Writes a Zod schema's checks into its converted type, and refuses those that only code can run. */
export function applyChecks(schema: OpenApiSchema, checks: z.core.$ZodCheckDef[], place: Place): void {
  const isNumber = schema.type === "number" || schema.type === "integer";
  if (isNumber) applyNumberChecks(schema, checks.filter(isNumberCheck), place);

  for (const check of checks) {
    const extension = extensionOf(check);
    if (extension) applyExtension(schema, extension, place);
    else if (!(isNumber && isNumberCheck(check))) applyCheck(schema, check, place);
  }
}

function applyCheck(schema: OpenApiSchema, definition: z.core.$ZodCheckDef, place: Place): void {
  // These two only fill Zod's registry, which is read with the descriptions.
  if (definition.check === "describe" || definition.check === "meta") return;

  const check = definition as z.core.$ZodChecks["_zod"]["def"];
  const hasLength = schema.type === "string" || schema.type === "array";
  if (hasLength && check.check === "min_length") limitLength(schema, check.minimum, Infinity, place);
  else if (hasLength && check.check === "max_length") limitLength(schema, undefined, check.maximum, place);
  else if (hasLength && check.check === "length_equals")
    limitLength(schema, check.length, check.length, place);
  else if (schema.type === "string" && check.check === "string_format") applyFormat(schema, check, place);
  else if (definition.check === "overwrite") {
    const fix = "Demand the right form with .regex(), or change the value in reconcile.";
    refuse(place, `The API server cannot rewrite a value, as .trim() or .toLowerCase() does. ${fix}`);
  } else if (definition.check === "custom") {
    const fix = `Write it in CEL: .check(k8s.rule("self…")). Or, in spec, have it enforced with refinements: "webhook".`;
    if (!place.refined) refuse(place, `The API server cannot run a refinement. ${fix}`);
  } else {
    refuse(place, `A CRD has no check "${definition.check}" for this type. Write it in CEL with k8s.rule().`);
  }
}

function limitLength(schema: OpenApiSchema, least: number | undefined, most: number, place: Place): void {
  const [minimum, maximum] =
    schema.type === "string" ? (["minLength", "maxLength"] as const) : (["minItems", "maxItems"] as const);
  if (!Number.isSafeInteger(least ?? 0) || !(Number.isSafeInteger(most) || most === Infinity)) {
    refuse(place, "A length must be a whole number.");
  }
  const implied = place.verbatim ? -1 : 0;
  if (least !== undefined && least > (schema[minimum] ?? implied)) schema[minimum] = least;
  if (most < (schema[maximum] ?? Infinity)) schema[maximum] = most;
  if ((schema[minimum] ?? 0) > (schema[maximum] ?? Infinity)) {
    refuse(place, "The minimum length is above the maximum, so no value fits. Correct one of them.");
  }
}
