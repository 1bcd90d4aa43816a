import { z } from "zod";
import { addRule, constrain, type OpenApiSchema } from "./openapi.ts";
import { refuse, type Place } from "./place.ts";

interface Bound {
  side: "minimum" | "maximum";
  value: number;
  inclusive: boolean;
}

/** Whether a check is one of those that `applyNumberChecks` handles. */
export function isNumberCheck({ check }: z.core.$ZodCheckDef): boolean {
  return ["number_format", "greater_than", "less_than", "multiple_of"].includes(check);
}

/** Adds a number's format and bounds. They come together, because `.int()` may follow the bounds. */
export function applyNumberChecks(schema: OpenApiSchema, checks: z.core.$ZodCheckDef[], place: Place): void {
  const bounds: Bound[] = [];
  for (const check of checks as z.core.$ZodChecks["_zod"]["def"][]) {
    if (check.check === "greater_than" || check.check === "less_than") {
      const side = check.check === "greater_than" ? "minimum" : "maximum";
      bounds.push({ side, value: Number(check.value), inclusive: check.inclusive });
    } else if (check.check === "multiple_of") {
      const factor = Number(check.value);
      if (Number.isSafeInteger(factor) && factor > 0) constrain(schema, "multipleOf", factor);
      else
        refuse(
          place,
          "The API server checks multiples only of positive whole numbers. Count in a smaller unit.",
        );
    } else if (check.check === "number_format" && check.format !== "float64") {
      if (check.format.includes("int")) {
        schema.type = "integer";
        schema.format = check.format === "int32" ? "int32" : (schema.format ?? "int64");
      }
      if (place.verbatim) continue;
      // Even z.int() has bounds: the server would store integers that JavaScript cannot hold.
      const [minimum, maximum] = z.core.util.NUMBER_FORMAT_RANGES[check.format];
      bounds.push({ side: "minimum", value: minimum, inclusive: true });
      bounds.push({ side: "maximum", value: maximum, inclusive: true });
    }
  }

  for (const bound of bounds) {
    if (Number.isFinite(bound.value)) {
      const wanted = schema.type === "integer" && !place.verbatim ? whole(bound) : bound;
      if (!tightens(schema, wanted)) continue;
      if (place.verbatim) setBound(schema, wanted);
      else applyBound(schema, wanted);
    } else if (bound.value !== (bound.side === "minimum" ? -Infinity : Infinity)) {
      refuse(place, `No number fits a ${bound.side} of ${bound.value}. Give a finite one.`);
    }
  }
  if (bounds.length > 0 && (schema.minimum ?? -Infinity) > (schema.maximum ?? Infinity)) {
    refuse(place, "The minimum is above the maximum, so no value fits. Correct one of them.");
  }
}

function whole({ side, value, inclusive }: Bound): Bound {
  const lowest = inclusive ? Math.ceil(value) : Math.floor(value) + 1;
  const highest = inclusive ? Math.floor(value) : Math.ceil(value) - 1;
  // Adding zero turns -0 into 0.
  return { side, value: (side === "minimum" ? lowest : highest) + 0, inclusive: true };
}

function tightens(schema: OpenApiSchema, { side, value, inclusive }: Bound): boolean {
  const current = schema[side];
  if (current === undefined) return true;
  return current === value ? !inclusive : value > current === (side === "minimum");
}

function setBound(schema: OpenApiSchema, bound: Bound): void {
  schema[bound.side] = bound.value;
  const exclusive = bound.side === "minimum" ? "exclusiveMinimum" : "exclusiveMaximum";
  if (bound.inclusive) delete schema[exclusive];
  else schema[exclusive] = true;
}

function applyBound(schema: OpenApiSchema, { side, value, inclusive }: Bound): void {
  const lower = side === "minimum";

  // Before it compares a bound with a value that happens to be whole, the server cuts the bound to an int64:
  // 0 would pass a minimum of 0.5. CEL compares exactly.
  const fits = Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  if (!fits && schema.type === "integer") return;
  const isExact = Number.isInteger(value) || (inclusive && lower === value < 0);
  if (!fits || !isExact) {
    const comparison = `${lower ? ">" : "<"}${inclusive ? "=" : ""}`;
    addRule(schema, {
      rule: `self ${comparison} ${fits ? value : value.toExponential()}`,
      message: `must be ${comparison} ${value}`,
    });
  }
  if (fits) setBound(schema, { side, value, inclusive: inclusive || !isExact });
}
